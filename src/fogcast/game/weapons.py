"""Who can fire at whom, how far, and with what odds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..board.sight import MAX_RANGE
from ..errors import fault, require_length, require_within
from .pieces import MAX_STRENGTH, Piece

MAX_WEAPONS = 2000


@dataclass(frozen=True)
class Weapon:
    shooter: str  # a kind, or a way of travelling
    target: str  # likewise
    range: int
    hit: float  # the chance of a hit, at no distance, in the open
    losses: tuple[float, ...] = (1.0,)  # the odds that a hit takes 1, 2, ... strength
    per_hex: float = -0.033  # added to the log-odds of a hit
    in_cover: float = -0.39  # likewise

    def __post_init__(self) -> None:
        require_within("range", self.range, 0, MAX_RANGE)
        require_within("hit", self.hit, 0, 1)
        require_within("per_hex", self.per_hex, -100, 100)
        require_within("in_cover", self.in_cover, -100, 100)
        require_length("losses", self.losses, 1, MAX_STRENGTH)
        if not (min(self.losses) >= 0 and 0 < sum(self.losses) < np.inf):
            raise fault("losses", "expected the chances that a hit takes 1, 2, ... strength")

    def chance(self, distance: ArrayLike, covered: ArrayLike) -> np.ndarray:
        """Of a hit, broadcast; 0 out of range."""
        change = np.exp(np.clip(self.per_hex * np.asarray(distance) + self.in_cover * np.asarray(covered), -50, 50))
        chance = self.hit * change / (1 - self.hit + self.hit * change)
        return np.where(np.asarray(distance) <= self.range, chance, 0)

    def mean_loss(self, strength: float) -> float:
        """What a hit takes, on average, from a piece that has `strength` left."""
        taken = np.minimum(np.arange(1, len(self.losses) + 1), strength)
        return float(np.average(taken, weights=self.losses))


# Fitted to the real games' shots by `scripts/fit_fire.py`.
USUAL_WEAPONS = (
    Weapon("vehicle", "vehicle", range=18, hit=0.878, losses=(0.52, 0.3, 0.18)),
    Weapon("vehicle", "foot", range=10, hit=0.535, losses=(0.8, 0.17, 0.02)),
    Weapon("foot", "vehicle", range=11, hit=0.668, losses=(0.72, 0.24, 0.04)),
    Weapon("foot", "foot", range=3, hit=0.293, losses=(0.97, 0.03)),
)


def _labels(piece: Piece) -> tuple[str, ...]:
    """What a weapon may call `piece`, the most particular first. An aircraft falls back on the vehicles' entries."""
    return piece.kind, piece.travel, "foot" if piece.travel == "foot" else "vehicle"


def weapon_for(weapons: Sequence[Weapon], shooter: Piece, target: Piece) -> Weapon | None:
    by_pair = {(weapon.shooter, weapon.target): weapon for weapon in weapons}
    for shooter_label in _labels(shooter):
        for target_label in _labels(target):
            if weapon := by_pair.get((shooter_label, target_label)):
                return weapon
    return None
