"""Training the network for every map."""

from pathlib import Path

import numpy as np

from fogcast.evaluation.outcomes import hits, log_loss
from fogcast.evaluation.scoring import Entrant, score_games
from fogcast.model.counts import Counts
from fogcast.model.designs import GENERAL
from fogcast.model.learnt import Learnt
from fogcast.model.network import Network
from fogcast.registry.saved import SavedModel
from fogcast.registry.settings import BeliefSettings
from fogcast.simulator import random_scenario, simulate
from fogcast.training.examples import Example
from fogcast.training.lessons import COMMON, lessons
from fogcast.training.moves import MoveTask
from fogcast.training.run import run

# Seeds of `random_scenario`. Those below these are left for testing.
VALIDATION_SEEDS = range(10**5, 10**5 + 8)
FIRST_SEED = 10**6
PILOT_SCENARIOS = 16
PILOT_SETTINGS = BeliefSettings(epochs=2, batch=16, learning_rate=6e-3, dropout=0.05, memory_share=0.3)


class GeneralTask(MoveTask):
    """`player` follows the games, and so decides what the network is asked; an untrained network if None."""

    def __init__(self, settings: BeliefSettings, folder: Path, seeds: range, player: Network | None) -> None:
        super().__init__(settings, 0, settings.design(GENERAL))
        self.examples = lessons(folder, seeds, player or self.frozen(), settings)
        self.steps_per_epoch = self._batches = max(len(self.examples) // settings.batch, 1)
        self._order = (-1, np.zeros(0, np.intp))

    def batch(self, step: int, process: int, processes: int) -> list[Example]:
        epoch, number = divmod(step, self._batches)
        if self._order[0] != epoch:
            self._order = epoch, np.random.default_rng([self.seed, epoch]).permutation(len(self.examples))
        chosen = self._order[1][number * self.settings.batch :][: self.settings.batch]
        return [self.examples[index] for index in chosen[process::processes]]

    def validate(self) -> dict[str, float]:
        """The mean over scenarios that training never meets, half of them with five games counted."""
        network, figures = self.frozen(), []
        for seed in VALIDATION_SEEDS:
            scenario = random_scenario(seed, **COMMON)  # type: ignore[arg-type]
            games = list(simulate(scenario, 3 + 5 * (seed % 2), seed, workers=1))
            predictor = Learnt(scenario, network, Counts.of(scenario, games[3:]))
            (outcomes,) = score_games([Entrant(predictor)], scenario, games[:3], "game")
            figures.append([log_loss(outcomes).mean(), hits(outcomes, 1).mean(), hits(outcomes, 10).mean()])
        return dict(zip(("nll", "top1", "top10"), np.mean(figures, axis=0).tolist()))


def _train(folder: Path, name: str, settings: BeliefSettings, seeds: range, player: Network | None) -> Path:
    about: dict = {"model": "belief", "scenario": None, "fingerprint": None, "learnt_from": []}

    def make_task() -> GeneralTask:
        return GeneralTask(settings, folder / "lessons", seeds, player)

    run(make_task, settings, 0, folder / name, resume=True, recipe={"scenarios": len(seeds)}, about=about)
    return folder / name


def train_general(folder: Path, settings: BeliefSettings, scenarios: int) -> Path:
    """Returns the model's folder. It goes on from whatever `folder` holds.

    What the network is asked depends on its own earlier answers, so a pilot is trained first, to follow the games.
    """
    seeds = range(FIRST_SEED, FIRST_SEED + PILOT_SCENARIOS + scenarios)
    pilot = _train(folder, "pilot", PILOT_SETTINGS, seeds[:PILOT_SCENARIOS], None)
    player = SavedModel.open(pilot, random_scenario(0)).network()
    return _train(folder, "general", settings, seeds[PILOT_SCENARIOS:], player)
