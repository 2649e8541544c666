"""A player's openings, in groups of those that are alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from fogcast.render.names import piece_title, place_name
from fogcast.workflows.scouting.plays import Play, Seat, record

ALIKE = 0.4  # of a move's reach: how far apart the pieces of one opening may be, on average
MOST_DESCRIBED = 6  # pieces


def _distances(seat: Seat, first: Sequence[Play], second: Sequence[Play]) -> np.ndarray:
    """[first, second] the mean gap between their pieces over the opening, taken both ways."""
    opening = slice(seat.opening)
    distances = np.zeros((len(first), len(second)))
    for row, play in zip(distances, first):  # one at a time, to keep the arrays small
        gaps = np.concatenate([seat.gaps([play], second, opening)[0], seat.gaps(second, [play], opening)[:, 0]], axis=1)
        row[:] = np.nansum(gaps, axis=(1, 2)) / np.maximum(np.isfinite(gaps).sum(axis=(1, 2)), 1)
    return distances


def _description(seat: Seat, play: Play) -> str:
    """Where the opening leaves the pieces that are not aboard another."""
    last = seat.opening - 1
    placed = [
        f"{piece_title(piece)} at {place_name(seat.scenario, hex)}"
        for piece, hex, rides in zip(seat.pieces, play.ends[last].tolist(), play.riding[last])
        if hex >= 0 and not rides
    ]
    if len(placed) > MOST_DESCRIBED:
        placed[MOST_DESCRIBED:] = [f"and {len(placed) - MOST_DESCRIBED} more"]
    return ", ".join(placed) or "The game ended within the opening"


def routes_of(seat: Seat, play: Play) -> dict[str, list[tuple[int, int]]]:
    return {piece.name: list(map(seat.board.unflat, route)) for piece, route in zip(seat.pieces, play.routes) if route}


def openings(seat: Seat, plays: Sequence[Play], others: Sequence[Play]) -> list[dict[str, Any]]:
    """The most played first. Each is shown by its most typical game."""
    if not plays or not seat.pieces or not len(seat.stages):
        return []
    alike = max(ALIKE * float(np.mean([piece.movement for piece in seat.pieces])), 1)
    distances = _distances(seat, plays, plays)
    groups = np.ones(1, int)
    if len(plays) > 1:
        groups = fcluster(linkage(squareform(distances, checks=False), "average"), alike, "distance")
    found = []
    for group in dict.fromkeys(groups.tolist()):
        members = np.flatnonzero(groups == group).tolist()
        typical = plays[members[distances[np.ix_(members, members)].sum(axis=1).argmin()]]
        like_it = _distances(seat, [typical], others)[0] <= alike if others else None
        opening = {
            "count": len(members),
            "share": len(members) / len(plays),
            "others_share": None if like_it is None else float(like_it.mean()),
            "record": record([plays[member] for member in members]),
            "games": [plays[member].id for member in members],
            "typical_game": typical.id,
            "description": _description(seat, typical),
            "routes": routes_of(seat, typical),
        }
        found.append(opening)
    return sorted(found, key=lambda opening: -opening["count"])
