"""Where a move can end."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from .movement import Movement

ROUNDING = 1e-4  # so that three steps of 0.1 fit into 0.3 points
BLOCK = 48  # neighbouring origins that are searched together, since each search has a fixed cost
CACHED_HEXES = 2_000_000


class Destinations(NamedTuple):
    """The hexes in reach of one origin, itself included, in ascending order."""

    hexes: np.ndarray  # [destinations] flat
    cost: np.ndarray  # [destinations] of the cheapest path
    in_time: np.ndarray  # [destinations] the share of starts that arrive within the stage; below 1 only in real time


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
        self._known: dict[int, Destinations] = {}
        self._held = 0

    def of(self, origin: int) -> Destinations:
        if origin not in self._known:
            if self._held > CACHED_HEXES:
                self._known, self._held = {}, 0
            found = dict(self.around(origin))
            self._known.update(found)
            self._held += sum(len(each.hexes) for each in found.values())
        return self._known[origin]

    def allows(self, origin: int, destination: int) -> bool:
        return destination in self.of(origin).hexes

    def around(self, origin: int) -> Iterator[tuple[int, Destinations]]:
        """The destinations of each hex in the block that `origin` belongs to, worked out afresh."""
        board = self.movement.board
        first = origin - origin % BLOCK
        origins = np.arange(first, min(first + BLOCK, board.size))
        # A step changes the row by one at most, so the search needs only a band of the map.
        margin = (self.most_steps + 2) * board.cols
        band = slice(max(first - margin, 0), min(first + BLOCK + margin, board.size))
        graph = self.movement.graph[band, band]
        cost = dijkstra(graph, indices=origins - band.start, limit=self.dearest)  # [origins, band]
        within = np.isfinite(cost)
        if self.real_time:
            after_first_step = self._after_first_step(graph, origins, band.start)
            within &= (after_first_step < self.points - ROUNDING) | (cost <= self.points + ROUNDING)
        row, place = np.nonzero(within)
        costs = cost[row, place].astype(np.float32)
        in_time = np.ones_like(costs)
        if self.real_time:
            late = costs > self.points + ROUNDING
            rest = after_first_step[row[late], place[late]]
            in_time[late] = (self.points - rest) / (costs[late] - rest)
        hexes = (place + band.start).astype(np.int32)
        ends = np.searchsorted(row, np.arange(len(origins) + 1)).tolist()
        for hex, start, stop in zip(origins.tolist(), ends, ends[1:]):
            yield hex, Destinations(hexes[start:stop], costs[start:stop], in_time[start:stop])

    def _after_first_step(self, graph: object, origins: np.ndarray, offset: int) -> np.ndarray:
        """[origins, band] the cost of the cheapest path, less its first step."""
        can_step = np.isfinite(self.movement.steps[origins])
        next_hexes = np.where(can_step, self.movement.board.neighbours[origins], origins[:, None])
        distinct, which = np.unique(next_hexes.ravel(), return_inverse=True)
        onward = dijkstra(graph, indices=distinct - offset, limit=self.points)
        return onward[which.reshape(next_hexes.shape)].min(axis=1)
