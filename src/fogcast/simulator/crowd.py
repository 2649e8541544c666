"""What all the scripted players of one scenario share: which posts, routes and stops are popular."""

import random
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, NamedTuple

import numpy as np

from fogcast.board import Travel
from fogcast.board.reach import ROUNDING
from fogcast.game import SIDES, Scenario, Side, other
from fogcast.simulator.dice import seed_from
from fogcast.simulator.maps import smooth_noise
from fogcast.simulator.styles import CROWD, STYLES, UNUSUAL_KINDS

MOST_REMEMBERED = 50_000


class Menu(NamedTuple):
    """Hexes to choose from."""

    hexes: list[int]
    bounds: list[float]  # cumulative chances

    @classmethod
    def of(cls, hexes: np.ndarray, merit: np.ndarray, most: int) -> "Menu":
        """The `most` best of `hexes`, by their `merit` in log-odds, the most popular first."""
        best = (-merit).argsort(kind="stable")[:most]
        merits = merit[best]
        weights = np.exp(merits - merits[0]).cumsum()
        return cls(hexes[best].tolist(), (weights / weights[-1]).tolist())

    def pick(self, luck: float) -> int:
        """`luck` is from 0 up to 1."""
        return self.hexes[bisect_right(self.bounds, luck)]


class Gait(NamedTuple):
    """How a piece moves."""

    travel: Travel
    points: float
    marching: bool = False


def remembered(method: Callable[..., Any]) -> Callable[..., Any]:
    """Caches a method's results on its object, so that they are freed with it."""

    @wraps(method)
    def cached(self: "Crowd", *arguments: Any) -> Any:
        key = method, arguments
        if (found := self.memory.get(key)) is None:
            if len(self.memory) > MOST_REMEMBERED:
                self.memory.clear()
            found = self.memory[key] = method(self, *arguments)
        return found

    return cached


class Crowd:
    """It depends on the scenario alone, so games of any seed come from the same population."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, board = scenario, scenario.board
        self.board = board
        self.seed = seed_from((scenario.name, board.rows, board.cols, scenario.objective_hexes))
        self.memory: dict[Any, Any] = {}
        rng = random.Random(self.seed)
        self.taste = {name: rng.uniform(*bounds) for name, bounds in CROWD.items()}
        self.kinds = [
            rng.choice(UNUSUAL_KINDS) if rng.random() < self.taste["unusual"] else "person" for _ in range(STYLES)
        ]
        self.turnout = [(style + 2) ** -self.taste["regulars"] for style in range(STYLES)]
        open_ground = np.flatnonzero(board.exists)
        middle = open_ground[np.linalg.norm(board.centres[open_ground] - board.centres.mean(axis=0), axis=1).argmin()]
        self.goals: list[int] = scenario.objective_hexes or [int(middle)]
        worth = np.cumsum([objective.value + 1 for objective in scenario.objectives] or [1])
        self.objectives = Menu(self.goals, (worth / worth[-1]).tolist())
        self.appeal = self._appeal(np.random.default_rng(self.seed))  # side -> [hexes] in log-odds

    def draw_style(self, rng: random.Random) -> int:
        """Who plays the next game."""
        return rng.choices(range(STYLES), self.turnout)[0]

    def _appeal(self, rng: np.random.Generator) -> dict[Side, np.ndarray]:
        board, taste = self.board, self.taste
        around = np.where(board.neighbours >= 0, board.neighbours, np.arange(board.size)[:, None])  # [hexes, 6]
        prominence = np.clip(board.height - board.height[around].mean(axis=1), -1, 1)
        terrain = taste["cover"] * board.cover + taste["height"] * prominence + taste["road"] * board.road
        terrain += taste["beside_cover"] * (board.cover[around].any(axis=1) & ~board.cover)
        shared = rng.standard_normal(board.size)
        appeal = {}
        for side in SIDES:
            fashion = 0.4 * shared + 0.75 * rng.standard_normal(board.size) + 0.5 * smooth_noise(board, 8, rng)
            appeal[side] = terrain + taste["fashion"] * fashion
        return appeal

    @remembered
    def home(self, side: Side) -> int:
        """A hex amid the side's starts."""
        starts = np.array([zone[0] for zone in self.scenario.rosters[side].zones if zone] or self.goals)
        return int(starts[self.board.distance(starts[:, None], starts).sum(axis=1).argmin()])

    @remembered
    def own_stages(self, side: Side) -> list[int]:
        return [stage for stage in range(1, self.scenario.stages + 1) if self.scenario.moves(side, stage)]

    @remembered
    def lacking(self, side: Side, holders: tuple[Side | None, ...]) -> list[int]:
        """The hexes of the objectives that the side does not hold."""
        return [goal for goal, holder in zip(self.goals, holders) if holder != side]

    def costs_to(self, gait: Gait, goal: int) -> np.ndarray:
        """[hexes]"""
        movement = self.scenario.movement(gait.travel)
        return (movement if gait.marching else movement.unhurried).costs_to(goal)

    def _within(self, gait: Gait, here: int, moves: float = 1) -> tuple[np.ndarray, np.ndarray]:
        """The hexes that so many moves reach, and their costs."""
        movement = self.scenario.movement(gait.travel)
        costs = (movement if gait.marching else movement.unhurried).costs_from(here, moves * gait.points + ROUNDING)
        hexes = (costs < np.inf).nonzero()[0]
        return hexes, costs[hexes]

    @remembered
    def _post_merit(self, side: Side, gait: Gait, goal: int) -> np.ndarray:
        """[hexes] near the goal or overlooking it, and rather on the side's own approach."""
        board, piece = self.board, self.scenario.rosters[side].pieces[0]
        from_goal = board.distances_from(goal)
        beyond = board.distances_from(self.home(side)) - board.distance(self.home(side), goal)
        overlooks = self.scenario.watchers(piece, piece, goal)
        merit = self.appeal[side] + self.taste["overlook"] * overlooks - 0.2 * np.maximum(beyond, 0)
        if gait.travel == "foot":
            return merit + self.taste["cover"] * board.cover - from_goal / 2
        moves = from_goal / max(gait.points, 3)
        return merit - np.abs(moves - self.taste["stand_off"]) / self.taste["post_spread"] * 1.5

    @remembered
    def posts(self, side: Side, gait: Gait, goal: int) -> Menu:
        """Places to wait near `goal`."""
        hexes = np.flatnonzero(self.costs_to(gait, goal) < np.inf)
        return Menu.of(hexes, self._post_merit(side, gait, goal)[hexes], 100)

    @remembered
    def waypoints(self, side: Side, travel: Travel, goal: int, share: float, detour: float) -> Menu:
        """Hexes about `share` of the way from home to `goal`, on routes longer than the best by about `detour`."""
        movement, home = self.scenario.movement(travel), self.home(side)
        out, onward = movement.costs_from(home), movement.costs_to(goal)
        hexes = np.flatnonzero(out + onward < np.inf)
        if not len(hexes):
            return Menu([goal], [1.0])
        length = out[hexes] + onward[hexes] + 1
        excess = length / length.min() - 1
        misfit = 8 * np.abs(excess - detour / 2) + 12 * np.abs(out[hexes] / length - share)
        return Menu.of(hexes, self.appeal[side][hexes] - misfit, 30)

    @remembered
    def stops(self, side: Side, gait: Gait, here: int, target: int) -> Menu:
        """Where a move towards `target` may end: most of the way that the points allow, or the target itself."""
        remaining = self.costs_to(gait, target)
        if not gait.points + ROUNDING < remaining[here] < np.inf:
            return Menu([target], [1.0])
        hexes, _ = self._within(gait, here)
        hexes = hexes[remaining[hexes] < remaining[here]]
        if not len(hexes):
            return Menu([target], [1.0])
        return Menu.of(hexes, 0.6 * self.appeal[side][hexes] - self.taste["haste"] * remaining[hexes], 10)

    @remembered
    def nearby(self, side: Side, gait: Gait, here: int, goal: int, moves: float) -> Menu:
        """Posts for `goal` within so many moves, this one included."""
        hexes, costs = self._within(gait, here, moves)
        return Menu.of(hexes, 0.7 * self._post_merit(side, gait, goal)[hexes] - 0.5 * costs / max(gait.points, 1), 30)

    @remembered
    def lookouts(self, side: Side, gait: Gait, here: int) -> Menu:
        """Hexes to peek from, half a move away at most: high, open, and towards the enemy."""
        hexes, _ = self._within(gait, here, 0.5)
        board = self.board
        merit = board.height[hexes] - 0.5 * board.distance(hexes, self.home(other(side))) - board.cover[hexes]
        return Menu.of(hexes, merit + 0.3 * self.appeal[side][hexes] - 9 * (hexes == here), 4)

    @remembered
    def anywhere(self, gait: Gait, here: int) -> list[int]:
        """Every hex within one move."""
        return self._within(gait, here)[0].tolist()


@lru_cache(2)
def crowd_of(scenario: Scenario) -> Crowd:
    return Crowd(scenario)
