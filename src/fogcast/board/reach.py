"""Where a move can end."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from .movement import Movement

ROUNDING = 1e-4  # so that three steps of 0.1 fit into 0.3 points
BLOCK = 48  # neighbouring origins that are searched together, since each search has a fixed cost
CACHED_MOVES = 1_000_000


class Moves(NamedTuple):
    """Every move from some origins, staying put included, sorted by origin and then by destination."""

    origins: np.ndarray  # [moves] flat
    hexes: np.ndarray  # [moves] flat: where each ends
    cost: np.ndarray  # [moves] of the cheapest path
    in_time: np.ndarray  # [moves] the share of starts that arrive within the stage; below 1 only in real time


class Reach:
    """One stage's moves for `points` of movement.

    By turns, a path must cost no more than the points. In `real_time` a step runs on from one stage into the next, so
    the first step of a path may be all but finished as the stage begins.
    """

    def __init__(self, movement: Movement, points: float, real_time: bool = False) -> None:
        self.movement, self.points, self.real_time = movement, points, real_time and points > 0
        steps = movement.steps[np.isfinite(movement.steps)]
        self.most_steps = int(points / steps.min(initial=np.inf) + ROUNDING) + self.real_time
        # No path in reach costs more than this.
        self.dearest = points + ROUNDING + (float(steps.max(initial=0)) if self.real_time else 0)
        usual_moves = BLOCK * 3 * (points + 1) ** 2
        self.block = lru_cache(max(int(CACHED_MOVES / usual_moves), 4))(self._block)
        # The same ground is barred for many pieces, and again at each later look at their move.
        self._graph_avoiding = lru_cache(2)(lambda barred: movement.avoiding(np.frombuffer(barred, bool)))
        self._from_any = lru_cache(32)(self._search)

    def of(self, origin: int) -> Moves:
        moves = self.block(int(origin) // BLOCK)
        first, last = moves.origins.searchsorted((origin, origin + 1))
        return Moves(*(array[first:last] for array in moves))

    def allows(self, origin: int, destination: int) -> bool:
        return destination in self.of(origin).hexes

    def from_any(self, origins: np.ndarray, barred: np.ndarray | None = None) -> np.ndarray:
        """[hexes] bool: within `dearest` of any of the flat `origins`, by a path through no `barred` [hexes] hex."""
        return self._from_any(origins.astype(np.intp).tobytes(), None if barred is None else barred.tobytes())

    def _search(self, origins: bytes, barred: bytes | None) -> np.ndarray:
        graph = self.movement.graph if barred is None else self._graph_avoiding(barred)
        costs = dijkstra(graph, indices=np.frombuffer(origins, np.intp), limit=self.dearest, min_only=True)
        return np.isfinite(costs)

    def _block(self, number: int) -> Moves:
        """The moves from the hexes `number * BLOCK` and on."""
        board, first = self.movement.board, number * BLOCK
        origins = np.arange(first, min(first + BLOCK, board.size))
        # A step changes the row by one at most, so the search needs only a band of the map.
        margin = (self.most_steps + 2) * board.cols
        band = slice(max(first - margin, 0), min(first + BLOCK + margin, board.size))
        graph = self.movement.graph[band, band]
        cost = dijkstra(graph, indices=origins - band.start, limit=self.dearest)  # [origins, band]
        row, place = np.nonzero(np.isfinite(cost))
        cost = cost[row, place]
        in_time = np.ones(len(cost))
        if self.real_time:
            late = cost > self.points + ROUNDING
            after_first = self._after_first_step(graph, origins, band.start)[row[late], place[late]]
            spare = np.maximum(self.points - ROUNDING - after_first, 0)
            in_time[late] = spare / np.maximum(cost[late] - after_first, ROUNDING)
        kept = in_time > 0
        hexes = np.stack([row + first, place + band.start]).astype(np.int32)[:, kept]
        return Moves(*map(np.ascontiguousarray, hexes), cost[kept].astype(np.float32), in_time[kept].astype(np.float32))

    def _after_first_step(self, graph: csr_matrix, origins: np.ndarray, offset: int) -> np.ndarray:
        """[origins, band] the cost of the cheapest path, less its first step."""
        can_step = np.isfinite(self.movement.steps[origins])
        next_hexes = np.where(can_step, self.movement.board.neighbours[origins], origins[:, None])
        distinct, which = np.unique(next_hexes.ravel(), return_inverse=True)
        onward = dijkstra(graph, indices=distinct - offset, limit=self.points)
        return onward[which.reshape(next_hexes.shape)].min(axis=1)
