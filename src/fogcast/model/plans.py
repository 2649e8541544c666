"""A mixture of plans. The opponent follows one, for all its pieces; what we see tells which."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..belief.knowledge import Knowledge
from ..board import Board

RECENCY = 0.6  # the weight of one of an opponent's games, against the one after it
FORGET = 0.7  # of the evidence, at each move: players leave their plans
OTHERS_COUNT = 0.5  # the weight of other pieces' evidence, against a piece's own
MOST_OTHERS = 6  # however many pieces there are, the others together count for no more than so many
PLAN, STAGE, PIECE, HEX, COUNT = range(5)


class Places(NamedTuple):
    """The entries of one stage."""

    starts: list[int]  # [pieces + 1] where each piece's entries begin
    piece: np.ndarray  # [entries] ascending
    hex: np.ndarray  # [entries]
    cell: np.ndarray  # [entries] place in an array of [pieces, plans]
    share: np.ndarray  # [entries] of that piece's games in that plan


@dataclass(frozen=True, eq=False)
class Plans:
    entries: np.ndarray  # [entries, 5] how many games of a plan had a piece on a hex as a stage began; by stage
    weight: np.ndarray  # [plans] before any evidence

    @classmethod
    def of(cls, starts: np.ndarray) -> "Plans":
        """Each of the games `starts` [games, stages + 2, pieces] is a plan."""
        stage, game, piece = np.nonzero(starts.transpose(1, 0, 2) >= 0)
        entries = np.column_stack([game, stage, piece, starts[game, stage, piece], np.ones_like(game)])
        return cls(entries.astype(np.int32), np.ones(len(starts), np.float32))

    def latest_first(self) -> "Plans":
        """For one player's games, oldest first: the latest count most."""
        weight = (RECENCY ** np.arange(len(self.weight))[::-1]).astype(np.float32)
        entries = self.entries.copy()
        entries[:, COUNT] = np.ceil(100 * weight[entries[:, PLAN]])
        return Plans(entries, weight)

    def plus(self, newer: "Plans") -> "Plans":
        if not len(newer.entries):
            return self
        renumbered = newer.entries.copy()
        renumbered[:, PLAN] += len(self.weight)
        entries = np.vstack([self.entries, renumbered])
        weight = np.concatenate([self.weight, newer.weight])
        return Plans(entries[entries[:, STAGE].argsort(kind="stable")], weight)

    def between(self, first: int, last: int) -> np.ndarray:
        """[entries, 5] of the stages from `first` to `last`."""
        return self.entries[slice(*np.searchsorted(self._stage_column, [first, last + 1]))]

    @cached_property
    def _stage_column(self) -> np.ndarray:
        return self.entries[:, STAGE].copy()

    @cached_property
    def _stages(self) -> dict[int, Places]:
        return {}

    def _places(self, stage: int) -> Places:
        if stage not in self._stages:
            rows = self.between(stage, stage)
            rows = rows[rows[:, PIECE].argsort(kind="stable")]
            piece, hex = rows[:, PIECE].astype(np.intp), rows[:, HEX].astype(np.intp)
            starts = piece.searchsorted(np.arange(piece.max(initial=-1) + 2)).tolist()
            cell = piece * len(self.weight) + rows[:, PLAN]
            share = rows[:, COUNT] / np.bincount(cell, rows[:, COUNT])[cell]
            self._stages[stage] = Places(starts, piece, hex, cell, share)
        return self._stages[stage]

    def fit(self, now: Knowledge, miss: np.ndarray, passed: Mapping[int, int]) -> np.ndarray:
        """[pieces, plans] the log-likelihood of `now`, given that pieces in `passed` were seen there on their way."""
        shape, board, known = (len(miss), len(self.weight)), now.perspective.board, now.known
        starts, piece, hex, cell, share = self._places(now.stage)
        if not len(piece):
            return np.zeros(shape)
        likelihood = miss.take(piece * board.size + hex) + 0.1
        for seen, seen_at in {**passed, **known}.items():
            if seen + 1 < len(starts):
                its = slice(starts[seen], starts[seen + 1])
                distance = _distances(board, seen_at).take(hex[its])
                closeness = np.exp(distance / -1.5) if seen in known else likelihood[its] * np.exp(distance / -3)
                likelihood[its] = closeness + 0.02
        fit = np.bincount(cell, share * likelihood, shape[0] * shape[1]).reshape(shape)
        # A plan with no game left at this stage gains and loses nothing; nor does a piece that we do not follow.
        counts = fit > 0
        typical = np.maximum(fit.sum(axis=1), 1e-9) / np.maximum(counts.sum(axis=1), 1)
        counts[list(set(range(len(miss))).difference(now.followed()))] = False
        return np.log(np.where(counts, fit / typical[:, None], 1))

    def predict(self, own: np.ndarray, stage: int, size: int, listed: int) -> tuple[np.ndarray, np.ndarray]:
        """[pieces, hexes] as `stage` begins, given each piece's `own` evidence [pieces, plans] about the plans.

        Also [pieces] how well the likely plans fit, as a log-likelihood.
        """
        _, piece, hex, cell, share = self._places(stage)
        if not len(piece):
            return np.zeros((len(own), size), np.float32), np.zeros(len(own))
        evidence = own + (own.sum(axis=0) - own) * (OTHERS_COUNT * min(1, MOST_OTHERS / listed))
        best = evidence.max(axis=1, keepdims=True)
        weights = self.weight * np.exp(evidence - best)
        total = weights.sum(axis=1, keepdims=True)
        mixed = np.bincount(piece * size + hex, (weights / total).take(cell) * share, len(own) * size)
        return mixed.astype(np.float32).reshape(-1, size), (best + np.log(total / self.weight.sum()))[:, 0]


@lru_cache(64)
def _distances(board: Board, hex: int) -> np.ndarray:
    """[hexes] A sighting is weighed at each look at a move, and again at the next move."""
    return board.distances_from(hex).astype(np.int16)
