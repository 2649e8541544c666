"""Where pieces of one kind went next, from each hex."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from ..belief.positions import Track
from ..game import Scenario, Side
from ..game.pieces import MAX_STAGES

KIND, LEG, FROM, TO, STAGE, COUNT = range(6)
# A leg runs to the end of a move from its start, or from a hex on its way; or it is one step, of no stage.
LEGS = WHOLE, REST, STEP = range(3)
NEARBY = np.exp(-np.arange(MAX_STAGES + 2) / 1.5)  # the weight of a move made so many stages away


def legs_in(scenario: Scenario, games: Sequence[Track], side: Side) -> np.ndarray:
    """[legs, 5] for each listed piece and own stage: a row from its start, and two for each hex that it entered."""
    roster = scenario.rosters[side]
    listed = [piece.listed for piece in roster.pieces]
    stage = np.concatenate([game.stage for game in games])
    hexes = np.concatenate([game.hexes for game in games])[:, roster.columns[listed]]  # [frames, pieces]
    opening = np.diff(stage, prepend=0) != 0  # [frames] the first of its stage
    opening[np.cumsum([len(game.stage) for game in games[:-1]], dtype=np.intp)] = True
    stage_end = np.append(np.flatnonzero(opening)[1:], len(stage))[np.cumsum(opening) - 1] - 1
    may_move = np.array([scenario.moves(side, each) for each in range(scenario.stages + 1)])[stage]

    entered = np.diff(hexes, axis=0, prepend=hexes[:1]) != 0
    frame, piece = np.nonzero((opening[:, None] | entered) & may_move[:, None])
    here, end, kind = hexes[frame, piece], hexes[stage_end[frame], piece], roster.kind[listed][piece]
    legs = np.column_stack([kind, np.where(opening[frame], WHOLE, REST), here, end, stage[frame]])
    steps = np.column_stack([kind, np.full_like(kind, STEP), hexes[frame - 1, piece], here, np.zeros_like(kind)])
    in_play = (here >= 0) & (end >= 0)
    return np.vstack([legs[in_play], steps[in_play & ~opening[frame] & (steps[:, FROM] >= 0)]]).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Habits:
    entries: np.ndarray  # [entries, 6] sorted
    size: int  # hexes

    @classmethod
    def of(cls, legs: np.ndarray, size: int, counts: np.ndarray | None = None) -> "Habits":
        """From `legs` [legs, 5], each made `counts` [legs] times, or once."""
        shape = tuple(legs.max(axis=0, initial=0).astype(np.int64) + 1)
        distinct, which = np.unique(np.ravel_multi_index(tuple(legs.T), shape), return_inverse=True)
        totals = np.bincount(which, counts, len(distinct))
        return cls(np.column_stack([*np.unravel_index(distinct, shape), totals]).astype(np.int32), size)

    def plus(self, newer: "Habits") -> "Habits":
        entries = np.vstack([self.entries, newer.entries])
        return Habits.of(entries[:, :COUNT], self.size, entries[:, COUNT])

    @cached_property
    def _keys(self) -> np.ndarray:
        kind, leg, start = self.entries[:, :TO].astype(np.int64).T
        return (kind * len(LEGS) + leg) * self.size + start

    def rows(self, kind: int, leg: int) -> np.ndarray:
        """[entries, 6] of one kind and leg."""
        first = (kind * len(LEGS) + leg) * self.size
        return self.entries[slice(*self._keys.searchsorted([first, first + self.size]))]

    def matrix(self, kinds: np.ndarray, leg: int) -> csr_matrix:
        """[from, to] how often pieces of `kinds` made such a leg, at any stage."""
        rows = self.entries[np.isin(self.entries[:, KIND], kinds) & (self.entries[:, LEG] == leg)]
        return csr_matrix((rows[:, COUNT].astype(np.float32), (rows[:, FROM], rows[:, TO])), (self.size, self.size))

    def spread(
        self, kinds: np.ndarray, on_the_way: np.ndarray, origins: np.ndarray, chances: np.ndarray, stage: int
    ) -> np.ndarray:
        """[2, pieces, hexes] where moves from `origins` [pieces, origins] ended: near `stage`, and at any stage."""
        legs = np.where(on_the_way, REST, WHOLE)
        keys = ((kinds * len(LEGS) + legs)[:, None] * self.size + origins).ravel()
        first = self._keys.searchsorted(keys)
        lengths = self._keys.searchsorted(keys, "right") - first
        origin = np.arange(len(keys)).repeat(lengths)  # [found] which of `keys` each entry belongs to
        found = np.arange(len(origin)) + (first - lengths.cumsum() + lengths).repeat(lengths)
        ends, stages, counts = self.entries.take(found, axis=0).T[TO:]
        cells = origin // origins.shape[1] * self.size + ends
        spreads = np.empty((2, len(kinds) * self.size), np.float32)
        for spread, weights in zip(spreads, (counts * NEARBY.take(np.abs(stages - stage)), counts)):
            # The added count shrinks the word of an origin that few games reached.
            scale = chances.ravel() / (np.bincount(origin, weights, len(keys)) + 1)
            spread[:] = np.bincount(cells, weights * scale.take(origin), len(spread))
        return spreads.reshape(2, len(kinds), self.size)
