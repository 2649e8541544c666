"""A saved model: a folder with a manifest, weights and, for a user's `belief`, counts."""

import hashlib
import importlib.util
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, field_validator
from safetensors import SafetensorError
from safetensors.numpy import load

from fogcast.belief import Predictor
from fogcast.dataset.manifest import read_manifest
from fogcast.errors import FogcastError, require_within
from fogcast.files import read_arrays, read_bytes
from fogcast.game import Scenario
from fogcast.model.counts import ARRAY_NAMES, Counts
from fogcast.model.designs import from_first_format
from fogcast.model.inputs import check_names
from fogcast.model.network import Design, Network
from fogcast.model.steps import StepConstants
from fogcast.networks.settings import Settings, WindowSettings
from fogcast.registry.settings import SIZES, settings_for

FORMAT_VERSION = 2
MANIFEST, WEIGHTS, COUNTS, CHECKPOINT = "manifest.json", "weights.safetensors", "counts.npz", "checkpoint.safetensors"
FIRST_COUNTS, FIRST_GRAPH = "priors.npz", "model.onnx"  # in format 1
FIRST_MOST_COUNTED = 600  # games; format 1 counted no more
MOST_CONSTANT = 40  # far above any weight or log-odds that was fitted, and low enough that its exponential fits


class ModelManifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["fogcast-model"] = "fogcast-model"
    version: int = FORMAT_VERSION
    written_by: str
    model: str
    settings: dict[str, Any]
    seed: int
    scenario: str | None  # its name, for messages; None, as is the fingerprint, for a model of every scenario
    fingerprint: str | None
    design: Design | None = None  # of a `belief` network
    rules: StepConstants | None = None  # in format 1, the constants of the walk that such a network read
    parameters: int
    history: list[dict[str, float]]  # one entry a validation
    best_step: int
    learnt_from: list[str]  # hashed ids of games
    counted: list[str] = []  # those of them that its own counts hold
    digests: dict[Literal["weights.safetensors", "counts.npz"], str] = {}  # so that files cannot be mixed up

    @field_validator("design")
    @classmethod
    def _design_in_range(cls, design: Design | None) -> Design | None:
        if design:
            for size, (least, most) in SIZES.items():
                require_within(size, getattr(design, size), least, most)
            for name, weight in design.guesses.items():
                require_within(f"guesses.{name}", weight, 0, MOST_CONSTANT)
            for share in design.hedge:
                require_within("hedge", share, 0, 1)
            require_within("elsewhere", design.elsewhere or 0, 0, MOST_CONSTANT)
            cls._constants_in_range(design.steps)
        return design

    @field_validator("rules")
    @classmethod
    def _constants_in_range(cls, constants: StepConstants | None) -> StepConstants | None:
        for name, value in (asdict(constants) if constants else {}).items():
            require_within(name, value, 0.001 if name in ("near", "range") else -MOST_CONSTANT, MOST_CONSTANT)
        return constants

    @classmethod
    def read(cls, folder: Path) -> "ModelManifest":
        if (folder / CHECKPOINT).exists() and not (folder / MANIFEST).exists():
            raise FogcastError(f"{folder}: its training is not finished; continue it with `fogcast train ... --resume`")
        _require_inside(folder, MANIFEST)
        return read_manifest(folder, cls, "saved model")


def hashed(game_id: str) -> str:
    return hashlib.sha256(game_id.encode()).hexdigest()[:12]


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def require_training_extra(purpose: str) -> None:
    if not all(importlib.util.find_spec(name) for name in ("torch", "accelerate", "tensorboard")):
        raise FogcastError(f'{purpose} needs PyTorch: in the Fogcast checkout, run `pip install ".[train]"`')


def _require_inside(folder: Path, name: str) -> None:
    if not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise FogcastError(f"{folder / name}: a link to a file outside the model's folder; copy the file in")


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    scenario: Scenario
    manifest: ModelManifest

    @classmethod
    def open(cls, folder: Path, scenario: Scenario, trust_code: bool = False) -> "SavedModel":
        manifest = ModelManifest.read(folder)
        if ":" in manifest.model and not trust_code:
            raise FogcastError(
                f"opening {folder} would run the code that it names, {manifest.model}; "
                "if you trust that code, pass --trust-code (in Python, trust_code=True)"
            )
        if manifest.fingerprint not in (None, scenario.fingerprint):
            raise FogcastError(
                f"{folder} was made for another scenario ({manifest.scenario}, fingerprint {manifest.fingerprint}) "
                f"than this one ({scenario.name}, {scenario.fingerprint}): the map, objectives, roster or stages differ"
            )
        return cls(folder, scenario, manifest)

    def file(self, name: str) -> Path:
        """One of its files, once it is known to be its own."""
        path = self.folder / name
        _require_inside(self.folder, name)
        if not path.is_file():
            raise FogcastError(f"{path}: missing")
        if self.manifest.version > 1 and digest(path) != self.manifest.digests.get(name):  # type: ignore[call-overload]
            raise self._not_its_own(path, "its digest differs")
        return path

    @staticmethod
    def _not_its_own(path: Path, reason: object) -> FogcastError:
        return FogcastError(f"{path}: damaged, or of another model than the {MANIFEST} beside it ({reason})")

    @cached_property
    def settings(self) -> Settings:
        try:
            return settings_for(self.manifest.model, "paper", self.manifest.settings)
        except FogcastError as error:
            raise FogcastError(f"{self.folder / MANIFEST}: {str(error).replace('--set', 'settings')}") from None

    @property
    def is_belief(self) -> bool:
        return self.manifest.model == "belief"

    @property
    def counted(self) -> list[str]:
        """Hashed ids of the games in its own counts."""
        return self.manifest.learnt_from if self.manifest.version == 1 else self.manifest.counted

    def network(self) -> Network:
        """Of a `belief` model. One of format 1 is migrated in memory."""
        manifest, settings, path = self.manifest, self.settings.model_dump(), self.file(WEIGHTS)
        try:
            weights = {name: array.astype(np.float32) for name, array in load(read_bytes(path)).items()}
            if manifest.design is None:
                self._require_first_weights_belong(weights)
                network = from_first_format(self.scenario, settings, manifest.rules or StepConstants(), weights)
            else:
                network = Network(manifest.design, weights)
            check_names(network.design)
            network.check()
        except (SafetensorError, KeyError, ValueError) as error:
            raise self._not_its_own(path, error) from None
        return network

    def _require_first_weights_belong(self, weights: dict[str, np.ndarray]) -> None:
        """Format 1 has no digests, but its graph, which is never run, holds a second copy of the weights."""
        if (self.folder / FIRST_GRAPH).exists():
            graph = read_bytes(self.file(FIRST_GRAPH))
            if weights["read_context.bias"].tobytes() not in graph:
                raise FogcastError(f"they are not those in {FIRST_GRAPH}")

    def counts(self) -> Counts | None:
        """Its own; a shipped model has none."""
        if self.manifest.version > 1 and COUNTS not in self.manifest.digests:
            return None
        path = self.file(FIRST_COUNTS if self.manifest.version == 1 else COUNTS)
        try:
            counts = Counts.from_arrays(self.scenario, read_arrays(path, ARRAY_NAMES))
        except (KeyError, ValueError) as error:
            raise self._not_its_own(path, error) from None
        if counts["red"].games < min(len(self.counted), FIRST_MOST_COUNTED) - 0.5:
            raise self._not_its_own(path, "it counts too few games")
        return counts

    def window_predictor(self) -> Predictor:
        """Of one of the papers' networks, or a user's own."""
        require_training_extra(f"running {self.manifest.model}")
        from fogcast.networks.build import open_window_model

        assert isinstance(self.settings, WindowSettings)
        return open_window_model(self.manifest.model, self.settings, self.scenario, self.file(WEIGHTS))
