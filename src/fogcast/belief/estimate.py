"""What the filter holds of the enemy at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import pinned, row_sums
from .contacts import Claims
from .knowledge import Knowledge


class Ride(NamedTuple):
    """A passenger's tie to the carrier that it is likeliest to be in."""

    carrier: int
    aboard: np.ndarray  # [hexes] the chance that it is aboard, if the carrier is there


@dataclass(frozen=True, eq=False)
class Estimate:
    alone: np.ndarray  # [pieces, hexes] where each piece is, if it is in play and not aboard; rows sum to 1
    alive: np.ndarray  # [pieces] the chance that it has not died unseen
    rest: np.ndarray  # [pieces, hexes] for how many moves it has stayed put, if it is there
    rides: Mapping[int, Ride]  # by passenger
    claims: Claims | None = None  # of the contacts that it has taken in

    def aboard(self, piece: int) -> float:
        ride = self.rides.get(piece)
        return min(float(self.alone[ride.carrier] @ ride.aboard), 1.0) if ride else 0.0

    @cached_property
    def places(self) -> np.ndarray:
        """[pieces, hexes] where each piece is, aboard or not, if it is in play."""
        places = self.alone.copy() if self.rides else self.alone
        for piece, ride in self.rides.items():
            riding = self.alone[ride.carrier] * ride.aboard
            row = places[piece]
            row *= max(1 - float(row_sums(riding)), 0)
            row += riding
        return places


@dataclass(frozen=True, eq=False)
class Move:
    """A stage in which the enemy could move."""

    origin: Estimate  # as it began
    before: Knowledge  # the stage before it
    during: Knowledge

    @cached_property
    def number(self) -> int:
        """From 1, among the enemy's moves."""
        return sum(map(self.during.perspective.enemy_moves, range(1, self.during.stage + 1)))

    @cached_property
    def sources(self) -> np.ndarray:
        """[pieces, hexes] where the unseen part of each piece's move began."""
        return pinned(self.origin.places, self.during.sighted)
