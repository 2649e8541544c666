"""What the loop needs from a kind of network."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from fogcast.belief import Predictor
from fogcast.dataset import Dataset
from fogcast.evaluation.metrics import measure
from fogcast.evaluation.scoring import Entrant, score_games
from fogcast.networks.settings import Settings


class Task(ABC):
    """A batch depends only on the seed, the step and the weights, which is what makes a resume exact."""

    network: nn.Module
    steps_per_epoch: float
    checkpoint_every = 1  # a run may be saved and resumed only at multiples of this
    chosen_by = "nll"
    has_head_start = False  # whether its first weights are a trained model's, which training then has to beat

    def __init__(self, settings: Settings, seed: int) -> None:
        self.settings, self.seed = settings, seed

    @abstractmethod
    def loss(self, step: int, process: int, processes: int) -> tuple[Tensor, float]:
        """The loss on this process's share of the step's batch, and its top-1 accuracy."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """`nll`, `top1` and `top10` of the network as it is now; empty where there is nothing to validate on."""

    def export(self, folder: Path) -> dict[str, object]:
        """Write what the model needs beside its weights, and return what its manifest must say of that."""
        return {}


def validation_figures(
    predictor: Predictor, dataset: Dataset, settings: Settings, sights: list[str]
) -> dict[str, float]:
    """The benchmark's own figures on the validation games, averaged over `sights`."""
    games, results = list(dataset.read(dataset.ids("val")[: settings.validation_games])), []
    for sight in sights if games else []:
        (outcomes,) = score_games([Entrant(predictor)], dataset.scenario, games, sight)
        if outcomes["papers"].any():
            found = measure(outcomes, dataset.scenario, np.ones((1, len(games))))
            results.append([found["nll"][0], found["top"]["1"][0], found["top"]["10"][0]])
    return dict(zip(("nll", "top1", "top10"), np.mean(results, axis=0).tolist())) if results else {}
