"""The map."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from .grid import Grid

# What a vehicle pays to enter, where the map does not say. The order gives the codes in `Board.terrain`.
TERRAIN_COST = {"open": 1.0, "woods": 2.0, "town": 3.0, "soft": 4.0, "water": float("inf")}
TERRAINS = tuple(TERRAIN_COST)
COVERING = ("woods", "town")
MISSING = -1  # the terrain of a hex that a ragged map lacks
Travel = Literal["vehicle", "foot", "air"]
TRAVELS: tuple[Travel, ...] = get_args(Travel)
MAX_SIDE = 256  # rows or columns

# Fixed types make a scenario's fingerprint the same wherever the arrays came from.
REQUIRED_ARRAYS = {"terrain": "i1", "height": "<i2", "road": "?", "cost": "<f4"}
OPTIONAL_ARRAYS = {"cover": "?", "foot_cost": "<f4", "air_cost": "<f4"}


@dataclass(frozen=True, eq=False)
class Board(Grid):
    """An optional array that is left out is filled in from `usual`."""

    terrain: np.ndarray  # [hexes] index into `terrains`, or MISSING
    height: np.ndarray  # [hexes] whole steps above the lowest hex
    road: np.ndarray  # [hexes] bool
    cost: np.ndarray  # [hexes] movement points for a vehicle to enter; inf where it cannot
    terrains: tuple[str, ...] = TERRAINS  # the built-in names, then the map's own
    cover: Any = None  # [hexes] bool: blocks lines of sight and shortens ranges
    foot_cost: Any = None  # [hexes]
    air_cost: Any = None  # [hexes]
    # [hexes, 6] what a vehicle pays for each step out of a hex, slopes included, where rivers and roads run between
    # hexes. It replaces `cost`, which then only says where a vehicle can stand.
    step_cost: np.ndarray | None = None

    def __post_init__(self) -> None:
        for name, dtype in REQUIRED_ARRAYS.items():
            self._set(name, getattr(self, name), dtype)
        for name, dtype in OPTIONAL_ARRAYS.items():
            given = getattr(self, name)
            self._set(name, self.usual(name) if given is None else given, dtype)
        for travel in TRAVELS:
            self.entry_cost(travel)[~self.exists] = np.inf
        if self.step_cost is not None:
            object.__setattr__(self, "step_cost", np.array(self.step_cost, "<f4").reshape(self.size, 6))

    def _set(self, name: str, values: Any, dtype: str) -> None:
        object.__setattr__(self, name, np.array(values, dtype).reshape(self.size))

    def usual(self, name: str) -> np.ndarray:
        """[hexes] what one of the optional arrays holds where the map does not say."""
        if name == "cover":
            return np.isin(self.terrain, [TERRAINS.index(each) for each in COVERING])
        passable = self.exists & np.isfinite(self.cost) if name == "foot_cost" else self.exists
        return np.where(passable, 1, np.inf)

    @cached_property
    def exists(self) -> np.ndarray:
        return self.terrain != MISSING

    def has(self, terrain: str) -> np.ndarray:
        """[hexes] bool"""
        return self.terrain == self.terrains.index(terrain)

    def entry_cost(self, travel: Travel) -> np.ndarray:
        """[hexes] inf where a piece that travels so cannot stand."""
        return {"vehicle": self.cost, "foot": self.foot_cost, "air": self.air_cost}[travel]

    def passable(self, travel: Travel) -> np.ndarray:
        """[hexes] bool"""
        return np.isfinite(self.entry_cost(travel))
