"""The hexes by which a piece goes to a goal."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from fogcast.board.movement import Movement
from fogcast.board.reach import ROUNDING
from fogcast.simulator.dice import mixed

VARIANTS = 4  # of the choice between equally cheap steps
MOST_PATHS = 2000  # that are remembered for one goal
Step = tuple[int, float]  # a hex, and what it costs to enter


class Path(NamedTuple):
    hexes: tuple[int, ...]  # in the order entered
    points: tuple[float, ...]  # what is left on entering each
    unfinished: Step | None = None  # the next step, with the points that there were for it, if they were too few

    def then(self, rest: "Path") -> "Path":
        return Path(self.hexes + rest.hexes, self.points + rest.points, rest.unfinished)


class Route:
    """The ways to one goal."""

    def __init__(self, movement: Movement, goal: int) -> None:
        self.movement, self.goal = movement, goal
        self.remaining = movement.costs_to(goal).data  # [hexes]
        self._steps: dict[int, list[list[Step]]] = {}
        self._paths: dict[tuple[int, float, int, tuple[int, ...]], Path] = {}

    def path(self, here: int, points: float, variant: int, blocked: set[int], begun: Step | None) -> Path:
        """A cheapest way towards the goal and round `blocked` hexes, as far as the points go.

        `begun` is a step into which some points have already gone.
        """
        if begun is not None:
            return self._trace(here, points, variant, blocked, begun)
        # A path depends only on the blocked hexes that it meets, so it is remembered under those.
        met: tuple[int, ...] = ()
        while True:
            path = self._paths.get(key := (here, points, variant, met))
            if path is None:
                if len(self._paths) > MOST_PATHS:
                    self._paths.clear()
                path = self._paths[key] = self._trace(here, points, variant, met, None)
            if blocked.isdisjoint(path.hexes):
                return path
            met += (next(filter(blocked.__contains__, path.hexes)),)

    def _trace(self, here: int, points: float, variant: int, blocked: Collection[int], begun: Step | None) -> Path:
        hexes, left, unfinished = [], [], None
        luck = mixed(variant, here)
        while here != self.goal and (step := self._next_step(here, luck, blocked, begun)):
            hex, cost = step
            paid = begun[1] if begun and begun[0] == hex else 0
            if cost - paid > points + ROUNDING:
                unfinished = hex, paid + points
                break
            here, points, begun, luck = hex, points - max(cost - paid, 0), None, luck >> 1
            hexes.append(here)
            left.append(points)
        return Path(tuple(hexes), tuple(left), unfinished)

    def _next_step(self, here: int, luck: int, blocked: Collection[int], begun: Step | None) -> Step | None:
        """Of the cheapest steps that are free, the one that was begun, or else any."""
        for steps in self._steps.get(here) or self._find_steps(here):
            if begun:
                steps = [step for step in steps if step[0] == begun[0] and step[0] not in blocked] or steps
            if blocked:
                steps = [step for step in steps if step[0] not in blocked]
            if steps:
                return steps[luck % len(steps)]
        return None

    def _find_steps(self, here: int) -> list[list[Step]]:
        """Those that lead nearer to the goal, grouped by the cost of the whole way, cheapest first."""
        remaining = self.remaining
        by_total: dict[int, list[Step]] = {}
        for hex, cost in zip(self.movement.board.neighbours[here].tolist(), self.movement.steps[here].tolist()):
            if cost < np.inf and remaining[hex] < remaining[here]:
                total = round((cost + remaining[hex]) / (10 * ROUNDING))
                by_total.setdefault(total, []).append((hex, cost))
        steps = self._steps[here] = [by_total[total] for total in sorted(by_total)]
        return steps
