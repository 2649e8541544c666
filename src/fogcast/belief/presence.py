"""The enemy's pieces taken together: who may be a contact, who may ride with whom, and the chance of any of them."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    from .belief import Belief

TINY = 1e-12
ROUNDING = 1e-6  # what is left of a float32 probability when itself is taken from it
ASSIGNMENTS = 4000  # of pieces to contacts, drawn to learn which pieces are contacts together
FEW_CONTACTS = 6  # with more, assignments are slow to draw, and too many to tell apart
MOST_CASES = 128  # over which an answer is averaged
FITTING_ROUNDS = 5


class Claims(Protocol):
    """Which pieces the contacts may be."""

    @property
    def hexes(self) -> np.ndarray:
        """[contacts] flat"""

    @property
    def shares(self) -> np.ndarray:
        """[pieces, contacts] the chance that the piece is that contact."""

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """[count, contacts] pieces, each row a joint assignment; negative where no piece can be the contact."""


class Ride(NamedTuple):
    """A passenger is with its carrier as often as their two beliefs allow."""

    carrier: int
    boards: np.ndarray  # [hexes] the chance that it is aboard, given that the carrier is there
    apart: np.ndarray  # [hexes] the chance that it is there without the carrier


class Presence:
    """Where the pieces are, with what ties them together. `weights` is [pieces, hexes], given that each is in play."""

    def __init__(self, belief: "Belief", weights: np.ndarray) -> None:
        self.roster = belief.roster
        self.claims = belief.claims if belief.claims is not None and len(belief.claims.hexes) else None
        # A contact is there, even if the predictor takes no notice of contacts.
        self.contact_hexes = belief.occupied()[len(belief.seen) :] if self.claims is None else self.claims.hexes
        # [pieces, hexes] the chance that a piece is in play and there
        self.there = weights * belief.alive.astype(np.float32)[:, None]
        self.in_play: list[int] = np.flatnonzero(belief.alive).tolist()
        self.unclaimed = np.ones(len(self.roster), np.float32)  # [pieces] the chance that it is none of the contacts
        self.free = self.there  # the same as `there`, given that
        if self.claims is not None:
            self.unclaimed = np.clip(1 - self.claims.shares.sum(axis=1), 0, 1).astype(np.float32)
            self.free = self._given_unclaimed(self.claims, belief.alive)
        self.rides: dict[int, Ride] = {}
        for piece, carriers in enumerate(self.roster.carriers):
            in_play = [carrier for carrier in carriers if belief.alive[carrier] > 0]
            if in_play and belief.alive[piece] > 0 and piece not in belief.seen:
                self.rides[piece] = self._ride(piece, in_play)

    def _given_unclaimed(self, claims: Claims, alive: np.ndarray) -> np.ndarray:
        rest = self.there.copy()
        for hex, shares in zip(claims.hexes, claims.shares.T):
            rest[:, hex] -= shares
            rest[rest[:, hex] < ROUNDING, hex] = 0
        claimed = claims.shares.sum(axis=1)
        in_play = np.where(alive < 1, np.clip((alive - claimed) / np.maximum(1 - claimed, TINY), 0, 1), 1)
        return (rest * (in_play / np.maximum(rest.sum(axis=1), TINY))[:, None]).astype(np.float32)

    def _ride(self, piece: int, carriers: list[int]) -> Ride:
        shared = np.minimum(self.free[piece], self.there[carriers])  # [carriers, hexes]
        usual = int(shared.sum(axis=1).argmax())
        boards = shared[usual] / np.maximum(self.there[carriers[usual]], np.float32(1e-30))
        return Ride(carriers[usual], boards, self.free[piece] - shared[usual])

    @cached_property
    def shares(self) -> np.ndarray:
        """[pieces, contacts] whom each contact sees and fires like. One that no piece can be is like any in play."""
        assert self.claims is not None
        shares = self.claims.shares.copy()
        shares[self.in_play] += np.maximum(1 - shares.sum(axis=0), 0) / max(len(self.in_play), 1)
        return shares

    def alone(self, piece: int) -> np.ndarray:
        """[hexes] its row of `free`, less the chance that it is with its carrier."""
        return self.rides[piece].apart if piece in self.rides else self.free[piece]

    @cached_property
    def _is_claimed(self) -> np.ndarray:
        """[assignments, pieces] bool: whether the piece is a contact, in joint assignments drawn at random."""
        assert self.claims is not None
        count = ASSIGNMENTS if len(self.claims.hexes) <= FEW_CONTACTS else MOST_CASES
        drawn = self.claims.draw(count, np.random.default_rng(0))
        is_claimed = np.zeros((count, len(self.roster) + 1), bool)  # the last is for contacts that nobody can be
        is_claimed[np.arange(count)[:, None], np.maximum(drawn, -1)] = True
        return is_claimed[:, :-1]

    @cached_property
    def _cases(self) -> tuple[np.ndarray, np.ndarray]:
        """The sets [cases, pieces] of pieces that may be the contacts, and the chance [cases] of each."""
        cases, counts = np.unique(self._is_claimed, axis=0, return_counts=True)
        if len(cases) > MOST_CASES:
            return self._is_claimed[:MOST_CASES], np.full(MOST_CASES, 1 / MOST_CASES)
        # Correct the luck of the draw, by scaling the cases until each piece is a contact as often as it should be.
        chances = counts / counts.sum()
        for _ in range(FITTING_ROUNDS):
            for is_contact, wanted in zip(cases.T, 1 - self.unclaimed):
                if is_contact.any() and not is_contact.all():
                    drawn = np.clip(chances[is_contact].sum(), TINY, 1 - TINY)
                    chances *= np.where(is_contact, wanted / drawn, (1 - wanted) / (1 - drawn))
        return cases, chances / chances.sum()

    def chance_of_any(self, pieces: list[int], chances: np.ndarray, by_contacts: np.ndarray) -> np.ndarray:
        """[events] the chance that anybody does a thing.

        `chances` [pieces, events] is that each of `pieces` does, given that it is no contact, and `by_contacts`
        [contacts, events] that each contact does.
        """
        fails = np.clip(1 - chances.astype(np.float64), 0, 1)
        if self.claims is None:
            return 1 - fails.prod(axis=0)
        cases, weights = self._cases
        all_fail = weights @ np.exp(~cases[:, pieces] @ np.log(np.maximum(fails, 1e-300)))
        result = 1 - all_fail * np.clip(1 - by_contacts, 0, 1).prod(axis=0)
        return np.where(result < TINY, 0, result)

    def chance_within(self, pieces: list[int], total: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """[regions] the chance that a contact, or any of `pieces`, is in each. `total` sums [hexes] to [regions]."""
        contacts = np.zeros(self.there.shape[1])
        contacts[self.contact_hexes] = 1
        holds_contact = total(contacts) > 0.5
        inside = np.zeros((len(pieces), len(holds_contact)))
        for row, piece in enumerate(pieces):
            inside[row] = total(self.alone(piece))
            if (ride := self.rides.get(piece)) and ride.carrier in pieces:
                # A passenger adds something only where its carrier is outside, and it is not aboard.
                carrier = self.there[ride.carrier].astype(np.float64)
                aboard = carrier * ride.boards
                aboard_if_outside = (aboard.sum() - total(aboard)) / np.maximum(1 - total(carrier), ROUNDING)
                inside[row] *= np.clip(1 - aboard_if_outside, 0, 1) / max(1 - aboard.sum(), ROUNDING)
        return np.where(holds_contact, 1, self.chance_of_any(pieces, inside, inside[:0]))

    def chance_in(self, hexes: np.ndarray) -> float:
        """The chance that any piece is on one of the distinct flat `hexes`."""
        chances = self.chance_within(self.in_play, lambda values: values[hexes].sum(dtype=np.float64, keepdims=True))
        return float(chances[0])
