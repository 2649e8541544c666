"""The win task: as a stage begins, will this side win?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fogcast.errors import FogcastError
from fogcast.evaluation.chances import EVENT, chance_columns, measure_chances, within_margin
from fogcast.evaluation.intervals import Figures, by_stage, estimate
from fogcast.evaluation.metrics import reliability
from fogcast.evaluation.outcomes import blank_outcomes, states_at
from fogcast.evaluation.scoring import Games
from fogcast.game import DESTROYED, SIDES, Game, Observation, Scenario, Side, View

STANDING = np.dtype(EVENT)
RIDGE = 1.0  # the logistic regression's penalty on each squared weight, halved, against the summed log loss
Latest = tuple[Side, Observation]


def score_standings(
    predictor: Any, scenario: Scenario, game: Game, side: Side, view: View, sight: str, history: Sequence[Game] = ()
) -> np.ndarray:
    """[stages] of STANDING; none for a game that was drawn, or whose result is not known."""
    frames = np.flatnonzero(game.opening() & (game.winner in SIDES))
    chances = [float(predictor.win_chance(state)) for state in states_at(predictor, side, view, sight, history, frames)]
    if not all(0 <= chance <= 1 for chance in chances):
        raise FogcastError(f"{type(predictor).__name__}.win_chance must return a probability from 0 to 1")
    outcomes = blank_outcomes(STANDING, game, frames)
    outcomes["chance"], outcomes["happened"] = within_margin(chances), game.winner == side
    return outcomes


def win_result(outcomes: np.ndarray, scenario: Scenario, weights: np.ndarray, against: np.ndarray | None) -> Figures:
    def measure(rows: np.ndarray) -> Figures:
        found = measure_chances(rows, weights)
        del found["rate"]  # one of a game's two views wins
        return found

    result = estimate(measure, outcomes, against) or {}
    if against is None:
        result["by_stage"] = by_stage(measure, outcomes)
        result["reliability"] = reliability(outcomes["chance"], outcomes["happened"])
    return result


def win_columns(outcomes: np.ndarray, scenario: Scenario) -> dict[str, np.ndarray]:
    return chance_columns(outcomes)


class ConstantWin:
    """The baseline: the share of the decided `games` that red won."""

    remembers = False

    def __init__(self, scenario: Scenario, games: Games) -> None:
        winners = [game.winner for game in games() if game.winner in SIDES]
        self.share = (winners.count("red") + 1) / (len(winners) + 2)

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> Latest:
        return side, Observation(1, {})

    def update(self, state: Latest, observation: Observation) -> Latest:
        return state[0], observation

    def win_chance(self, state: Latest) -> float:
        red = self.red_wins(*state)
        return red if state[0] == "red" else 1 - red

    def red_wins(self, side: Side, observation: Observation) -> float:
        return self.share


class LogisticWin(ConstantWin):
    """A regression on the value of the pieces alive, who holds each objective, the stage, and products with it."""

    def __init__(self, scenario: Scenario, games: Games) -> None:
        self.scenario = scenario
        values = np.array([piece.value * piece.strength for piece in scenario.pieces])
        sides = np.array([piece.side for piece in scenario.pieces])
        self._worth = np.stack([values * (sides == side) for side in SIDES]) / max(values.mean(), 1e-9)
        rows, red_won = [], []
        for game in games():
            for frame in np.flatnonzero(game.opening() & (game.winner in SIDES)):
                rows.append(self._features(game.stage[frame], game.hexes[frame] == DESTROYED, game.holders[frame]))
                red_won.append(game.winner == "red")
        if not rows:
            raise FogcastError("logistic needs training games that have a winner", "model")
        self.weights = _fitted(np.array(rows), np.array(red_won))

    def _features(self, stage: int, lost: np.ndarray, holders: np.ndarray) -> np.ndarray:
        """From [pieces] bool, and [objectives] places in SIDES."""
        held = (holders == 0).astype(float) - (holders == 1)
        standing = np.concatenate([[1], self._worth @ lost, held])
        return np.concatenate([standing, standing * stage / self.scenario.stages])

    def red_wins(self, side: Side, observation: Observation) -> float:
        lost = [
            piece.name not in observation.own and piece.listed and piece.arrives <= observation.stage
            if piece.side == side
            else piece.name in observation.destroyed
            for piece in self.scenario.pieces
        ]
        holders = observation.objectives or [None] * len(self.scenario.objectives)
        places = np.array([SIDES.index(holder) if holder else -1 for holder in holders])
        return float(_logistic(self._features(observation.stage, np.array(lost), places) @ self.weights))


def _logistic(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2


def _fitted(features: np.ndarray, happened: np.ndarray) -> np.ndarray:
    """[features] the weights of a logistic regression on [cases, features]."""
    from scipy.optimize import minimize

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = features @ weights
        loss = np.logaddexp(0, logits).sum() - logits @ happened + RIDGE * weights @ weights / 2
        return loss, features.T @ (_logistic(logits) - happened) + RIDGE * weights

    return minimize(loss_and_gradient, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
