"""Two models of your own. From this folder:

fogcast evaluate DATASET --model own_models:NearObjectives
fogcast train DATASET --model own_models:StageNet --set width=32 --out runs/mine
"""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from fogcast import Belief, Game, Observation, Scenario
from fogcast.features.papers import Layout


class NearObjectives:
    """A `Predictor`: the nearer a hex is to an objective, the likelier. Its state is the last observation."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.weights = np.exp(-scenario.board.distances_from(scenario.objective_hexes).min(axis=0) / 4)

    def start(self, side: str, sight: str = "game", history: Sequence[Game] = ()) -> tuple:
        return side, sight, Observation(1, {})

    def update(self, state: tuple, observation: Observation) -> tuple:
        return *state[:2], observation

    def belief(self, state: tuple) -> Belief:
        side, sight, observation = state
        enemies = len(self.scenario.rosters["blue" if side == "red" else "red"])
        return Belief(self.scenario, side, observation, np.tile(self.weights, (enemies, 1)), sight)


class StageNet(nn.Module):
    """A network that reads only the attribute vector."""

    def __init__(self, layout: Layout, width: int = 64) -> None:
        super().__init__()
        self.pieces = layout.pieces
        self.layers = nn.Sequential(
            nn.Linear(layout.bits, width), nn.ReLU(), nn.Linear(width, layout.pieces * layout.hexes)
        )

    def forward(self, planes: Tensor, vector: Tensor) -> Tensor:
        """[windows, steps, planes, rows, cols] and [windows, steps, bits] to logits [windows, steps, pieces, hexes]."""
        return self.layers(vector).unflatten(-1, (self.pieces, -1))
