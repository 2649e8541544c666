"""The Bayes filter that `rules` and the learnt models share. They differ only in how they cross an enemy move."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ..board import ALWAYS
from ..errors import fault
from ..game import Game, Observation, Scenario, Side
from ..game.scenario import MAX_TICKS
from .arrays import normalised
from .belief import Belief
from .estimate import Estimate, Move, Ride
from .evidence import claims_on, conditioned, ride_at_sighting
from .knowledge import Knowledge, Perspective
from .ledger import Ledger
from .pacing import Progress, in_the_news, is_paced, merged
from .placing import first_estimate, grown, unforeseen
from .walk import Walk

TURN_DONE = 0.5  # with no clock, how much of the enemy's stage we take to have passed
Opponent = TypeVar("Opponent")  # what a subclass learns of the opponent from move to move
Inputs = TypeVar("Inputs")  # what it reads to cross one


@dataclass(frozen=True, eq=False)
class Stage(Generic[Opponent, Inputs]):
    """How a stage began."""

    start: Estimate  # before this stage's evidence
    before: Knowledge  # the stage before
    opponent: Opponent
    passed: Mapping[int, int] = field(default_factory=dict)  # piece -> hex, seen during the enemy's latest move
    move: Move | None = None  # the stage before, if the enemy could move in it
    inputs: Inputs | None = None  # from which that move's end was worked out
    # Where this stage's move would end if nothing were seen. It is worked out when first asked for, and kept.
    ahead: Callable[[], tuple[Estimate, Inputs | None]] | None = None
    glance: Callable[[], Estimate] | None = None  # the same by the walk alone, for beliefs while we cannot move
    progress: Progress | None = None  # in place of `ahead`, where the work is spread over ticks

    def expected_end(self, is_forecast: bool) -> Estimate:
        """Of the enemy's move in this stage."""
        if self.progress:
            return self.progress.end
        if self.glance and not is_forecast:
            return self.glance()
        return self.ahead()[0] if self.ahead else self.start


class FilterState(NamedTuple):
    now: Knowledge
    stage: Stage
    ledger: Ledger | None = None  # kept only where pieces split, or the score or wounds are told


class Filter(ABC, Generic[Opponent, Inputs]):
    looks_again = True  # whether to redo the enemy's last move when a piece is found after it
    remembers = False  # whether it uses an opponent's history
    paces = True  # whether to spread a large real-time game's work over ticks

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
        stage = Stage(grown(state.stage.start, perspective), before, state.stage.opponent, state.stage.passed)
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
        move = Move(_less_the_dead(stage.start, ended), stage.before, ended)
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
        end = self._after_glimpses(replace(end, claims=move.origin.claims), move, now)
        return end, inputs

    def _unobserved_end(self, stage: Stage, number: int) -> tuple[Estimate, Inputs | None]:
        during = stage.before.blank(number)
        move = Move(stage.start, stage.before, during)
        return self.advance(move, during.blank(number + 1), stage.opponent)

    def _walked_end(self, stage: Stage, now: Knowledge) -> Estimate:
        """We stand still, so what we watch now is what the enemy must keep out of."""
        during = stage.before.blank(now.stage)._replace(watched=now.watched)
        return self.walk.advance(Move(stage.start, stage.before, during), during.blank(now.stage + 1)).estimate

    def _after_glimpses(self, estimate: Estimate, move: Move, now: Knowledge) -> Estimate:
        """Whichever piece a contact was, if it has since gone from sight, went on from there."""
        if now.contacts or not move.during.glimpses:
            return estimate
        on_the_way = (move.origin.alone + estimate.alone) * (estimate.alive[:, None] / 2)
        as_none = 1 - on_the_way[:, [blip.hex for blip in move.during.glimpses]].sum(axis=1)
        claims = claims_on(move.during._replace(seen=move.during.sighted), move.during.glimpses, on_the_way, as_none)
        alone, enemy = estimate.alone.copy(), now.perspective.enemy
        for piece, contact in zip(*np.nonzero(claims.shares > 1e-4)):
            spec = enemy.pieces[piece]
            cells, chances = self.walk.choices(spec).onward(int(claims.hexes[contact]), 0.0, spec.movement / 2, 0.15)
            onward = _over_bands(cells, chances, alone.shape[1])
            in_reach = onward * (estimate.alone[piece] > 0)
            share = np.float32(claims.shares[piece, contact])
            alone[piece] += share * (normalised(in_reach if in_reach.any() else onward) - estimate.alone[piece])
        return replace(estimate, alone=normalised(np.maximum(alone, 0)))

    def belief(self, state: FilterState) -> Belief:
        now = state.now
        miss = now.perspective.miss_alone(now.searched)
        return self._belief_from(conditioned(self._expected(state), now, miss), state, now.stage, miss)

    def _expected(self, state: FilterState) -> Estimate:
        """At the latest observation, before what that showed."""
        now = state.now
        return self._under_way(state, now.observation.tick) if now.enemy_moves else state.stage.start

    def _belief_from(
        self, estimate: Estimate, latest: FilterState, stage: int, miss: np.ndarray | None = None
    ) -> Belief:
        """`miss` [pieces, hexes] is the chance of going unseen now. Without it, this is a forecast of `stage`."""
        now, perspective = latest.now, latest.now.perspective
        later = now if stage == now.stage else now._replace(stage=stage)
        alive, strength = estimate.alive.tolist(), []
        if latest.ledger:
            alive, strength = latest.ledger.chances(later, estimate.alive).tolist(), latest.ledger.strength.tolist()
        else:
            for piece, spec in enumerate(perspective.enemy.pieces):
                strength.append(max(now.strength.get(piece, spec.strength), 0))
                if not (strength[piece] and later.has_entered(piece)):
                    alive[piece] = 0
        return Belief(
            self.scenario,
            perspective.side,
            now.observation,
            estimate.places,
            perspective.sight,
            forecast=miss is None,
            alive=alive,
            strength=strength,
            claims=estimate.claims if now.contacts and miss is not None else None,
            floor=unforeseen(perspective, miss),
        )

    def _under_way(self, state: FilterState, tick: int | None, is_forecast: bool = False) -> Estimate:
        """Part of the way through the enemy's move: by `tick`, or half of the way where there is no clock."""
        now, stage, span = state.now, state.stage, self.scenario.ticks_per_stage
        done = TURN_DONE if span is None or tick is None else min(max(tick / span - (now.stage - 1), 0), 1)
        estimate = stage.start
        if done:
            estimate = _between(stage.start, stage.expected_end(is_forecast), np.float32(done), now)
        move = Move(stage.start, stage.before, now)
        gone = [piece for piece in now.sighted if is_forecast or piece not in now.seen]
        if gone:
            alone, alive, rides = estimate.alone.copy(), estimate.alive.copy(), dict(estimate.rides)
            for piece in gone:
                alone[piece], alive[piece] = _over_bands(*self.walk.onward(move, piece, tick), alone.shape[1]), 1
                rides.pop(piece, None)
                if ride := ride_at_sighting(now, piece):
                    rides[piece] = ride
            estimate = replace(estimate, alone=alone, alive=alive, rides=rides)
        return self._after_glimpses(estimate, move, now)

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
                estimate = _less_the_dead(self._under_way(self._work(state), tick, is_forecast=True), state.now)
                return self._belief_from(estimate, present_state, state.now.stage)
        else:
            moving = [each for each in range(latest.stage, last_stage + 1) if latest.perspective.enemy_moves(each)]
            state = self._wait(state, moving[:stages][-1] + 1 if moving else latest.stage)
        reached = max(state.now.stage - (span is None), latest.stage)
        return self._belief_from(conditioned(state.stage.start, state.now), present_state, reached)


def _is_news(earlier: Knowledge, now: Knowledge) -> bool:
    """A piece found, or a shot from one that is still hidden, tells of the others and of the plan."""
    fired = any(shot.shooter not in now.sighted for shot in now.shots[len(earlier.shots) :])
    return fired or len(now.sighted) > len(earlier.sighted)


def _less_the_dead(start: Estimate, ended: Knowledge) -> Estimate:
    """`start`, with the passengers of carriers that died on their way, and the pieces that proved to be alive."""
    dead, alive, rides = ended.dead(), start.alive.copy(), dict(start.rides)
    for piece in ended.sighted:
        alive[piece] = 1
    for piece, carriers in enumerate(ended.perspective.enemy.carriers):
        ride = ride_at_sighting(ended, piece) if carriers and piece in ended.sighted else rides.get(piece)
        if ride and ride.carrier in dead and piece not in ended.seen:
            aboard = float(start.alone[ride.carrier] @ ride.aboard)
            alive[piece] *= 1 - aboard if aboard < 1 - 1e-6 else 0
            rides.pop(piece, None)
    return replace(start, alive=alive, rides=rides)


def _between(start: Estimate, end: Estimate, done: np.float32, now: Knowledge) -> Estimate:
    rides = dict(start.rides)
    for piece, ride in start.rides.items():
        carrier_at, watched = now.sighted.get(ride.carrier), now.watched[now.perspective.enemy.sight_class[piece]]
        if carrier_at is not None and watched[carrier_at] == ALWAYS:  # we would have seen it get out
            rides[piece] = Ride(ride.carrier, np.full_like(ride.aboard, start.aboard(piece)))
        elif (later := end.rides.get(piece)) and later.carrier == ride.carrier:
            early, late = (1 - done) * start.alone[ride.carrier], done * end.alone[ride.carrier]
            aboard = (early * ride.aboard + late * later.aboard) / np.maximum(early + late, np.float32(1e-30))
            rides[piece] = Ride(ride.carrier, np.where(early + late > 0, aboard, np.float32(start.aboard(piece))))
    return replace(start, alone=(1 - done) * start.alone + done * end.alone, rides=rides)


def _over_bands(cells: np.ndarray, chances: np.ndarray, size: int) -> np.ndarray:
    """[hexes] from cells of [BANDS, hexes]."""
    return np.bincount(cells % size, chances, size).astype(np.float32)
