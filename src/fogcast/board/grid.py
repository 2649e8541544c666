"""Pointy-top hexes with odd rows shifted right. A flat hex is `row * cols + col`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

Hex = tuple[int, int]  # row, col
ROW_PITCH = 3**0.5 / 2  # between rows, where neighbouring centres are 1 apart
DIRECTIONS = np.array([(0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1), (1, 0)])  # (row, q) for E, NE, NW, W, SW, SE


def axial_length(rows: np.ndarray, qs: np.ndarray) -> np.ndarray:
    """Hexes spanned by an offset in axial coordinates, where q = col - row // 2."""
    return (np.abs(rows) + np.abs(qs) + np.abs(rows + qs)) // 2


@dataclass(frozen=True, eq=False)
class Grid:
    rows: int
    cols: int

    @property
    def size(self) -> int:
        return self.rows * self.cols

    @cached_property
    def row(self) -> np.ndarray:
        """[hexes]"""
        return np.arange(self.size, dtype=np.int32) // self.cols

    @cached_property
    def col(self) -> np.ndarray:
        """[hexes]"""
        return np.arange(self.size, dtype=np.int32) % self.cols

    @cached_property
    def q(self) -> np.ndarray:
        """[hexes] the axial column."""
        return self.col - self.row // 2

    @cached_property
    def centres(self) -> np.ndarray:
        """[hexes, 2] x to the right and y downwards."""
        return np.stack([self.col + self.row % 2 / 2, self.row * ROW_PITCH], axis=1).astype(np.float32)

    @cached_property
    def neighbours(self) -> np.ndarray:
        """[hexes, 6] in the order of `DIRECTIONS`; -1 off the board."""
        return self.shifted(np.arange(self.size)[:, None], DIRECTIONS[:, 0], DIRECTIONS[:, 1])

    def shifted(self, origin: ArrayLike, rows: np.ndarray, qs: np.ndarray) -> np.ndarray:
        """The flat hexes at axial offsets from `origin`, broadcast; -1 off the board."""
        row = self.row[np.asarray(origin)] + rows
        col = self.q[np.asarray(origin)] + qs + row // 2
        inside = (row >= 0) & (row < self.rows) & (col >= 0) & (col < self.cols)
        return np.where(inside, row * self.cols + col, -1)

    def distance(self, first: ArrayLike, second: ArrayLike) -> np.ndarray:
        """Hexes between flat hexes, broadcast."""
        a, b = np.asarray(first), np.asarray(second)
        return axial_length(self.row[a] - self.row[b], self.q[a] - self.q[b])

    def distances_from(self, origin: ArrayLike) -> np.ndarray:
        """[..., hexes] for origins [...]."""
        start = np.asarray(origin)[..., None]
        return axial_length(self.row - self.row[start], self.q - self.q[start])

    def contains(self, place: Hex) -> bool:
        return 0 <= place[0] < self.rows and 0 <= place[1] < self.cols

    def flat(self, place: Hex) -> int:
        return place[0] * self.cols + place[1]

    def unflat(self, index: int) -> Hex:
        return divmod(int(index), self.cols)
