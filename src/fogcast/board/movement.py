"""What it costs to move."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from fogcast.board.terrain import Board, Travel

STEEPEST = 5  # height steps that a vehicle can take off the road, where slopes count
CACHE_BYTES = 48 * 2**20


class Movement:
    """Costs on one board for one way of travelling."""

    def __init__(self, board: Board, travel: Travel, slopes: bool = False) -> None:
        self.board = board
        to = board.neighbours
        cost = board.cost[to]
        if travel == "air":
            cost = np.ones_like(cost)
        elif travel == "foot":
            cost = np.where(np.isfinite(cost), 1, cost)
        elif slopes:
            climb = np.abs(board.height[to] - board.height[:, None])
            factor = np.where(climb > STEEPEST, np.inf, np.maximum(climb, 1))
            cost = np.where(board.road[to] & board.road[:, None], cost, cost * factor)
        self.steps = np.where(to >= 0, cost, np.inf).astype(np.float32)  # [hexes, 6] cost of each step out of a hex
        self.graph = self.matrix(self.steps.astype(np.float64))
        self.costs_from = lru_cache(CACHE_BYTES // (4 * board.size))(self._costs_from)
        self.costs_to = lru_cache(CACHE_BYTES // (4 * board.size))(self._costs_to)
        self._reversed = self.graph.T.tocsr()

    def matrix(self, values: np.ndarray) -> csr_array:
        """[from, to] holding `values` [hexes, 6] on the steps that can be taken."""
        origin, direction = np.nonzero(np.isfinite(self.steps))
        ends = (origin.astype(np.int32), self.board.neighbours[origin, direction].astype(np.int32))
        return csr_array((values[origin, direction], ends), shape=(self.board.size,) * 2)

    def _costs_from(self, origin: int, limit: float) -> np.ndarray:
        """[hexes] the cheapest path's cost; inf past `limit`."""
        return dijkstra(self.graph, indices=origin, limit=limit).astype(np.float32)

    def _costs_to(self, *goals: int) -> np.ndarray:
        """[hexes] the cost from each hex to the nearest of `goals`."""
        return dijkstra(self._reversed, indices=goals, min_only=True).astype(np.float32)
