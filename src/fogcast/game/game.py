"""The truth about one game."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from .pieces import Side
from .scenario import Scenario

# `carrier` is the carrier's place in its side's roster; `points` are movement points left.
ATTRIBUTES = ("strength", "points", "marching", "concealed", "suppressed", "fatigue", "moved", "fired", "carrier")
STRENGTH, POINTS, MARCHING, CONCEALED, SUPPRESSED, FATIGUE, MOVED, FIRED, CARRIER = range(len(ATTRIBUTES))
FLAGS = ("marching", "concealed", "suppressed", "moved", "fired")
# In place of a hex. A piece is in play where its hex is 0 or more.
DESTROYED = -1
WAITING = -2  # not on the map, but it may come: it has yet to arrive, or has left
UNKNOWN = -1  # an attribute that was not recorded; no carrier; an objective that nobody holds


@dataclass(frozen=True, eq=False)
class Game:
    """Frames in order. Pieces are in the order of `Scenario.pieces`, and every stage up to the last has a frame."""

    id: str
    stage: np.ndarray  # [frames] from 1
    scored: np.ndarray  # [frames] bool: whether the side that moves is scored here
    hexes: np.ndarray  # [frames, pieces] flat hex, DESTROYED or WAITING
    attributes: np.ndarray  # [frames, pieces, ATTRIBUTES]
    holders: np.ndarray  # [frames, objectives] index into SIDES, or UNKNOWN
    shots: np.ndarray  # [shots, 4] the frame that shows the result, shooter, target, strength lost
    tick: np.ndarray | None = None  # [frames]
    winner: str | None = None  # "red", "blue" or "draw"
    red_player: str | None = None
    blue_player: str | None = None
    started: datetime | None = None

    def __len__(self) -> int:
        return len(self.stage)

    def opening(self) -> np.ndarray:
        """[frames] bool: the first of its stage."""
        return np.diff(self.stage, prepend=0) > 0

    def stage_end(self) -> np.ndarray:
        """[frames] the last frame of its stage."""
        return np.searchsorted(self.stage, self.stage, side="right") - 1

    def own_stage(self, scenario: Scenario, side: Side) -> np.ndarray:
        """[frames] bool: whether `side` may move in its stage."""
        return own_stages(scenario, side, self.stage)

    def player(self, side: Side) -> str | None:
        return self.red_player if side == "red" else self.blue_player


def own_stages(scenario: Scenario, side: Side, stages: np.ndarray) -> np.ndarray:
    """Whether `side` may move in each of `stages`."""
    cycle = np.array([scenario.moves(side, stage + 1) for stage in range(len(scenario.turns))])
    return cycle[(stages - 1) % len(cycle)]


def winner_of(score: dict[Side, float]) -> str:
    return "draw" if score["red"] == score["blue"] else "red" if score["red"] > score["blue"] else "blue"
