"""One enemy move, and what several of the network's inputs need of it. A `row` is a hidden piece."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..belief.estimate import Move
from ..belief.knowledge import Knowledge
from ..belief.walk import Walked
from .ground import Ground
from .network import Design
from .steps import StepWalk
from .usual import Usual

ORIGINS = 12  # the likeliest hexes that a piece may have come from
NONE = -1
CLEARLY = 1.001  # a weight must be so many times another to count as greater, since the two may only round apart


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
    passed: dict[int, int] = field(default_factory=dict)  # piece -> hex, seen during the previous move


def likeliest(weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """[rows, count] the hexes with most weight, in no order; and whether each is clearly ahead of all the rest.

    Leaving out those that tie at the edge is what keeps the answer the same on a mirrored map.
    """
    hexes, ahead = np.zeros((len(weights), count), np.intp), np.zeros((len(weights), count), bool)
    for row, its_weights in enumerate(weights):
        found = (its_weights > 0).nonzero()[0]
        if len(found) > count:
            values = its_weights[found]
            found = found[values > np.partition(values, -count - 1)[-count - 1] * np.float32(CLEARLY)]
        hexes[row, : len(found)], ahead[row, : len(found)] = found, True
    return hexes, ahead


class Situation:
    def __init__(
        self,
        design: Design,
        move: Move,
        now: Knowledge,
        walked: Walked,
        opponent: Opponent,
        grounds: list[Ground],
        steps: StepWalk | None,
    ) -> None:
        self.design, self.move, self.now, self.walked = design, move, now, walked
        self.opponent, self.grounds, self.steps = opponent, grounds, steps
        self.during, self.before, self.perspective = move.during, move.before, now.perspective
        self.scenario, self.board, self.enemy = self.perspective.scenario, self.perspective.board, now.perspective.enemy
        self.pieces = walked.pieces
        self.specs = [self.enemy.pieces[piece] for piece in self.pieces]
        self.columns = self.enemy.columns[self.pieces]
        self.followed = now.followed()
        self.every_miss = now.miss()  # [pieces, hexes]
        self.miss = self.every_miss[self.pieces]  # [rows, hexes]
        self.sources = move.sources[self.pieces]  # [rows, hexes]
        self.rows = np.arange(len(self.pieces))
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
        return hexes, self.sources[self.rows[:, None], hexes] * ahead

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
            self._predictions[book.usual] = places[self.pieces], fit[self.pieces]
        return self._predictions[book.usual]

    def habits(self, book: Book | None) -> np.ndarray | None:
        """[2, rows, hexes] where its kind went from where it was: near this stage, and at any."""
        if book is None or not book.usual.counts.games or not self.uses("habits"):
            return None
        if book.usual not in self._habits:
            kinds, habits = self.enemy.kind[self.pieces], book.usual.counts.habits
            self._habits[book.usual] = habits.spread(kinds, self.on_the_way, *self.origins, self.during.stage)
        return self._habits[book.usual]

    def _first_by_name(self, pieces: list[int]) -> int:
        """By name, so that the order of the roster does not matter."""
        return min(pieces, key=self.enemy.names.__getitem__, default=NONE)

    @cached_property
    def mates(self) -> list[int]:
        """[rows] each one's likeliest carrier or, for a carrier, its usual passenger; or NONE."""
        rides, carriers, mates = self.walked.estimate.rides, self.enemy.carriers, []
        for piece in self.pieces:
            riders = [rider for rider in self.followed if carriers[rider][:1] == (piece,)]
            mates.append(rides[piece].carrier if piece in rides else self._first_by_name(riders))
        return mates

    @cached_property
    def twins(self) -> list[int]:
        """[rows] another hidden piece of its kind, or NONE."""
        kind = self.enemy.kind.tolist()
        alike = [[each for each in self.pieces if each != piece and kind[each] == kind[piece]] for piece in self.pieces]
        return [self._first_by_name(pieces) for pieces in alike]

    def row_of(self, pieces: list[int]) -> np.ndarray:
        rows = {piece: row for row, piece in enumerate(self.pieces)}
        return np.array([rows.get(piece, NONE) for piece in pieces])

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
        riding = {piece: (rides[piece].carrier, self.with_mate[self.pieces.index(piece)]) for piece in rides}
        return self.steps.advance(self.move, self.pieces, self.now.known, riding)


class Shortlist:
    """A situation, once each row's candidates are chosen."""

    def __init__(self, situation: Situation, hexes: np.ndarray) -> None:
        self.situation, self.hexes, self.board = situation, hexes, situation.board  # [rows, candidates]
        self.cells = hexes + self.board.size * situation.rows[:, None]  # places in an array of [rows, hexes]
        # And in one of [classes, hexes], for each row's class.
        self.class_offset = situation.enemy.sight_class[situation.pieces][:, None] * self.board.size
        self.sight_cells = self.class_offset + hexes
        self.x, self.y = self.board.centres.T.take(hexes, axis=1)

    def zeros(self) -> np.ndarray:
        return np.zeros(self.hexes.shape, np.float32)

    def distance(self, hexes: list[int], rows: int | slice = slice(None)) -> np.ndarray:
        """[rows, candidates], or [candidates] for one row: to the nearest of `hexes`, as the crow flies."""
        east, south = self.board.centres.take(hexes, axis=0).T
        squares = np.subtract.outer(east, self.x[rows]) ** 2 + np.subtract.outer(south, self.y[rows]) ** 2
        return np.sqrt(squares.min(axis=0))

    @cached_property
    def around(self) -> np.ndarray:
        """[6, rows, candidates] each candidate's neighbours, or OFF_BOARD."""
        return self.board.neighbours.T.take(self.hexes, axis=1)

    @cached_property
    def ours(self) -> dict[str, int]:
        """Our pieces' flat hexes, as the enemy moved."""
        situation = self.situation
        observation = (situation.during if situation.during.observed else situation.now).observation
        return {name: self.board.flat(state.hex) for name, state in observation.own.items()}

    @cached_property
    def to_us(self) -> np.ndarray | None:
        return self.distance(list(self.ours.values())) if self.ours else None

    @cached_property
    def to_known(self) -> np.ndarray | None:
        known = self.situation.now.known
        return self.distance(list(known.values())) if known else None

    @cached_property
    def threats(self) -> np.ndarray:
        """[classes, hexes] how well all our pieces watch each hex, under the sight that the opponent hides from."""
        own, scenario = self.situation.perspective.own, self.situation.scenario
        total = np.zeros(self.situation.perspective.blind.shape, np.uint16)
        for name, hex in self.ours.items():
            total += scenario.watched_by(own.pieces[own.index[name]], hex, "game")
        return total

    @cached_property
    def from_origin(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each [rows, candidates]: how far east, south and in all, from the middle of where the piece was."""
        middle = self.situation.sources @ self.board.centres
        east, south = self.x - middle[:, :1], self.y - middle[:, 1:]
        return east, south, np.sqrt(east * east + south * south)

    @cached_property
    def gained(self) -> np.ndarray | None:
        """[rows, goals, candidates] how many moves nearer each goal it would be than it was."""
        grounds = self.situation.grounds
        if not grounds[0].goals:
            return None
        rows = zip(grounds, self.situation.sources, self.hexes)
        gains = [
            (ground.to_goals @ source)[:, None] - ground.to_goals.take(hexes, axis=1) for ground, source, hexes in rows
        ]
        return np.clip(gains, -1.5, 1.5)
