"""Where counted games had each piece, and smoother relatives of that for when the games are few."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from ..belief.arrays import TINY
from ..board import Board
from ..game import Scenario, Side
from . import habits
from .counts import SideCounts
from .plans import COUNT, HEX, PIECE

CACHE_BYTES = 32 * 2**20


@lru_cache(4)
def adjacency(board: Board) -> csr_matrix:
    """[hexes, hexes] 1 between neighbours."""
    hex, direction = np.nonzero(board.neighbours >= 0)
    ones = np.ones(len(hex), np.float32)
    return csr_matrix((ones, (hex, board.neighbours[hex, direction])), shape=(board.size, board.size))


class Tables(NamedTuple):
    """Several tables of one stage."""

    each: np.ndarray  # [tables, listed pieces, hexes]
    blend: np.ndarray  # [listed pieces, hexes] their weighted sum


class Usual:
    """Every table is [listed pieces, hexes], for the beginning of a stage. `by_steps` is whether steps are counted."""

    def __init__(
        self, scenario: Scenario, side: Side, counts: SideCounts, by_steps: bool = True, cache_bytes: int = CACHE_BYTES
    ) -> None:
        self.scenario, self.counts, self.size, self.by_steps = scenario, counts, scenario.board.size, by_steps
        roster = scenario.rosters[side]
        pieces = [piece for piece in roster.pieces if piece.listed]
        self.kind, self.turn = roster.kind[: len(pieces)], len(scenario.turns)
        others = ~np.eye(len(pieces), dtype=bool)
        travel = np.array([piece.travel for piece in pieces])
        self.are_twins = ((self.kind[:, None] == self.kind) & others).astype(np.float32)  # [pieces, pieces]
        self.travel_alike = ((travel[:, None] == travel) & others).astype(np.float32)
        stage_bytes = 4 * (len(TABLES) + 1) * max(len(pieces), 1) * self.size
        self.tables = lru_cache(max(cache_bytes // stage_bytes, 1))(self._tables)
        self.during = lru_cache(8)(self._during)
        self.agreement = lru_cache(64)(self._agreement)

    def _tables(self, names: tuple[str, ...], weights: tuple[float, ...], stage: int) -> Tables:
        each = np.empty((len(names), len(self.kind), self.size), np.float32)
        for table, name in zip(each, names):
            table[:] = TABLES[name](self, stage)
            table /= np.maximum(table.sum(axis=1, keepdims=True), TINY)
        return Tables(each, np.tensordot(np.array(weights, np.float32), each, 1))

    def _during(self, first: int, last: int) -> np.ndarray:
        """How many games had each piece on each hex, over the stages from `first` to `last`."""
        rows = self.counts.plans.between(first, last)
        cells = rows[:, PIECE] * self.size + rows[:, HEX]
        return np.bincount(cells, rows[:, COUNT], len(self.kind) * self.size).astype(np.float32).reshape(-1, self.size)

    def _agreement(self, stage: int) -> np.ndarray:
        """[listed pieces] the chance that two games, drawn at random, are different games with it on one hex."""
        rows, counts = self.counts.plans.between(stage, stage), self.during(stage, stage).astype(np.float64)
        with_itself = np.bincount(rows[:, PIECE], rows[:, COUNT].astype(np.float64) ** 2, len(counts))
        return ((counts**2).sum(axis=1) - with_itself) / np.maximum(counts.sum(axis=1) ** 2, 1)

    def blurred(self, table: np.ndarray) -> np.ndarray:
        """Each hex gets the sum of its neighbours."""
        return (adjacency(self.scenario.board) @ table.T).T

    @cached_property
    def in_late_game(self) -> np.ndarray:
        kin = self.are_twins + np.eye(len(self.kind), dtype=np.float32) + np.float32(0.2)
        return kin @ self.during(self.scenario.stages // 3 + 1, self.scenario.stages + 1)


def now(usual: Usual, stage: int) -> np.ndarray:
    return usual.during(stage, stage)


def twins(usual: Usual, stage: int) -> np.ndarray:
    return usual.are_twins @ now(usual, stage)


def comrades(usual: Usual, stage: int) -> np.ndarray:
    return usual.travel_alike @ now(usual, stage)


def earlier(usual: Usual, stage: int) -> np.ndarray:
    return usual.during(stage - usual.turn, stage - usual.turn)


def later(usual: Usual, stage: int) -> np.ndarray:
    return usual.during(stage + usual.turn, stage + 2 * usual.turn)


def late_game(usual: Usual, stage: int) -> np.ndarray:
    return usual.in_late_game


def nearby(usual: Usual, stage: int) -> np.ndarray:
    return usual.blurred(now(usual, stage) + twins(usual, stage) / 2)


def around(usual: Usual, stage: int) -> np.ndarray:
    """Up to three steps from where it, or one like it, was about now."""
    about_now = now(usual, stage) + twins(usual, stage) / 2 + (earlier(usual, stage) + later(usual, stage)) / 8
    return usual.blurred(usual.blurred(usual.blurred(about_now)))


def on_route(usual: Usual, stage: int) -> np.ndarray:
    """The hexes that pieces of its kind entered, in the move that has just ended or in one near it."""
    table = np.zeros((len(usual.kind), usual.size), np.float32)
    for kind in np.unique(usual.kind) if usual.by_steps else ():
        rows = usual.counts.habits.rows(kind, habits.REST)
        weights = rows[:, habits.COUNT] * habits.NEARBY[np.abs(rows[:, habits.STAGE] - (stage - 1))]
        table[usual.kind == kind] = np.bincount(rows[:, habits.FROM], weights, usual.size)
    return table


TABLES: dict[str, Callable[[Usual, int], np.ndarray]] = {
    table.__name__: table for table in (now, twins, comrades, earlier, later, late_game, nearby, around, on_route)
}
