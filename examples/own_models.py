"""Models of your own. From this folder:

fogcast evaluate DATASET --model own_models:NearObjectives
fogcast evaluate DATASET --model own_models:SameAsLastTime --history DATASET
fogcast train DATASET --model own_models:StageNet --set width=32 --out runs/mine
fogcast experiment DATASET --model own_models:ThreeHeads --set enemy_stages=true --task win --out runs/heads
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from fogcast import Belief, Game, Observation, Scenario
from fogcast.features.papers import Layout


class NearObjectives:
    """A `Predictor`: the nearer a hex is to an objective, the likelier. Its state is the last observation."""

    remembers = False  # it has no use for a history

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


class SameAsLastTime(NearObjectives):
    """Half of its belief is that each enemy is where it was at this stage of the opponent's latest game."""

    remembers = True

    def start(self, side: str, sight: str = "game", history: Sequence[Game] = ()) -> tuple:
        return super().start(side, sight), history[-1] if history else None

    def update(self, state: tuple, observation: Observation) -> tuple:
        return super().update(state[0], observation), state[1]

    def belief(self, state: tuple) -> Belief:
        (side, sight, observation), latest = state
        weights = super().belief(state[0]).probabilities.copy()
        if latest is not None:
            frame = np.searchsorted(latest.stage, observation.stage, side="right") - 1
            columns = self.scenario.rosters["blue" if side == "red" else "red"].columns
            for piece, hex in enumerate(latest.hexes[frame, columns]):
                if hex >= 0:
                    weights[piece, hex] += 1
        return Belief(self.scenario, side, observation, weights, sight)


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


class ThreeHeads(nn.Module):
    """A GRU over the colour and the attribute vector, for all three of the first paper's tasks."""

    def __init__(self, layout: Layout, width: int = 64) -> None:
        super().__init__()
        self.pieces = layout.pieces
        self.memory = nn.GRU(1 + layout.bits, width, batch_first=True)
        self.location = nn.Linear(width, layout.pieces * layout.hexes)
        self.action = nn.Linear(width, layout.actions)
        self.result = nn.Linear(width, 1)

    def forward(self, planes: Tensor, vector: Tensor) -> dict[str, Tensor]:
        colour = planes[:, :, :1, 0, 0]  # the first plane is 0 for red and 1 for blue
        state, _ = self.memory(torch.cat([colour, vector], dim=-1))  # [windows, steps, width]
        return {
            "location": self.location(state).unflatten(-1, (self.pieces, -1)),
            "action": self.action(state),
            "result": self.result(state).squeeze(-1),  # the logit that this side wins
        }
