"""What the training games say of each side's play, as aggregate counts."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fogcast.belief.knowledge import normalised
from fogcast.belief.positions import stage_starts
from fogcast.errors import FogcastError
from fogcast.files import atomic, read_arrays
from fogcast.game import SIDES, Game, Scenario, Side
from fogcast.model.habits import Habits, moves_in
from fogcast.model.plans import COUNT, HEX, PIECE, STAGE, Plans

CACHE_BYTES = 16 * 2**20
USUAL = ("now", "twins", "earlier", "later", "late game", "nearby")


class Record(NamedTuple):
    """The little of one side's game that priors count."""

    starts: np.ndarray  # [stages + 2, pieces]
    moves: np.ndarray  # [moves, 5]

    @classmethod
    def of(cls, scenario: Scenario, game: Game, side: Side) -> "Record":
        return cls(stage_starts(scenario, game)[:, scenario.rosters[side].columns], moves_in(scenario, game, side))


class SidePriors:
    def __init__(
        self, scenario: Scenario, side: Side, plans: Plans, habits: Habits, cache_bytes: int = CACHE_BYTES
    ) -> None:
        self.scenario, self.roster, self.plans, self.habits = scenario, scenario.rosters[side], plans, habits
        self.usual = lru_cache(max(cache_bytes // (4 * len(USUAL) * len(self.roster) * scenario.board.size), 1))(
            self._usual
        )

    @classmethod
    def remembered(cls, scenario: Scenario, side: Side, games: Sequence[Game]) -> "SidePriors":
        """The same counts for one player's games, oldest first. There is one of these for each game in play."""
        starts, moves = zip(*(Record.of(scenario, game, side) for game in games))
        return cls(
            scenario, side, Plans.remembered(np.stack(starts)), Habits.of(np.concatenate(moves), scenario.board.size), 0
        )

    def _counts(self, first: int, last: int) -> np.ndarray:
        """[pieces, hexes] over stages `first` to `last`."""
        entries, size = self.plans.entries, self.scenario.board.size
        rows = entries[slice(*np.searchsorted(entries[:, STAGE], [first, last + 1]))]
        counts = np.bincount(rows[:, PIECE] * size + rows[:, HEX], rows[:, COUNT], len(self.roster) * size)
        return counts.astype(np.float32).reshape(-1, size)

    def _usual(self, stage: int) -> np.ndarray:
        """[USUAL, pieces, hexes] where each piece is as `stage` begins, and five smoother relatives of that."""
        kind, turn, stages = self.roster.kind, len(self.scenario.turns), self.scenario.stages
        now = self._counts(stage, stage)
        twins = ((kind[:, None] == kind) & ~np.eye(len(kind), dtype=bool)).astype(np.float32)
        late = (twins + np.eye(len(kind), dtype=np.float32) + np.float32(0.2)) @ self._counts(
            stages // 3 + 1, stages + 1
        )
        nearby = np.pad(now + twins @ now / 2, ((0, 0), (0, 1)))[:, self.scenario.board.neighbours].sum(axis=2)
        earlier, later = self._counts(stage - turn, stage - turn), self._counts(stage + turn, stage + 2 * turn)
        return normalised(np.stack([now, twins @ now, earlier, later, late, nearby]))


class Priors(dict[Side, SidePriors]):
    @classmethod
    def fit(
        cls, scenario: Scenario, records: Sequence[dict[Side, Record]], seed: int, inherited: "Priors | None" = None
    ) -> "Priors":
        """Count `records`, on top of the counts of a model that is being adapted."""
        priors, rng, size = cls(), np.random.default_rng(seed), scenario.board.size
        for side in SIDES:
            shape = (len(records), scenario.stages + 2, len(scenario.rosters[side]))
            starts = np.array([record[side].starts for record in records], np.int32).reshape(shape)
            plans = Plans.clustered(starts, scenario.board.centres, scenario.contact + 3, rng)
            habits = Habits.of(
                np.concatenate([np.zeros((0, 5), np.int32), *(record[side].moves for record in records)]), size
            )
            if inherited:
                plans, habits = inherited[side].plans.plus(plans), inherited[side].habits.plus(habits)
            priors[side] = SidePriors(scenario, side, plans, habits)
        return priors

    def save(self, path: Path) -> None:
        arrays: dict = {}
        for side, each in self.items():
            # Column by column, the sorted tables compress to a fraction.
            arrays |= {f"{side}_plans": each.plans.entries.T.copy(), f"{side}_habits": each.habits.entries.T.copy()}
            arrays[f"{side}_weights"] = each.plans.weight
        with atomic(path) as scratch:
            np.savez_compressed(scratch, **arrays)

    @classmethod
    def load(cls, path: Path, scenario: Scenario) -> "Priors":
        priors = cls()
        try:
            for side in SIDES:
                arrays = read_arrays(path, (f"{side}_{name}" for name in ("plans", "weights", "habits")))
                plans, weights, habits = (array.T.copy() for array in arrays.values())
                priors[side] = SidePriors(scenario, side, Plans(plans, weights), Habits(habits, scenario.board.size))
        except (OSError, KeyError, ValueError) as error:
            raise FogcastError(f"{path}: missing or damaged ({error})") from None
        return priors
