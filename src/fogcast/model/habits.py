"""Where pieces of one kind went next, from each hex."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from fogcast.game import DESTROYED, Game, Scenario, Side

KIND, LEG, FROM, TO, STAGE, COUNT = range(6)
# A leg runs to the end of a move from its start, or from a hex on its way; or it is one step, of no stage.
LEGS = WHOLE, REST, STEP = range(3)
NEARBY = np.exp(-np.arange(1002) / 1.5)  # the weight of a move made so many stages away


def moves_in(scenario: Scenario, game: Game, side: Side) -> np.ndarray:
    """[moves, 5] for each piece and stage: a row from its start, and two for each hex that it entered."""
    roster = scenario.rosters[side]
    hexes = game.hexes[:, roster.columns]
    end, own_stage, opening = hexes[game.stage_end()], game.own_stage(scenario, side), game.opening()
    entered = np.diff(hexes, axis=0, prepend=hexes[:1]) != 0
    frame, piece = np.nonzero((opening[:, None] | entered) & own_stage[:, None] & (end != DESTROYED))
    ends = [roster.kind[piece], np.where(opening[frame], WHOLE, REST), hexes[frame, piece], end[frame, piece]]
    moves = np.column_stack([*ends, game.stage[frame]])
    on_the_way = ~opening[frame]
    steps = moves[on_the_way]
    steps[:, FROM], steps[:, TO] = hexes[frame - 1, piece][on_the_way], moves[on_the_way, FROM]
    steps[:, LEG], steps[:, STAGE] = STEP, 0
    return np.vstack([moves, steps[steps[:, FROM] != DESTROYED]]).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Habits:
    entries: np.ndarray  # [entries, 6] sorted
    size: int  # hexes

    @classmethod
    def of(cls, moves: np.ndarray, size: int) -> "Habits":
        shape = tuple(moves.max(axis=0, initial=0).astype(np.int64) + 1)
        unique, counts = np.unique(np.ravel_multi_index(tuple(moves.T), shape), return_counts=True)
        return cls(np.column_stack([*np.unravel_index(unique, shape), counts]).astype(np.int32), size)

    def plus(self, newer: "Habits") -> "Habits":
        entries = np.vstack([self.entries, newer.entries])
        return Habits.of(entries[:, :COUNT].repeat(entries[:, COUNT], axis=0), self.size)

    @cached_property
    def _keys(self) -> np.ndarray:
        kind, leg, start = self.entries[:, :TO].astype(np.int64).T
        return (kind * len(LEGS) + leg) * self.size + start

    def counts(self, kinds: np.ndarray, leg: int) -> csr_array:
        """[from, to] how often pieces of `kinds` made such a leg, at any stage."""
        rows = self.entries[np.isin(self.entries[:, KIND], kinds) & (self.entries[:, LEG] == leg)]
        return csr_array((rows[:, COUNT].astype(np.float32), (rows[:, FROM], rows[:, TO])), shape=(self.size,) * 2)

    def spread(
        self, kinds: np.ndarray, on_the_way: np.ndarray, origins: np.ndarray, chances: np.ndarray, stage: int
    ) -> np.ndarray:
        """[2, pieces, hexes] where moves from `origins` [pieces, origins] ended: near `stage`, and at any stage."""
        keys = ((kinds * len(LEGS) + np.where(on_the_way, REST, WHOLE))[:, None] * self.size + origins).ravel()
        first, last = np.searchsorted(self._keys, [keys, keys + 1])
        lengths = last - first
        origin = np.repeat(np.arange(len(keys)), lengths)
        rows = self.entries[np.arange(len(origin)) + (first - lengths.cumsum() + lengths)[origin]]
        cells = origin // origins.shape[1] * self.size + rows[:, TO]
        spreads = np.empty((2, len(kinds) * self.size), np.float32)
        for spread, weights in zip(spreads, (rows[:, COUNT] * NEARBY[np.abs(rows[:, STAGE] - stage)], rows[:, COUNT])):
            # The added count shrinks the word of an origin that few games reached.
            scale = chances.ravel() / (np.bincount(origin, weights, len(keys)) + 1)
            spread[:] = np.bincount(cells, weights * scale[origin], len(spread))
        return spreads.reshape(2, len(kinds), self.size)
