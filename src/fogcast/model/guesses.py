"""Guesses at where each piece ended its move [rows, hexes]. A belief is a mixture of them, reweighted hex by hex."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..belief.choices import BANDS
from .naming import Catalogue
from .shortlist import Shortlist
from .situation import Book, Opponent, Situation
from .usual import TABLES, Tables

GUESSES: Catalogue[Situation] = Catalogue()
BookOf = Callable[[Opponent], Book | None]


@GUESSES
def stay(situation: Situation) -> np.ndarray:
    return situation.sources


@GUESSES
def go_back(situation: Situation) -> np.ndarray:
    """To where its move began, after showing itself."""
    return situation.move.origin.places.take(situation.pieces, axis=0)


@GUESSES
def carried(situation: Situation) -> np.ndarray | None:
    estimate = situation.walked.estimate
    if not estimate.rides:
        return None
    riding = np.zeros(situation.sources.shape, np.float32)
    for piece, ride in estimate.rides.items():
        np.multiply(estimate.alone[ride.carrier], ride.aboard, out=riding[situation.row_by_piece[piece]])
    return riding


@GUESSES
def step_by_step(situation: Situation) -> np.ndarray:
    return situation.stepped


def _walk(band: int, situation: Situation) -> np.ndarray:
    """The rules' own walk, in parts by how far it goes."""
    return situation.walked.by_band[band]


def _plan(book_of: BookOf, situation: Situation) -> np.ndarray | None:
    found = situation.plan(book_of(situation.opponent))
    return None if found is None else found[0]


def _habit(book_of: BookOf, which: int, situation: Situation) -> np.ndarray | None:
    found = situation.habits(book_of(situation.opponent))
    return None if found is None else found[which]


GUESSES.update({f"walk_{band}": partial(_walk, band) for band in range(BANDS)})
# Those from counts come twice: from everyone's games, and from this opponent's own.
BOOKS: dict[str, BookOf] = {"": attrgetter("everyone"), "remembered_": attrgetter("memory")}
for prefix, book_of in BOOKS.items():
    GUESSES[f"{prefix}plan"] = partial(_plan, book_of)
    GUESSES[f"{prefix}habit_now"] = partial(_habit, book_of, 0)
    GUESSES[f"{prefix}habit_ever"] = partial(_habit, book_of, 1)
# These depend on the stage alone, so each book keeps them as one stack.
USUAL_GUESSES = {f"{prefix}usual_{table}": (prefix, table) for prefix in BOOKS for table in TABLES}


class Shelf(NamedTuple):
    """The tables that a design reads from one book."""

    book_of: BookOf
    places: np.ndarray  # [tables] among the design's guesses
    names: tuple[str, ...]
    weights: tuple[float, ...]


@lru_cache(8)
def _shelves(guesses: tuple[tuple[str, float], ...]) -> list[Shelf]:
    by_book = defaultdict(list)
    for place, (name, weight) in enumerate(guesses):
        if name in USUAL_GUESSES:
            prefix, table = USUAL_GUESSES[name]
            by_book[prefix].append((place, table, weight))
    shelves = []
    for prefix, tables in by_book.items():
        places, names, weights = zip(*tables)
        shelves.append(Shelf(BOOKS[prefix], np.array(places), names, weights))
    return shelves


class Guesses:
    """All of a design's guesses about one situation."""

    def __init__(self, situation: Situation) -> None:
        self.situation, weights = situation, situation.design.guesses
        self._single: list[tuple[int, float, np.ndarray]] = []  # place, weight, [rows, hexes]
        for place, (name, weight) in enumerate(weights.items()):
            if name in GUESSES and (guess := GUESSES[name](situation)) is not None:
                self._single.append((place, weight, np.asarray(guess)))
        self._stacked: list[tuple[np.ndarray, Tables]] = []  # places, and their tables
        for shelf in _shelves(tuple(weights.items())):
            book = shelf.book_of(situation.opponent)
            if book is not None and book.usual.counts.games:
                self._stacked.append((shelf.places, book.usual.tables(shelf.names, shelf.weights, situation.now.stage)))
        # Unlisted pieces have no counts, and come last.
        self._listed = np.array([piece for piece in situation.pieces if situation.enemy.pieces[piece].listed], np.intp)

    def add_to(self, total: np.ndarray) -> None:
        """Add each, by its weight, to `total` [rows, hexes]."""
        for _, weight, guess in self._single:
            if weight:
                total += guess if weight == 1 else np.float32(weight) * guess
        for _, tables in self._stacked:
            total[: len(self._listed)] += tables.blend.take(self._listed, axis=0)

    def fill(self, components: np.ndarray, shortlist: Shortlist) -> None:
        """Put their values at the candidates in `components` [guesses, rows, candidates], which holds zeros."""
        for place, _, guess in self._single:
            components[place] = guess.take(shortlist.cells)
        rows = len(self._listed)
        cells = shortlist.hexes[:rows] + self._listed[:, None] * shortlist.board.size
        for places, tables in self._stacked:
            components[places, :rows] = tables.each.reshape(len(places), -1).take(cells, axis=1)
