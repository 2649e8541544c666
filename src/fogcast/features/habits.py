"""Where pieces of one kind went next, from each hex."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fogcast.game import GONE, Game, Scenario, Side

KIND, ON_THE_WAY, FROM, TO, STAGE, COUNT = range(6)
NEARBY = np.exp(-np.arange(1002) / 1.5)  # the weight of a move made so many stages away


def moves_in(scenario: Scenario, game: Game, side: Side) -> np.ndarray:
    """[moves, 5] for each piece and stage: one row from its start, and one from each hex that it entered."""
    roster = scenario.rosters[side]
    hexes = game.hexes[:, roster.columns]
    end, own_stage, opening = hexes[game.stage_end()], game.own_stage(scenario, side), game.opening()
    entered = np.diff(hexes, axis=0, prepend=hexes[:1]) != 0
    frame, piece = np.nonzero((opening[:, None] | entered) & own_stage[:, None] & (end != GONE))
    return np.column_stack(
        [roster.kind[piece], ~opening[frame], hexes[frame, piece], end[frame, piece], game.stage[frame]]
    ).astype(np.int32)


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
        return (self.entries[:, KIND].astype(np.int64) * 2 + self.entries[:, ON_THE_WAY]) * self.size + self.entries[
            :, FROM
        ]

    def spread(
        self, kinds: np.ndarray, on_the_way: np.ndarray, origins: np.ndarray, chances: np.ndarray, stage: int
    ) -> np.ndarray:
        """[2, pieces, hexes] where moves from `origins` [pieces, origins] ended: near `stage`, and at any stage."""
        keys = ((kinds * 2 + on_the_way)[:, None] * self.size + origins).ravel()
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
