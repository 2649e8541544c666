"""A random walk, hex by hex, that takes the steps and stops that counted games took."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_matrix, diags

from ..belief.arrays import normalised, sigmoid
from ..belief.estimate import Move
from ..board import Travel
from ..game import Scenario, Side
from .habits import REST, STEP, WHOLE, Habits

MOST_STEPS = 16
RULE_COUNT = 4  # the rules count as this many recorded moves at every hex
LEAST_HALT = 0.08  # players stop at unremarkable hexes more often than the rules alone say


@dataclass(frozen=True)
class StepConstants:
    """A model that reads this walk saves its own. `stay` and `halt` are log-odds."""

    pull: float = 1.34  # towards objectives, for each point of cost saved
    near: float = 4.06  # hexes within which an objective holds a piece rather than pulls it
    stay: float = -2.41  # that a vehicle does not move in a stage
    stay_on_foot: float = 0.92  # added for infantry
    stay_near: float = 1.63  # added at an objective
    halt: float = -4.54  # that a moving piece stops on the hex that it has reached
    halt_near: float = 1.4  # added at an objective
    cover: float = 1.8  # added to both in town or woods
    dismount: float = -1.55  # log-odds that a passenger goes on foot in a stage
    dismount_near: float = 2.12  # added at an objective
    stray: float = -4.61  # log of the share that ends anywhere near an objective
    range: float = 1.5  # the longest walk, in multiples of a piece's movement points
    crossing: float = 0.05  # the chance of passing through a watched hex unseen


class Stepping(NamedTuple):
    """How the pieces that travel in one way step from hex to hex."""

    step: csc_matrix  # [to, from] where a moving piece goes next
    stay: np.ndarray  # [hexes] the chance that a piece does not move in a stage
    halt: np.ndarray  # [hexes] the chance that a moving piece stops here
    visits: np.ndarray  # [2, hexes] the counted moves that began here, and that came through


class StepWalk:
    """For one side's pieces. With no `habits` it follows the constants alone."""

    def __init__(self, scenario: Scenario, side: Side, constants: StepConstants, habits: Habits | None) -> None:
        self.scenario, self.roster, self.constants, self.habits = scenario, scenario.rosters[side], constants, habits
        board, goals = scenario.board, scenario.objective_hexes
        distance = board.distances_from(goals).min(axis=0) if goals else np.full(board.size, np.inf)
        self._near = np.exp(-distance / constants.near).astype(np.float32)
        self._stays_aboard = sigmoid(-constants.dismount - constants.dismount_near * self._near)
        anywhere = board.passable("vehicle") * (np.sqrt(self._near) + np.float32(0.01))
        self._strays = np.float32(math.exp(constants.stray)) * normalised(anywhere)
        self._steppings: dict[Travel, Stepping] = {}

    def stepping(self, travel: Travel) -> Stepping:
        if travel not in self._steppings:
            by_rule = self._by_rule(travel)
            self._steppings[travel] = by_rule if self.habits is None else self._taught(by_rule, travel, self.habits)
        return self._steppings[travel]

    def _by_rule(self, travel: Travel) -> Stepping:
        board, goals = self.scenario.board, self.scenario.objective_hexes
        constants, near, movement = self.constants, self._near, self.scenario.movement(travel).unhurried
        sheltered = np.float32(constants.cover) * board.cover
        stay = constants.stay + constants.stay_on_foot * (travel == "foot") + constants.stay_near * near + sheltered
        halt = constants.halt + constants.halt_near * near + sheltered
        to_goal = np.minimum(movement.costs_to(*goals), 1e6) if goals else np.zeros(board.size)
        saved = np.clip(to_goal[:, None] - to_goal[board.neighbours], -2, 2)
        # A hex that costs three is entered a third as often.
        weights = normalised(np.exp(constants.pull * (1 - near[:, None]) * saved) / movement.steps)
        step = movement.matrix(weights.astype(np.float32)).T.tocsc()
        return Stepping(step, sigmoid(stay), sigmoid(halt), np.zeros((2, board.size), np.float32))

    def _taught(self, by_rule: Stepping, travel: Travel, habits: Habits) -> Stepping:
        """The rules' way where such pieces never went, and theirs where they often did."""
        kinds = self.roster.kind[[piece.travel == travel for piece in self.roster.pieces]]
        whole, rest = habits.matrix(kinds, WHOLE), habits.matrix(kinds, REST)
        visits = np.stack([np.ravel(whole.sum(axis=1)), np.ravel(rest.sum(axis=1))])
        stay = (whole.diagonal() + RULE_COUNT * by_rule.stay) / (visits[0] + RULE_COUNT)
        halt = (rest.diagonal() + RULE_COUNT * np.maximum(by_rule.halt, LEAST_HALT)) / (visits[1] + RULE_COUNT)
        steps = habits.matrix(kinds, STEP).T + RULE_COUNT * by_rule.step
        step = steps @ diags(1 / np.maximum(np.ravel(steps.sum(axis=0)), 1))
        return Stepping(step.tocsc(), stay, halt, visits)

    def advance(
        self, move: Move, pieces: list[int], known: dict[int, int], rides: dict[int, tuple[int, np.ndarray]]
    ) -> np.ndarray:
        """[pieces, hexes] at the end of `move`. `rides` gives a passenger's carrier, and [hexes] where both began."""
        during, sources = move.during, move.sources.copy()
        result, aboard = sources.copy(), {}
        for piece, (_, together) in rides.items():
            aboard[piece] = together * self._stays_aboard
            sources[piece] = np.maximum(sources[piece] - aboard[piece], 0)
        crossing = np.float32(self.constants.crossing)
        passing = crossing + (1 - crossing) * during.perspective.miss(during.watched, during.seen)
        specs = during.perspective.enemy.pieces
        for travel in {specs[piece].travel for piece in pieces}:
            group = [piece for piece in pieces if specs[piece].travel == travel]
            steps = [min(math.ceil(specs[piece].movement * self.constants.range), MOST_STEPS) for piece in group]
            under_way = [piece in during.sighted for piece in group]
            result[group] = _walked(self.stepping(travel), sources[group], steps, passing[group], under_way)
        for piece, (carrier, _) in rides.items():
            if carrier in known:
                result[piece, known[carrier]] += aboard[piece].sum()
            else:
                result[piece] += aboard[piece].sum() * normalised(result[carrier])
        return result[pieces] + self._strays


def _walked(
    stepping: Stepping, sources: np.ndarray, steps: list[int], passing: np.ndarray, under_way: list[bool]
) -> np.ndarray:
    """[pieces, hexes] from `sources` of that shape, each piece taking at most its number of `steps`."""
    ended = sources.copy()
    for row, most, started in zip(ended, steps, under_way):
        if most:  # a piece that we saw on its way has already chosen to move
            row *= stepping.halt if started else stepping.stay
    stops = passing * stepping.halt
    # [hexes, pieces] from here, as the sparse product wants them.
    ended, moving, stops, goes = (each.T.copy() for each in (ended, sources - ended, stops, passing - stops))
    for step in range(1, max(steps) + 1):
        moving = stepping.step @ moving
        ended += moving * stops
        moving *= goes
        for piece, most in enumerate(steps):
            if most == step:
                ended[:, piece] += moving[:, piece]
                moving[:, piece] = 0
    return ended.T
