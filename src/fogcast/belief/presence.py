"""The enemy's pieces taken together: who may be a contact, who may ride with whom, and the chance of any of them."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    from .belief import Belief

TINY = 1e-12
ROUNDING = 1e-6  # what is left of a float32 probability when itself is taken from it
ASSIGNMENTS = 2000  # of pieces to contacts, over which an answer is averaged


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
        # [pieces, hexes] the chance that a piece is in play and there
        self.there = weights * belief.alive.astype(np.float32)[:, None]
        self.free = self.there if self.claims is None else self._unclaimed(self.claims, belief.alive)
        self.rides: dict[int, Ride] = {}
        for piece, carriers in enumerate(self.roster.carriers):
            in_play = [carrier for carrier in carriers if belief.alive[carrier] > 0]
            if in_play and belief.alive[piece] > 0 and piece not in belief.seen:
                self.rides[piece] = self._ride(piece, in_play)

    def _unclaimed(self, claims: Claims, alive: np.ndarray) -> np.ndarray:
        """[pieces, hexes] the same as `there`, given that the piece is none of the contacts."""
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
    def alone(self) -> np.ndarray:
        """[pieces, hexes] the same as `free`, less the chance that a passenger is with its carrier."""
        alone = self.free.copy()
        for piece, ride in self.rides.items():
            alone[piece] = ride.apart
        return alone

    @cached_property
    def _cases(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct assignments [cases, contacts] of pieces to contacts, and the chance [cases] of each."""
        assert self.claims is not None
        drawn = self.claims.draw(ASSIGNMENTS, np.random.default_rng(0))
        cases, counts = np.unique(drawn, axis=0, return_counts=True)
        return cases, counts / ASSIGNMENTS

    def chance_of_any(self, free: np.ndarray, as_contact: np.ndarray | None = None) -> np.ndarray:
        """[events] the chance that some piece does a thing, from the chance that each does.

        `free` [pieces, events] is given that the piece is no contact, and `as_contact` [contacts, pieces, events] that
        it is that one. With None, contacts never do it.
        """
        fails = np.clip(1 - free, 0, 1)
        if self.claims is None:
            return 1 - fails.prod(axis=0)
        cases, chances = self._cases
        nobody = np.zeros(free.shape[1])
        for case, chance in zip(cases, chances):
            contacts = np.flatnonzero(case >= 0)
            all_fail = np.delete(fails, case[contacts], axis=0).prod(axis=0)
            if as_contact is not None:
                all_fail *= (1 - as_contact[contacts, case[contacts]]).prod(axis=0)
            nobody += chance * all_fail
        return np.clip(1 - nobody, 0, 1)

    def chance_in(self, hexes: np.ndarray) -> float:
        """The chance that any piece is on one of the distinct flat `hexes`."""
        if self.claims is not None and np.isin(self.claims.hexes, hexes).any():
            return 1.0
        inside = self.free[:, hexes].sum(axis=1, dtype=np.float64)
        for piece, ride in self.rides.items():
            # A passenger adds something only where its carrier is outside, and it is not aboard.
            carrier = self.there[ride.carrier].astype(np.float64)
            outside = max(1 - carrier[hexes].sum(), TINY)
            aboard = carrier * ride.boards
            aboard_outside = (aboard.sum() - aboard[hexes].sum()) / outside
            inside_if_apart = ride.apart[hexes].sum() / max(1 - aboard.sum(), ROUNDING)
            inside[piece] = np.clip(1 - aboard_outside, 0, 1) * inside_if_apart
        return float(self.chance_of_any(inside[:, None])[0])
