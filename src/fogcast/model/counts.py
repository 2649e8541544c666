"""What replays say of each side's play. Counting takes no training."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..belief.positions import Track, stage_starts
from ..errors import FogcastError
from ..game import SIDES, Scenario, Side
from . import habits, plans
from .habits import Habits, legs_in
from .plans import Plans

GAMES_AT_ONCE = 200  # enough to pay for NumPy's overhead, and few enough to keep memory flat


@dataclass(frozen=True, eq=False)
class SideCounts:
    plans: Plans
    habits: Habits

    @cached_property
    def games(self) -> float:
        return float(self.plans.weight.sum())


class Counts(dict[Side, SideCounts]):
    """Of the listed pieces only. Each game's stage-by-stage track is in here, so it is as private as the games."""

    @classmethod
    def of(cls, scenario: Scenario, games: Iterable[Track] = ()) -> "Counts":
        listed = sum(piece.listed for piece in scenario.pieces)  # they come first
        starts = [np.zeros((0, scenario.stages + 2, listed), np.int32)]
        legs = {side: [np.zeros((0, 5), np.int32)] for side in SIDES}
        remaining = iter(games)
        while batch := list(itertools.islice(remaining, GAMES_AT_ONCE)):
            starts.append(np.stack([stage_starts(scenario, game)[:, :listed] for game in batch]))
            for side in SIDES:
                legs[side].append(legs_in(scenario, batch, side))
        counts, everyone = cls(), np.concatenate(starts)
        for side, roster in scenario.rosters.items():
            columns = roster.columns[[piece.listed for piece in roster.pieces]]
            its_habits = Habits.of(np.concatenate(legs[side]), scenario.board.size)
            counts[side] = SideCounts(Plans.of(everyone[:, :, columns]), its_habits)
        return counts

    def plus(self, newer: "Counts") -> "Counts":
        return Counts(
            (side, SideCounts(each.plans.plus(newer[side].plans), each.habits.plus(newer[side].habits)))
            for side, each in self.items()
        )

    def arrays(self) -> dict[str, np.ndarray]:
        """For a file. Column by column, the sorted tables compress to a fraction."""
        arrays = {}
        for side, each in self.items():
            arrays[f"{side}_plans"] = each.plans.entries.T.copy()
            arrays[f"{side}_weights"] = each.plans.weight
            arrays[f"{side}_habits"] = each.habits.entries.T.copy()
        return arrays

    @classmethod
    def from_arrays(cls, scenario: Scenario, arrays: Mapping[str, np.ndarray]) -> "Counts":
        counts, size, stages = cls(), scenario.board.size, scenario.stages + 2
        for side, roster in scenario.rosters.items():
            weight = np.asarray(arrays[f"{side}_weights"], np.float32).ravel()
            limits = {plans.PLAN: len(weight), plans.STAGE: stages, plans.PIECE: len(roster), plans.HEX: size}
            its_plans = _table(arrays[f"{side}_plans"], 5, limits)
            limits = {habits.KIND: len(roster), habits.FROM: size, habits.TO: size, habits.STAGE: stages}
            its_habits = _table(arrays[f"{side}_habits"], 6, limits)
            counts[side] = SideCounts(Plans(its_plans, weight), Habits(its_habits, size))
        return counts


ARRAY_NAMES = tuple(f"{side}_{name}" for side in SIDES for name in ("plans", "weights", "habits"))


def _table(saved: np.ndarray, columns: int, limits: dict[int, int]) -> np.ndarray:
    """[entries, columns] from its saved form, each column in `limits` being below its limit."""
    fits = saved.ndim == 2 and len(saved) == columns and saved.dtype.kind == "i" and saved.min(initial=0) >= 0
    if not fits or any(saved[column].max(initial=-1) >= limit for column, limit in limits.items()):
        raise FogcastError("these counts are not of this scenario")
    return saved.T.copy()
