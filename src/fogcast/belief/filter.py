"""The Bayes filter that `rules` and the learnt models share. They differ only in how they cross an enemy move."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Generic

from ..board import ALWAYS
from ..errors import fault
from ..game import Game, Observation, Scenario, Side
from ..game.scenario import MAX_TICKS
from .belief import Belief
from .estimate import Estimate, Move
from .evidence import conditioned
from .knowledge import Knowledge, Perspective
from .ledger import Ledger
from .midway import after_glimpses, less_the_dead, under_way
from .pacing import Progress, in_the_news, is_paced, merged
from .placing import first_estimate, grown
from .searching import Search
from .stage import FilterState, Inputs, Opponent, Stage
from .telling import belief_from
from .walk import Walk


class Filter(ABC, Generic[Opponent, Inputs]):
    looks_again = True  # whether to redo the enemy's last move when a piece is found after it
    remembers = False  # whether it uses an opponent's history
    paces = True  # whether to spread a large real-time game's work over ticks
    _latest_search: Search | None = None  # a cache of one, whichever game it came from

    def __init__(self, scenario: Scenario, walk: Walk | None = None) -> None:
        self.scenario, self.walk = scenario, walk or Walk(scenario)

    @abstractmethod
    def meet(self, side: Side, history: Sequence[Game]) -> Opponent:
        """What is known of `side`'s opponent before the game."""

    def learn(self, opponent: Opponent, before: Knowledge, passed: Mapping[int, int]) -> Opponent:
        """As an enemy move begins, take in the stage `before` it, and where pieces `passed` in their last move."""
        return opponent

    @abstractmethod
    def advance(self, move: Move, now: Knowledge, opponent: Opponent) -> tuple[Estimate, Inputs | None]:
        """The end of `move`. It may heed `now`, but the hexes seen empty since are for `conditioned` to take out."""

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> FilterState:
        nothing = Knowledge.first(Perspective(self.scenario, side, sight))
        return self._open(nothing, Stage(first_estimate(nothing.perspective), nothing, self.meet(side, history)))

    def update(self, state: FilterState, observation: Observation) -> FilterState:
        after = self._observed(state, observation)
        if after.stage.progress and observation.tick is not None:
            after = self._work(after, observation.tick - (observation.stage - 1) * (self.scenario.ticks_per_stage or 0))
        elif after.stage.progress:
            after = self._work(after)
        if not (state.ledger or self.scenario.splitting or observation.wounds or observation.remaining is not None):
            return after
        ledger = state.ledger or Ledger.first(state.now)
        expected = partial(self._expected, state)
        return after._replace(ledger=ledger.noted(state.now, after.now, expected))

    def _observed(self, state: FilterState, observation: Observation) -> FilterState:
        if observation.stage > state.now.stage:
            state = self._wait(state, observation.stage - 1)
            return self._cross(state, state.now.note(observation))
        now, stage = state.now.note(observation), state.stage
        if stage.move and self.looks_again and not now.enemy_moves and _is_news(state.now, now):
            start, inputs = self._end_of(stage.move, now, stage.opponent)
            stage = replace(stage, start=start, inputs=inputs)
        return FilterState(now, stage)

    def adopt(self, scenario: Scenario, state: FilterState) -> tuple["Filter", FilterState]:
        """This filter and its state, for a `scenario` that more pieces have joined."""
        larger = copy.copy(self)
        larger.scenario = scenario
        if scenario.movement("vehicle") is not self.scenario.movement("vehicle"):  # a roadblock has come or gone
            larger.walk = Walk(scenario)
        old = state.now.perspective
        perspective = Perspective(scenario, old.side, old.sight)
        before = state.stage.before._replace(perspective=perspective)
        start = grown(state.stage.start, perspective)
        stage: Stage = Stage(start, before, state.stage.opponent, state.stage.passed)
        adopted = larger._begin(state.now._replace(perspective=perspective), stage)
        if larger.walk is self.walk and (progress := state.stage.progress):  # what has been worked out still holds
            progress = progress._replace(end=grown(progress.end, perspective))
            adopted = adopted._replace(stage=replace(stage, progress=progress))
        return larger, adopted._replace(ledger=state.ledger and state.ledger.grown(perspective))

    def _open(self, now: Knowledge, stage: Stage) -> FilterState:
        """Begin a new stage."""
        if now.enemy_moves:
            stage = replace(stage, opponent=self.learn(stage.opponent, stage.before, stage.passed))
        return self._begin(now, stage)

    def _begin(self, now: Knowledge, stage: Stage) -> FilterState:
        if now.enemy_moves and self.paces and is_paced(now):
            stage = replace(stage, progress=Progress.planned(stage.start, now))
        elif now.enemy_moves:
            we_wait = not self.scenario.moves(now.perspective.side, now.stage)
            glance = cache(partial(self._walked_end, stage, now)) if we_wait else None
            stage = replace(stage, ahead=cache(partial(self._unobserved_end, stage, now.stage)), glance=glance)
        return FilterState(now, stage)

    def _work(self, state: FilterState, ticks: int = MAX_TICKS) -> FilterState:
        """Work out the moves that are due `ticks` into a paced stage; by default, all that are left."""
        now, stage, progress = state.now, state.stage, state.stage.progress
        if not progress or not (due := progress.due(ticks)):
            return state
        blank = stage.before.blank(now.stage)
        move = Move(stage.start, stage.before, blank._replace(watched=now.watched, only=due))
        end = self.advance(move, blank.blank(now.stage + 1), stage.opponent)[0]
        progress = progress._replace(end=merged(progress.end, end, due), done=ticks)
        return state._replace(stage=replace(stage, progress=progress))

    def _wait(self, state: FilterState, until: int) -> FilterState:
        """Step through the stages up to `until`, with no observation."""
        while state.now.stage < until:
            state = self._cross(state, state.now.blank(state.now.stage + 1))
        return state

    def _cross(self, state: FilterState, now: Knowledge) -> FilterState:
        """From the end of one stage to the next."""
        ended, stage = state.now, self._work(state).stage
        if not ended.enemy_moves:
            return self._open(now, Stage(conditioned(stage.start, ended), ended, stage.opponent, stage.passed))
        move = Move(less_the_dead(stage.start, ended), stage.before, ended)
        start, inputs = self._end_of(move, now, stage.opponent, stage.progress)
        if now.enemy_moves and now.observed:
            # They move on at once, so what this first look shows would otherwise be forgotten. A concealed piece
            # stays so from look to look, which is why only the hexes where none could hide are taken out.
            start = conditioned(start, now._replace(watched=now.watched & ALWAYS, unseen_shots=()))
        return self._open(now, Stage(start, ended, stage.opponent, ended.sighted, move, inputs))

    def _end_of(
        self, move: Move, now: Knowledge, opponent: Opponent, progress: Progress | None = None
    ) -> tuple[Estimate, Inputs | None]:
        if progress:
            news = in_the_news(move.origin, move.during, now)
            end, inputs = self.advance(replace(move, during=move.during._replace(only=news)), now, opponent)
            end = merged(progress.end, end, news)
        else:
            end, inputs = self.advance(move, now, opponent)
        end = after_glimpses(self.walk, replace(end, claims=move.origin.claims), move, now)
        return end, inputs

    def _unobserved_end(self, stage: Stage, number: int) -> tuple[Estimate, Inputs | None]:
        during = stage.before.blank(number)
        move = Move(stage.start, stage.before, during)
        return self.advance(move, during.blank(number + 1), stage.opponent)

    def _walked_end(self, stage: Stage, now: Knowledge) -> Estimate:
        """We stand still, so what we watch now is what the enemy must keep out of."""
        during = stage.before.blank(now.stage)._replace(watched=now.watched)
        return self.walk.advance(Move(stage.start, stage.before, during), during.blank(now.stage + 1)).estimate

    def belief(self, state: FilterState) -> Belief:
        now = state.now
        miss = now.perspective.miss_alone(now.searched)
        search = self._latest_search = Search.of(self._expected(state), now, miss, self._latest_search)
        return belief_from(search.found, state, now.stage, miss)

    def _expected(self, state: FilterState) -> Estimate:
        """At the latest observation, before what that showed."""
        now = state.now
        return under_way(self.walk, state, now.observation.tick) if now.enemy_moves else state.stage.start

    def forecast(self, state: FilterState, stages: int = 1, ticks: int | None = None) -> Belief:
        """Where each enemy will be when its `stages` next moves, the present one included, have ended.

        In real time it looks so many stages' ticks, or `ticks`, past the latest observation, up to the game's end.
        """
        present_state = state
        latest, last_stage, span = state.now, self.scenario.stages, self.scenario.ticks_per_stage
        if stages < 1:
            raise fault("stages", f"{stages} is not 1 or more")
        if ticks is not None and (span is None or ticks < 0):
            raise fault("ticks", "needs a real-time game, and must be 0 or more")
        # Pieces in sight may yet move on, and may do so in the open.
        if latest.enemy_moves:
            state = FilterState(latest._replace(seen={}, watched=latest.perspective.blind, contacts=()), state.stage)
        if span is not None:
            present = (latest.stage - 1) * span if latest.observation.tick is None else latest.observation.tick
            tick = min(present + (stages * span if ticks is None else ticks), last_stage * span)
            state = self._wait(state, self.scenario.stage_of(tick))
            if state.now.enemy_moves:
                estimate = less_the_dead(under_way(self.walk, self._work(state), tick, is_forecast=True), state.now)
                return belief_from(estimate, present_state, state.now.stage)
        else:
            moving = [each for each in range(latest.stage, last_stage + 1) if latest.perspective.enemy_moves(each)]
            state = self._wait(state, moving[:stages][-1] + 1 if moving else latest.stage)
        reached = max(state.now.stage - (span is None), latest.stage)
        return belief_from(conditioned(state.stage.start, state.now), present_state, reached)


def _is_news(earlier: Knowledge, now: Knowledge) -> bool:
    """A piece found, or a shot from one that is still hidden, tells of the others and of the plan."""
    fired = any(shot.shooter not in now.sighted for shot in now.shots[len(earlier.shots) :])
    return fired or len(now.sighted) > len(earlier.sighted) or len(now.contacts) > len(earlier.contacts)
