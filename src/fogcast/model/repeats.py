"""Bots repeat themselves far more exactly than any player that the network learnt from.

So where the counted games agree with each other, and this game has gone their way so far, a share of the move is
handed straight to them. Among people they seldom agree, and the share is small.
"""

import numpy as np

from ..belief.arrays import TINY, row_products, row_sums
from .situation import Book, Situation

LEAST_SHARE = 0.02  # less is not worth the work


def repeating_shares(situation: Situation, book: Book) -> np.ndarray:
    """[rows] the chance that each piece simply does what it did in the games of `book`."""
    usual, shares = book.usual, np.zeros(len(situation.pieces), np.float32)
    rows = [row for row, piece in enumerate(situation.pieces) if piece < len(usual.kind)]  # the listed ones
    pieces = [situation.pieces[row] for row in rows]
    shares[rows] = usual.agreement(situation.now.stage)[pieces]
    if shares.max() >= LEAST_SHARE:
        counted = usual.during(situation.during.stage, situation.during.stage)[pieces]
        on_track = row_products(situation.move.origin.places[pieces], counted) * row_sums(counted)
        shares[rows] *= np.sqrt(np.minimum(on_track / np.maximum(row_products(counted, counted), TINY), 1))
    return shares


def follow_repeats(places: np.ndarray, situation: Situation) -> None:
    """Change `places` [rows, hexes]: by everyone's games, and then by the opponent's own."""
    for book in (situation.opponent.everyone, situation.opponent.memory):
        if book is not None and (plan := situation.plan(book)) is not None:
            shares = repeating_shares(situation, book)[:, None]
            if shares.max() >= LEAST_SHARE:
                places *= 1 - shares
                places += shares * plan[0] * (situation.walked.places > 0)
