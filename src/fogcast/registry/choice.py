"""From whatever names a model to a predictor, with the games that it counts."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fogcast.belief import Predictor, baselines
from fogcast.belief.positions import Track, count_positions
from fogcast.belief.rules import Rules
from fogcast.dataset import Dataset
from fogcast.errors import FogcastError, fault, unknown
from fogcast.game import Game, Scenario
from fogcast.model.counts import Counts
from fogcast.model.learnt import Learnt
from fogcast.plugins import import_plugin
from fogcast.registry.saved import ModelManifest, SavedModel, hashed
from fogcast.registry.settings import NETWORKS

SHIPPED = Path(__file__).parent / "shipped"
UNTRAINED = {"uniform": baselines.Uniform, "last-seen": baselines.LastSeen, "rules": Rules}
HISTOGRAMS = {"histogram-blind": baselines.HistogramBlind, "histogram": baselines.Histogram}
ABOUT = {
    "belief": "the default: `general`, or the same network tuned to the scenario where one ships",
    "general": "one network for any scenario, with the counts of the dataset that it is given",
    "rules": "the same filter, knowing only the rules",
    "uniform": "every hex out of sight alike",
    "last-seen": "falls off with distance from the last sighting",
    "histogram-blind": "where the counted games had each piece at each stage",
    "histogram": "the same, less what this stage has shown",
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
    learnt: frozenset[str] = frozenset()  # hashed ids of the games that it was trained on, or counts
    counted: int = 0  # how many games it counts
    games: Callable[[], Iterable[Game]] = tuple  # reads those of them that were given, for win chance and next action

    @property
    def remembers(self) -> bool:
        """Whether it is given an opponent's history. A user's predictor is, unless it says otherwise."""
        return getattr(self.predictor, "remembers", True)

    def learnt_from(self, ids: Iterable[str]) -> int:
        return sum(hashed(game) in self.learnt for game in ids)


@dataclass(frozen=True)
class Replays:
    """The games to count."""

    ids: list[str]
    source: Dataset | Sequence[Game]

    def games(self) -> Iterable[Game]:
        if isinstance(self.source, Dataset):
            return self.source.read(self.ids)
        return [game for game in self.source if game.id in self.ids]

    def tracks(self) -> Iterable[Track]:
        return self.source.tracks(self.ids) if isinstance(self.source, Dataset) else self.games()


def counted_ids(source: Dataset | Sequence[Game], counted: int | None, among: Sequence[str] | None = None) -> list[str]:
    """`counted` of the ids `among`, spread evenly over their sorted order; all of them for None."""
    if among is None:
        among = source.ids("train") if isinstance(source, Dataset) else [game.id for game in source]
    if counted is not None and counted < 0:
        raise fault("counted", f"{counted} is not 0 or more")
    ordered = sorted(among)
    if counted is None or counted >= len(ordered):
        return ordered
    return [ordered[number * len(ordered) // counted] for number in range(counted)]


def _tuned() -> dict[Path, ModelManifest]:
    """The shipped models that are each of one scenario."""
    manifests = {path.parent: ModelManifest.read(path.parent) for path in sorted(SHIPPED.glob("*/manifest.json"))}
    return {folder: manifest for folder, manifest in manifests.items() if manifest.fingerprint}


def catalogue() -> list[dict[str, Any]]:
    shipped_for = {"general": ["any scenario"], "belief": [each.scenario for each in _tuned().values()]}
    rows = []
    for name, about in ABOUT.items():
        needs = "nothing" if name in UNTRAINED or name in shipped_for else "training"
        needs = "a dataset" if name in HISTOGRAMS else needs
        rows.append({"name": name, "needs": needs, "shipped_for": shipped_for.get(name, []), "about": about})
    return rows


def load_model(
    model: str | os.PathLike[str] | Predictor | None,
    scenario: Scenario,
    dataset: Dataset | Sequence[Game] | None = None,
    counted: int | None = None,
    among: Sequence[str] | None = None,
    trust_code: bool = False,
) -> Model:
    """None is `belief`. `dataset` may also be a list of games.

    A model that counts games takes `counted` of the ids `among`: by default, all of `dataset`'s training games.
    """
    source = () if dataset is None else dataset
    replays = Replays(counted_ids(source, counted, among if len(source) else ()), source)
    if isinstance(model, Predictor):
        return Model(type(model).__name__, model, games=replays.games)
    if not isinstance(model, str | os.PathLike | None):
        raise fault("model", f"expected a model's name, a run's folder or a Predictor, found {type(model).__name__}")
    name = "belief" if model is None else os.fspath(model)
    if name in UNTRAINED:
        return Model(name, UNTRAINED[name](scenario), games=replays.games)
    if name in HISTOGRAMS:
        if not replays.ids and counted != 0:
            raise FogcastError(f"{name} counts training games, so it needs a dataset that has some", "model")
        histogram = HISTOGRAMS[name](scenario, count_positions(scenario, replays.tracks()))
        return Model(name, histogram, frozenset(map(hashed, replays.ids)), len(replays.ids), replays.games)
    if ":" in name and not Path(name).drive and not Path(name).is_dir():
        return Model(name, _plugged_in(name, scenario), games=replays.games)
    saved = SavedModel.open(saved_folder(None if model is None else name, scenario), scenario, trust_code)
    if not saved.is_belief:
        return Model(name, saved.window_predictor(), frozenset(saved.manifest.learnt_from), games=replays.games)
    counts, in_counts = _counts(saved, replays, counted)
    predictor = Learnt(scenario, saved.network(), counts)
    return Model(name, predictor, in_counts.union(saved.manifest.learnt_from), len(in_counts), replays.games)


def _counts(saved: SavedModel, replays: Replays, counted: int | None) -> tuple[Counts, frozenset[str]]:
    """The counts to use, and the hashed ids of the games in them."""
    # A network of format 1 has only ever met its own counts. Asking for a number of games sets a later one's aside.
    is_first_format = saved.manifest.version == 1
    if is_first_format and counted is not None:
        raise fault("counted", f"{saved.folder} is a model of format 1, which uses its own counts alone; leave it out")
    own = saved.counts() if counted is None else None
    had = frozenset(saved.counted if own else ())
    fresh = [] if is_first_format else [game for game in replays.ids if hashed(game) not in had]
    counts = Counts.of(saved.scenario, Replays(fresh, replays.source).tracks() if fresh else ())
    return own.plus(counts) if own else counts, had.union(map(hashed, fresh))


def saved_folder(name: str | None, scenario: Scenario) -> Path:
    """The folder of a run or, for None, or a shipped model's name that no run here has, of that model."""
    if name is not None and (Path(name) / "manifest.json").exists():
        return Path(name)
    if name in (None, "belief", "general"):
        tuned = [folder for folder, manifest in _tuned().items() if manifest.fingerprint == scenario.fingerprint]
        return tuned[0] if tuned and name != "general" else SHIPPED / "general"
    if Path(str(name)).is_dir():
        return Path(str(name))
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
