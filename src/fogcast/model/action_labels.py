"""The first paper's action labels: which piece does what next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..board import Board
from ..game import ATTRIBUTES, SIDES, UNKNOWN, WAITING, Game, Observation, Scenario, Side
from ..game.game import CARRIER, CONCEALED, MARCHING, SUPPRESSED

ACTIONS = (
    "move E", "move NE", "move NW", "move W", "move SW", "move SE", "board", "dismount", "fire", "occupy", "conceal",
    "march", "lift suppression", "jump",
)  # fmt: skip
STEPS = 6  # the first of ACTIONS, in the order of the board's neighbours
FLAT_TOPPED_STEPS = ("move S", "move SW", "move NW", "move N", "move NE", "move SE")


def action_names(board: Board) -> tuple[str, ...]:
    """ACTIONS, with the directions as they lie on `board`."""
    return FLAT_TOPPED_STEPS + ACTIONS[STEPS:] if board.flat_topped else ACTIONS


def label_count(scenario: Scenario) -> int:
    """A label is piece * len(ACTIONS) + action. The last is "none", and comes after the larger roster's labels."""
    return max(map(len, scenario.rosters.values())) * len(ACTIONS) + 1


class Log(NamedTuple):
    """One side's record of its own pieces."""

    stage: np.ndarray  # [frames]
    hexes: np.ndarray  # [frames, pieces] flat; negative for a piece that is not in play
    attributes: np.ndarray  # [frames, pieces, ATTRIBUTES]
    holds: np.ndarray  # [frames, objectives] bool
    fired: np.ndarray  # [frames, pieces] bool: the frame shows a shot of this piece's

    @classmethod
    def of_game(cls, scenario: Scenario, game: Game, side: Side) -> "Log":
        columns = scenario.rosters[side].columns
        fired = np.zeros(game.hexes.shape, bool)
        fired[game.shots[:, 0], game.shots[:, 1]] = True
        holds = game.holders == SIDES.index(side)
        return cls(game.stage, game.hexes[:, columns], game.attributes[:, columns], holds, fired[:, columns])

    @classmethod
    def of_observations(cls, scenario: Scenario, side: Side, observations: Sequence[Observation]) -> "Log":
        roster, cols = scenario.rosters[side], scenario.board.cols
        shape = len(observations), len(roster)
        holds, fired = np.zeros((len(observations), len(scenario.objectives)), bool), np.zeros(shape, bool)
        rows = []  # frame, piece, hex and ATTRIBUTES
        for frame, now in enumerate(observations):
            for name, state in now.own.items():
                hex, carrier = state.hex[0] * cols + state.hex[1], roster.index.get(state.carrier or "")
                rows.append((frame, roster.index[name], hex, *state[1 : len(ATTRIBUTES)], carrier))
            if now.objectives is not None:
                holds[frame:] = [holder == side for holder in now.objectives]
            before = observations[frame - 1]
            for hit in now.hits[len(before.hits) if frame and before.stage == now.stage else 0 :]:
                fired[frame, roster.index[hit.shooter]] = True
        table = np.array(rows, np.float32).reshape(-1, 3 + len(ATTRIBUTES))  # None becomes NaN
        cells = tuple(table[:, :2].T.astype(np.intp))
        hexes, attributes = np.full(shape, WAITING), np.full((*shape, len(ATTRIBUTES)), UNKNOWN, np.float32)
        hexes[cells], attributes[cells] = table[:, 2], np.nan_to_num(table[:, 3:], nan=UNKNOWN)
        return cls(np.array([observation.stage for observation in observations]), hexes, attributes, holds, fired)

    def actions(self, scenario: Scenario) -> tuple[np.ndarray, np.ndarray]:
        """[frames] the piece that acts next in the stage, and [frames] its place in ACTIONS; UNKNOWN for none."""
        here, there = self.hexes[:-1], self.hexes[1:]
        before, after = self.attributes[:-1], self.attributes[1:]
        was_aboard, is_aboard = before[..., CARRIER] >= 0, after[..., CARRIER] >= 0
        moved = (there != here) & ~was_aboard & ~is_aboard
        stepped = moved[..., None] & (scenario.board.neighbours[np.maximum(here, 0)] == there[..., None])
        taken = self.holds[1:] & ~self.holds[:-1]  # [frames - 1, objectives]
        on_objective = there[..., None] == np.array(scenario.objective_hexes)
        others = {
            "board": ~was_aboard & is_aboard,
            "dismount": was_aboard & ~is_aboard,
            "fire": self.fired[1:],
            "occupy": (taken[:, None] & on_objective).any(axis=2),
            "conceal": (before[..., CONCEALED] == 0) & (after[..., CONCEALED] > 0),
            "march": (before[..., MARCHING] == 0) & (after[..., MARCHING] > 0),
            "lift suppression": (before[..., SUPPRESSED] > 0) & (after[..., SUPPRESSED] == 0),
            "jump": moved,
        }
        done = np.dstack([stepped, *(others[name] for name in ACTIONS[STEPS:])])  # [frames - 1, pieces, ACTIONS]
        done &= ((here >= 0) & (there >= 0) & (self.stage[1:] == self.stage[:-1])[:, None])[..., None]
        # Where a frame shows several things, the earliest in ACTIONS names it.
        action, frame, piece = np.nonzero(done.transpose(2, 0, 1))
        frames, first = np.unique(frame, return_index=True)
        actors, actions = np.full((2, len(self.stage)), UNKNOWN)
        actors[frames], actions[frames] = piece[first], action[first]
        return actors, actions

    def labels(self, scenario: Scenario) -> np.ndarray:
        """[frames]"""
        actors, actions = self.actions(scenario)
        return np.where(actors == UNKNOWN, label_count(scenario) - 1, actors * len(ACTIONS) + actions)


def action_labels(scenario: Scenario, game: Game, side: Side) -> np.ndarray:
    """[frames] the label of what `side` does next in the stage."""
    return Log.of_game(scenario, game, side).labels(scenario)


def action_between(scenario: Scenario, side: Side, before: Observation, after: Observation) -> int:
    """The label of what `side` did between two of its observations."""
    return int(Log.of_observations(scenario, side, [before, after]).labels(scenario)[0])
