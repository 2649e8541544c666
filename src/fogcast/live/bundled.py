"""The tracker of a bundle: this package's core inside a bot's own, with a model and counts in its `data` folder."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..belief import Predictor
from ..belief.rules import Rules
from ..errors import FogcastError
from ..game import Scenario, Side
from ..model.actions import NextActions
from ..model.counts import Counts
from ..model.learnt import Learnt
from ..model.lessons import Arrays
from ..model.network import Network
from ..model.win import WinChance
from .tracker import LiveTracker, log

ROOT = Path(__file__).parent.parent
CONTENTS = "bundle.json"


def data_file(fingerprint: str = "general") -> str:
    """The arrays for one scenario that had replays; by default, those for every other."""
    return f"data/{fingerprint}.npz"


def packed(predictor: Predictor, wins: WinChance | None = None, actions: NextActions | None = None) -> Arrays:
    """What a data file holds. Each array's name begins with its part's."""
    parts: dict[str, Any] = {"wins": wins, "actions": actions}
    if isinstance(predictor, Learnt):
        parts |= {"network": predictor.network, "counts": predictor.counts if wins else None}
    return {f"{name}:{key}": array for name, part in parts.items() if part for key, array in part.arrays().items()}


def _unpacked(path: Path) -> dict[str, Arrays]:
    parts: dict[str, Arrays] = {}
    with np.load(path, allow_pickle=False) as saved:
        for full_name, array in saved.items():
            name, _, key = full_name.partition(":")
            parts.setdefault(name, {})[key] = array
    return parts


class BundledModel(NamedTuple):
    name: str
    predictor: Predictor
    counted: int  # how many replays of this scenario are in use


class Tracker(LiveTracker):
    """Follows one game from one side, with the counts of those replays that fit its scenario."""

    model: BundledModel

    def __init__(self, scenario: Scenario, side: Side = "red", sight: str = "game") -> None:
        if not isinstance(scenario, Scenario):
            raise FogcastError("a bundle opens no dataset or scenario file: use Tracker.from_miaosuan", "scenario")
        contents = json.loads((ROOT / CONTENTS).read_text(encoding="utf-8"))
        fitting = contents["scenarios"].get(scenario.fingerprint)
        parts = _unpacked(ROOT / (data_file(scenario.fingerprint) if fitting else data_file()))
        if contents["scenarios"] and not fitting:
            log.warning("No replay is counted: the bundle has none with this map, objectives and roster.")

        predictor: Predictor
        if "network" in parts:
            counts = Counts.from_arrays(scenario, parts["counts"]) if fitting else None
            predictor = Learnt(scenario, Network.from_arrays(parts["network"]), counts)
        else:
            predictor = Rules(scenario)
        if fitting:
            wins = WinChance.from_arrays(scenario, parts["wins"])
            actions = NextActions.from_arrays(scenario, parts["actions"])
            model = BundledModel(fitting["model"], predictor, fitting["counted"])
            super().__init__(scenario, model, side, sight, wins, actions)
        else:
            super().__init__(scenario, BundledModel(contents["model"], predictor, 0), side, sight)
