"""What a move costs: the one statement of it, for beliefs, the simulator and the importer's checks."""

import copy
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from .terrain import Board, Travel

STEEPEST = 5  # height steps that a vehicle can take off the road, where slopes count
CACHE_BYTES = 24 * 2**20


def step_costs(board: Board, travel: Travel, slopes: bool, marching: float) -> np.ndarray:
    """[hexes, 6] the cost of each step out of a hex; inf where it cannot be taken."""
    to = board.neighbours
    cost = board.entry_cost(travel)[to]
    if travel == "vehicle":
        along_road = board.road[to] & board.road[:, None]
        if board.step_cost is not None:
            cost = np.where(np.isfinite(cost), board.step_cost, np.inf)
            along_road &= cost <= 1  # two roads may lie side by side with a river between them
        elif slopes:
            climb = np.abs(board.height[to] - board.height[:, None])
            factor = np.where(climb > STEEPEST, np.inf, np.maximum(climb, 1))
            cost = np.where(along_road, cost, cost * factor)
        cost = np.where(along_road, cost * marching, cost)
    return np.where((to >= 0) & board.exists[:, None], cost, np.inf).astype(np.float32)


class Movement:
    """Costs on one board for one way of travelling. `marching` is the share that a vehicle pays from road to road."""

    def __init__(self, board: Board, travel: Travel, slopes: bool = False, marching: float = 1.0) -> None:
        self.board, self.travel, self.slopes, self.marching = board, travel, slopes, marching
        self.passable = board.passable(travel)  # [hexes] bool
        self.steps = step_costs(board, travel, slopes, marching)  # [hexes, 6]
        self.graph = self.matrix(self.steps.astype(np.float64))
        self.costs_from = lru_cache(CACHE_BYTES // (4 * board.size))(self._costs_from)
        self.costs_to = lru_cache(CACHE_BYTES // (4 * board.size))(self._costs_to)
        self.costs_into = lru_cache(16)(self._costs_into)

    @cached_property
    def unhurried(self) -> "Movement":
        """The same for a piece that does not march."""
        marches = self.travel == "vehicle" and self.marching != 1
        return Movement(self.board, self.travel, self.slopes) if marches else self

    def matrix(self, values: np.ndarray) -> csr_matrix:
        """[from, to] holding `values` [hexes, 6] on the steps that can be taken."""
        origin, direction = np.nonzero(np.isfinite(self.steps))
        ends = origin.astype(np.int32), self.board.neighbours[origin, direction].astype(np.int32)
        return csr_matrix((values[origin, direction], ends), shape=(self.board.size, self.board.size))

    @cached_property
    def _reversed(self) -> csr_matrix:
        return self.graph.T.tocsr()

    def _costs_from(self, origin: int, limit: float = np.inf) -> np.ndarray:
        """[hexes] the cheapest path's cost; inf past `limit`."""
        return dijkstra(self.graph, indices=origin, limit=limit).astype(np.float32)

    def _costs_to(self, *goals: int) -> np.ndarray:
        """[hexes] the cost from each hex to the nearest of `goals`."""
        return dijkstra(self._reversed, indices=goals, min_only=True).astype(np.float32)

    def costs_from_any(self, origins: np.ndarray, limit: float = np.inf) -> np.ndarray:
        """[hexes] the cost from the nearest of `origins`; inf past `limit`. It is not cached."""
        return dijkstra(self.graph, indices=origins, limit=limit, min_only=True).astype(np.float32)

    def _costs_into(self, goal: int, limit: float) -> np.ndarray:
        """[hexes] the cost from each hex to `goal`; inf past `limit`."""
        return dijkstra(self._reversed, indices=goal, limit=limit)

    @cached_property
    def _step_ends(self) -> np.ndarray:
        return self.graph.indices.astype(np.intp)

    def avoiding(self, barred: np.ndarray) -> csr_matrix:
        """`graph`, but with no way into the hexes that are `barred` [hexes]."""
        graph = copy.copy(self.graph)  # it shares the indices, and is spared the checks of a new matrix
        graph.data = np.where(barred, np.inf, 0.0).take(self._step_ends)
        graph.data += self.graph.data
        return graph
