"""Hexes in rows and columns. A flat hex is `row * cols + col`.

Whatever the layout, hexes lie in straight *lines*: the rows where they are pointy-topped, and the columns where they
are flat-topped. Geometry is done in axial coordinates: a hex's line, and its slanted place `q` along the line.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

Hex = tuple[int, int]  # row, col
# Which lines are shifted by half a hex: the odd or even rows (to the right), or columns (downwards).
Layout = Literal["odd-r", "even-r", "odd-q", "even-q"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
LINE_PITCH = 3**0.5 / 2  # between lines, where neighbouring centres are 1 apart
# (line, q) of the six neighbours. Where the lines are rows, these are E, NE, NW, W, SW and SE.
DIRECTIONS = np.array([(0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1), (1, 0)])
OFF_BOARD = -1


def axial_length(lines: np.ndarray, qs: np.ndarray) -> np.ndarray:
    """Hexes spanned by an offset in axial coordinates."""
    return (np.abs(lines) + np.abs(qs) + np.abs(lines + qs)) // 2


@dataclass(frozen=True, eq=False)
class Grid:
    rows: int
    cols: int
    layout: Layout = field(default="odd-r", kw_only=True)

    @property
    def size(self) -> int:
        return self.rows * self.cols

    @property
    def flat_topped(self) -> bool:
        return self.layout.endswith("q")

    @cached_property
    def exists(self) -> np.ndarray:
        """[hexes] bool: false for the holes of a ragged map."""
        return np.ones(self.size, bool)

    @cached_property
    def row(self) -> np.ndarray:
        """[hexes]"""
        return np.arange(self.size, dtype=np.int32) // self.cols

    @cached_property
    def col(self) -> np.ndarray:
        """[hexes]"""
        return np.arange(self.size, dtype=np.int32) % self.cols

    @cached_property
    def line(self) -> np.ndarray:
        """[hexes]"""
        return self.col if self.flat_topped else self.row

    @cached_property
    def q(self) -> np.ndarray:
        """[hexes]"""
        along = self.row if self.flat_topped else self.col
        return along - self._slant(self.line)

    def _slant(self, line: np.ndarray) -> np.ndarray:
        return (line + self.layout.startswith("even")) // 2

    @cached_property
    def centres(self) -> np.ndarray:
        """[hexes, 2] x to the right and y downwards. The hexes of an unshifted line lie on whole numbers."""
        along = self.q + (self.line + self.layout.startswith("even")) / 2
        across = self.line * LINE_PITCH
        return np.stack([across, along] if self.flat_topped else [along, across], axis=1).astype(np.float32)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """[hexes, 6] in the order of `DIRECTIONS`, or OFF_BOARD."""
        return self.shifted(np.arange(self.size)[:, None], DIRECTIONS[:, 0], DIRECTIONS[:, 1])

    def shifted(self, origin: ArrayLike, lines: np.ndarray, qs: np.ndarray) -> np.ndarray:
        """The flat hexes at axial offsets from `origin`, broadcast; OFF_BOARD where there is none."""
        line = self.line[np.asarray(origin)] + lines
        along = self.q[np.asarray(origin)] + qs + self._slant(line)
        row, col = (along, line) if self.flat_topped else (line, along)
        inside = (row >= 0) & (row < self.rows) & (col >= 0) & (col < self.cols)
        hexes = np.where(inside, row * self.cols + col, 0)
        return np.where(inside & self.exists[hexes], hexes, OFF_BOARD)

    def distance(self, first: ArrayLike, second: ArrayLike) -> np.ndarray:
        """Hexes between flat hexes, broadcast."""
        a, b = np.asarray(first), np.asarray(second)
        return axial_length(self.line[a] - self.line[b], self.q[a] - self.q[b])

    def distances_from(self, origin: ArrayLike) -> np.ndarray:
        """[..., hexes] for origins [...]."""
        start = np.asarray(origin)[..., None]
        return axial_length(self.line - self.line[start], self.q - self.q[start])

    def contains(self, place: Hex) -> bool:
        row, col = place
        return 0 <= row < self.rows and 0 <= col < self.cols and bool(self.exists[self.flat(place)])

    def flat(self, place: Hex) -> int:
        # As Python's integers, since a row in eight bits would wrap round.
        return int(place[0]) * self.cols + int(place[1])

    def unflat(self, index: int) -> Hex:
        return divmod(int(index), self.cols)
