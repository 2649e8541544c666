"""A platform's own verdicts on which lines of sight are clear."""

from typing import Any

import numpy as np

from ..errors import FogcastError
from .grid import Grid

GROUND_TO_GROUND, AIR_TO_AIR, AIR_TO_GROUND = range(3)  # in the order of Miaosuan's modes
MODES = 3


class SightTable:
    """Lines only: ranges, cover and concealment apply on top. The array that it is given is never copied."""

    def __init__(self, array: np.ndarray, is_packed: bool) -> None:
        self._array, self._is_packed = array, is_packed

    @classmethod
    def of(cls, data: Any, grid: Grid) -> "SightTable":
        """From [modes, rows, cols, rows, cols], which is not 0 where the first hex sees the second."""
        array = np.asarray(data)
        check_table(array.shape, array.dtype, grid)
        return cls(array, is_packed=False)

    @classmethod
    def from_packed(cls, bits: np.ndarray, grid: Grid) -> "SightTable":
        """From what `packed` gives."""
        if bits.dtype != np.uint8 or bits.shape != (MODES, grid.size, (grid.size + 7) // 8):
            raise FogcastError(f"the sight table is not of this {grid.rows} x {grid.cols} map")
        return cls(bits, is_packed=True)

    def packed(self) -> np.ndarray:
        """[MODES, hexes, hexes / 8] with eight verdicts to a byte."""
        if self._is_packed:
            return self._array
        hexes = range(self._array.shape[1] * self._array.shape[2])
        return np.array([[np.packbits(self._seen_from(mode, hex)) for hex in hexes] for mode in range(MODES)])

    def clear(self, origin: int, origin_flies: bool, others_fly: bool) -> np.ndarray:
        """[hexes] bool: the clear lines from the flat hex `origin`."""
        if origin_flies:
            return self._seen_from(AIR_TO_AIR if others_fly else AIR_TO_GROUND, origin)
        if others_fly:
            return self._seeing(AIR_TO_GROUND, origin)
        return self._seen_from(GROUND_TO_GROUND, origin)

    def _seen_from(self, mode: int, hex: int) -> np.ndarray:
        table = self._array[mode]
        if self._is_packed:
            return np.unpackbits(table[hex], count=len(table)).view(bool)
        return table[divmod(hex, table.shape[1])].ravel() != 0

    def _seeing(self, mode: int, hex: int) -> np.ndarray:
        table = self._array[mode]
        if self._is_packed:
            return table[:, hex // 8] & (128 >> hex % 8) != 0
        row, col = divmod(hex, table.shape[1])
        return table[:, :, row, col].ravel() != 0


def check_table(shape: tuple[int, ...], dtype: np.dtype, grid: Grid) -> None:
    sides = (grid.rows, grid.cols) * 2
    if shape[1:] != sides or shape[0] < MODES:
        expected = ", ".join(map(str, sides))
        raise FogcastError(f"its shape is {list(shape)}, but this map's sight table is [3 or more, {expected}]")
    if dtype.kind not in "biuf":
        raise FogcastError(f"a sight table holds numbers, not {dtype}")
