"""The colours and shapes that pictures and pages share."""

import itertools

import numpy as np

from fogcast.board import Board

SIDE_COLOURS = {"red": "#d1342f", "blue": "#1668c9"}
# Pale, so that the heat is the only strong colour on the map.
TERRAIN_COLOURS = {"open": "#eef0e4", "woods": "#b9d3ae", "town": "#cfc9c4", "soft": "#d3e3dc", "water": "#a9cde6"}
OWN_TERRAIN_COLOURS = ("#e6d3a3", "#c9bfdc", "#e5c3bd", "#a9d6cf", "#cdd394", "#b4bcc8", "#dcc0d6", "#c8b29a")
HIGH_GROUND = "#b5a17c"
ROAD = "#8a7a62"
INK = "#20242b"
TRUTH = "#00a878"
# Lightness falls steadily along it, so it reads the same with any kind of colour blindness.
HEAT = ("#fff3a3", "#fdc74a", "#f58b3d", "#d9506b", "#9b2a8c", "#4b127d", "#1a0b45")
FAINTEST = 1e-3  # the heat scale is logarithmic, from this to 1


def rgb(colour: str) -> np.ndarray:
    return np.array(list(bytes.fromhex(colour[1:]))) / 255


def terrain_colours(board: Board) -> dict[str, str]:
    """For each of the board's terrains, in their order."""
    spare = itertools.cycle(OWN_TERRAIN_COLOURS)
    return {name: TERRAIN_COLOURS.get(name) or next(spare) for name in board.terrains}


def terrain_key(board: Board) -> dict[str, str]:
    """The colours of the terrains that the map has."""
    return {name: colour for name, colour in terrain_colours(board).items() if board.has(name).any()}


def ground_colours(board: Board) -> np.ndarray:
    """[hexes, 3] terrain, darker with height."""
    plain = np.array([rgb(colour) for colour in terrain_colours(board).values()])[board.terrain]
    high = np.round(board.height / max(board.height.max(), 4) * 16)[:, None] / 16 * 0.55
    return plain * (1 - high) + high * plain * rgb(HIGH_GROUND) * 1.08


def corners(board: Board) -> np.ndarray:
    """[7, 2] x and y around a hex's centre, closed. Corners d and d + 1 bound the edge towards neighbour d."""
    angles = np.radians(30 - 60 * np.arange(7))
    pointy = np.stack([np.cos(angles), np.sin(angles)], axis=1) / 3**0.5
    return pointy[:, ::-1] if board.flat_topped else pointy


def rulers(board: Board) -> tuple[np.ndarray, np.ndarray]:
    """[cols] the x of each column and [rows] the y of each row, midway between its shifted and unshifted hexes."""
    centres = board.centres.reshape(board.rows, board.cols, 2)
    return centres[:2, :, 0].mean(axis=0), centres[:, :2, 1].mean(axis=1)


def road_links(board: Board) -> np.ndarray:
    """[links, 2] neighbouring road hexes. Of three that touch, one link is left out, so that a bend is no triangle."""
    road, around = np.append(board.road, False), board.neighbours
    joined = road[around] & board.road[:, None]  # [hexes, 6]
    kept_by_way = {0: joined[:, 0] & ~joined[:, 1] & ~joined[:, 5], 4: joined[:, 4], 5: joined[:, 5]}
    links = [np.column_stack([np.flatnonzero(kept), around[kept, way]]) for way, kept in kept_by_way.items()]
    return np.concatenate(links)
