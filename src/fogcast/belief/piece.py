"""One enemy piece's share of a belief."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ..board import Board, Hex
from ..errors import FogcastError, fault
from ..game import Scenario
from ..game.numbering import whole

LIKELY = tuple(np.array([5e-3, 1e-4, 4e-7], np.float32))
SORTED_AT_ONCE = 150  # hexes; of more, it is quicker to pick out the best first


def flat_hexes(scenario: Scenario, hexes: Iterable[Any]) -> np.ndarray:
    """[distinct hexes] ascending, from hexes as users give them."""
    if isinstance(hexes, str) or not isinstance(hexes, Iterable):
        raise fault("hexes", f"expected a list of hexes, not {str(hexes)[:40]!r}")
    board = scenario.board
    if (mask := _as_mask(board, hexes)) is not None:
        return np.flatnonzero(mask & board.exists)
    distinct = {board.flat(scenario.hex_of(place, "hexes")) for place in hexes}
    return np.array(sorted(distinct), np.intp)


def _as_mask(board: Board, given: Any) -> np.ndarray | None:
    """[hexes] bool, if `given` has a 0 or a 1 for each hex, flat or in rows."""
    if not isinstance(given, np.ndarray | list | tuple) or len(given) not in (board.size, board.rows):
        return None
    try:
        values = np.asarray(given)
    except ValueError:  # hexes in several forms
        return None
    # On a map of two columns, rows of 0 and 1 may as well be pairs.
    in_rows = values.shape == (board.rows, board.cols) and (board.cols != 2 or values.dtype == bool)
    if (in_rows or values.shape == (board.size,)) and values.dtype.kind in "biuf" and np.isin(values, (0, 1)).all():
        return values.ravel() > 0
    return None


def likeliest(chances: np.ndarray, count: int) -> np.ndarray:
    """[up to count] places in chances [hexes], the highest first, ties in order. Zeros are left out."""
    if count <= 0:
        return np.empty(0, np.intp)
    for least in LIKELY:  # a quick way to a few more than enough, as chances add up to 1
        hexes = (chances >= least).nonzero()[0]
        if len(hexes) >= count:
            break
    else:
        hexes = (chances > 0).nonzero()[0]
    values = chances[hexes]
    if len(hexes) > count + SORTED_AT_ONCE:
        hexes = hexes[values >= np.partition(values, -count)[-count]]
        values = chances[hexes]
    return hexes[(-values).argsort(kind="stable")[:count]]


def listed(board: Board, hexes: np.ndarray, values: np.ndarray) -> list[tuple[int, int, float]]:
    """(row, col, value) for flat `hexes` and their `values`."""
    cols = board.cols
    return [(hex // cols, hex % cols, value) for hex, value in zip(hexes.tolist(), values.tolist())]


@dataclass(eq=False, slots=True)
class PieceBelief:
    """Where one piece is, given that it is in play."""

    scenario: Scenario
    flat: np.ndarray  # [hexes] sums to 1
    seen: bool
    alive: float  # the chance that it is in play
    strength: float  # what it is thought to have left

    @property
    def board(self) -> Board:
        return self.scenario.board

    @property
    def grid(self) -> np.ndarray:
        """[rows, cols]"""
        return self.flat.reshape(self.board.rows, self.board.cols)

    def best(self, count: int) -> np.ndarray:
        """[up to count] flat hexes, likeliest first, ties in row-major order. Impossible hexes are left out."""
        count = whole(count, "count")
        if self.seen and count > 0:
            return self.flat.argmax(0, keepdims=True)
        return likeliest(self.flat, count)

    def top(self, count: int = 10) -> list[tuple[int, int, float]]:
        """(row, col, probability) of the likeliest hexes."""
        hexes = self.best(count)
        return listed(self.scenario.board, hexes, self.flat[hexes])

    def rank(self, place: Hex) -> int:
        """1 for the likeliest hex. Ties go to the hex that comes first, row by row, as in `top`."""
        hex = self.board.flat(self.scenario.hex_of(place))
        chance = self.flat[hex]
        return int(np.count_nonzero(self.flat[:hex] >= chance) + np.count_nonzero(self.flat[hex:] > chance)) + 1

    def region(self, probability: float) -> list[Hex]:
        """The smallest set of hexes that holds `probability`, likeliest first."""
        if not (isinstance(probability, Real) and 0 <= probability <= 1):
            raise FogcastError(f"a probability lies between 0 and 1, not {probability}")
        hexes = self.best(self.board.size)
        held = np.concatenate([[0], np.cumsum(self.flat[hexes], dtype=np.float64)])
        enough = probability * held[-1] * (1 if probability == 1 else 1 - 1e-7)  # float32 rounds 0.5 + 0.3 below 0.8
        return [self.board.unflat(index) for index in hexes[: np.searchsorted(held, enough)]]

    def chance_in(self, hexes: Iterable[Hex]) -> float:
        return min(float(self.flat[flat_hexes(self.scenario, hexes)].sum()), 1.0)
