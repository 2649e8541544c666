"""How often players did each thing, in contexts from the most particular to the most general."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..game import SIDES, UNKNOWN, Scenario, Side
from ..game.game import CARRIER
from .action_labels import ACTIONS, STEPS, Log

RESTS = len(ACTIONS)  # the outcome for a piece that does nothing more in the stage
STIR = np.uint64(0x9E3779B97F4A7C15)


def key(*parts: np.ndarray | int) -> np.ndarray:
    """A 64-bit hash of whole numbers, broadcast."""
    result = np.ones(1, np.uint64)
    for part in parts:
        result = (result + np.asarray(part).astype(np.uint64)) * STIR
        result ^= result >> np.uint64(29)
    return result


class Course:
    """How far one side has got with its stage, at each frame of a `Log`. Only `actor` and `action` look ahead."""

    def __init__(self, scenario: Scenario, side: Side, log: Log) -> None:
        self.scenario, self.side, self.log, self.roster = scenario, side, log, scenario.rosters[side]
        self.actor, self.action = log.actions(scenario)  # [frames] what comes next
        frames, pieces = np.arange(len(log.stage)), np.arange(len(self.roster))
        self.opening = np.searchsorted(log.stage, log.stage)  # [frames] the first frame of its stage
        self.in_play = log.hexes >= 0  # [frames, pieces], as are all below unless they say otherwise
        self.hex = np.maximum(log.hexes, 0)
        self.origin = self.hex[self.opening]
        self.aboard = log.attributes[..., CARRIER] >= 0
        acts = self.actor[:, None] == pieces
        steps = acts & (self.action < STEPS)[:, None]
        self.deeds = self._so_far(acts)
        self.spent = self._so_far(self._step_costs(steps))
        self.last_action = self._latest(acts, self.action)
        self.heading = self._latest(steps, self.action)
        self.last_actor = self._latest(self.actor[:, None] != UNKNOWN, self.actor)[:, 0]  # [frames]
        self.is_last_actor = self.last_actor[:, None] == pieces
        self.closing = frames == np.searchsorted(log.stage, log.stage, side="right") - 1  # [frames] bool
        self.line_up = key(pieces, log.hexes.clip(UNKNOWN)).sum(axis=1, dtype=np.uint64)  # [frames] all their hexes

    def _step_costs(self, steps: np.ndarray) -> np.ndarray:
        costs = np.zeros(steps.shape)
        for travel in {piece.travel for piece in self.roster.pieces}:
            frame, piece = np.nonzero(steps & [each.travel == travel for each in self.roster.pieces])
            cost = self.scenario.movement(travel).unhurried.steps[self.hex[frame, piece], self.action[frame]]
            costs[frame, piece] = np.where(np.isfinite(cost), np.round(cost * 4) / 4, 1)  # quarters add up exactly
        return costs

    def _so_far(self, amounts: np.ndarray) -> np.ndarray:
        """The total of `amounts` over the stage's earlier frames."""
        earlier = np.cumsum(amounts, axis=0) - amounts
        return earlier - earlier[self.opening]

    def _latest(self, happens: np.ndarray, values: np.ndarray) -> np.ndarray:
        """`values` [frames] at the stage's latest earlier frame at which it `happens`, or UNKNOWN."""
        when = np.full(happens.shape, UNKNOWN)
        when[1:] = np.where(happens[:-1], np.arange(len(happens) - 1)[:, None], UNKNOWN)
        when = np.maximum.accumulate(when, axis=0)
        return np.where(when >= self.opening[:, None], values[when], UNKNOWN)

    def piece_keys(self, frame: np.ndarray, piece: np.ndarray) -> np.ndarray:
        """[cases, PIECE_CONTEXTS] for the question of what `piece` [cases] does next, whenever its turn comes."""
        at = frame, piece
        stage, kind, travel_state = self.log.stage[frame], self.roster.kind[piece], self.aboard[at]
        place = key(SIDES.index(self.side), self.hex[at], travel_state)
        spent, last, origin = self.spent[at] * 4, self.last_action[at], self.origin[at]
        contexts = {
            "same opening": key(place, stage, piece, spent, last, self.line_up[self.opening[frame]]),
            "same move and stage": key(place, stage, kind, spent, last, origin),
            "same move": key(place, kind, spent, last, origin),
            "same stage": key(place, stage, kind, spent > 0),
            "same points": key(place, kind, spent, last),
            "same heading": key(place, last),
            "same hex": key(place, kind, spent > 0),
        }
        return key(np.stack([contexts[name] for name in PIECE_CONTEXTS], axis=1), np.arange(len(contexts)))

    def side_keys(self, frame: np.ndarray) -> np.ndarray:
        """[frames, SIDE_CONTEXTS] for the question of which piece acts next."""
        stage, last = self.log.stage[frame], self.last_actor[frame]
        turn = key(SIDES.index(self.side), last)
        at = frame, last
        progress = key(self.hex[at], self.spent[at] * 4) * (last != UNKNOWN)
        waiting = self.in_play[frame] & (self.deeds[frame] == 0) & ~self.aboard[frame]
        order = (key(np.arange(len(self.roster))) * waiting).sum(axis=1, dtype=np.uint64)
        contexts = {
            "same line-up": key(turn, stage, self.line_up[frame]),
            "same mover": key(turn, stage, progress, order),
            "same order and stage": key(turn, stage, order),
            "same order": key(turn, order),
        }
        return key(np.stack([contexts[name] for name in SIDE_CONTEXTS], axis=1), -1 - np.arange(len(contexts)))

    def decisions(self) -> np.ndarray:
        """The frames of the side's own stages at which it acts, or ends its stage."""
        own_stage = np.array([self.scenario.moves(self.side, stage) for stage in range(self.log.stage[-1] + 1)])
        return np.flatnonzero(own_stage[self.log.stage] & ((self.actor != UNKNOWN) | self.closing))

    def events(self) -> np.ndarray:
        """[events] a key for each context and what came of it, in the side's own stages."""
        deciding = self.decisions()
        acting = deciding[self.actor[deciding] != UNKNOWN]
        row, resting = np.nonzero(self.closing[deciding, None] & self.in_play[deciding])
        events = [
            outcome_keys(self.piece_keys(acting, self.actor[acting]), self.action[acting, None]),
            outcome_keys(self.piece_keys(deciding[row], resting), RESTS),
            outcome_keys(self.side_keys(deciding), self.actor[deciding, None]),
        ]
        return np.concatenate([each.ravel() for each in events])


PIECE_CONTEXTS = (
    "same opening", "same move and stage", "same move", "same stage", "same points", "same heading", "same hex",
)  # fmt: skip
SIDE_CONTEXTS = ("same line-up", "same mover", "same order and stage", "same order")


def outcome_keys(contexts: np.ndarray, outcomes: np.ndarray | int) -> np.ndarray:
    """A context's outcomes have neighbouring keys, which makes them quick to look up together."""
    return contexts + np.asarray(outcomes).astype(np.uint64)


class Counts(NamedTuple):
    keys: np.ndarray  # [entries] ascending
    counts: np.ndarray  # [entries]

    @classmethod
    def of(cls, events: Iterable[np.ndarray]) -> "Counts":
        keys, counts = np.unique(np.concatenate([np.empty(0, np.uint64), *events]), return_counts=True)
        return cls(keys, counts.astype(np.int32))

    def at(self, contexts: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
        """[*contexts, outcomes] how often each came about."""
        wanted = outcome_keys(contexts[..., None], outcomes)
        if not len(self.keys):
            return np.zeros(wanted.shape, np.float32)
        place = np.minimum(np.searchsorted(self.keys, wanted), len(self.keys) - 1)
        return (self.counts[place] * (self.keys[place] == wanted)).astype(np.float32)
