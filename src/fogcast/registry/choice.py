"""Choosing a model."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fogcast.belief import Predictor, baselines
from fogcast.belief.positions import count_positions
from fogcast.belief.rules import Rules
from fogcast.dataset import Dataset
from fogcast.errors import FogcastError, unknown
from fogcast.game import Scenario
from fogcast.progress import track
from fogcast.registry.saved import ModelManifest, hashed, import_plugin, open_saved
from fogcast.registry.settings import NETWORKS

SHIPPED = Path(__file__).parent / "shipped"
NONE_FITS = "no shipped model fits the map, objectives, roster and stages"
UNTRAINED = {"uniform": baselines.Uniform, "last-seen": baselines.LastSeen, "rules": Rules}
COUNTED = {"histogram-blind": baselines.HistogramBlind, "histogram": baselines.Histogram}
ABOUT = {
    "uniform": "every hex out of sight alike",
    "last-seen": "falls off with distance from the last sighting",
    "rules": "a Bayes filter over hex-by-hex movement, for any scenario",
    "histogram-blind": "where the training games had each piece at each stage",
    "histogram": "the same, less what this stage has shown",
    "belief": "the filter with a small learnt network; runs without PyTorch",
    "res-tensor": "ResNet on the piece planes",
    "res-tensor-map": "ResNet with the sight and map planes",
    "res-tensor-vector": "ResNet with all planes and the attribute vector",
    "cnn-gru": "convolutions and a GRU a piece, over 10 frames",
    "cnn-msa-gru": "CNN-GRU with self-attention",
    "elp-net": "transformer and graph network, over 10 frames",
}


@dataclass(frozen=True)
class Model:
    name: str
    predictor: Predictor
    learnt: frozenset[str] = frozenset()  # hashed ids of games
    counted: int = 0  # how many of the dataset's games it counts
    note: str | None = None  # why this model was chosen, where the user should know

    @property
    def remembers(self) -> bool:
        return getattr(self.predictor, "remembers", False)

    def learnt_from(self, ids: Iterable[str]) -> int:
        return sum(hashed(game) in self.learnt for game in ids)


def _shipped() -> dict[Path, ModelManifest]:
    return {path.parent: ModelManifest.read(path.parent) for path in sorted(SHIPPED.glob("*/manifest.json"))}


def catalogue() -> list[dict[str, Any]]:
    shipped = [manifest.scenario for manifest in _shipped().values()]
    return [
        {
            "name": name,
            "needs": "nothing" if name in UNTRAINED else "a dataset" if name in COUNTED else "training",
            "shipped_for": shipped if name == "belief" else [],
            "about": about,
        }
        for name, about in ABOUT.items()
    ]


def load_model(
    model: str | os.PathLike[str] | Predictor | None,
    scenario: Scenario,
    dataset: Dataset | None = None,
    counted: int | None = None,
    among: Sequence[str] | None = None,
    trust_code: bool = False,
) -> Model:
    """None is the shipped model for `scenario`, or else `rules`.

    A model that counts games takes `counted` of the ids `among`: by default, all of `dataset`'s training games.
    """
    if isinstance(model, Predictor):
        return Model(type(model).__name__, model)
    name = None if model is None else os.fspath(model)
    if name in UNTRAINED:
        return Model(name, UNTRAINED[name](scenario))
    if name in COUNTED:
        ids = counted_ids(dataset, counted, among)
        if dataset is None or not ids:
            raise FogcastError(f"{name} counts training games, so it needs a dataset that has some", "model")
        counts = count_positions(scenario, map(dataset.game, track(ids, "Counting")))
        return Model(name, COUNTED[name](scenario, counts), frozenset(map(hashed, ids)))
    if name is not None and ":" in name and not Path(name).drive and not Path(name).is_dir():
        return Model(name, _plugged_in(name, scenario))
    if name is None and not _shipped_for(scenario):
        return Model("rules", Rules(scenario), note=f"Using `rules`: {NONE_FITS} of {scenario.name}.")
    folder = saved_folder(name, scenario)
    manifest = ModelManifest.read(folder)
    if ":" in manifest.model and not trust_code:
        raise FogcastError(f"opening {folder} would run {manifest.model}; if you trust that code, pass --trust-code")
    return Model(name or "belief", open_saved(folder, manifest, scenario), frozenset(manifest.learnt_from))


def counted_ids(dataset: Dataset | None, counted: int | None, among: Sequence[str] | None) -> list[str]:
    """`counted` of the ids, spread evenly over their sorted order; all of them for None."""
    if counted is not None and counted < 0:
        raise FogcastError(f"counted: {counted} is not 0 or more", "counted")
    ids = sorted(dataset.ids("train") if among is None else among) if dataset else []
    if counted is None or counted >= len(ids):
        return ids
    return [ids[number * len(ids) // counted] for number in range(counted)]


def _shipped_for(scenario: Scenario) -> Path | None:
    return next(
        (folder for folder, manifest in _shipped().items() if manifest.fingerprint == scenario.fingerprint), None
    )


def saved_folder(name: str | None, scenario: Scenario) -> Path:
    """The folder of a run or, for None or "belief" (unless a run has that name), of the shipped model."""
    if name is not None and Path(name).is_dir():
        return Path(name)
    if name is None or name == "belief":
        if folder := _shipped_for(scenario):
            return folder
        raise FogcastError(f"{NONE_FITS} of {scenario.name}; use `rules`, or train one with `fogcast train`", "model")
    if name in NETWORKS:
        raise FogcastError(
            f"{name} must be trained first: `fogcast train DATASET --model {name} --out RUN`, then pass RUN", "model"
        )
    raise unknown("model or run folder", name, ABOUT, "model")


def _plugged_in(reference: str, scenario: Scenario) -> Predictor:
    found = import_plugin(reference)
    if hasattr(found, "state_dict") and not isinstance(found, Predictor):
        raise FogcastError(
            f"{reference} is a network: train it with `fogcast train --model {reference}`, then pass the run"
        )
    if callable(found) and (isinstance(found, type) or not isinstance(found, Predictor)):
        found = found(scenario)
    if not isinstance(found, Predictor):
        raise FogcastError(f"{reference} gave no Predictor: one needs start, update and belief")
    return found
