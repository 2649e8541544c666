"""The benchmark's four tasks, and the models that can answer each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fogcast.evaluation import action, exposure, win
from fogcast.evaluation.export import Columns
from fogcast.evaluation.intervals import Figures
from fogcast.evaluation.metrics import location_columns, location_result
from fogcast.evaluation.outcomes import score_view
from fogcast.evaluation.scoring import Games, ViewScorer
from fogcast.game import Game, Observation, Scenario, Side
from fogcast.model.actions import NextActions
from fogcast.model.trail import Trail
from fogcast.model.win import WinChance


class TrackersAnswers:
    """The win chance and the next action that a `Tracker` gives."""

    remembers = False

    def __init__(self, scenario: Scenario, games: Games) -> None:
        self.wins, self.actions = WinChance(scenario, games), NextActions(scenario, games)

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> Trail:
        return Trail.first(side)

    def update(self, state: Trail, observation: Observation) -> Trail:
        return state.then(observation)

    def win_chance(self, state: Trail) -> float:
        return self.wins.chance(state)

    def action_chances(self, state: Trail) -> np.ndarray:
        return self.actions.probabilities(state)


@dataclass(frozen=True)
class Task:
    name: str
    scorer: ViewScorer
    # From outcomes, the scenario, the draws' weights, and the outcomes of a model to subtract, if any.
    result: Callable[[np.ndarray, Scenario, np.ndarray, np.ndarray | None], Figures]
    columns: Columns
    lacking: str  # why some games may have no targets
    method: str = "belief"  # what a predictor must offer
    own_models: Mapping[str, Callable[[Scenario, Games], Any]] = field(default_factory=dict)  # beside the predictors

    def usual_sight(self, scenario: Scenario) -> str:
        return scenario.benchmark_sight if self.name == "location" else "game"

    def main_targets(self, outcomes: np.ndarray) -> np.ndarray:
        """Those of `outcomes` that a result's own figures are of."""
        return outcomes[outcomes["papers"]] if self.name == "location" else outcomes


_TRACKERS = {"belief": TrackersAnswers, "general": TrackersAnswers}
TASKS = {
    "location": Task(
        "location", score_view, location_result, location_columns, "no enemy piece is hidden in any scored frame"
    ),
    "exposure": Task(
        "exposure",
        exposure.score_steps,
        exposure.exposure_result,
        exposure.exposure_columns,
        "after stage 1, no piece takes a step while an enemy is hidden",
        own_models={"constant": exposure.ConstantExposure},
    ),
    "win": Task(
        "win",
        win.score_standings,
        win.win_result,
        win.win_columns,
        "none has a winner",
        "win_chance",
        _TRACKERS | {"constant": win.ConstantWin, "logistic": win.LogisticWin},
    ),
    "action": Task(
        "action",
        action.score_actions,
        action.action_result,
        action.action_columns,
        "none has a scored frame",
        "action_chances",
        _TRACKERS | {"repeat": action.RepeatedAction, "counts": action.CountedActions},
    ),
}
