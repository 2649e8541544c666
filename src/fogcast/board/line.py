"""Lines of sight."""

from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from .grid import LINE_PITCH, axial_length
from .terrain import Board

Outline = Literal["hex", "brick", "slab", "narrow"]

# A hex stands in a line's way if the line meets its outline: two corners, mirrored in both axes, then a shift.
# "hex" is the true shape. AAGWS's recorded masks behave as if hexes were bricks, set a little up and to the left.
# Miaosuan's older sight tables are nearest to "slab". Its newer ones take one hex at each distance, which is "narrow".
OUTLINES = {
    "hex": (np.array([(0.5, 0.5 / 3**0.5), (0.0, 1 / 3**0.5)]), np.zeros(2)),
    "brick": (np.array([(0.5155, 0.222), (0.464, 0.42)]), np.array([-0.0245, -0.0336])),
    "slab": (np.array([(0.4938, 0.2153), (0.4233, 0.4187)]), np.array([-0.0098, -0.0506])),
    "narrow": (np.array([(0.5, 0.0), (0.25, 3**0.5 / 4)]), np.array([-1e-4, -2e-4])),
}
TOLERANCE = 1e-6
RINGS_A_BAND = 7
GRAZE = 0.13  # in hexes: a line that misses an outline by less may be blocked on the platform


class Crossings(NamedTuple):
    """For each cell of a disc, some of the cells on the way to it."""

    # Each [depth, targets], for some neighbouring rings. Short columns are padded with the observer's own cell, which
    # never blocks. A maximum down such columns is quicker than one over ragged groups.
    bands: list[np.ndarray]

    @classmethod
    def of(cls, rings: list[np.ndarray]) -> "Crossings":
        """From each ring's [targets, nearer cells] bool."""
        bands = []
        for first in range(0, len(rings), RINGS_A_BAND):
            columns = [met.nonzero()[0] for ring in rings[first : first + RINGS_A_BAND] for met in ring]
            band = np.zeros((max(1, *map(len, columns)), len(columns)), np.intp)
            for target, cells in enumerate(columns):
                band[: len(cells), target] = cells
            bands.append(band)
        return cls(bands)

    def steepest(self, slopes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """[cells] the greatest slope on the way to each, in that one of `slopes` [eyes, cells] that `rows` names."""
        offsets, steepest, done = rows * slopes.shape[1], [], 0
        for band in self.bands:
            cells = band + offsets[done : done + band.shape[1]] if len(slopes) > 1 else band
            steepest.append(slopes.take(cells).max(axis=0))
            done += band.shape[1]
        return np.concatenate(steepest)


class Disc(NamedTuple):
    """The offsets within a radius, nearest first, and the ones that the line to each passes."""

    lines: np.ndarray  # [cells]
    qs: np.ndarray  # [cells]
    distance: np.ndarray  # [cells]
    crossed: Crossings
    grazed: Crossings  # those that it only just misses


@cache
def _offsets(radius: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lines, qs and distance of the cells within `radius`, nearest first."""
    lines, qs = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1)
    distance = axial_length(lines, qs)
    order = np.argsort(distance, kind="stable")[: np.count_nonzero(distance <= radius)]
    return lines[order].astype(np.int32), qs[order].astype(np.int32), distance[order]


def within(board: Board, origin: int, radius: int) -> tuple[np.ndarray, np.ndarray]:
    """The flat hexes within `radius` of `origin`, nearest first, and their distances."""
    hexes, distance = _relief(board, origin, radius)[0], _offsets(radius)[2]
    return hexes[hexes >= 0], distance[hexes >= 0]


@cache
def disc(radius: int, outline: Outline) -> Disc:
    lines, qs, distance = _offsets(radius)
    points = np.stack([qs + lines / 2, lines * LINE_PITCH], axis=1)
    corners, shift = OUTLINES[outline]
    crossed, grazed = [np.ones((1, 1), bool)], [np.ones((1, 1), bool)]
    for ring in range(1, radius + 1):
        first, last = np.searchsorted(distance, [ring, ring + 1])
        along = points[first:last] / np.linalg.norm(points[first:last], axis=1, keepdims=True)
        across = along[:, ::-1] * (-1, 1)
        width = (np.abs(across) @ corners.T).max(axis=1, keepdims=True)
        aside = np.abs(across @ (points[:first] + shift).T)
        ahead = along @ points[:first].T > 0
        crossed.append(ahead & (aside <= width + TOLERANCE))
        grazed.append(ahead & (aside <= width + GRAZE) & ~crossed[-1])
    return Disc(lines, qs, distance, Crossings.of(crossed), Crossings.of(grazed))


class Lines(NamedTuple):
    """The clear lines from one hex, the shortest first."""

    hexes: np.ndarray  # [clear] flat
    distance: np.ndarray  # [clear]
    sure: np.ndarray  # [clear] bool: false where a hex that the line grazes would block it

    def where(self, kept: np.ndarray) -> "Lines":
        return Lines(self.hexes[kept], self.distance[kept], self.sure[kept])


@lru_cache(4)
def _relief(board: Board, origin: int, radius: int) -> tuple[np.ndarray, ...]:
    """Each [cells]: the flat hex or OFF_BOARD, its rise over `origin`, and that of its top.

    It is kept a moment, since a look at the ground is followed by one at the sky.
    """
    lines, qs, _ = _offsets(radius)
    hexes = board.shifted(origin, lines, qs).astype(np.intp)
    rise = (board.height.take(hexes) - board.height[origin]).astype(np.float32)
    top = np.where(hexes >= 0, rise + board.cover.take(hexes), np.float32(-np.inf))
    top[0] = -np.inf
    return hexes, rise, top


def trace(
    board: Board, origin: int, radius: int, outline: Outline, heights: tuple[float, float] = (0, 0), doubt: bool = False
) -> Lines:
    """`heights` are the steps above the ground at the near end and at the far end. With no `doubt`, all are sure."""
    cells = disc(radius, outline)
    hexes, rise, top = _relief(board, origin, radius)
    run = np.maximum(cells.distance, 1).astype(np.float32)
    near, far = heights
    if near or far:
        eyes, which, aim = [near], np.zeros(len(hexes), np.intp), rise + np.float32(far - near)
    else:
        # The higher end gains a step: the observer when it looks down, the target when it looks up.
        eyes, which, aim = [0, 1], (rise < 0).astype(np.intp), rise + np.sign(rise)
    slopes, allowed = (top - np.array(eyes, np.float32)[:, None]) / run, aim / run + TOLERANCE
    clear = (hexes >= 0) & (cells.crossed.steepest(slopes, which) <= allowed)
    sure = cells.grazed.steepest(slopes, which) <= allowed if doubt else clear
    return Lines(hexes[clear], cells.distance[clear], sure[clear])


def clear_lines(board: Board, observer: int, radius: int, outline: Outline) -> np.ndarray:
    """[hexes] bool: within `radius`, with nothing above the line from `observer`."""
    clear = np.zeros(board.size, bool)
    clear[trace(board, observer, radius, outline).hexes] = True
    return clear
