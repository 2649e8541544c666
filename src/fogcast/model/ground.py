"""Inputs that never change during a game: for one piece, a number for each hex [hexes]."""

from functools import cached_property, lru_cache

import numpy as np

from ..board.movement import Movement
from ..game import Piece, Scenario, Side, other
from ..game.pieces import Roster
from . import habits
from .counts import Counts
from .naming import Catalogue
from .network import Design
from .steps import StepWalk
from .usual import adjacency

FAR = 1000  # hexes or points: the distance of what does not exist, or cannot be reached
MOST_GOALS = 8  # the most valuable objectives, of which routes and views are worked out
BY_START = frozenset({"on_the_best_way", "on_a_fair_way", "home_ground"})  # the inputs that read a piece's start


@lru_cache(4)
def chief_objectives(scenario: Scenario) -> tuple[np.ndarray, np.ndarray]:
    """Each [goals]: their places in `scenario.objectives`, and their worth as a share of the greatest."""
    values = np.array([objective.value + 1e-3 for objective in scenario.objectives])
    chief = np.argsort(-values, kind="stable")[:MOST_GOALS]
    return chief, (values[chief] / values.max(initial=1e-3)).astype(np.float32)


def mover_of(roster: Roster, piece: int) -> Piece:
    """A passenger covers long distances in its carrier."""
    return roster.pieces[next(iter(roster.carriers[piece]), piece)]


@lru_cache(8)
def _costs_from(movement: Movement, hexes: tuple[int, ...]) -> np.ndarray:
    return np.minimum(movement.costs_from_any(np.array(hexes)), FAR)


class Ground:
    """One enemy piece on one map."""

    def __init__(
        self, scenario: Scenario, side: Side, piece: int, design: Design, counts: Counts, steps: StepWalk | None
    ) -> None:
        self.scenario, self.board, self.side = scenario, scenario.board, side
        self.design, self.counts, self.steps = design, counts, steps
        roster = scenario.rosters[side]
        self.piece, self.kind, self.zone = roster.pieces[piece], int(roster.kind[piece]), roster.zones[piece]
        mover = mover_of(roster, piece)
        self.movement, self.points = scenario.movement(mover.travel).unhurried, max(mover.movement, 1)
        self.chief, worth = chief_objectives(scenario)
        self.goals, self.worth = [scenario.objective_hexes[goal] for goal in self.chief], worth[:, None]  # [goals, 1]

    def table(self, alike: np.ndarray | None = None) -> np.ndarray:
        """[hexes, columns] the design's inputs, then `to_goals`, then `from_start`. A hex's values lie side by side.

        `alike` is the table of a piece that differs from this one only in its start.
        """
        names = self.design.ground
        table = np.zeros((self.board.size, len(names) + len(self.goals) + 1), np.float32)
        if alike is None:
            GROUND.fill(table.T, names, self)
            table[:, len(names) : -1] = self.to_goals.T
        else:
            table[:] = alike
            for name in BY_START.intersection(names):
                values = GROUND[name](self)
                table[:, names.index(name)] = 0 if values is None else values
        table[:, -1] = 0 if self.from_start is None else self.from_start
        return table

    @cached_property
    def distance(self) -> np.ndarray:
        """[objectives, hexes] as the crow flies; one far row if there are none."""
        goals = self.scenario.objective_hexes
        return self.board.distances_from(goals) if goals else np.full((1, self.board.size), FAR)

    @cached_property
    def to_goals(self) -> np.ndarray:
        """[goals, hexes] in moves."""
        costs = np.array([self.movement.costs_to(goal) for goal in self.goals], np.float32)
        return np.minimum(costs.reshape(-1, self.board.size), FAR) / np.float32(self.points)

    def _from(self, hexes: list[int]) -> np.ndarray:
        return _costs_from(self.movement, tuple(hexes)) / np.float32(self.points)

    @cached_property
    def from_start(self) -> np.ndarray | None:
        """[hexes] in moves; None if its start is not known."""
        return self._from(list(self.zone)) if self.zone and self.piece.listed else None

    @cached_property
    def from_our_start(self) -> np.ndarray | None:
        starts = [hex for zone in self.scenario.rosters[other(self.side)].zones for hex in zone]
        return self._from(starts) if starts else None

    @cached_property
    def detour(self) -> np.ndarray | None:
        """[goals, hexes] how many moves longer the way from its start to each goal is, through the hex."""
        if self.from_start is None or not self.goals:
            return None
        through = self.from_start + self.to_goals
        return through - through.min(axis=1, keepdims=True)

    def legs(self, leg: int, column: int, side: Side | None = None) -> np.ndarray:
        """[hexes] the counted legs that began, or ended, on each hex: of its kind, or of all of `side`."""
        counted = self.counts[side or self.side].habits
        rows = counted.entries[counted.entries[:, habits.LEG] == leg] if side else counted.rows(self.kind, leg)
        return np.bincount(rows[:, column], rows[:, habits.COUNT], self.board.size)


GROUND: Catalogue[Ground] = Catalogue()


@GROUND
def cover(ground: Ground) -> np.ndarray:
    return ground.board.cover


@GROUND
def road(ground: Ground) -> np.ndarray:
    return ground.board.road


@GROUND
def cost(ground: Ground) -> np.ndarray:
    return np.minimum(ground.board.cost, 4) / 2


@GROUND
def relief(ground: Ground) -> np.ndarray:
    """Its height above its neighbours."""
    board = ground.board
    neighbours = np.where(board.neighbours >= 0, board.height[board.neighbours], board.height[:, None])
    return np.tanh(board.height - neighbours.mean(axis=1))


@GROUND
def cover_around(ground: Ground) -> np.ndarray:
    return adjacency(ground.board) @ ground.board.cover / 3


@GROUND
def roads_around(ground: Ground) -> np.ndarray:
    return np.minimum(adjacency(ground.board) @ ground.board.road, 3) / 2


@GROUND
def beside_objective(ground: Ground) -> np.ndarray:
    return np.exp(-ground.distance.min(axis=0) / 2)


@GROUND
def near_worth(ground: Ground) -> np.ndarray | None:
    return 2 * (ground.worth * np.exp(-ground.distance[ground.chief] / 4)).max(axis=0) if ground.goals else None


@GROUND
def amid_objectives(ground: Ground) -> np.ndarray | None:
    nearness = ground.worth * np.exp(-ground.distance[ground.chief] / 10)
    return 2 * nearness.sum(axis=0) / ground.worth.sum() if ground.goals else None


@GROUND
def moves_from_objective(ground: Ground) -> np.ndarray | None:
    return 2 * np.exp(-ground.to_goals.min(axis=0) / 1.5) if ground.goals else None


@GROUND
def overlooks_objective(ground: Ground) -> np.ndarray | None:
    """How much of the ground at an objective it would see a piece like itself on."""
    views = []
    for goal in ground.goals:
        hexes = [hex for hex in (goal, *ground.board.neighbours[goal].tolist()) if hex >= 0]
        views.append(np.mean([ground.scenario.watchers(ground.piece, ground.piece, hex) for hex in hexes], axis=0))
    return 2 * (ground.worth * views).max(axis=0) if views else None


@GROUND
def on_the_best_way(ground: Ground) -> np.ndarray | None:
    return None if ground.detour is None else 2 * (ground.worth * np.exp(-ground.detour * 4)).max(axis=0)


@GROUND
def on_a_fair_way(ground: Ground) -> np.ndarray | None:
    return None if ground.detour is None else 2 * (ground.worth * np.exp(-ground.detour)).max(axis=0)


@GROUND
def home_ground(ground: Ground) -> np.ndarray | None:
    """How much sooner it can be there than we can."""
    if ground.from_start is None or ground.from_our_start is None:
        return None
    return np.tanh((ground.from_our_start - ground.from_start) / 2)


@GROUND
def stops_of_its_kind(ground: Ground) -> np.ndarray:
    return np.log1p(ground.legs(habits.WHOLE, habits.TO)) / 2


@GROUND
def stops_of_its_side(ground: Ground) -> np.ndarray:
    return np.log1p(ground.legs(habits.WHOLE, habits.TO, ground.side)) / 2


@GROUND
def stops_of_our_side(ground: Ground) -> np.ndarray:
    return np.log1p(ground.legs(habits.WHOLE, habits.TO, other(ground.side))) / 2


@GROUND
def entries_of_its_side(ground: Ground) -> np.ndarray | None:
    if "gaits" in ground.design.switched_off:
        return None
    return np.log1p(ground.legs(habits.REST, habits.FROM, ground.side)) / 2


@GROUND
def rests_of_its_kind(ground: Ground) -> np.ndarray:
    """How much more often its kind stayed on a hex than left it."""
    rows = ground.counts[ground.side].habits.rows(ground.kind, habits.WHOLE)
    sign = np.where(rows[:, habits.FROM] == rows[:, habits.TO], 1, -1)
    balance = np.bincount(rows[:, habits.FROM], sign * rows[:, habits.COUNT], ground.board.size)
    return 2 * balance / (ground.legs(habits.WHOLE, habits.FROM) + 2)
