"""The chance of winning, from one side's observations: a logistic regression on how the game stands."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..game import SIDES, Game, Scenario, Side, observe
from . import simulated
from .choices import fitted
from .lessons import Arrays, Games, Learner, in_order, packed, spread_over, unpacked
from .standing import GOOD, Judge
from .trail import Trail

# How hard a dataset's games must pull to move a weight from its simulated value, in views of a stage.
STIFFNESS = 300
MOST_CELLS = 2_000_000  # frames times pieces that are learnt from; about 500 games of six a side
SUREST = 6.0  # log-odds; the pieces that we cannot see always leave some doubt


def positions(scenario: Scenario, game: Game, side: Side) -> Iterator[Trail]:
    """What `side` knew as each stage began, and at the end."""
    trail = Trail.first(side)
    for observation in observe(scenario, game, side).observations:
        trail = trail.then(observation)
        if trail.latest and trail.latest.length == 1:
            yield trail
    yield trail


class Examples(NamedTuple):
    names: list[str]
    inputs: np.ndarray  # [examples, names]
    won: np.ndarray  # [examples] 1, 0, or a half for a draw

    @classmethod
    def of(cls, scenario: Scenario, games: Sequence[Game]) -> "Examples":
        """Each side's positions in the games whose result is known."""
        judge = Judge(scenario)
        names, inputs, won = list(judge.inputs(Trail.first("red"))), [], []
        for game in games:
            for side in SIDES if game.winner else ():
                for trail in positions(scenario, game, side):
                    inputs.append(list(judge.inputs(trail).values()))
                    won.append(0.5 if game.winner == "draw" else float(game.winner == side))
        return cls(names, np.reshape(inputs, (-1, len(names))), np.array(won))

    def weights(self, prior: Mapping[str, float], stiffness: float) -> dict[str, float]:
        """The logistic regression, held to `prior`."""
        options = np.stack([self.inputs, np.zeros_like(self.inputs)], axis=1)  # to win, or to lose
        outcomes = np.column_stack([self.won, 1 - self.won])
        spread = (self.inputs**2).sum(axis=0) / max(len(self.won), 1) + 1e-3
        start, is_good = in_order(prior, self.names), np.array([name.startswith(GOOD) for name in self.names])
        used = np.ones(len(self.names), bool)
        while True:
            weights = np.zeros(len(self.names))
            weights[used] = fitted(options[..., used], True, outcomes, start[used], stiffness * spread[used])
            perverse = np.where(is_good, weights * np.sqrt(spread), 0)
            if perverse.min() >= 0:
                return dict(zip(self.names, weights.tolist()))
            used[perverse.argmin()] = False


class WinChance(Learner[dict[str, float]]):
    """It starts from weights fitted to simulated games of many scenarios, and `games` move it from there."""

    def __init__(self, scenario: Scenario, games: Games | None = None) -> None:
        super().__init__(scenario, games)
        self._judge: Judge | None = None

    def _learn(self, scenario: Scenario, games: Sequence[Game]) -> dict[str, float]:
        finished = [game for game in games if game.winner]
        return Examples.of(scenario, spread_over(finished, MOST_CELLS)).weights(simulated.WIN, STIFFNESS)

    def arrays(self) -> Arrays:
        return packed(self.lesson, "win")

    def _unpack(self, arrays: Mapping[str, np.ndarray]) -> dict[str, float]:
        return unpacked(arrays, "win")

    def chance(self, state: Trail) -> float:
        """That the trail's side wins, with a draw as half."""
        if self._judge is None or self._judge.scenario is not self.scenario:
            self._judge = Judge(self.scenario)
        weights = self.lesson
        log_odds = sum(weights.get(name, 0.0) * value for name, value in self._judge.inputs(state).items())
        return float(1 / (1 + np.exp(-np.clip(log_odds, -SUREST, SUREST))))
