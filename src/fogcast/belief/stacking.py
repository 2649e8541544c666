"""Hexes on which a hidden piece cannot have ended its move, since others fill them."""

from collections import Counter

import numpy as np

from .knowledge import Knowledge


def keep_off_full_hexes(alone: np.ndarray, now: Knowledge) -> None:
    """Take the full hexes out of `alone` [pieces, hexes], in place. A piece that has no other hex stays."""
    placed, limit = _surely_standing(now), now.perspective.scenario.stacking
    full = [hex for hex, count in Counter(placed.values()).items() if limit and count >= limit]
    if not full:
        return
    for piece, row in enumerate(alone):
        if piece not in placed and np.count_nonzero(row) > np.count_nonzero(row[full]):
            row[full] = 0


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
