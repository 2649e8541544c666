"""What a bot in the arena is given to know, from less than a belief to more."""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from fogcast.belief import Belief
from fogcast.game import SIDES, Game, Observation, Scenario, Side, other
from fogcast.simulator.world import World

Knowing = Literal["seen", "last-seen", "belief", "truth"]
KNOWINGS: tuple[Knowing, ...] = get_args(Knowing)
Latest = tuple[Side, Observation]


class Seen:
    """A predictor for which there are no enemies but those in sight."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> Latest:
        return side, Observation(1, {})

    def update(self, state: Latest, observation: Observation) -> Latest:
        return state[0], observation

    def belief(self, state: Latest) -> Belief:
        side, observation = state
        pieces = len(self.scenario.rosters[other(side)])
        weights = np.ones((pieces, self.scenario.board.size), np.float32)
        return Belief(self.scenario, side, observation, weights, alive=np.zeros(pieces))


class Truth(Seen):
    """Cheats: it reads the enemy's hexes and strength from the world that is being played."""

    def __init__(self, world: World) -> None:
        super().__init__(world.tables.scenario)
        self.world = world

    def belief(self, state: Latest) -> Belief:
        side, observation = state
        enemies = self.world.sides[SIDES.index(other(side))]
        hexes, strength = np.array([(unit.hex, unit.left) for unit in enemies]).T
        weights = np.zeros((len(enemies), self.scenario.board.size), np.float32)
        weights[np.arange(len(enemies)), np.maximum(hexes, 0)] = 1
        return Belief(self.scenario, side, observation, weights, alive=hexes >= 0, strength=strength)
