"""The odds of fire, fitted to the real games' shots by `scripts/fit_fire.py`."""

import math
import random
from typing import NamedTuple


class Weapon(NamedTuple):
    log_odds: float  # of a hit, at no distance, in the open
    range: int
    losses: tuple[float, float, float]  # the chances that a hit takes 1, 2 or 3 strength


WEAPONS = {  # by whether the shooter, and the target, is on foot
    (False, False): Weapon(1.97, 18, (0.52, 0.3, 0.18)),
    (False, True): Weapon(0.14, 10, (0.8, 0.17, 0.02)),
    (True, False): Weapon(0.70, 11, (0.72, 0.24, 0.04)),
    (True, True): Weapon(-0.88, 3, (0.97, 0.03, 0.0)),
}
PER_HEX, IN_COVER = -0.033, -0.39  # added to the log-odds


def loss(weapon: Weapon, distance: int, covered: bool, rng: random.Random) -> int:
    if rng.random() * (1 + math.exp(-weapon.log_odds - PER_HEX * distance - IN_COVER * covered)) > 1:
        return 0
    return rng.choices((1, 2, 3), weapon.losses)[0]
