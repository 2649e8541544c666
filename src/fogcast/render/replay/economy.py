"""What a large game's page does more roughly, so that it takes seconds to write and is small enough to send."""

import math
from dataclasses import dataclass

import numpy as np

from fogcast.belief import Belief
from fogcast.game import Scenario

WORK_A_STEP = 3_000_000  # own pieces * enemy pieces * hexes, up to which each step has a belief of its own
UPDATES_A_BELIEF = 12  # the most observations that the model gets from one shown belief to the next
EXACT_HEXES = 4000  # times a dozen enemies: up to this, lines of sight are drawn from every hex that one may be on
LIKELY = 0.04  # on a larger map, a hex with this much is always looked from


@dataclass(frozen=True)
class Economy:
    """It depends on the scenario alone, and so tells nothing of the game."""

    belief_every: int  # steps
    update_every: int  # steps; it divides `belief_every`
    lattice: int  # rows and columns between the unlikely hexes that risks are worked out from

    @classmethod
    def of(cls, scenario: Scenario) -> "Economy":
        red, blue = (sum(piece.listed for piece in roster.pieces) for roster in scenario.rosters.values())
        work = red * blue * scenario.board.size / WORK_A_STEP
        stride = 1 if work <= 1 else math.ceil(2 * work)
        update_every = math.ceil(stride / UPDATES_A_BELIEF)
        size = scenario.board.size * max(red / 12, blue / 12, 1) / EXACT_HEXES
        lattice = 1 + sum(size > limit for limit in (1, 3, 20))
        return cls(stride // update_every * update_every, update_every, lattice)

    @property
    def is_exact(self) -> bool:
        return self.belief_every == self.lattice == 1

    def notes(self) -> list[str]:
        """Sentences for the page."""
        notes = []
        if self.belief_every > 1:
            notes.append(f"In a game this large, the heat and shade are renewed every {self.belief_every} steps.")
        if self.update_every > 1:
            notes.append(f"The model is shown one step in {self.update_every}.")
        if self.lattice > 1:
            notes.append("Exposure and danger are estimated from a sample of the enemy's unlikely hexes.")
        return notes

    def roughly(self, belief: Belief) -> Belief:
        """With the hexes of the lattice, whose sight is worked out only once, standing in for all unlikely ones."""
        if self.lattice == 1:
            return belief
        board, chances = belief.scenario.board, belief.probabilities
        on_lattice = (board.row % self.lattice == 0) & (board.col % self.lattice == 0)
        weights = np.where(chances >= LIKELY, chances, 0)
        sampled = np.where(on_lattice & (weights == 0), chances, 0)
        missed = ~sampled.any(axis=1)  # a piece that is confined to a few hexes may have none on the lattice
        sampled[missed] = chances[missed] - weights[missed]
        left_out = 1 - weights.sum(axis=1, keepdims=True)
        weights += sampled * (np.maximum(left_out, 0) / np.maximum(sampled.sum(axis=1, keepdims=True), 1e-20))
        seen_from = belief.scenario, belief.side, belief.observation
        return Belief(*seen_from, weights, belief.sight, alive=belief.alive, strength=belief.strength)
