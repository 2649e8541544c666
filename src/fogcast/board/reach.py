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
        cached_moves = CACHED_MOVES // 5 if real_time else CACHED_MOVES  # such games have many ways of moving
        self.block = lru_cache(max(int(cached_moves / usual_moves), 4))(self._block)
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
        last = min(first + BLOCK, board.size)
        # A step changes the row by one at most, so the search needs only a band of the map.
        margin = (self.most_steps + 2) * board.cols
        band = slice(max(first - margin, 0), min(last + margin, board.size))
        graph, origins = self.movement.graph[band, band], np.arange(first, last) - band.start
        if self.real_time:
            row, place, cost, in_time = self._in_real_time(graph, origins)
        else:
            costs = dijkstra(graph, indices=origins, limit=self.dearest)  # [origins, band]
            row, place = _where(np.isfinite(costs))
            cost, in_time = costs[row, place], np.ones(len(row))
        hexes = (row + first).astype(np.int32), (place + band.start).astype(np.int32)
        return Moves(*hexes, cost.astype(np.float32), in_time.astype(np.float32))

    def _in_real_time(self, graph: csr_matrix, origins: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each [moves]: a place in `origins`, where the move ends, its cost, and its share that is in time.

        Each origin is searched from twice: as it is, and with its first step free. The searches set out from extra
        nodes, whose edges carry a handicap, so that one limit stops each as early as it can be stopped.
        """
        count, size = len(origins), graph.shape[0]
        ends = graph.indptr[origins[0] : origins[-1] + 2]
        first_steps = slice(ends[0], ends[-1])
        step_from = np.arange(count).repeat(np.diff(ends))  # [first steps] a place in `origins`
        dearest_first = np.zeros(count)
        np.maximum.at(dearest_first, step_from, graph.data[first_steps])
        free = np.ceil(self.dearest) + 1  # the handicap of a free first step; whole, so that sums stay exact
        handicap = np.floor(free - dearest_first)  # [origins]

        weights = np.concatenate([graph.data, handicap, np.full(len(step_from), free)])
        targets = np.concatenate([graph.indices, origins, graph.indices[first_steps]], dtype=np.int32)
        edge_counts = np.concatenate([np.ones(count, int), np.diff(ends)])
        starts = np.concatenate([graph.indptr, graph.nnz + edge_counts.cumsum()], dtype=np.int32)
        extended = csr_matrix((weights, targets, starts), (size + 2 * count,) * 2)
        costs = dijkstra(extended, indices=size + np.arange(2 * count), limit=free + self.points + ROUNDING)
        whole, less_first = costs[:count, :size], costs[count:, :size]

        row, place = _where(np.isfinite(whole))
        cost, after_first = whole[row, place] - handicap[row], less_first[row, place] - free
        late, in_time = cost > self.points + ROUNDING, np.ones(len(cost))
        spare = np.maximum(self.points - ROUNDING - after_first[late], 0)
        in_time[late] = spare / np.maximum(cost[late] - after_first[late], ROUNDING)
        kept = in_time > 0
        return row[kept], place[kept], cost[kept], in_time[kept]


def _where(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.nonzero` of a table of two dimensions, by the much quicker way of one."""
    return np.divmod(np.flatnonzero(table), table.shape[1])
