"""Lines of sight."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from .grid import LINE_PITCH, axial_length
from .terrain import Board

Outline = Literal["hex", "brick"]

# A hex stands in a line's way if the line meets its outline: two corners, mirrored in both axes, then a shift.
# "hex" is the true shape. AAGWS's recorded masks behave as if hexes were bricks, set a little up and to the left.
OUTLINES = {
    "hex": (np.array([(0.5, 0.5 / 3**0.5), (0.0, 1 / 3**0.5)]), np.zeros(2)),
    "brick": (np.array([(0.5155, 0.222), (0.464, 0.42)]), np.array([-0.0245, -0.0336])),
}
TOLERANCE = 1e-6


class Disc(NamedTuple):
    """The offsets within a radius, and the ones that the line to each passes through."""

    lines: np.ndarray  # [cells]
    qs: np.ndarray  # [cells]
    distance: np.ndarray  # [cells]
    crossed: np.ndarray  # [pairs] index of a cell, grouped by target
    starts: np.ndarray  # [cells] where each target's group begins in `crossed`


@cache
def disc(radius: int, outline: Outline) -> Disc:
    lines, qs = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1)
    distance = axial_length(lines, qs)
    order = np.argsort(distance, kind="stable")[: np.count_nonzero(distance <= radius)]
    lines, qs, distance = lines[order], qs[order], distance[order]
    points = np.stack([qs + lines / 2, lines * LINE_PITCH], axis=1)
    corners, shift = OUTLINES[outline]
    # The observer's own cell heads every group, so that no group is empty; it never blocks.
    groups = [np.zeros(1, np.intp)]
    for ring in range(1, radius + 1):
        first, last = np.searchsorted(distance, [ring, ring + 1])
        along = points[first:last] / np.linalg.norm(points[first:last], axis=1, keepdims=True)
        across = along[:, ::-1] * (-1, 1)
        width = (np.abs(across) @ corners.T).max(axis=1, keepdims=True)
        met = (np.abs(across @ (points[:first] + shift).T) <= width + TOLERANCE) & (along @ points[:first].T > 0)
        met[:, 0] = True
        groups += [np.flatnonzero(cells) for cells in met]
    starts = np.cumsum([0] + [len(group) for group in groups[:-1]])
    return Disc(lines, qs, distance, np.concatenate(groups), starts)


def clear_lines(board: Board, observer: int, radius: int, outline: Outline) -> np.ndarray:
    """[hexes] bool: within `radius`, with nothing above the line from `observer`."""
    cells = disc(radius, outline)
    hexes = board.shifted(observer, cells.lines, cells.qs)
    rise = (board.height[hexes] - board.height[observer]).astype(np.float32)
    top = np.where(hexes >= 0, rise + board.cover[hexes], -np.inf)
    top[0] = -np.inf
    run = np.maximum(cells.distance, 1).astype(np.float32)
    # The higher end gains a step: the observer when it looks down, the target when it looks up.
    level, lifted = (np.maximum.reduceat(((top - eye) / run)[cells.crossed], cells.starts) for eye in (0, 1))
    clear = np.where(rise < 0, lifted, level) <= (rise + np.sign(rise)) / run + TOLERANCE
    result = np.zeros(board.size + 1, bool)
    result[hexes[clear]] = True
    return result[:-1]
