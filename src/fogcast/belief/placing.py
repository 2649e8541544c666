"""Where pieces are before anything is seen, and where they might be against all expectation."""

from functools import lru_cache

import numpy as np

from ..board import Travel
from ..game import Scenario, Side, other
from .arrays import normalised
from .choices import objective_nearness
from .estimate import Estimate, Ride
from .knowledge import Perspective

STARTS_ABOARD = 0.95  # the chance that a passenger which starts with a carrier rides in it
UNFORESEEN = 4e-4  # the share of every belief that is kept for a broken rule, or a fault in the record


@lru_cache(16)
def anywhere(scenario: Scenario, travel: Travel) -> np.ndarray:
    """[hexes] wherever such a piece can stand, and rather near an objective."""
    passable = scenario.movement(travel).passable
    standing = passable if passable.any() else scenario.board.exists
    return normalised(standing * (np.sqrt(objective_nearness(scenario)) + np.float32(0.02)))


def first_estimate(perspective: Perspective) -> Estimate:
    enemy, size = perspective.enemy, perspective.board.size
    alone = np.zeros((len(enemy), size), np.float32)
    rides: dict[int, Ride] = {}
    for piece, (spec, zone) in enumerate(zip(enemy.pieces, enemy.zones)):
        if zone and spec.listed:
            alone[piece, list(zone)] = 1 / len(zone)
        else:
            alone[piece] = anywhere(perspective.scenario, spec.travel)
        for carrier in enemy.carriers[piece]:
            if spec.listed and enemy.zones[carrier] == zone and enemy.pieces[carrier].arrives == spec.arrives:
                rides.setdefault(piece, Ride(carrier, np.full(size, STARTS_ABOARD if zone else 0.5, np.float32)))
    return Estimate(alone, np.ones(len(enemy), np.float32), np.zeros_like(alone), rides)


def grown(estimate: Estimate, perspective: Perspective) -> Estimate:
    """`estimate`, with rows for the pieces that have joined the end of the roster."""
    fresh, had = first_estimate(perspective), len(estimate.alone)
    alone, index = np.concatenate([estimate.alone, fresh.alone[had:]]), perspective.enemy.index
    for name, parent in perspective.scenario.offshoots.items():
        if name in index and index[name] >= had > index[parent]:  # it may be wherever its parent was expected
            alone[index[name]] = estimate.places[index[parent]]
    return Estimate(
        alone=alone,
        alive=np.concatenate([estimate.alive, fresh.alive[had:]]),
        rest=np.concatenate([estimate.rest, fresh.rest[had:]]),
        rides=estimate.rides,
    )


@lru_cache(8)
def _floor(scenario: Scenario, side: Side) -> np.ndarray:
    rows = [anywhere(scenario, piece.travel) for piece in scenario.rosters[side].pieces]
    return np.float32(UNFORESEEN) * np.array(rows, np.float32).reshape(len(rows), scenario.board.size)


def unforeseen(perspective: Perspective, miss: np.ndarray | None) -> np.ndarray:
    """[pieces, hexes] the floor under a belief, where we would `miss` a piece. It is not carried on, so cannot grow."""
    floor = _floor(perspective.scenario, other(perspective.side))
    return floor if miss is None else floor * miss
