"""A model that takes part in an experiment."""

import hashlib
import inspect
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fogcast.belief import Predictor
from fogcast.dataset import Dataset
from fogcast.errors import FogcastError
from fogcast.evaluation.benchmark import Choice
from fogcast.evaluation.tasks import Task
from fogcast.plugins import import_plugin
from fogcast.registry.settings import NETWORKS, settings_for

Given = str | Path | tuple[str, Mapping[str, Any]]  # a model, or a model and settings of its own


@dataclass(frozen=True)
class Candidate:
    label: str
    model: str
    settings: dict[str, Any]
    plugin: Any  # what a module:name names
    trained: bool  # whether it is a network, to be trained for each seed and fold

    @classmethod
    def of(cls, given: Given, shared: Mapping[str, Any], task: Task) -> "Candidate":
        """It takes those of the `shared` settings that it has."""
        named, own = given if isinstance(given, tuple) else (given, {})
        if not isinstance(named, str | Path):
            raise FogcastError("an experiment makes its models anew, so name yours as module:name", "model")
        model = str(named)
        label = " ".join([model, *(f"{key}={value}" for key, value in own.items())])
        plugin = import_plugin(model) if ":" in model and not Path(model).is_dir() else None
        is_network = hasattr(plugin, "state_dict") and not isinstance(plugin, Predictor)
        # `belief`'s win chance and next action come from the games that it counts, not from training.
        candidate = cls(label, model, {}, plugin, is_network or (model in NETWORKS and model not in task.own_models))
        for key in own:
            if not candidate.trained and not candidate.takes(key):
                raise FogcastError(f"{model} has no setting {key!r}", "model")
        taken = {key: value for key, value in shared.items() if candidate.takes(key)}
        return replace(candidate, settings=taken | dict(own))

    def takes(self, key: str) -> bool:
        if self.trained and key in type(settings_for(self.model)).model_fields:
            return True
        return callable(self.plugin) and key in inspect.signature(self.plugin).parameters

    def contents(self) -> list[str]:
        """A digest of each file that defines it: a plugin's module, or a saved model's manifest."""
        module = sys.modules.get(self.model.partition(":")[0]) if self.plugin else None
        paths = [Path(getattr(module, "__file__", None) or ""), Path(self.model, "manifest.json")]
        return [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()]

    def untrained(self, dataset: Dataset, seed: int) -> Choice:
        """A user's predictor gets its settings and, if it asks for them by name, `seed` and the training `games`."""
        offered = {"seed": seed, "games": dataset.games("train")}
        asked = {key: value for key, value in offered.items() if self.takes(key)} | self.settings
        return self.plugin(dataset.scenario, **asked) if asked else self.model
