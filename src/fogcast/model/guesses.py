"""Guesses at where each piece ended its move [rows, hexes]. A belief is a mixture of them, reweighted hex by hex."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

import numpy as np

from ..belief.choices import BANDS
from .naming import Catalogue
from .situation import Book, Opponent, Situation
from .usual import TABLES

GUESSES: Catalogue[Situation] = Catalogue()
BookOf = Callable[[Opponent], Book | None]


@GUESSES
def stay(situation: Situation) -> np.ndarray:
    return situation.sources


@GUESSES
def go_back(situation: Situation) -> np.ndarray:
    """To where its move began, after showing itself."""
    return situation.move.origin.places[situation.pieces]


@GUESSES
def carried(situation: Situation) -> np.ndarray | None:
    estimate = situation.walked.estimate
    riding = np.zeros_like(situation.sources)
    for piece, ride in estimate.rides.items():
        riding[situation.pieces.index(piece)] = estimate.alone[ride.carrier] * ride.aboard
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


def _usual(book_of: BookOf, table: str, situation: Situation) -> np.ndarray | None:
    book = book_of(situation.opponent)
    if book is None or not book.usual.counts.games:
        return None
    places = book.usual.table(table, situation.now.stage)
    if situation.pieces[-1] >= len(places):  # unlisted pieces have no counts
        places = np.pad(places, ((0, len(situation.enemy) - len(places)), (0, 0)))
    return places.take(situation.pieces, axis=0)


GUESSES.update({f"walk_{band}": partial(_walk, band) for band in range(BANDS)})
# Those from counts come twice: from everyone's games, and from this opponent's own.
for prefix, book_of in (("", attrgetter("everyone")), ("remembered_", attrgetter("memory"))):
    GUESSES[f"{prefix}plan"] = partial(_plan, book_of)
    GUESSES[f"{prefix}habit_now"] = partial(_habit, book_of, 0)
    GUESSES[f"{prefix}habit_ever"] = partial(_habit, book_of, 1)
    GUESSES.update({f"{prefix}usual_{table}": partial(_usual, book_of, table) for table in TABLES})
