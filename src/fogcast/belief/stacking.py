"""Hexes on which a hidden piece cannot have ended its move, since others fill them."""

from collections import Counter

import numpy as np

from .knowledge import Knowledge

OVERFULL = 1e-5  # the weight of an account of the contacts that breaks the limit


def keep_off_full_hexes(alone: np.ndarray, now: Knowledge) -> None:
    """Take the full hexes out of `alone` [pieces, hexes], in place. A piece that has no other hex stays."""
    placed, limit = _surely_standing(now), now.perspective.scenario.stacking
    full = [hex for hex, count in Counter(placed.values()).items() if limit and count >= limit]
    if not full:
        return
    for piece, row in enumerate(alone):
        if piece not in placed and np.count_nonzero(row) > np.count_nonzero(row[full]):
            row[full] = 0


def favour_riders(as_contact: np.ndarray, hexes: np.ndarray, now: Knowledge) -> None:
    """Contacts for which their hex has no room must be passengers. `as_contact` [pieces, contacts] changes in place."""
    enemy, limit = now.perspective.enemy, now.perspective.scenario.stacking or len(hexes)
    standing = Counter(hex for piece, hex in _surely_standing(now).items() if piece in now.known)
    rides = np.array([bool(carriers) for carriers in enemy.carriers])
    carries = np.isin(np.arange(len(enemy)), [carrier for carriers in enemy.carriers for carrier in carriers])
    for hex, count in Counter(hexes.tolist()).items():
        room = max(limit - standing[hex], 0)
        if count <= room:
            continue
        here = np.flatnonzero(hexes == hex)
        like_a_rider = as_contact[np.ix_(rides, here)].sum(axis=0) / (as_contact[:, here].sum(axis=0) + 1e-300)
        here = here[like_a_rider.argsort(kind="stable")]
        as_contact[np.ix_(~rides, here[room:])] *= OVERFULL
        if room == limit == 1:  # so the one that stands carries the others
            as_contact[~carries, here[0]] *= OVERFULL


def _surely_standing(now: Knowledge) -> dict[int, int]:
    """piece -> hex, for those that are seen or cannot move, and cannot be riding."""
    enemy, dead = now.perspective.enemy, now.dead()
    placed = {}
    for piece, spec in enumerate(enemy.pieces):
        hex = now.known.get(piece)
        if hex is None and not (spec.movement or spec.carriers) and now.has_entered(piece):
            hex = now.last[piece].hex if piece in now.last else int(enemy.start[piece])
        may_ride = any(now.known.get(carrier, hex) == hex for carrier in enemy.carriers[piece])
        if hex is not None and hex >= 0 and piece not in dead and not may_ride:
            placed[piece] = hex
    return placed
