"""One enemy move, and what several of the network's inputs need of it. A `row` is a hidden piece."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..belief.estimate import Move
from ..belief.knowledge import Knowledge
from ..belief.walk import Walked
from .network import Design
from .steps import StepWalk
from .usual import Usual

ORIGINS = 12  # the likeliest hexes that a piece may have come from
NONE = -1
# A weight must be so many times another to count as greater, since the two may only round apart.
CLEARLY = np.float32(1.001)


class Book(NamedTuple):
    """Counted games, and how well each fits this one so far."""

    usual: Usual
    fit: np.ndarray | None = None  # [pieces, plans] log-likelihoods


@dataclass(frozen=True)
class Opponent:
    """What is carried from move to move."""

    everyone: Book  # the games of all players
    memory: Book | None = None  # this player's own earlier games
    won_last: float = 0  # 1 or -1
    opens_alike: float = 0  # from -1 to 1: its last two games


def likeliest(weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """[rows, count] the hexes with most weight, in no order; and whether each is clearly ahead of all the rest.

    Leaving out those that tie at the edge is what keeps the answer the same on a mirrored map.
    """
    hexes, counts = np.zeros((len(weights), count), np.intp), []
    for its_hexes, its_weights, is_positive in zip(hexes, weights, weights > 0):
        found = is_positive.nonzero()[0]
        if len(found) > count:
            values = its_weights.take(found)
            ranked = values.copy()
            ranked.partition(-count - 1)
            found = found[values > ranked[-count - 1] * CLEARLY]
        its_hexes[: len(found)] = found
        counts.append([len(found)])
    return hexes, np.arange(count) < counts


class Situation:
    def __init__(
        self,
        design: Design,
        move: Move,
        now: Knowledge,
        walked: Walked,
        opponent: Opponent,
        grounds: list[np.ndarray],  # each row's `Ground.table`
        steps: StepWalk | None,
    ) -> None:
        self.design, self.move, self.now, self.walked = design, move, now, walked
        self.opponent, self.grounds, self.steps = opponent, grounds, steps
        self.during, self.before, self.perspective = move.during, move.before, now.perspective
        self.scenario, self.board, self.enemy = self.perspective.scenario, self.perspective.board, now.perspective.enemy
        self.pieces = walked.pieces
        self.specs = [self.enemy.pieces[piece] for piece in self.pieces]
        self.row_by_piece = {piece: row for row, piece in enumerate(self.pieces)}
        self.followed, self.known = now.followed(), now.known
        self.every_miss = now.miss()  # [pieces, hexes]
        self.miss = self.every_miss.take(self.pieces, axis=0)  # [rows, hexes]
        self.sources = move.sources.take(self.pieces, axis=0)  # [rows, hexes]
        self.rest = move.origin.rest.take(self.pieces, axis=0)  # [rows, hexes]
        self.row_offset = np.arange(0, self.miss.size, self.board.size)[:, None]  # [rows, 1] in arrays of that shape
        self._predictions: dict[Usual, tuple[np.ndarray, np.ndarray]] = {}
        self._habits: dict[Usual, np.ndarray] = {}

    def uses(self, source: str) -> bool:
        return source not in self.design.switched_off

    @cached_property
    def listed(self) -> int:
        """How many enemy pieces the roster names. Whether there are others is not for us to know."""
        return max(sum(piece.listed for piece in self.enemy.pieces), 1)

    @cached_property
    def origins(self) -> tuple[np.ndarray, np.ndarray]:
        """[rows, ORIGINS] flat hexes, and their chances."""
        hexes, ahead = likeliest(self.sources, ORIGINS)
        return hexes, self.sources.take(self.row_offset + hexes) * ahead

    @cached_property
    def mean_ground(self) -> np.ndarray:
        """[columns, rows] each one's `Ground.table`, as a mean over where it was."""
        means = []
        for source, is_possible, ground in zip(self.sources, self.sources > 0, self.grounds):
            span = slice(is_possible.argmax(), len(source) - is_possible[::-1].argmax())  # the tables are large
            means.append(source[span] @ ground[span])
        return np.array(means).T

    @cached_property
    def on_the_way(self) -> np.ndarray:
        """[rows] bool: it was seen after it had set out."""
        sighted, origin = self.during.sighted, self.move.origin.places
        return np.array([piece in sighted and origin[piece, sighted[piece]] < 0.9 for piece in self.pieces])

    def plan(self, book: Book | None) -> tuple[np.ndarray, np.ndarray] | None:
        """[rows, hexes] by the plans that fit, and [rows] how well they do."""
        if book is None or book.fit is None or not self.uses("plans"):
            return None
        if book.usual not in self._predictions:
            plans = book.usual.counts.plans
            evidence = plans.fit(self.now, self.every_miss, self.during.sighted)
            evidence[: len(book.fit)] += book.fit
            places, fit = plans.predict(evidence, self.now.stage, self.board.size, self.listed)
            self._predictions[book.usual] = places.take(self.pieces, axis=0), fit.take(self.pieces)
        return self._predictions[book.usual]

    def habits(self, book: Book | None) -> np.ndarray | None:
        """[2, rows, hexes] where its kind went from where it was: near this stage, and at any."""
        if book is None or not book.usual.counts.games or not self.uses("habits"):
            return None
        if book.usual not in self._habits:
            kinds, habits = self.enemy.kind.take(self.pieces), book.usual.counts.habits
            self._habits[book.usual] = habits.spread(kinds, self.on_the_way, *self.origins, self.during.stage)
        return self._habits[book.usual]

    def _first_by_name(self, pieces: list[int]) -> int:
        """By name, so that the order of the roster does not matter."""
        return min(pieces, key=self.enemy.names.__getitem__) if pieces else NONE

    @cached_property
    def mates(self) -> list[int]:
        """[rows] each one's likeliest carrier or, for a carrier, its usual passenger; or NONE."""
        rides, riders = self.walked.estimate.rides, defaultdict(list)
        for rider in self.followed:
            if carriers := self.enemy.carriers[rider]:
                riders[carriers[0]].append(rider)
        return [rides[piece].carrier if piece in rides else self._first_by_name(riders[piece]) for piece in self.pieces]

    @cached_property
    def twins(self) -> list[int]:
        """[rows] another hidden piece of its kind, or NONE."""
        kind, by_kind = self.enemy.kind.tolist(), defaultdict(list)
        for piece in sorted(self.pieces, key=self.enemy.names.__getitem__):
            by_kind[kind[piece]].append(piece)
        twins = []
        for piece in self.pieces:
            first, second, *_ = *by_kind[kind[piece]][:2], NONE
            twins.append(second if piece == first else first)
        return twins

    def row_of(self, pieces: list[int]) -> np.ndarray:
        return np.array([self.row_by_piece.get(piece, NONE) for piece in pieces])

    @cached_property
    def with_mate(self) -> np.ndarray:
        """[rows, hexes] the probability that it shared with its mate: at the sighting, if it was seen on its way."""
        shared = np.zeros_like(self.sources)
        for row, (piece, mate) in enumerate(zip(self.pieces, self.mates)):
            if mate != NONE:
                places = self.move.sources if piece in self.during.sighted else self.move.origin.places
                np.minimum(places[piece], places[mate], out=shared[row])
        return shared

    @cached_property
    def stepped(self) -> np.ndarray:
        """[rows, hexes] by the walk that goes hex by hex."""
        assert self.steps is not None
        rides = self.walked.estimate.rides
        riding = {piece: (rides[piece].carrier, self.with_mate[self.row_by_piece[piece]]) for piece in rides}
        return self.steps.advance(self.move, self.pieces, self.known, riding)
