"""The colours that pictures and the viewer share."""

import numpy as np

from fogcast.board import TERRAINS, Board

SIDE_COLOURS = {"red": "#d1342f", "blue": "#1668c9"}
# Pale, so that the heat is the only strong colour on the map.
TERRAIN_COLOURS = {"open": "#eef0e4", "woods": "#b9d3ae", "town": "#cfc9c4", "soft": "#d3e3dc", "water": "#a9cde6"}
HIGH_GROUND = "#b5a17c"
ROAD = "#8a7a62"
INK = "#20242b"
# Lightness falls steadily along it, so it reads the same with any kind of colour blindness.
HEAT = ("#fff3a3", "#fdc74a", "#f58b3d", "#d9506b", "#9b2a8c", "#4b127d", "#1a0b45")
FAINTEST = 1e-3  # the heat scale is logarithmic, from this to 1


def rgb(colour: str) -> np.ndarray:
    return np.array(list(bytes.fromhex(colour[1:]))) / 255


def ground_colours(board: Board) -> np.ndarray:
    """[hexes, 3] terrain, darker with height."""
    plain = np.array([rgb(TERRAIN_COLOURS[name]) for name in TERRAINS])[board.terrain]
    high = np.round(board.height / max(board.height.max(), 4) * 16)[:, None] / 16 * 0.55
    return plain * (1 - high) + high * plain * rgb(HIGH_GROUND) * 1.08


def road_links(board: Board) -> np.ndarray:
    """[links, 2] neighbouring road hexes. Of three that touch, one link is left out, so that a bend is no triangle."""
    road, around = np.append(board.road, False), board.neighbours
    joined = road[around] & board.road[:, None]  # [hexes, 6]
    keep = [joined[:, 0] & ~joined[:, 1] & ~joined[:, 5], joined[:, 4], joined[:, 5]]
    return np.concatenate(
        [np.column_stack([np.flatnonzero(kept), around[kept, way]]) for kept, way in zip(keep, (0, 4, 5))]
    )


def short_name(name: str) -> str:
    """What fits on a counter: "tank1" is T1, "ifv2" is V2 and "infantry1" is I1."""
    letters = name.rstrip("0123456789")
    return (
        name[-5:]
        if not letters
        else ("V" if letters.lower() == "ifv" else letters[0].upper()) + name[len(letters) :][-2:]
    )
