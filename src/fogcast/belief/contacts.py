"""Which piece each contact is. One piece accounts for one contact, and every other piece went unseen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

EXACT_UP_TO = 10  # contacts; the exact sums take twice as long for each one more
UNEXPLAINED = 1e-24  # the weight of a contact that is none of the pieces, for when there are too many
NOBODY = -1
ROUNDS = 40  # of message passing


@dataclass(frozen=True, eq=False)
class Claims:
    hexes: np.ndarray  # [contacts] flat
    as_contact: np.ndarray  # [pieces, contacts] the chance, before this evidence, that the piece would be that contact
    as_none: np.ndarray  # [pieces] and that it would be none of them; above 0

    @cached_property
    def shares(self) -> np.ndarray:
        """[pieces, contacts] the chance that the piece is that contact."""
        return self._exact_shares() if len(self.hexes) <= EXACT_UP_TO else self._approximate_shares()

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """[count, contacts] the piece that each contact is, in each of `count` worlds; NOBODY if none is left."""
        return self._exact_draws(count, rng) if len(self.hexes) <= EXACT_UP_TO else self._approximate_draws(count, rng)

    # The exact sums run over sets of contacts, each written as the bits of a number.

    @cached_property
    def _bits(self) -> tuple[np.ndarray, np.ndarray]:
        """[contacts, sets] whether the set has that contact, and the set with that contact's bit flipped."""
        sets, bits = np.arange(2 ** len(self.hexes)), 1 << np.arange(len(self.hexes))[:, None]
        return sets & bits > 0, sets ^ bits

    def _options(self, piece: int, ways: np.ndarray) -> np.ndarray:
        """[contacts + 1, sets] the weight of `piece` taking each contact of a set, or none, and `ways` the rest."""
        has, without = self._bits
        return np.vstack([self.as_contact[piece][:, None] * has * ways[without], self.as_none[piece] * ways])

    def _tables(self, pieces: range, ways: np.ndarray) -> list[np.ndarray]:
        """Before each of `pieces`, and after the last: [sets] the weight of all ways to account for the set."""
        tables = [ways]
        for piece in pieces:
            ways = self._options(piece, ways).sum(axis=0)
            ways = ways / ways.max()
            tables.append(ways)
        return tables

    @cached_property
    def _forwards(self) -> list[np.ndarray]:
        return self._tables(range(len(self.as_none)), UNEXPLAINED ** self._bits[0].sum(axis=0))

    def _exact_shares(self) -> np.ndarray:
        pieces = range(len(self.as_none))
        only_empty_set = (np.arange(2 ** len(self.hexes)) == 0).astype(float)
        later = self._tables(pieces[::-1], only_empty_set)[-2::-1]
        # Reversing a table gives each set's complement.
        weights = np.array([self._options(piece, self._forwards[piece]) @ later[piece][::-1] for piece in pieces])
        return (weights / weights.sum(axis=1, keepdims=True))[:, :-1]

    def _exact_draws(self, count: int, rng: np.random.Generator) -> np.ndarray:
        contacts = len(self.hexes)
        drawn, left = np.full((count, contacts), NOBODY), np.full(count, 2**contacts - 1)
        for piece in reversed(range(len(self.as_none))):
            held = self._options(piece, self._forwards[piece])[:, left].cumsum(axis=0)
            choice = (held <= rng.random(count) * held[-1]).sum(axis=0)
            worlds = np.flatnonzero(choice < contacts)
            drawn[worlds, choice[worlds]] = piece
            left[worlds] ^= 1 << choice[worlds]
        return drawn

    def _approximate_shares(self) -> np.ndarray:
        """By passing messages between pieces and contacts, each saying how free it is for the other."""
        odds = self.as_contact / self.as_none[:, None]
        free = np.ones_like(odds)
        for _ in range(ROUNDS):
            offers = odds / (1 + _sum_of_others(odds * free))
            free = 1 / (UNEXPLAINED + _sum_of_others(offers.T).T)
        return odds * free / (1 + (odds * free).sum(axis=1, keepdims=True))

    def _approximate_draws(self, count: int, rng: np.random.Generator) -> np.ndarray:
        from scipy.optimize import linear_sum_assignment

        drawn, merit = np.full((count, len(self.hexes)), NOBODY), np.log(self.shares + 1e-300)
        for world in drawn:
            pieces, contacts = linear_sum_assignment(merit + rng.gumbel(size=merit.shape), maximize=True)
            world[contacts] = np.where(self.as_contact[pieces, contacts] > 0, pieces, NOBODY)
        return drawn


def _sum_of_others(values: np.ndarray) -> np.ndarray:
    """For each cell, the sum of the rest of its row. Subtracting from the total would lose the small ones."""
    padded = np.pad(values, ((0, 0), (1, 1)))
    return padded.cumsum(axis=1)[:, :-2] + padded[:, ::-1].cumsum(axis=1)[:, -3::-1]
