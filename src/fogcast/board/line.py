"""Lines of sight."""

from functools import cache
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
GRAZE = 0.13  # in hexes: a line that misses an outline by less may be blocked on the platform


class Crossings(NamedTuple):
    """For each cell of a disc, some of the cells on the way to it."""

    cells: np.ndarray  # [pairs] index of a cell, grouped by target
    starts: np.ndarray  # [cells] where each target's group begins

    @classmethod
    def of(cls, rings: list[np.ndarray]) -> "Crossings":
        """From each ring's [targets, nearer cells] bool."""
        for met in rings:
            met[:, 0] = True  # the observer's own cell heads every group, so that none is empty; it never blocks
        sizes = np.concatenate([met.sum(axis=1) for met in rings])
        return cls(np.concatenate([met.nonzero()[1] for met in rings]), np.cumsum(sizes) - sizes)

    def steepest(self, slopes: np.ndarray) -> np.ndarray:
        """[cells] the greatest of `slopes` on the way to each."""
        return np.maximum.reduceat(slopes.take(self.cells), self.starts)


class Disc(NamedTuple):
    """The offsets within a radius, nearest first, and the ones that the line to each passes."""

    lines: np.ndarray  # [cells]
    qs: np.ndarray  # [cells]
    distance: np.ndarray  # [cells]
    crossed: Crossings
    grazed: Crossings  # those that it only just misses


@cache
def disc(radius: int, outline: Outline) -> Disc:
    lines, qs = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1)
    distance = axial_length(lines, qs)
    order = np.argsort(distance, kind="stable")[: np.count_nonzero(distance <= radius)]
    lines, qs, distance = lines[order], qs[order], distance[order]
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
    """The clear lines from one hex."""

    hexes: np.ndarray  # [clear] flat
    distance: np.ndarray  # [clear]
    sure: np.ndarray  # [clear] bool: false where a hex that the line grazes would block it

    def where(self, kept: np.ndarray) -> "Lines":
        return Lines(self.hexes[kept], self.distance[kept], self.sure[kept])


def trace(
    board: Board, origin: int, radius: int, outline: Outline, heights: tuple[float, float] = (0, 0), doubt: bool = False
) -> Lines:
    """`heights` are the steps above the ground at the near end and at the far end. With no `doubt`, all are sure."""
    cells = disc(radius, outline)
    hexes = board.shifted(origin, cells.lines, cells.qs)
    on_board = hexes >= 0
    rise = (board.height.take(hexes) - board.height[origin]).astype(np.float32)
    top = np.where(on_board, rise + board.cover.take(hexes), np.float32(-np.inf))
    top[0] = -np.inf
    run = np.maximum(cells.distance, 1).astype(np.float32)
    eye, far = heights
    if eye or far:
        looks = [(eye, rise + far, on_board)]
    else:
        # The higher end gains a step: the observer when it looks down, the target when it looks up.
        looks = [(0, rise + (rise > 0), on_board & (rise >= 0)), (1, rise, on_board & (rise < 0))]
    clear, sure = np.zeros(len(hexes), bool), np.full(len(hexes), not doubt)
    for eye, aim, targets in looks:
        if targets.any():
            slopes, allowed = (top - eye) / run, (aim - eye) / run + TOLERANCE
            clear |= targets & (cells.crossed.steepest(slopes) <= allowed)
            if doubt:
                sure |= targets & (cells.grazed.steepest(slopes) <= allowed)
    return Lines(hexes[clear], cells.distance[clear], sure[clear])


def clear_lines(board: Board, observer: int, radius: int, outline: Outline) -> np.ndarray:
    """[hexes] bool: within `radius`, with nothing above the line from `observer`."""
    clear = np.zeros(board.size, bool)
    clear[trace(board, observer, radius, outline).hexes] = True
    return clear
