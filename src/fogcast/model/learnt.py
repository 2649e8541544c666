"""The learnt predictor: the filter, with a network that weighs the rules' guesses against the counted games'."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..belief.arrays import TINY, normalise_into, row_products, row_sums
from ..belief.estimate import Estimate, Move, Ride
from ..belief.evidence import LOST
from ..belief.filter import Filter
from ..belief.knowledge import Knowledge
from ..belief.positions import stage_starts
from ..belief.stage import FilterState
from ..belief.walk import Walk, Walked
from ..game import Game, Observation, Scenario, Side, other
from .counts import Counts, SideCounts
from .ground import Ground, mover_of
from .inputs import check_names, inputs_of
from .network import Inputs, Network
from .plans import FORGET
from .repeats import follow_repeats
from .situation import Book, Opponent, Situation
from .steps import StepWalk
from .usual import Usual

SURELY_ABOARD = 0.99  # above this the network has no say: the passenger is where its carrier is
HALF_TRUSTED = 4  # counted games, at which the hedge is halfway between its two ends


class Question(NamedTuple):
    """What the network was asked about one move."""

    pieces: list[int]  # of its rows
    inputs: Inputs


class Learnt(Filter[Opponent, Question]):
    def __init__(
        self, scenario: Scenario, network: Network, counts: Counts | None = None, walk: Walk | None = None
    ) -> None:
        """`walk` may be another predictor's on the same scenario, to share what it has worked out."""
        super().__init__(scenario, walk)
        self.network, self.design, self.counts = network, network.design, counts or Counts.of(scenario)
        check_names(self.design)
        if scenario.ticks_per_stage is None:
            self.design = replace(self.design, switched_off=self.design.switched_off + self.design.real_time_only)
        self.remembers = self.design.remembers
        self.looks_again = "rethink" not in self.design.switched_off
        self._by_steps = "gaits" not in self.design.switched_off
        self._usual = {side: Usual(scenario, side, counted, self._by_steps) for side, counted in self.counts.items()}
        self._steps: dict[Side, StepWalk] = {}
        self._grounds: dict[tuple, dict[tuple, np.ndarray]] = {}  # by sort of piece, then by start

    def with_network(self, network: Network) -> "Learnt":
        """With other weights of the same design. All that has been worked out from the counts is kept."""
        changed = copy.copy(self)
        changed.network = network
        return changed

    def meet(self, side: Side, history: Sequence[Game]) -> Opponent:
        enemy = other(side)
        opponent = Opponent(Book(self._usual[enemy]))
        if not (history and self.remembers):
            return opponent
        counted = Counts.of(self.scenario, history)[enemy]
        latest_first = SideCounts(counted.plans.latest_first(), counted.habits)
        memory = Usual(self.scenario, enemy, latest_first, self._by_steps, cache_bytes=0)
        opening = slice(2, self.scenario.contact + 1), self.scenario.rosters[enemy].columns[: len(memory.kind)]
        openings = [stage_starts(self.scenario, game)[opening] for game in history[-2:]]
        alike = 2 * float(np.mean(openings[0] == openings[1])) - 1 if len(openings) > 1 and openings[0].size else 0
        return replace(opponent, memory=Book(memory), won_last=2 * (history[-1].winner == enemy) - 1, opens_alike=alike)

    def update(self, state: FilterState, observation: Observation) -> FilterState:
        switched_off = self.design.switched_off
        if "enemy_stage" in switched_off and not self.scenario.moves(state.now.perspective.side, observation.stage):
            return state
        return super().update(state, replace(observation, shots=()) if "shots" in switched_off else observation)

    def learn(self, opponent: Opponent, before: Knowledge, passed: Mapping[int, int]) -> Opponent:
        def refitted(book: Book) -> Book:
            plans = book.usual.counts.plans
            if not len(plans.weight):
                return book
            fit = np.zeros((len(before.perspective.enemy), len(plans.weight)))
            if before.observed:
                fit += plans.fit(before, before.miss(), passed)
            if book.fit is not None:
                fit[: len(book.fit)] += book.fit
            return Book(book.usual, FORGET * fit)

        return replace(
            opponent, everyone=refitted(opponent.everyone), memory=opponent.memory and refitted(opponent.memory)
        )

    def advance(self, move: Move, now: Knowledge, opponent: Opponent) -> tuple[Estimate, Question | None]:
        walked = self.walk.advance(move, now)
        if not walked.pieces:
            return walked.estimate, None
        enemy = other(now.perspective.side)
        grounds = [self._ground(enemy, piece) for piece in walked.pieces]
        situation = Situation(self.design, move, now, walked, opponent, grounds, self._step_walk(enemy))
        inputs, places = inputs_of(situation)
        weights, beyond = self.network(inputs)
        places *= beyond[:, None]
        filled = inputs.miss > 0
        places.put((inputs.candidates + situation.row_offset)[filled], weights[filled])
        self._overrule(places, situation)
        return _reweighted(walked, places), Question(walked.pieces, inputs)

    def _overrule(self, places: np.ndarray, situation: Situation) -> None:
        """Change the network's `places` [rows, hexes] where the rules' walk, or the counts alone, know better."""
        by_rules, miss = situation.walked.places, situation.miss
        games = self.counts[other(situation.perspective.side)].games
        with_none, with_many = self.network.design.hedge
        hedge = np.float32(with_many + (with_none - with_many) / (1 + games / HALF_TRUSTED))
        if hedge:
            places *= 1 - hedge
            places += by_rules * (hedge / np.maximum(row_products(by_rules, miss), TINY))[:, None]
        if self.network.design.repeats:
            follow_repeats(places, situation)
        places *= miss > 0
        if situation.now.contacts or situation.during.glimpses:
            # The network knows only the hexes out of sight. Who could be a contact in plain view is the walk's to say.
            places += by_rules * (miss == 0) / np.maximum(row_products(by_rules, miss), LOST)[:, None]
        if not games:  # so nothing but our sight tells where an immobile piece was put
            immobile = [row for row, spec in enumerate(situation.specs) if not spec.movement]
            places[immobile] = by_rules[immobile]

    def _step_walk(self, side: Side) -> StepWalk | None:
        if self.design.steps and side not in self._steps:
            habits = self.counts[side].habits if self._by_steps else None
            self._steps[side] = StepWalk(self.scenario, side, self.design.steps, habits)
        return self._steps.get(side)

    def _ground(self, side: Side, piece: int) -> np.ndarray:
        """A piece's `Ground.table`. Pieces that are alike in all but name share one."""
        roster = self.scenario.rosters[side]
        spec, mover = roster.pieces[piece], mover_of(roster, piece)
        sort = side, spec.kind, spec.travel, spec.seen_as, frozenset(spec.ranges.items()), mover.travel, mover.movement
        by_start = self._grounds.setdefault(sort, {})
        if spec.starts not in by_start:
            ground = Ground(self.scenario, side, piece, self.design, self.counts, self._step_walk(side))
            by_start[spec.starts] = ground.table(alike=next(iter(by_start.values()), None))
        return by_start[spec.starts]


def _reweighted(walked: Walked, places: np.ndarray) -> Estimate:
    """The walk's estimate, with the network's `places` [rows, hexes] for where each piece is, aboard or not."""
    by_rules = walked.estimate
    alone, rides = by_rules.alone.copy(), dict(by_rules.rides)
    riders = {}
    for piece, row, total in zip(walked.pieces, places, row_sums(places).tolist()):
        if not total > TINY:  # it is not where it had to be, which the filter deals with
            continue
        if piece not in rides:
            np.divide(row, total, out=alone[piece])
        elif by_rules.aboard(piece) <= SURELY_ABOARD:
            riders[piece] = row / total
    for piece, row in riders.items():
        # What it shares with its carrier is taken for riding, as far as it can have set out with it.
        carrier = alone[rides[piece].carrier]
        riding = np.minimum(row, carrier)
        riding *= min(walked.set_out_together[piece] / max(float(row_sums(riding)), 1e-30), 1)
        rides[piece] = Ride(rides[piece].carrier, riding / np.maximum(carrier, TINY))
        normalise_into(alone[piece], row - riding + np.float32(1e-6) * by_rules.alone[piece])
    return replace(by_rules, alone=alone, rides=rides)
