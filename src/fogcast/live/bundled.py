"""The tracker of a bundle: this package's core inside a bot's own, with a model and counts in its `data` folder."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..belief import Predictor
from ..belief.rules import Rules
from ..errors import FogcastError
from ..game import Scenario, Side
from ..model.actions import NextActions
from ..model.win import WinChance
from .tracker import LiveTracker, log

ROOT = Path(__file__).parent.parent
CONTENTS = "bundle.json"


def counts_file(fingerprint: str) -> str:
    return f"data/counts-{fingerprint}.npz"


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
        counted = contents["counted"].get(scenario.fingerprint, 0)
        arrays, wins, actions = None, None, None
        if counted:
            with np.load(ROOT / counts_file(scenario.fingerprint), allow_pickle=False) as saved:
                arrays = dict(saved)
            wins, actions = WinChance.from_arrays(scenario, arrays), NextActions.from_arrays(scenario, arrays)
        elif contents["counted"]:
            log.warning("No replay is counted: the bundle has none with this map, objectives and roster.")
        predictor = Rules(scenario)
        super().__init__(scenario, BundledModel(contents["model"], predictor, counted), side, sight, wins, actions)
