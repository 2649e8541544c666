"""Where pieces are in the middle of the enemy's move, and what became of those that were glimpsed in it."""

from dataclasses import replace

import numpy as np

from ..board import ALWAYS
from .arrays import normalised
from .estimate import Estimate, Move, Ride
from .evidence import claims_on, ride_at_sighting
from .knowledge import Knowledge
from .stage import FilterState
from .walk import Walk

TURN_DONE = 0.5  # with no clock, how much of the enemy's stage we take to have passed


def under_way(walk: Walk, state: FilterState, tick: int | None, is_forecast: bool = False) -> Estimate:
    """Part of the way through the enemy's move: by `tick`, or half of the way where there is no clock."""
    now, stage, span = state.now, state.stage, walk.scenario.ticks_per_stage
    done = TURN_DONE if span is None or tick is None else min(max(tick / span - (now.stage - 1), 0), 1)
    estimate = stage.start
    if done:
        estimate = _between(stage.start, stage.expected_end(is_forecast), np.float32(done), now)
    move = Move(stage.start, stage.before, now)
    gone = [piece for piece in now.sighted if is_forecast or piece not in now.seen]
    if gone:
        alone, alive, rides = estimate.alone.copy(), estimate.alive.copy(), dict(estimate.rides)
        for piece in gone:
            alone[piece], alive[piece] = _over_bands(*walk.onward(move, piece, tick), alone.shape[1]), 1
            rides.pop(piece, None)
            if ride := ride_at_sighting(now, piece):
                rides[piece] = ride
        estimate = replace(estimate, alone=alone, alive=alive, rides=rides)
    return after_glimpses(walk, estimate, move, now)


def after_glimpses(walk: Walk, estimate: Estimate, move: Move, now: Knowledge) -> Estimate:
    """Whichever piece a contact was, if it has since gone from sight, went on from there."""
    if now.contacts or not move.during.glimpses:
        return estimate
    glimpses = now.unexplained(move.during.glimpses, move.during)
    if not glimpses:
        return estimate
    on_the_way = (move.origin.alone + estimate.alone) * (estimate.alive[:, None] / 2)
    as_none = 1 - on_the_way[:, [blip.hex for blip in glimpses]].sum(axis=1)
    claims = claims_on(move.during._replace(seen=move.during.sighted), glimpses, on_the_way, as_none)
    alone, enemy = estimate.alone.copy(), now.perspective.enemy
    for piece, contact in zip(*np.nonzero(claims.shares > 1e-4)):
        spec = enemy.pieces[piece]
        cells, chances = walk.choices(spec).onward(int(claims.hexes[contact]), 0.0, spec.movement / 2, 0.15)
        onward = _over_bands(cells, chances, alone.shape[1])
        in_reach = onward * (estimate.alone[piece] > 0)
        share = np.float32(claims.shares[piece, contact])
        alone[piece] += share * (normalised(in_reach if in_reach.any() else onward) - estimate.alone[piece])
    return replace(estimate, alone=normalised(np.maximum(alone, 0)))


def less_the_dead(start: Estimate, ended: Knowledge) -> Estimate:
    """`start`, with the passengers of carriers that died on their way, and the pieces that proved to be alive."""
    dead, alive, rides = ended.dead(), start.alive.copy(), dict(start.rides)
    for piece in ended.sighted:
        alive[piece] = 1
    for piece, carriers in enumerate(ended.perspective.enemy.carriers):
        ride = ride_at_sighting(ended, piece) if carriers and piece in ended.sighted else rides.get(piece)
        if ride and ride.carrier in dead and piece not in ended.seen:
            aboard = float(start.alone[ride.carrier] @ ride.aboard)
            alive[piece] *= 1 - aboard if aboard < 1 - 1e-6 else 0
            rides.pop(piece, None)
    return replace(start, alive=alive, rides=rides)


def _between(start: Estimate, end: Estimate, done: np.float32, now: Knowledge) -> Estimate:
    rides = dict(start.rides)
    for piece, ride in start.rides.items():
        carrier_at, watched = now.sighted.get(ride.carrier), now.watched[now.perspective.enemy.sight_class[piece]]
        if carrier_at is not None and watched[carrier_at] == ALWAYS:  # we would have seen it get out
            rides[piece] = Ride(ride.carrier, np.full_like(ride.aboard, start.aboard(piece)))
        elif (later := end.rides.get(piece)) and later.carrier == ride.carrier:
            early, late = (1 - done) * start.alone[ride.carrier], done * end.alone[ride.carrier]
            aboard = (early * ride.aboard + late * later.aboard) / np.maximum(early + late, np.float32(1e-30))
            rides[piece] = Ride(ride.carrier, np.where(early + late > 0, aboard, np.float32(start.aboard(piece))))
    return replace(start, alone=(1 - done) * start.alone + done * end.alone, rides=rides)


def _over_bands(cells: np.ndarray, chances: np.ndarray, size: int) -> np.ndarray:
    """[hexes] from cells of [BANDS, hexes]."""
    return np.bincount(cells % size, chances, size).astype(np.float32)
