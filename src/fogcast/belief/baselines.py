"""The benchmark's baselines."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from fogcast.belief.belief import Belief
from fogcast.belief.knowledge import Knowledge, Perspective, pinned
from fogcast.game import Game, Observation, Scenario, Side

PSEUDO_COUNT = 0.01


class Baseline(ABC):
    """A predictor whose belief is a function of the evidence alone."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> Knowledge:
        return Knowledge.first(Perspective(self.scenario, side, sight))

    def update(self, state: Knowledge, observation: Observation) -> Knowledge:
        return state.note(observation)

    def belief(self, state: Knowledge) -> Belief:
        return Belief(self.scenario, state.viewer.side, state.observation, self.weights(state), state.viewer.sight)

    @abstractmethod
    def weights(self, evidence: Knowledge) -> np.ndarray:
        """[enemy pieces, hexes]"""


class Uniform(Baseline):
    def weights(self, evidence: Knowledge) -> np.ndarray:
        return (evidence.viewer.miss(evidence.watched, evidence.seen) > 0).astype(np.float32)


class LastSeen(Baseline):
    """Falls off with distance from the last sighting, or from the start; more slowly the longer ago that was."""

    def weights(self, evidence: Knowledge) -> np.ndarray:
        viewer = evidence.viewer
        origin, since = viewer.enemy.start.copy(), np.ones(len(viewer.enemy), np.float32)
        for piece, sighting in evidence.last.items():
            origin[piece], since[piece] = sighting.hex, sighting.stage
        distance = viewer.board.distances_from(origin).astype(np.float32) * (origin >= 0)[:, None]
        falloff = np.exp(-distance / (0.5 + evidence.stage - since)[:, None]) + np.float32(1e-9)
        return falloff * viewer.miss(evidence.watched, evidence.seen)


class HistogramBlind(Baseline):
    """Where the training games had each piece at this stage. `counts` is from `count_positions`."""

    def __init__(self, scenario: Scenario, counts: csr_array) -> None:
        super().__init__(scenario)
        self.counts = counts
        self._latest: tuple[object, np.ndarray] = (None, np.empty(0))

    def weights(self, evidence: Knowledge) -> np.ndarray:
        key, weights = self._latest
        if key != (evidence.stage, evidence.viewer.side):
            rows = evidence.stage * len(self.scenario.pieces) + evidence.viewer.enemy.columns
            weights = self.counts[rows].toarray() + np.float32(PSEUDO_COUNT)
            self._latest = (evidence.stage, evidence.viewer.side), weights
        return weights


class Histogram(HistogramBlind):
    """The same, less the hexes seen empty in this stage; a piece seen in this stage stays where it was seen."""

    def weights(self, evidence: Knowledge) -> np.ndarray:
        return pinned(super().weights(evidence) * evidence.miss(), evidence.known)
