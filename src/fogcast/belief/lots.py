"""Drawing hexes so that pieces stray the same way together, while each keeps its own chances: a Gaussian copula."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ..game import WAITING

CERTAIN = 1 - 1e-4  # a sum of float32 chances above this is 1


class Coupling(NamedTuple):
    """Shares of the variance in how far north or east of its belief a piece is."""

    side: float  # that all pieces have in common
    twins: float  # and that pieces of one kind have besides

    def ranks(self, count: int, kinds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """[pieces, 2, count] each uniform from 0 to 1, for pieces whose `kinds` are numbered from 0."""
        of_side = rng.standard_normal((2, count))
        of_kind = rng.standard_normal((kinds.max(initial=0) + 1, 2, count))[kinds]
        of_piece = rng.standard_normal((len(kinds), 2, count))
        return ndtr(self.side**0.5 * of_side + self.twins**0.5 * of_kind + (1 - sum(self)) ** 0.5 * of_piece)


INDEPENDENT = Coupling(0, 0)
ONE_PLAN = Coupling(side=0.1, twins=0.1)  # about what real games show; `scripts/measure_answers.py` scores it


class Lot(NamedTuple):
    """The hexes from which one piece is drawn."""

    hexes: np.ndarray  # [choices] flat, ascending
    held: np.ndarray  # [choices + 1] the running total of their chances, from 0 to 1
    row: np.ndarray  # [choices]
    in_play: float

    @classmethod
    def of(cls, chances: np.ndarray, cols: int, in_play: float = 1.0) -> "Lot":
        hexes = np.flatnonzero(chances)
        if not len(hexes):
            return cls(np.array([WAITING]), np.array([0.0, 1.0]), np.zeros(1, int), 0.0)
        held = np.concatenate([[0], np.cumsum(chances[hexes], dtype=np.float64)])
        return cls(hexes, held / held[-1], hexes // cols, 1.0 if in_play > CERTAIN else in_play)

    def draw(self, ranks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """[worlds] a hex or WAITING. Of `ranks` [2, worlds], the first picks a row and the second a hex in it."""
        row = self.row[np.searchsorted(self.held[1:], ranks[0])]
        first, stop = np.searchsorted(self.row, row), np.searchsorted(self.row, row, side="right")
        within = self.held[first] + ranks[1] * (self.held[stop] - self.held[first])
        hexes = self.hexes[np.clip(np.searchsorted(self.held[1:], within), first, stop - 1)]
        return hexes if self.in_play == 1 else np.where(rng.random(len(hexes)) < self.in_play, hexes, WAITING)
