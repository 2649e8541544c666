"""Who sees what from where."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np

from ..errors import require_length, require_within
from .line import Outline, clear_lines
from .terrain import Board

UNWATCHED, UNLESS_CONCEALED, ALWAYS = 0, 1, 2  # how well a hex is watched
MAX_RANGE = 60
MAX_CLASSES = 8
CACHE_BYTES = 96 * 2**20


def check_ranges(ranges: Mapping[str, int]) -> None:
    for name, hexes in ranges.items():
        require_within(f"ranges.{name}", hexes, 0, MAX_RANGE)


@dataclass(frozen=True)
class Sight:
    """One rule of sight."""

    ranges: dict[str, int] = field(default_factory=lambda: {"vehicle": 25, "infantry": 10})  # by the target's class
    outline: Outline = "hex"
    halved_by_cover_at: Literal["target", "observer", "neither"] = "target"
    concealment_halves: bool = True
    exposed_from_above: tuple[str, ...] = ("vehicle",)  # classes that cannot conceal themselves from a higher observer
    hides_passengers: bool = False
    window: tuple[int, int] | None = None  # rows and columns around the observer, both ends included
    blind_rows: int = 0  # observers above this row see nothing

    def __post_init__(self) -> None:
        require_length("ranges", self.ranges, 1, MAX_CLASSES)
        check_ranges(self.ranges)


class Vision:
    """A rule of sight on a board, cached by observer. `recorded` overrides the rule for the hexes that it has."""

    def __init__(self, board: Board, sight: Sight, recorded: Mapping[int, np.ndarray] | None = None) -> None:
        self.board, self.sight = board, sight
        self.classes = tuple(sight.ranges)
        self.ranges = tuple(sight.ranges.values())
        self.recorded = recorded or {}  # observer -> [classes, hexes] bool
        self.levels = lru_cache(CACHE_BYTES // (len(self.classes) * board.size))(self._levels)
        self.watchers = lru_cache(CACHE_BYTES // (8 * board.size))(self._watchers)

    def _levels(self, observer: int, ranges: tuple[int, ...], airborne: bool) -> np.ndarray:
        """[classes, hexes] UNWATCHED, UNLESS_CONCEALED or ALWAYS."""
        if observer in self.recorded:
            return self.recorded[observer] * np.uint8(ALWAYS)
        board, sight = self.board, self.sight
        distance = board.distances_from(observer)
        clear = board.exists.copy() if airborne else clear_lines(board, observer, max(ranges), sight.outline)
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

    def _watchers(self, target: int, full_range: int, airborne: bool) -> np.ndarray:
        """[hexes] bool: where an observer with `full_range` would see an unconcealed piece on `target`.

        Lines run both ways, so one look from the target serves for every observer.
        """
        board, sight = self.board, self.sight
        clear = board.exists if airborne else clear_lines(board, target, full_range, sight.outline)
        covered = {"target": board.cover[target], "observer": board.cover & ~board.road, "neither": 0}
        reach = np.maximum(full_range >> covered[sight.halved_by_cover_at], min(full_range, 1))
        return clear & (board.distances_from(target) <= reach)
