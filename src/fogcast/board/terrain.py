"""The map."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from fogcast.board.grid import Grid

# What a vehicle pays to enter, where the map does not say. The order gives the codes in `Board.terrain`.
TERRAIN_COST = {"open": 1.0, "woods": 2.0, "town": 3.0, "soft": 4.0, "water": float("inf")}
TERRAINS = tuple(TERRAIN_COST)
Travel = Literal["vehicle", "foot", "air"]
MAX_SIDE = 256  # rows or columns


@dataclass(frozen=True, eq=False)
class Board(Grid):
    terrain: np.ndarray  # [hexes] index into TERRAINS
    height: np.ndarray  # [hexes] whole steps above the lowest hex
    road: np.ndarray  # [hexes] bool
    cost: np.ndarray  # [hexes] movement points for a vehicle to enter; inf where nothing on the ground can

    def __post_init__(self) -> None:
        # Fixed types make the fingerprint the same wherever the arrays came from.
        for name, dtype in (("terrain", "i1"), ("height", "<i2"), ("road", "?"), ("cost", "<f4")):
            object.__setattr__(self, name, np.array(getattr(self, name), dtype=dtype).reshape(self.size))

    def has(self, terrain: str) -> np.ndarray:
        """[hexes] bool"""
        return self.terrain == TERRAINS.index(terrain)

    @cached_property
    def cover(self) -> np.ndarray:
        """[hexes] bool: town and woods, which block lines of sight and shorten ranges."""
        return self.has("town") | self.has("woods")
