"""The chances of the moves from each hex, kept by blocks of origins, and put together as a sparse matrix."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_matrix

from ..board.reach import BLOCK

CACHED_MOVES = 6_000_000  # 48 MB: a helicopter's, over a whole Miaosuan map
KEPT_MOVES = 500_000  # a larger matrix is not kept for the next look


class Block(NamedTuple):
    """The moves from BLOCK neighbouring origins."""

    starts: list[int]  # [origins + 1] where each one's moves begin
    cells: np.ndarray  # [moves] int32: where each ends
    chances: np.ndarray  # [moves] float32


class MoveTable:
    """Moves from `hexes` origins to `cells` ends. `work_out` gives a block by its number, when it is first needed."""

    def __init__(self, hexes: int, cells: int, work_out: Callable[[int], Block]) -> None:
        self._cells, self._work_out = cells, work_out
        self._lengths = np.zeros(hexes, np.int32)  # how many moves each origin has, once its block has been met
        self._blocks: dict[int, Block] = {}
        self._held = 0
        self._latest: tuple[np.ndarray, csc_matrix] | None = None  # origins, and their matrix

    def _add(self, number: int) -> Block:
        block = self._blocks[number] = self._work_out(number)
        self._lengths[number * BLOCK : (number + 1) * BLOCK] = np.diff(block.starts)
        self._held += len(block.cells)
        return block

    def spreader(self, origins: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A function from weights [origins] to where they end [cells], for flat `origins` that ascend.

        A move is worked out several times as news comes in, from the same origins or fewer, so the matrix is kept.
        """
        latest = self._latest
        if latest is None or not _are_most_of(origins, latest[0]):
            latest = origins, self._matrix(origins)
            self._latest = latest if latest[1].nnz <= KEPT_MOVES else None
        columns, matrix = latest[0].searchsorted(origins), latest[1]

        def spread(weights: np.ndarray) -> np.ndarray:
            by_column = np.zeros(matrix.shape[1], np.float32)
            by_column[columns] = weights
            return matrix @ by_column

        return spread

    def _matrix(self, origins: np.ndarray) -> csc_matrix:
        """[cells, origins]"""
        if self._held > CACHED_MOVES:
            self._blocks, self._held = {}, 0
        cells, chances = [], []
        for first, count in _runs(origins):
            number, place = divmod(first, BLOCK)
            block = self._blocks.get(number) or self._add(number)
            moves = slice(block.starts[place], block.starts[place + count])
            cells.append(block.cells[moves])
            chances.append(block.chances[moves])
        ends = np.zeros(len(origins) + 1, np.int32)
        self._lengths.take(origins).cumsum(out=ends[1:])
        return csc_matrix((np.concatenate(chances), np.concatenate(cells), ends), (self._cells, len(origins)))


def _are_most_of(some: np.ndarray, whole: np.ndarray) -> bool:
    """For ascending arrays: whether `some` are all in `whole`, and at least half of it."""
    return 2 * len(some) >= len(whole) and bool((whole.take(whole.searchsorted(some), mode="clip") == some).all())


def _runs(origins: np.ndarray) -> "zip[tuple[int, int]]":
    """The first and the length of each run of consecutive origins in one block. A run's moves lie side by side."""
    spaced = origins + origins // BLOCK  # leaves a gap between blocks
    is_edge = np.ones(len(origins) + 1, bool)
    is_edge[1:-1] = spaced[1:] - spaced[:-1] > 1
    edges = is_edge.nonzero()[0]
    return zip(origins[edges[:-1]].tolist(), (edges[1:] - edges[:-1]).tolist())
