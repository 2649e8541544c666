"""Paths that trade movement points against being seen."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..board import Hex
from ..board.reach import ROUNDING
from ..errors import fault
from ..game import Piece
from .threats import Threats

if TYPE_CHECKING:
    from .belief import Belief

TIE_BREAK = 1e-7  # so that even with no caution, the better hidden of two equally cheap paths wins


class Route(NamedTuple):
    path: list[Hex]  # from the piece's hex to the goal, both included
    cost: float  # movement points
    seen: float  # the chance that some enemy sees the piece on a hex that it enters


def route(belief: "Belief", piece: Piece, goal: int, caution: float) -> Route:
    """At a `caution` of 1, a step that is sure to be seen counts as a whole stage's movement more."""
    board = belief.scenario.board
    start = board.flat(belief.observation.own[piece.name].hex)
    threats = Threats(belief, piece)
    exposure = threats.exposure(None)
    if goal == start:
        return Route([board.unflat(start)], 0.0, float(exposure[start]))
    steps = _steps(belief, piece, goal)
    risk = exposure[board.neighbours] * piece.movement
    paths = [_cheapest(belief, piece, steps + TIE_BREAK * risk, start, goal)]
    if caution > TIE_BREAK:
        paths.append(_cheapest(belief, piece, steps + caution * risk, start, goal))
    # Exposure adds up over steps, but one enemy may overlook many of them. So a detour can be both dearer and likelier
    # to be seen than the direct way, which then wins.
    seen = threats.seen_on([path[1:] for path in paths])
    chosen = -1 if seen[-1] <= seen[0] + 1e-6 else 0
    path = paths[chosen]
    direction = (board.neighbours[path[:-1]] == path[1:, None]).argmax(axis=1)
    return Route([board.unflat(hex) for hex in path], float(steps[path[:-1], direction].sum()), float(seen[chosen]))


def _steps(belief: "Belief", piece: Piece, goal: int) -> np.ndarray:
    """[hexes, 6] the cost of each step that `piece` can take; inf for the others."""
    scenario = belief.scenario
    steps = scenario.movement(piece.travel).steps.astype(np.float64)
    if not scenario.reach(piece).real_time:  # by turns, a step cannot be saved up for
        steps[steps > piece.movement + ROUNDING] = np.inf
    in_the_way = [hex for hex in belief.occupied() if hex != goal]
    steps[np.isin(scenario.board.neighbours, in_the_way)] = np.inf
    return steps


def _cheapest(belief: "Belief", piece: Piece, steps: np.ndarray, start: int, goal: int) -> np.ndarray:
    """[hexes on the path] flat, from `start` to `goal`."""
    graph = belief.scenario.movement(piece.travel).matrix(steps)
    costs, previous = dijkstra(graph, indices=start, return_predecessors=True)
    if not np.isfinite(costs[goal]):
        place = list(belief.scenario.board.unflat(goal))
        raise fault("to", f"{piece.name!r} has no path to {place} that the terrain and the enemies in sight allow")
    path = [goal]
    while path[-1] != start:
        path.append(int(previous[path[-1]]))
    return np.array(path[::-1])
