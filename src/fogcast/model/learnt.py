"""The learnt predictor: the filter, with a network that weighs the rules' guesses against the counted games'."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..belief.arrays import TINY, normalised
from ..belief.estimate import Estimate, Move, Ride
from ..belief.filter import Filter, FilterState
from ..belief.knowledge import Knowledge
from ..belief.positions import stage_starts
from ..belief.walk import Walk, Walked
from ..game import Game, Observation, Scenario, Side, other
from .counts import Counts, SideCounts
from .ground import GROUND, Ground
from .inputs import check_names, inputs_of
from .network import Inputs, Network
from .plans import FORGET
from .situation import Book, Opponent, Situation
from .steps import StepWalk
from .usual import Usual

SURELY_ABOARD = 0.99  # above this the network has no say: the passenger is where its carrier is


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
        self.remembers = self.design.remembers
        self.looks_again = "rethink" not in self.design.switched_off
        self._usual = {side: Usual(scenario, side, counted) for side, counted in self.counts.items()}
        self._steps: dict[Side, StepWalk] = {}
        self._grounds: dict[tuple, tuple[Ground, np.ndarray]] = {}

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
        memory = Usual(self.scenario, enemy, SideCounts(counted.plans.latest_first(), counted.habits), cache_bytes=0)
        opening = slice(2, self.scenario.contact + 1), self.scenario.rosters[enemy].columns[: len(memory.kind)]
        openings = [stage_starts(self.scenario, game)[opening] for game in history[-2:]]
        alike = 2 * float(np.mean(openings[0] == openings[1])) - 1 if len(openings) > 1 and openings[0].size else 0
        return replace(opponent, memory=Book(memory), won_last=2 * (history[-1].winner == enemy) - 1, opens_alike=alike)

    def update(self, state: FilterState, observation: Observation) -> FilterState:
        switched_off = self.design.switched_off
        if "enemy_stage" in switched_off and not self.scenario.moves(state.now.perspective.side, observation.stage):
            return state
        return super().update(state, replace(observation, shots=()) if "shots" in switched_off else observation)

    def learn(self, opponent: Opponent, move: Move) -> Opponent:
        def refitted(book: Book) -> Book:
            plans, before = book.usual.counts.plans, move.before
            if not len(plans.weight):
                return book
            fit = np.zeros((len(before.perspective.enemy), len(plans.weight)))
            if before.observed:
                fit += plans.fit(before, before.miss(), opponent.passed)
            if book.fit is not None:
                fit[: len(book.fit)] += book.fit
            return Book(book.usual, FORGET * fit)

        memory = opponent.memory and refitted(opponent.memory)
        return replace(opponent, everyone=refitted(opponent.everyone), memory=memory, passed=move.during.sighted)

    def advance(self, move: Move, now: Knowledge, opponent: Opponent) -> tuple[Estimate, Question | None]:
        walked = self.walk.advance(move, now)
        if not walked.pieces:
            return walked.estimate, None
        enemy = other(now.perspective.side)
        grounds, tables = zip(*(self._ground(enemy, piece) for piece in walked.pieces))
        situation = Situation(self.design, move, now, walked, opponent, list(grounds), self._step_walk(enemy))
        inputs, places = inputs_of(situation, list(tables))
        weights, beyond = self.network(inputs)
        places *= beyond[:, None]
        row, slot = inputs.miss.nonzero()
        places[row, inputs.candidates[row, slot]] = weights[row, slot]
        return _reweighted(walked, places, situation.miss), Question(walked.pieces, inputs)

    def _step_walk(self, side: Side) -> StepWalk | None:
        if self.design.steps and side not in self._steps:
            habits = None if "gaits" in self.design.switched_off else self.counts[side].habits
            self._steps[side] = StepWalk(self.scenario, side, self.design.steps, habits)
        return self._steps.get(side)

    def _ground(self, side: Side, piece: int) -> tuple[Ground, np.ndarray]:
        """A piece's `Ground`, and its table [ground, hexes]. Pieces that are alike in all but name share them."""
        spec = self.scenario.rosters[side].pieces[piece]
        key = side, spec.kind, spec.starts, spec.travel, spec.movement, spec.carriers[:1], spec.seen_as
        key += (tuple(sorted(spec.ranges.items())),)  # type: ignore[assignment]
        if key not in self._grounds:
            ground = Ground(self.scenario, side, piece, self.counts, self._step_walk(side))
            table = np.zeros((len(self.design.ground), self.scenario.board.size), np.float32)
            GROUND.fill(table, self.design.ground, ground)
            self._grounds[key] = ground, table
        return self._grounds[key]


def _reweighted(walked: Walked, places: np.ndarray, miss: np.ndarray) -> Estimate:
    """The walk's estimate, with the network's `places` [rows, hexes] for where each piece is, aboard or not."""
    by_rules = walked.estimate
    alone, rides = by_rules.alone.copy(), dict(by_rules.rides)
    places *= miss > 0
    totals = places.sum(axis=1)
    for piece, row, total in zip(walked.pieces, places, totals.tolist()):
        if total > TINY:  # otherwise it is not where it had to be, which the filter deals with
            row /= total
            if piece not in rides:
                alone[piece] = row
    for piece, ride in by_rules.rides.items():
        row = walked.pieces.index(piece)
        if by_rules.aboard(piece) > SURELY_ABOARD or not totals[row] > TINY:
            continue
        # What it shares with its carrier is taken for riding, as far as it can have set out with it.
        carrier = alone[ride.carrier]
        riding = np.minimum(places[row], carrier)
        riding *= min(walked.set_out_together[piece] / max(float(riding.sum()), 1e-30), 1)
        rides[piece] = Ride(ride.carrier, riding / np.maximum(carrier, TINY))
        alone[piece] = normalised(places[row] - riding + np.float32(1e-6) * by_rules.alone[piece])
    return replace(by_rules, alone=alone, rides=rides)
