"""The benchmark's baselines."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from ..game import Game, Observation, Scenario, Side
from .arrays import pinned
from .belief import Belief
from .knowledge import Knowledge, Perspective

PSEUDO_COUNT = 0.01


class Baseline(ABC):
    """A predictor whose belief is a function of what has been seen, with no state of its own."""

    remembers = False

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> Knowledge:
        return Knowledge.first(Perspective(self.scenario, side, sight))

    def update(self, state: Knowledge, observation: Observation) -> Knowledge:
        return state.note(observation)

    def adopt(self, scenario: Scenario, state: Knowledge) -> tuple["Baseline", Knowledge]:
        """This predictor and its state, for a `scenario` that more pieces have joined."""
        larger, old = copy.copy(self), state.perspective
        larger.scenario = scenario
        return larger, state._replace(perspective=Perspective(scenario, old.side, old.sight))

    def belief(self, state: Knowledge) -> Belief:
        side, sight = state.perspective.side, state.perspective.sight
        alive = np.array([state.has_entered(piece) for piece in range(len(state.perspective.enemy))], float)
        weights = self.weights(state) * self.scenario.board.exists
        return Belief(self.scenario, side, state.observation, weights, sight, alive=alive)

    @abstractmethod
    def weights(self, now: Knowledge) -> np.ndarray:
        """[enemy pieces, hexes]"""


class Uniform(Baseline):
    def weights(self, now: Knowledge) -> np.ndarray:
        return (now.perspective.miss(now.watched, now.seen) > 0).astype(np.float32)


class LastSeen(Baseline):
    """Falls off with distance from the last sighting, or from the start; more slowly the longer ago that was."""

    def weights(self, now: Knowledge) -> np.ndarray:
        perspective = now.perspective
        origin, since = perspective.enemy.start.copy(), np.ones(len(perspective.enemy), np.float32)
        for piece, sighting in now.last.items():
            origin[piece], since[piece] = sighting.hex, sighting.stage
        distance = perspective.board.distances_from(origin).astype(np.float32) * (origin >= 0)[:, None]
        falloff = np.exp(-distance / (0.5 + now.stage - since)[:, None]) + np.float32(1e-9)
        return falloff * perspective.miss(now.watched, now.seen)


class HistogramBlind(Baseline):
    """Where the counted games had each piece at this stage. `counts` is from `count_positions`."""

    def __init__(self, scenario: Scenario, counts: csr_matrix) -> None:
        super().__init__(scenario)
        self.counts, self.counted_pieces = counts, counts.shape[0] // (scenario.stages + 2)
        self._latest: tuple[object, np.ndarray] = (None, np.empty(0))

    def weights(self, now: Knowledge) -> np.ndarray:
        columns = now.perspective.enemy.columns
        key = now.stage, now.perspective.side, len(columns)
        if self._latest[0] != key:
            # Row 0 is of stage 0, so it is empty, as that of an unlisted piece must be.
            rows = np.where(columns < self.counted_pieces, now.stage * self.counted_pieces + columns, 0)
            self._latest = key, self.counts[rows].toarray() + np.float32(PSEUDO_COUNT)
        return self._latest[1]


class Histogram(HistogramBlind):
    """The same, less the hexes seen empty in this stage; a piece seen in this stage stays where it was seen."""

    def weights(self, now: Knowledge) -> np.ndarray:
        return pinned(super().weights(now) * now.miss(), now.known)
