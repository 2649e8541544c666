"""A saved model: a folder with a manifest, weights and aggregate counts."""

import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from fogcast.belief import Predictor
from fogcast.dataset.manifest import read_manifest
from fogcast.errors import FogcastError
from fogcast.game import Scenario
from fogcast.registry.settings import BeliefSettings, Settings, settings_for

FORMAT_VERSION = 1
WEIGHTS, GRAPH, PRIORS = "weights.safetensors", "model.onnx", "priors.npz"
CHECKPOINT = "checkpoint.safetensors"


class ModelManifest(BaseModel):
    format: Literal["fogcast-model"] = "fogcast-model"
    version: int = FORMAT_VERSION
    written_by: str
    model: str
    settings: dict[str, Any]
    seed: int
    scenario: str  # its name, for messages
    fingerprint: str
    rules: dict[str, float] = {}  # the constants of the walk that a belief network reads
    parameters: int
    history: list[dict[str, float]]  # one entry a validation
    best_step: int
    learnt_from: list[str]  # hashed ids

    @classmethod
    def read(cls, folder: Path) -> "ModelManifest":
        if (folder / CHECKPOINT).exists() and not (folder / "manifest.json").exists():
            raise FogcastError(f"{folder}: its training is not finished; continue it with `fogcast train ... --resume`")
        return read_manifest(folder, cls, "saved model")

    def configuration(self) -> Settings:
        return settings_for(self.model, "paper", self.settings)


def hashed(game_id: str) -> str:
    return hashlib.sha256(game_id.encode()).hexdigest()[:12]


def require_training_extra(purpose: str) -> None:
    if not all(
        importlib.util.find_spec(name) for name in ("torch", "accelerate", "safetensors", "onnxscript", "tensorboard")
    ):
        raise FogcastError(f'{purpose} needs PyTorch: in the Fogcast checkout, run `pip install ".[train]"`')


def import_plugin(reference: str) -> Any:
    """The object that `package.module:name` names. The working directory is searched last."""
    module, _, name = reference.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise FogcastError(f"cannot load {reference}: {error}") from None


def check_scenario(folder: Path, manifest: ModelManifest, scenario: Scenario) -> None:
    if manifest.fingerprint != scenario.fingerprint:
        raise FogcastError(
            f"{folder} was made for another scenario ({manifest.scenario}, fingerprint {manifest.fingerprint}) than "
            f"this one ({scenario.name}, {scenario.fingerprint}): the map, objectives, roster or stages differ"
        )


def open_saved(folder: Path, manifest: ModelManifest, scenario: Scenario) -> Predictor:
    check_scenario(folder, manifest, scenario)
    settings = manifest.configuration()
    if isinstance(settings, BeliefSettings):
        from fogcast.belief.walk import Constants
        from fogcast.model.exported import ExportedNetwork
        from fogcast.model.learnt import Learnt
        from fogcast.model.priors import Priors

        priors, network = Priors.load(folder / PRIORS, scenario), ExportedNetwork(folder / GRAPH)
        return Learnt(scenario, network, priors, settings.options(), Constants(**manifest.rules))
    require_training_extra(f"running {manifest.model}")
    from fogcast.networks.build import open_window_model

    return open_window_model(manifest.model, settings, scenario, folder / WEIGHTS)
