"""Who sees what from where."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import numpy as np

from ..errors import require_length, require_within
from .line import Lines, Outline, trace, within
from .sight_table import SightTable
from .terrain import Board

UNWATCHED, UNLESS_CONCEALED, ALWAYS = 0, 1, 2  # how well a hex is watched
MAX_RANGE = 60
NEVER = -1  # a piece's range against a class that it cannot see even on its own hex
MAX_CLASSES = 8
CACHE_BYTES = 96 * 2**20


def check_ranges(ranges: Mapping[str, int], least: int = NEVER) -> None:
    for name, hexes in ranges.items():
        require_within(f"ranges.{name}", hexes, least, MAX_RANGE)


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
    altitude: float = 0  # height steps at which aircraft fly; with 0, nothing blocks their sight
    flying: tuple[str, ...] = ()  # classes that are seen at that altitude
    # These two stand in for a sight table, and do nothing where there is one.
    doubtful_lines: bool = False  # whether a line on the ground that grazes an obstacle watches only UNLESS_CONCEALED
    blind_rim: tuple[int, int] = (0, 0)  # so many of the first, and last, rows and columns neither see nor are seen

    def __post_init__(self) -> None:
        require_length("ranges", self.ranges, 1, MAX_CLASSES)
        check_ranges(self.ranges, least=0)
        require_within("altitude", self.altitude, 0, 10_000)


class Vision:
    """A rule of sight on a board, cached by observer.

    `recorded` overrides the whole rule for the hexes that it has, and `table` overrides its lines.
    """

    def __init__(
        self,
        board: Board,
        sight: Sight,
        recorded: Mapping[int, np.ndarray] | None = None,
        table: SightTable | None = None,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self.board, self.sight, self.table = board, sight, table
        self.classes = tuple(sight.ranges)
        self.ranges = tuple(sight.ranges.values())
        self.recorded = recorded or {}  # observer -> [classes, hexes] bool
        self.levels = lru_cache(cache_bytes // (len(self.classes) * board.size))(self._levels)
        self.watchers = lru_cache(cache_bytes // (8 * board.size))(self._watchers)
        self._level_table = lru_cache(256)(self._tabulate)
        self._flies = np.isin(self.classes, sight.flying)  # [classes]
        self._exposed = np.isin(self.classes, sight.exposed_from_above)  # [classes]
        first, last = sight.blind_rim
        inside = (np.minimum(board.row, board.col) >= first) & (board.row < board.rows - last)
        self._within_rim = inside & (board.col < board.cols - last)  # [hexes]

    def lines(self, origin: int, radius: int, origin_flies: bool = False, others_fly: bool = False) -> Lines:
        """The clear lines from the flat hex `origin`, as far as `radius`."""
        board, sight = self.board, self.sight
        if self.table is None and (sight.altitude or not origin_flies):
            heights = origin_flies * sight.altitude, others_fly * sight.altitude
            lines = trace(board, origin, radius, sight.outline, heights, sight.doubtful_lines and not any(heights))
            if any(sight.blind_rim):
                return lines.where(self._within_rim[lines.hexes] & self._within_rim[origin])
            return lines
        hexes, distance = within(board, origin, radius)
        lines = Lines(hexes, distance, np.ones(len(hexes), bool))
        return lines if self.table is None else lines.where(self.table.clear(origin, origin_flies, others_fly)[hexes])

    def _levels(
        self, observer: int, ranges: tuple[int, ...], airborne: bool, hideouts: tuple[int, ...] = ()
    ) -> np.ndarray:
        """[classes, hexes] UNWATCHED, UNLESS_CONCEALED or ALWAYS. On `hideouts` a concealed piece is never seen."""
        if observer in self.recorded:
            return self.recorded[observer] * np.uint8(ALWAYS)
        board, sight = self.board, self.sight
        levels = np.zeros((len(ranges), board.size), np.uint8)
        if board.row[observer] < sight.blind_rows:
            return levels
        by_case = self._level_table(ranges)
        for flying in (False, True):
            classes = [place for place, full in enumerate(ranges) if self._flies[place] == flying and full != NEVER]
            if classes:
                lines = self.lines(observer, max(ranges[place] for place in classes), airborne, flying)
                lines = self._in_window(observer, lines)
                cases = self._cases(lines, observer, airborne)
                for place in classes:
                    in_range = slice(lines.distance.searchsorted(ranges[place], "right"))
                    levels[place][lines.hexes[in_range]] = by_case[place].take(cases[in_range])
        if hideouts:
            levels[:, hideouts] = np.minimum(levels[:, hideouts], UNLESS_CONCEALED)
        return levels

    def _in_window(self, observer: int, lines: Lines) -> Lines:
        if self.sight.window:
            first, last = self.sight.window
            for place in (self.board.row, self.board.col):
                offset = place[lines.hexes] - place[observer]
                lines = lines.where((offset >= first) & (offset <= last))
        return lines

    def _cases(self, lines: Lines, observer: int, airborne: bool) -> np.ndarray:
        """[lines] each one's place in a row of the level table."""
        board, sight = self.board, self.sight
        covered = {
            "target": board.cover.take(lines.hexes),
            "observer": board.cover[observer] and not board.road[observer],  # as in the papers' masks
            "neither": 0,
        }[sight.halved_by_cover_at]
        lower = (board.height.take(lines.hexes) < board.height[observer]) | (airborne and sight.altitude > 0)
        return lines.distance * 8 + covered * 4 + lower * 2 + lines.sure

    def _tabulate(self, ranges: tuple[int, ...]) -> np.ndarray:
        """[classes, cases] the level, by distance, cover, whether the target is lower, and whether the line is sure."""
        distance, covered, lower, sure = np.indices((MAX_RANGE + 1, 2, 2, 2)).reshape(4, -1)
        full = np.array(ranges)[:, None]
        least = np.minimum(full, 1)  # halving never takes a range below the neighbouring hexes
        reach = np.maximum(full >> covered, least)
        can_hide = ~((lower > 0) & self._exposed[:, None]) & ~self._flies[:, None]
        concealed_reach = np.maximum(reach >> (can_hide & self.sight.concealment_halves), least)
        return (distance <= reach).astype(np.uint8) + ((distance <= concealed_reach) & (sure > 0))

    def _watchers(self, target: int, full_range: int, airborne: bool, target_flies: bool = False) -> np.ndarray:
        """[hexes] bool: where an observer with `full_range` would see an unconcealed piece on `target`.

        Lines run both ways, so one look from the target serves for every observer.
        """
        board, sight = self.board, self.sight
        if airborne and not sight.altitude and self.table is None:
            clear = board.exists
        else:
            clear = np.zeros(board.size, bool)
            clear[self.lines(target, max(full_range, 0), target_flies, airborne).hexes] = True
        covered = {"target": board.cover[target], "observer": board.cover & ~board.road, "neither": 0}
        reach = np.maximum(full_range >> covered[sight.halved_by_cover_at], min(full_range, 1))
        return clear & (board.distances_from(target) <= reach)
