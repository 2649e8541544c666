"""What the loop needs from a kind of network."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from fogcast.belief import Predictor
from fogcast.dataset import Dataset
from fogcast.evaluation.benchmark import Entrant, score_games
from fogcast.evaluation.metrics import measure
from fogcast.game import Scenario
from fogcast.registry.settings import Settings


class Task(ABC):
    """A batch depends only on the seed, the step and the weights, which is what makes a resume exact."""

    network: nn.Module
    steps_per_epoch: float
    sights: list[str]  # to validate under
    checkpoint_every = 1  # a run may be saved and resumed only at multiples of this
    chosen_by = "nll"

    def __init__(self, dataset: Dataset, settings: Settings, seed: int) -> None:
        self.dataset, self.settings, self.seed = dataset, settings, seed
        self.scenario: Scenario = dataset.scenario

    @abstractmethod
    def loss(self, step: int, process: int, processes: int) -> tuple[Tensor, float]:
        """The loss on this process's share of the step's batch, and its top-1 accuracy."""

    @abstractmethod
    def predictor(self) -> Predictor:
        """The network as it is now."""

    def export(self, folder: Path) -> dict[str, float]:
        """Write what the model needs beside its weights, and return its rule constants, if it has any."""
        return {}

    def validate(self) -> dict[str, float]:
        """The benchmark's own figures on validation games, averaged over `sights`; empty where there are none."""
        ids, results = self.dataset.ids("val")[: self.settings.validation_games], []
        for sight in self.sights if ids else []:
            (outcomes,) = score_games([Entrant(self.predictor())], self.scenario, map(self.dataset.game, ids), sight)
            if len(outcomes):
                found = measure(outcomes, self.scenario, np.ones((1, len(ids))))
                results.append([found["nll"][0], found["top"]["1"][0], found["top"]["10"][0]])
        return dict(zip(("nll", "top1", "top10"), np.mean(results, axis=0).tolist())) if results else {}
