"""Who sees what from where."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fogcast.board.line import Outline, clear_lines
from fogcast.board.terrain import Board

HIDDEN, UNLESS_CONCEALED, ALWAYS = 0, 1, 2  # how well a hex is watched
MAX_RANGE = 60
CACHE_BYTES = 96 * 2**20
Range = Annotated[int, Field(ge=0, le=MAX_RANGE)]


class Sight(BaseModel):
    """One rule of sight."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    ranges: dict[str, Range] = Field({"vehicle": 25, "infantry": 10}, min_length=1, max_length=8)  # by target's class
    outline: Outline = "hex"
    halved_by_cover_at: Literal["target", "observer", "neither"] = "target"
    concealment_halves: bool = True
    exposed_from_above: tuple[str, ...] = ("vehicle",)  # classes that cannot conceal themselves from a higher observer
    hides_passengers: bool = False
    window: tuple[int, int] | None = None  # rows and columns around the observer, both ends included
    blind_rows: int = 0  # observers above this row see nothing


class Vision:
    """A rule of sight on a board, cached by observer. `recorded` overrides the rule for the hexes that it has."""

    def __init__(self, board: Board, sight: Sight, recorded: Mapping[int, np.ndarray] | None = None) -> None:
        self.board, self.sight = board, sight
        self.classes = tuple(sight.ranges)
        self.ranges = tuple(sight.ranges.values())
        self.recorded = recorded or {}  # observer -> [classes, hexes] bool
        self.levels = lru_cache(CACHE_BYTES // (len(self.classes) * board.size))(self._levels)

    def _levels(self, observer: int, ranges: tuple[int, ...], airborne: bool) -> np.ndarray:
        """[classes, hexes] HIDDEN, UNLESS_CONCEALED or ALWAYS."""
        if observer in self.recorded:
            return self.recorded[observer] * np.uint8(ALWAYS)
        board, sight = self.board, self.sight
        distance = board.distances_from(observer)
        clear = distance >= 0 if airborne else clear_lines(board, observer, max(ranges), sight.outline)
        if sight.window:
            for offset in (board.row - board.row[observer], board.col - board.col[observer]):
                clear &= (offset >= sight.window[0]) & (offset <= sight.window[1])
        clear &= board.row[observer] >= sight.blind_rows
        hexes = np.flatnonzero(clear)
        distance = distance[hexes]
        lower = board.height[hexes] < board.height[observer]
        covered = {
            "target": board.cover[hexes],
            "observer": board.cover[observer] and not board.road[observer],  # as in the papers' masks
            "neither": 0,
        }[sight.halved_by_cover_at]
        levels = np.zeros((len(ranges), board.size), np.uint8)
        for index, (name, full) in enumerate(zip(self.classes, ranges)):
            # Halving never takes a range below the neighbouring hexes.
            least = min(full, 1)
            reach = np.maximum(full >> covered, least)
            halved = sight.concealment_halves & ~(lower & (name in sight.exposed_from_above))
            levels[index, hexes] = (distance <= reach).astype(np.uint8) + (
                distance <= np.maximum(reach >> halved, least)
            )
        return levels
