"""Bayes' rule: from an estimate, and what a stage has shown, to a better estimate."""

import numpy as np

from ..board import ALWAYS
from .arrays import TINY, normalised, plausible, row_sums
from .contacts import Claims
from .estimate import Estimate, Ride
from .knowledge import NOWHERE, Blip, Fire, Knowledge, Perspective
from .shooters import moved_on
from .stacking import favour_riders, keep_off_full_hexes

LOST = 1e-9  # a piece with less chance than this of having gone unseen is not where it had to be
ROUNDING = 5e-7  # a chance so close to 1 is a certainty, which saves the work of taking it in
NEARBY = 1.5  # movement points over which the search for such a piece falls off
WRONG_SHOT = 0.004  # on a platform, whose sight is not quite ours, the chance that a shooter does not see its target
ASTRAY = 0.05  # the weight of each hidden hex, for where a shooter goes that was not where we expected
WITH_CARRIER = 0.8  # that a passenger on its carrier's hex is aboard, or about to be, where we are not told
TRACE = 1e-4  # a piece's share in a contact that is too small to keep
UNLIKELY = 1e-9  # the weight of a contact being a piece that had no way to get there


def firing_positions(perspective: Perspective, shot: Fire) -> np.ndarray:
    """[hexes] bool: where the shot could have come from."""
    scenario = perspective.scenario
    shooter, target = perspective.enemy.pieces[shot.shooter], perspective.own.pieces[shot.target]
    if shot.hex == NOWHERE:
        return perspective.board.exists
    positions = scenario.watchers(shooter, target, shot.hex)
    # The usual weapons are a guess, which must not rule a hex out.
    if scenario.weapons is not None and (weapon := scenario.weapon(shooter, target)):
        return positions & (perspective.board.distances_from(shot.hex) <= weapon.range)
    return positions


def near(perspective: Perspective, piece: int, expected: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """[hexes] for a piece that is not where it was `expected` [hexes]: the closest of the `possible` [hexes]."""
    movement = perspective.scenario.movement(perspective.enemy.pieces[piece].travel)
    sources = plausible(expected)
    standing = possible * movement.passable
    if not standing.any():
        standing = (movement.passable if movement.passable.any() else perspective.board.exists).astype(np.float32)
    cost = movement.costs_from_any(sources)
    if not np.isfinite(cost[standing > 0]).any():  # it is cut off from all of them, so it broke a rule
        cost = perspective.board.distances_from(sources[:64]).min(axis=0).astype(np.float32)
    beyond = np.maximum(cost - cost[standing > 0].min(), 0)
    return normalised(np.exp(-beyond / np.float32(NEARBY)) * standing).astype(np.float32)


def conditioned(prior: Estimate, now: Knowledge, miss: np.ndarray | None = None) -> Estimate:
    """Take in the hexes seen empty, the pieces seen, the shots of hidden pieces, the contacts and the deaths.

    `miss` is `miss_alone` of what `now` has searched, for a caller that has it already.
    """
    perspective, known, dead = now.perspective, now.known, now.dead()
    miss = perspective.miss_alone(now.searched) if miss is None else miss
    alone, alive = prior.alone * miss, prior.alive.copy()
    if perspective.scenario.stacking and not now.enemy_moves:
        keep_off_full_hexes(alone, now)
    unseen = row_sums(alone)  # [pieces] the chance of having gone unseen, if not aboard
    for piece, chance in enumerate(unseen.tolist()):
        if piece in known:
            alone[piece] = _at_sighting(now, piece, miss[piece])
            alive[piece] = unseen[piece] = 1
        elif not now.has_entered(piece) or (piece in dead and chance < LOST):
            alone[piece], unseen[piece] = prior.alone[piece], 1
        elif chance < LOST:
            alone[piece] = near(perspective, piece, prior.alone[piece], miss[piece])
        elif abs(chance - 1) > ROUNDING:
            row = alone[piece]
            row /= chance

    rides = {piece: ride for piece, ride in prior.rides.items() if piece not in known and piece not in dead}
    for piece in {shot.shooter for shot in now.unseen_shots} - known.keys():
        if rides.pop(piece, None):  # it has stepped out to fire
            alone[piece] = normalised(prior.places[piece] * miss[piece])
        alone[piece] = _in_firing_position(now, piece, alone[piece], miss[piece])
        alive[piece] = 1

    seen_aboard = {piece: ride for piece in known if (ride := ride_at_sighting(now, piece))}
    found = Estimate(alone, alive, prior.rest, rides)
    if now.contacts:
        found = _with_contacts(prior, found, unseen, miss, now)
    else:
        chances = unseen.tolist()
        for piece, lived in enumerate(alive.tolist()):
            if 0 < lived < 1 and piece not in rides:
                chance = chances[piece]
                alive[piece] = lived * chance / max(lived * chance + 1 - lived, TINY)
        for piece, ride in rides.items():
            rides[piece] = _unseen_ride(ride, chances[piece], miss[piece], perspective)
    return _after_deaths(found, {**found.rides, **seen_aboard}, dead)


def _at_sighting(now: Knowledge, piece: int, miss: np.ndarray) -> np.ndarray:
    """[hexes] for a piece that was seen in this stage, and cannot have moved since."""
    perspective, hex = now.perspective, now.known[piece]
    certain = np.zeros(len(miss), np.float32)
    certain[hex] = 1
    if piece in now.seen or now.watched[perspective.enemy.sight_class[piece], hex] < ALWAYS:
        return certain
    may_hide_aboard = perspective.hides_passengers and now.last[piece].state.carrier
    return certain if may_hide_aboard or piece in now.dead() else near(perspective, piece, certain, miss)


def _in_firing_position(now: Knowledge, piece: int, chances: np.ndarray, miss: np.ndarray) -> np.ndarray:
    """[hexes] `chances`, confined to where `piece` could have fired its unseen shots from."""
    if not now.perspective.enemy.pieces[piece].movement and chances.max() > 0.99:
        return chances  # a gun that cannot move fires over whatever is in the way
    shots = [shot for shot in now.unseen_shots if shot.shooter == piece]
    scenario = now.perspective.scenario
    # Where both sides move, the shooter and its target may each have gone on since.
    both_move = now.enemy_moves and scenario.moves(now.perspective.side, now.stage)
    doubt = WRONG_SHOT if both_move or scenario.numbering in ("aagws", "miaosuan") else 0
    for shot in shots[-1:] if now.enemy_moves else shots:
        positions = firing_positions(now.perspective, shot)
        confined = chances * positions
        onward = np.sqrt(chances)  # flatter, since the shot has shown that they were not the whole story
        if confined.sum() < LOST:
            if (both_move and piece in now.sighted) or not (miss * positions).any():
                continue
            confined = near(now.perspective, piece, chances, miss * positions)
            onward = np.sqrt(chances) + miss * np.float32(ASTRAY)
        confined = moved_on(now, shot, normalised(confined), onward) if both_move else normalised(confined)
        chances = (1 - doubt) * confined + doubt * chances
    return chances


def ride_at_sighting(now: Knowledge, piece: int) -> Ride | None:
    """The carrier that a piece was last seen in, or on one hex with."""
    enemy, sighting = now.perspective.enemy, now.last[piece]
    if sighting.state.carrier:
        carrier = enemy.index[sighting.state.carrier]
        if carrier in enemy.carriers[piece] and now.sighted.get(carrier, sighting.hex) == sighting.hex:
            return Ride(carrier, np.ones(now.perspective.board.size, np.float32)) if carrier in now.sighted else None
    if not now.perspective.hides_passengers:
        for carrier in enemy.carriers[piece]:
            if now.sighted.get(carrier) == sighting.hex:
                return Ride(carrier, np.full(now.perspective.board.size, WITH_CARRIER, np.float32))
    return None


def _unseen_ride(ride: Ride, unseen_alone: float, miss: np.ndarray, perspective: Perspective) -> Ride:
    """Not seeing a passenger on foot makes it likelier that it is aboard."""
    if perspective.hides_passengers and abs(unseen_alone - 1) <= ROUNDING:
        return ride
    aboard = ride.aboard if perspective.hides_passengers else ride.aboard * miss
    unseen = 1 - ride.aboard
    unseen *= unseen_alone
    unseen += aboard
    unseen += TINY
    return Ride(ride.carrier, aboard / unseen)


def _after_deaths(found: Estimate, rides: dict[int, Ride], dead: set[int]) -> Estimate:
    """A passenger dies with its carrier."""
    for piece, ride in list(rides.items()):
        if ride.carrier in dead:
            aboard = float(found.alone[ride.carrier] @ rides.pop(piece).aboard)
            found.alive[piece] *= 1 - aboard if aboard < 1 - 1e-6 else 0
    return Estimate(found.alone, found.alive, found.rest, rides, found.claims)


def claims_on(now: Knowledge, blips: tuple[Blip, ...], visible: np.ndarray, as_none: np.ndarray) -> Claims:
    """`visible` [pieces, hexes] is the chance that each piece is alive, there, and not hidden aboard another."""
    perspective, hexes = now.perspective, np.array([blip.hex for blip in blips])
    as_contact = np.zeros((len(visible), len(blips)))
    for piece in set(now.followed()) - now.known.keys() - now.dead():
        spec = perspective.enemy.pieces[piece]
        fits = perspective.scenario.movement(spec.travel).passable[hexes]
        fits &= [blip.kind in (None, spec.kind) for blip in blips]
        distance = perspective.board.distance(visible[piece].argmax(), hexes)
        as_contact[piece] = fits * (visible[piece, hexes] + UNLIKELY * np.exp(-np.minimum(distance, 40) / 2))
    if perspective.scenario.stacking and not now.enemy_moves:
        favour_riders(as_contact, hexes, now)
    return Claims(hexes, as_contact, np.maximum(as_none.astype(float), UNLIKELY))


def _with_contacts(prior: Estimate, found: Estimate, unseen: np.ndarray, miss: np.ndarray, now: Knowledge) -> Estimate:
    """`found` is as if there were no contacts, but has yet to learn of life and of rides from what went unseen."""
    perspective, alive, unseen_at_all = now.perspective, found.alive, unseen.copy()
    visible = prior.places * alive[:, None]
    rides = {}
    for piece, ride in found.rides.items():
        aboard = prior.aboard(piece)
        unseen_at_all[piece] = aboard + (1 - aboard) * unseen[piece]
        rides[piece] = _unseen_ride(ride, unseen[piece], miss[piece], perspective)
        if perspective.hides_passengers:
            visible[piece] = alive[piece] * (1 - aboard) * prior.alone[piece]
    if prior.claims is not None:
        # Pieces are held one by one, so a contact that still stands would otherwise be counted as news again.
        visible[:, prior.claims.hexes] *= np.maximum(1 - visible[:, prior.claims.hexes], 1e-3)
    hidden_alive = alive * unseen_at_all
    claims = claims_on(now, now.contacts, visible, hidden_alive + 1 - alive)

    as_contact = claims.shares.sum(axis=1)  # [pieces]
    alive_if_hidden = np.where(alive < 1, hidden_alive / np.maximum(hidden_alive + 1 - alive, TINY), 1)
    elsewhere = np.maximum(1 - as_contact, 0) * alive_if_hidden
    alive = as_contact + elsewhere
    for piece in sorted(np.flatnonzero(as_contact > 0).tolist(), key=rides.__contains__):  # carriers first
        if piece in rides:
            ride = rides[piece]
            rides[piece] = Ride(ride.carrier, ride.aboard * np.float32(elsewhere[piece] / alive[piece]))
            elsewhere[piece] *= max(1 - found.alone[ride.carrier] @ ride.aboard, 0)
        weights = found.alone[piece] * elsewhere[piece]
        # A trace on a hex that it could not reach would be a foothold from which later moves spread.
        np.add.at(weights, claims.hexes, claims.shares[piece] * (claims.shares[piece] > TRACE * elsewhere[piece]))
        found.alone[piece] = weights / weights.sum()
    return Estimate(found.alone, np.minimum(alive, 1).astype(np.float32), found.rest, rides, claims)
