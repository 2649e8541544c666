"""A mixture of plans. The opponent follows one, for all its pieces; what we see tells which."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fogcast.belief.knowledge import Knowledge, Move

GAMES_A_PLAN, SMALLEST_PLAN, MOST_PLANS = 5, 3, 80
RECENCY = 0.6  # the weight of one of an opponent's games, against the one after it
FORGET = 0.7  # of the evidence, at each move: players leave their plans
OTHERS_COUNT = 0.5  # the weight of other pieces' evidence, against a piece's own
PLAN, STAGE, PIECE, HEX, COUNT = range(5)


@dataclass(frozen=True, eq=False)
class Plans:
    entries: np.ndarray  # [entries, 5] how many games of a plan had a piece on a hex as a stage began; by stage
    weight: np.ndarray  # [plans] before any evidence

    @classmethod
    def of(cls, starts: np.ndarray, plan_of: np.ndarray, weight: np.ndarray) -> "Plans":
        """From games [games, stages + 2, pieces] and the plan that each belongs to [games]."""
        game, stage, piece = np.nonzero(starts >= 0)
        shape = (starts.shape[1], max(len(weight), 1), starts.shape[2], int(starts.max(initial=0)) + 1)
        keys = np.ravel_multi_index((stage, plan_of[game], piece, starts[game, stage, piece]), shape)
        unique, counts = np.unique(keys, return_counts=True)
        stage, plan, piece, hex = np.unravel_index(unique, shape)
        return cls(np.column_stack([plan, stage, piece, hex, counts]).astype(np.int32), weight.astype(np.float32))

    @classmethod
    def remembered(cls, starts: np.ndarray) -> "Plans":
        """Each of an opponent's games, oldest first, is a plan; the latest count most."""
        plans = cls.of(starts, np.arange(len(starts)), RECENCY ** np.arange(len(starts))[::-1])
        plans.entries[:, COUNT] = np.ceil(100 * plans.weight[plans.entries[:, PLAN]])
        return plans

    @classmethod
    def clustered(cls, starts: np.ndarray, centres: np.ndarray, opening: int, rng: np.random.Generator) -> "Plans":
        """Group games by their first `opening` stages. `centres` is the board's. No plan is a single game.

        Each game is in one plan only: one in several could be read back as what they have in common.
        """
        if not len(starts):
            return cls(np.zeros((0, 5), np.int32), np.ones(1, np.float32))
        games, early = len(starts), starts[:, 1 : opening + 1].reshape(len(starts), -1)
        places, present = centres[early], early >= 0
        seeds = rng.permutation(games)[: np.clip(games // GAMES_A_PLAN, 1, MOST_PLANS)]
        gaps = np.empty((games, len(seeds)))
        for column, seed in enumerate(seeds):
            apart = np.sqrt(np.minimum(np.linalg.norm(places - places[seed], axis=-1), 6))
            gaps[:, column] = np.where(present & present[seed], apart, 1.5).mean(axis=1)
        while True:
            plan_of = gaps.argmin(axis=1)
            sizes = np.bincount(plan_of, minlength=gaps.shape[1])
            if len(sizes) == 1 or sizes.min() >= SMALLEST_PLAN:
                return cls.of(starts, plan_of, sizes)
            gaps = np.delete(gaps, sizes.argmin(), axis=1)

    def plus(self, newer: "Plans") -> "Plans":
        """Both mixtures. The newer games, which are the user's own, get at least a third of the weight."""
        if not len(newer.entries):
            return self
        entries = np.vstack([self.entries, newer.entries + np.array([len(self.weight), 0, 0, 0, 0], np.int32)])
        boost = max(self.weight.sum() / newer.weight.sum() / 2, 1)
        return Plans(
            entries[entries[:, STAGE].argsort(kind="stable")], np.concatenate([self.weight, newer.weight * boost])
        )

    @cached_property
    def _stages(self) -> dict[int, tuple[np.ndarray, ...]]:
        """By stage: each entry's piece, hex, place in [pieces, plans], and share of that place's games."""
        stages: dict[int, tuple[np.ndarray, ...]] = {}
        for rows in np.split(self.entries, np.flatnonzero(np.diff(self.entries[:, STAGE])) + 1):
            if len(rows):
                piece, hex = rows[:, PIECE].astype(np.intp), rows[:, HEX].astype(np.intp)
                cell = piece * len(self.weight) + rows[:, PLAN]
                stages[int(rows[0, STAGE])] = piece, hex, cell, rows[:, COUNT] / np.bincount(cell, rows[:, COUNT])[cell]
        return stages

    def _fit(self, stage: int, now: Knowledge, miss: np.ndarray, passed: dict[int, int]) -> np.ndarray:
        """[pieces, plans] the log-likelihood of `now`, given that pieces in `passed` were seen there on their way."""
        shape = (len(miss), len(self.weight))
        if stage not in self._stages:
            return np.zeros(shape)
        piece, hex, cell, share = self._stages[stage]
        likelihood, board = miss[piece, hex] + 0.1, now.viewer.board
        if passed or now.known:
            seen_at = np.full(len(miss), -1)
            for places in (passed, now.known):
                seen_at[list(places)] = list(places.values())
            seen = np.flatnonzero(seen_at[piece] >= 0)
            exact = np.array([each in now.known for each in range(len(miss))])[piece[seen]]
            distance = board.distance(seen_at[piece[seen]], hex[seen])
            likelihood[seen] = np.where(exact, np.exp(-distance / 1.5), likelihood[seen] * np.exp(-distance / 3)) + 0.02
        fit = np.bincount(cell, share * likelihood, shape[0] * shape[1]).reshape(shape)
        # A plan with no game left at this stage gains and loses nothing.
        typical = np.maximum(fit.sum(axis=1, keepdims=True), 1e-9) / np.maximum((fit > 0).sum(axis=1, keepdims=True), 1)
        fit = np.log(np.where(fit > 0, fit / typical, 1))
        living = np.zeros((len(miss), 1))
        living[now.living()] = 1
        return fit * living

    def settle(self, earlier: np.ndarray | None, before: Knowledge, passed: dict[int, int]) -> np.ndarray:
        """[pieces, plans] all evidence up to the end of `before`, which followed the enemy's previous move."""
        fit = self._fit(before.stage, before, before.miss(), passed) if before.observed else 0
        return FORGET * (fit + (np.zeros((len(before.viewer.enemy), len(self.weight))) if earlier is None else earlier))

    def predict(
        self, settled: np.ndarray, move: Move, now: Knowledge, miss: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """[pieces, hexes] at the end of `move`; and [pieces] how well the likely plans fit, as a log-likelihood."""
        if now.stage not in self._stages:
            return np.zeros(miss.shape, np.float32), np.zeros(len(miss))
        own = settled + self._fit(now.stage, now, miss, move.during.sighted)
        # However many pieces there are, the others together count for no more than a few.
        evidence = own + (own.sum(axis=0) - own) * OTHERS_COUNT * min(1, 6 / len(own))
        best = evidence.max(axis=1, keepdims=True)
        weights = self.weight * np.exp(evidence - best)
        total = weights.sum(axis=1, keepdims=True)
        piece, hex, cell, share = self._stages[now.stage]
        mixed = np.bincount(piece * miss.shape[1] + hex, (weights / total).ravel()[cell] * share, miss.size)
        return mixed.astype(np.float32).reshape(miss.shape), (best + np.log(total / self.weight.sum()))[:, 0]
