"""Training the network for every map."""

import math
from functools import partial
from pathlib import Path

import numpy as np

from fogcast.evaluation.outcomes import hits, log_loss
from fogcast.evaluation.scoring import Entrant, score_games
from fogcast.model.counts import Counts
from fogcast.model.designs import GENERAL
from fogcast.model.learnt import Learnt
from fogcast.registry.settings import BeliefSettings
from fogcast.simulator import random_scenario, simulate
from fogcast.training.examples import Example
from fogcast.training.lessons import COMMON, lessons
from fogcast.training.moves import MoveTask
from fogcast.training.run import run

# Seeds of `random_scenario`. Those below these are left for testing.
VALIDATION_SEEDS = range(10**5, 10**5 + 8)
FIRST_SEED = 10**6
MOVES_A_SCENARIO = 280  # about
FORGOTTEN = 0.3  # the share of the rounds so far, the earliest, that are no longer learnt from


class GeneralTask(MoveTask):
    """What the network is asked depends on its own earlier answers, so it must learn from games that it followed.

    An epoch is a round: it follows the games of some new `scenarios`, then learns from those and the recent rounds.
    Their moves are kept in `folder`, so a run can resume at any step.
    """

    def __init__(self, settings: BeliefSettings, folder: Path, scenarios: int) -> None:
        super().__init__(settings, 0, settings.design(GENERAL))
        self.folder, self.scenarios = folder, scenarios
        self.steps_per_epoch = self._steps = max(MOVES_A_SCENARIO * scenarios * settings.passes // settings.batch, 1)
        self._rounds: dict[int, list[Example]] = {}
        self._recent: list[Example] = []

    def _round(self, number: int) -> list[Example]:
        first = FIRST_SEED + number * self.scenarios
        return lessons(self.folder, range(first, first + self.scenarios), self.frozen(), self.settings)

    def batch(self, step: int, process: int, processes: int) -> list[Example]:
        latest = step // self._steps
        if latest not in self._rounds:
            recent = range(math.ceil(FORGOTTEN * latest), latest + 1)
            self._rounds = {number: self._rounds.get(number) or self._round(number) for number in recent}
            self._recent = [example for examples in self._rounds.values() for example in examples]
        # The later a move came, the fewer steps are left to meet it in, so the likelier it is drawn.
        places = np.random.default_rng([self.seed, step]).power(2, self.settings.batch) * (len(self._recent) - 1)
        return [self._recent[round(place)] for place in places[process::processes]]

    def validate(self) -> dict[str, float]:
        """The mean over scenarios that training never meets, half of them with five games counted."""
        network, figures = self.frozen(), []
        for seed in VALIDATION_SEEDS:
            scenario = random_scenario(seed, **COMMON)
            games = list(simulate(scenario, 3 + 5 * (seed % 2), seed, workers=1))
            predictor = Learnt(scenario, network, Counts.of(scenario, games[3:]))
            (outcomes,) = score_games([Entrant(predictor)], scenario, games[:3], "game")
            figures.append([log_loss(outcomes).mean(), hits(outcomes, 1).mean(), hits(outcomes, 10).mean()])
        return dict(zip(("nll", "top1", "top10"), np.mean(figures, axis=0).tolist()))


def train_general(folder: Path, settings: BeliefSettings, scenarios_a_round: int) -> None:
    """It goes on from whatever `folder` holds."""
    about: dict = {"model": "belief", "scenario": None, "fingerprint": None, "learnt_from": []}
    make_task = partial(GeneralTask, settings, folder / "lessons", scenarios_a_round)
    run(make_task, settings, 0, folder, resume=True, recipe={"scenarios": scenarios_a_round}, about=about)
