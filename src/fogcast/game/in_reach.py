"""Whether many moves at once are in reach."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

if TYPE_CHECKING:
    from ..board.reach import Reach

ROOM = 2_000_000  # moves that are kept for one `Reach`
NO_SLOT = -1


class _Moves:
    """The legal moves from the origins met so far, each as `slot * hexes + destination`.

    Origins get their slots in turn, so adding one keeps the array sorted.
    """

    def __init__(self, hexes: int) -> None:
        self.hexes = hexes
        self.slots = np.full(hexes, NO_SLOT, np.int64)
        self.keys = np.empty(ROOM, np.int64)
        self.origins = self.length = 0

    def add(self, origin: int, destinations: np.ndarray) -> None:
        if self.length + len(destinations) <= ROOM:
            self.slots[origin] = self.origins
            self.keys[self.length : self.length + len(destinations)] = self.slots[origin] * self.hexes
            self.keys[self.length : self.length + len(destinations)] += destinations
            self.origins += 1
            self.length += len(destinations)


_known: "WeakKeyDictionary[Reach, _Moves]" = WeakKeyDictionary()


def in_reach(reach: "Reach", origins: np.ndarray, destinations: np.ndarray) -> np.ndarray:
    """[moves] bool: `reach.allows` for each pair of flat hexes."""
    if not len(origins):
        return np.zeros(0, bool)
    if reach not in _known:
        _known[reach] = _Moves(reach.movement.board.size)
    moves = _known[reach]
    for origin in sorted(set(origins[moves.slots[origins] == NO_SLOT].tolist())):
        moves.add(origin, reach.of(origin).hexes)
    slots = moves.slots[origins]
    keys, wanted = moves.keys[: moves.length], slots * moves.hexes + destinations
    allowed = keys.take(keys.searchsorted(wanted), mode="clip") == wanted
    for move in np.flatnonzero(slots == NO_SLOT):  # those that found no room
        allowed[move] = reach.allows(int(origins[move]), int(destinations[move]))
    return allowed
