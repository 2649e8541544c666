"""Lines of sight from many hexes at once, held sparsely so that nothing grows with the square of the map."""

from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..board import ALWAYS, Board, Vision
from ..game import Piece, Scenario

CACHED_LINES = 8_000_000  # for one rule of sight on one map; each takes six bytes
LINES_AT_ONCE = 3_000_000  # the most that one answer may look along
ALWAYS_EXACT = 600  # hexes; a belief on no more than these is never thinned
FAINT = 1e-4  # hexes less likely than this are pooled
EVEN_SPREAD = 0.7548776662, 0.5698402910  # steps whose multiples fill the plane evenly: the R2 sequence

# A line's code holds all that fire and concealment depend on: distance * PER_HEX + COVERED + CERTAIN.
CERTAIN, COVERED, PER_HEX = 1, 2, 4  # CERTAIN: even a concealed piece is seen
CODES = np.arange(PER_HEX * 512)  # no two hexes of a map are further apart


class Lines(NamedTuple):
    """From each of some hexes, the hexes in sight."""

    starts: np.ndarray  # [origins + 1] where each origin's lines begin
    ends: np.ndarray  # [lines] the flat hex in sight
    codes: np.ndarray  # [lines]

    def totals(self, values: np.ndarray) -> np.ndarray:
        """[origins] the sum of `values` [lines] over each origin's lines; for bools, whether any is true."""
        totals, has_lines = np.zeros(len(self.starts) - 1, values.dtype), np.diff(self.starts) > 0
        totals[has_lines] = np.add.reduceat(values, self.starts[:-1][has_lines], dtype=values.dtype)
        return totals


class _Cache:
    def __init__(self) -> None:
        self.by_eyes: dict[Hashable, dict[int, tuple[np.ndarray, np.ndarray]]] = {}  # origin -> ends, codes
        self.lines = 0


_caches: "WeakKeyDictionary[Vision, _Cache]" = WeakKeyDictionary()


def eyes(piece: Piece) -> Hashable:
    """Equal for pieces that see alike."""
    return piece.travel == "air", tuple(sorted(piece.ranges.items()))


def sight_range(scenario: Scenario, sight: str, observer: Piece, seen_as: str) -> int:
    return observer.ranges.get(seen_as, scenario.vision(sight).sight.ranges[seen_as])


def lines_from(scenario: Scenario, sight: str, observer: Piece, seen_as: str, origins: np.ndarray) -> Lines:
    """Where `observer` would see a piece of the class `seen_as`, from each of the flat `origins`."""
    vision, board = scenario.vision(sight), scenario.board
    cache = _caches.get(vision)
    if cache is None or cache.lines > CACHED_LINES:
        cache = _caches[vision] = _Cache()
    known = cache.by_eyes.setdefault((eyes(observer), seen_as), {})
    wanted = origins.tolist()
    for origin in set(wanted).difference(known):
        levels = scenario.watched_by(observer, origin, sight)[scenario.classes.index(seen_as)]
        ends = np.flatnonzero(levels)
        codes = board.distance(origin, ends) * PER_HEX + board.cover[ends] * COVERED + (levels[ends] == ALWAYS)
        known[origin] = ends.astype(np.int32), codes.astype(np.uint16)
        cache.lines += len(ends)
    if not wanted:
        return Lines(np.zeros(1, np.int32), np.empty(0, np.int32), np.empty(0, np.uint16))
    all_ends, all_codes = zip(*map(known.__getitem__, wanted))
    starts = np.cumsum([0, *map(len, all_ends)], dtype=np.int32)
    return Lines(starts, np.concatenate(all_ends), np.concatenate(all_codes))


def thinned(board: Board, weights: np.ndarray, full_range: int) -> tuple[np.ndarray, np.ndarray]:
    """The hexes [origins] from which to look, and their weights [pieces, origins], for `weights` [pieces, hexes].

    Likely hexes are kept as they are. Of the faint ones, evenly spaced hexes stand in for their neighbours.
    """
    importance = weights.sum(axis=0, dtype=np.float64)
    origins = np.flatnonzero(importance)
    if len(origins) <= ALWAYS_EXACT:
        return origins, weights[:, origins]
    in_range = min(3 * full_range * (full_range + 1) + 1, len(importance))
    faint = FAINT
    while (kept := np.minimum(importance / faint, 1)).sum() > LINES_AT_ONCE / in_range:
        faint *= 1.5
    # The same hexes stand in from one belief to the next, so their lines are seldom worked out anew.
    origins = np.flatnonzero(kept > (board.line * EVEN_SPREAD[0] + board.q * EVEN_SPREAD[1]) % 1)
    is_faint = kept[origins] < 1
    chosen = weights[:, origins] / kept[origins].astype(np.float32)
    pooled = weights @ (kept < 1).astype(np.float32)  # [pieces] what the stand-ins must add up to
    chosen[:, is_faint] *= (pooled / np.maximum(chosen[:, is_faint].sum(axis=1), np.float32(1e-30)))[:, None]
    return origins, chosen
