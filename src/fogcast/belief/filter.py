"""The Bayes filter that `rules` and `belief` share. They differ only in how they carry a belief across a move."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fogcast.belief.belief import Belief
from fogcast.belief.knowledge import Knowledge, Move, Perspective, normalised, pinned
from fogcast.belief.walk import Constants, Walk
from fogcast.game import Game, Observation, Scenario, Side

FLOOR = np.float32(1e-10)  # no unseen hex is ever ruled out
TURN_DONE = 0.5  # with no clock, how much of the enemy's stage we take to have passed


class FilterState(NamedTuple):
    evidence: Knowledge
    start: np.ndarray  # [enemy pieces, hexes] as this stage began, before its evidence
    before: Knowledge  # the stage before
    move: Move | None  # the stage before, if the enemy could move in it
    carried: Any  # what the subclass had learnt of the opponent before that move
    learnt: Any  # and after it
    ahead: list[np.ndarray]  # holds where this stage's move would end, once that has been asked for


class Filter(ABC):
    rethinks = True  # whether to redo the enemy's last move when a piece is found after it

    def __init__(self, scenario: Scenario, constants: Constants | None = None) -> None:
        self.scenario, self.walk = scenario, Walk(scenario, constants or Constants())

    @abstractmethod
    def advance(self, move: Move, now: Knowledge, carried: Any) -> tuple[np.ndarray, Any]:
        """[enemy pieces, hexes] at the end of `move`, to be multiplied by `now.miss()`; and what to carry on."""

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> FilterState:
        viewer = Perspective(self.scenario, side, sight)
        starts = {piece: hex for piece, hex in enumerate(viewer.enemy.start.tolist()) if hex >= 0}
        start = pinned(np.tile(self.walk.anywhere, (len(viewer.enemy), 1)), starts) + FLOOR
        evidence = Knowledge.first(viewer)
        return FilterState(evidence, start, evidence, None, None, None, [])

    def update(self, state: FilterState, observation: Observation) -> FilterState:
        earlier = state.evidence
        if observation.stage > earlier.stage:
            for skipped in range(earlier.stage + 1, observation.stage):
                state = self._cross(state, state.evidence.blank(skipped))
            return self._cross(state, state.evidence.note(observation))
        now = earlier.note(observation)
        if state.move and self.rethinks and not now.enemy_moves and self._is_news(earlier, now):
            start, learnt = self.advance(state.move, now, state.carried)
            return FilterState(now, start + FLOOR, state.before, state.move, state.carried, learnt, [])
        return FilterState(now, *state[1:])

    @staticmethod
    def _is_news(earlier: Knowledge, now: Knowledge) -> bool:
        """A piece found, or a shot from one that is still hidden, tells of the others and of the plan."""
        fired = any(shooter not in now.sighted for shooter, _ in now.shots[len(earlier.shots) :])
        return fired or len(now.sighted) > len(earlier.sighted)

    def _cross(self, state: FilterState, now: Knowledge) -> FilterState:
        """From the end of one stage to the next."""
        ended = state.evidence
        if not ended.enemy_moves:
            return FilterState(now, self._settled(state) + FLOOR, ended, None, state.learnt, state.learnt, [])
        move = Move(normalised(state.start), state.before, ended)
        start, learnt = self.advance(move, now, state.learnt)
        return FilterState(now, start + FLOOR, ended, move, state.learnt, learnt, [])

    def _settled(self, state: FilterState) -> np.ndarray:
        """[enemy pieces, hexes] in a stage in which the enemy cannot move."""
        return normalised(pinned(state.start * state.evidence.miss(), state.evidence.known))

    def belief(self, state: FilterState) -> Belief:
        evidence = state.evidence
        viewer, miss = evidence.viewer, evidence.miss()
        if evidence.enemy_moves:
            weights = self._under_way(state) * miss
        else:
            weights = state.start * miss
            for piece, hex in evidence.sighted.items():
                # It cannot have moved; if it is not there now, it is concealed or our sight is not the platform's.
                if piece not in evidence.seen and not evidence.watched[viewer.enemy.sight_class[piece], hex] > 1:
                    weights[piece] = miss[piece] * FLOOR
                    weights[piece, hex] = 1
        return Belief(self.scenario, viewer.side, evidence.observation, weights, viewer.sight)

    def _elapsed(self, evidence: Knowledge, since: int | None = None) -> float:
        """The share of a stage that has passed since it began, or since the tick `since`."""
        span, tick = self.scenario.ticks_per_stage, evidence.observation.tick
        if span is None or tick is None:
            return TURN_DONE
        return min(max((tick - ((evidence.stage - 1) * span if since is None else since)) / span, 0), 1)

    def _under_way(self, state: FilterState) -> np.ndarray:
        """[enemy pieces, hexes] part of the way through the enemy's move."""
        evidence, weights = state.evidence, normalised(state.start)
        if done := self._elapsed(evidence):
            if not state.ahead:
                unobserved = evidence.blank(evidence.stage)._replace(
                    observation=state.before.observation, last=state.before.last
                )
                end = self.advance(
                    Move(weights, state.before, unobserved), unobserved.blank(evidence.stage + 1), state.learnt
                )[0]
                state.ahead.append(normalised(end))
            weights = (1 - done) * weights + done * state.ahead[0]
        roster = evidence.viewer.enemy
        for piece, hex in evidence.sighted.items():
            if piece not in evidence.seen:
                sighting = evidence.last[piece]
                mover = roster.pieces[roster.index[sighting.state.carrier] if sighting.state.carrier else piece]
                done = max(self._elapsed(evidence, sighting.tick), 0.05)
                weights[piece] = done * self.walk.from_hex(mover.travel, mover.movement, hex) + FLOOR
                weights[piece, hex] += 1 - done
        return weights

    def forecast(self, state: FilterState) -> Belief:
        """Where each enemy will be when its present or next stage ends; after its last, where it is now."""
        latest, viewer = state.evidence, state.evidence.viewer
        while not state.evidence.enemy_moves and state.evidence.stage < self.scenario.stages:
            state = self._cross(state, state.evidence.blank(state.evidence.stage + 1))
        during = state.evidence
        if during.enemy_moves:
            # Pieces in sight may yet move on, and may do so in the open.
            unfinished = during._replace(seen={}, watched=viewer.blind)
            move = Move(normalised(state.start), state.before, unfinished)
            weights = self.advance(move, during.blank(during.stage + 1), state.learnt)[0]
        else:
            weights = self._settled(state)
        return Belief(self.scenario, viewer.side, latest.observation, weights + FLOOR, viewer.sight, forecast=True)
