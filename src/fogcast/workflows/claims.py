"""Whether the papers' claims hold on a reproduction's scores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fogcast.dataset import Dataset
from fogcast.evaluation.intervals import interval, over_seeds, resamples
from fogcast.evaluation.metrics import measure
from fogcast.evaluation.tables import Number, Table
from fogcast.registry.saved import ModelManifest
from fogcast.workflows.published import CNN_DEPTH_RUNS, ELP_DEPTH_RUNS

# With less than these there is no verdict: the bootstrap is too narrow, the seeds' spread is not known, or the
# networks have hardly begun to learn.
LEAST_GAMES, LEAST_SEEDS, LEAST_STEPS = 20, 2, 500


@dataclass(frozen=True)
class Evidence:
    dataset: Dataset
    runs: dict[str, list[Path]]  # by name, a folder for each seed
    on_test: dict[str, np.ndarray]  # by name of a run or a baseline, outcomes [seeds, targets]
    on_train: dict[str, np.ndarray]  # outcomes [targets] of the first seed, on a sample of the training games

    @cached_property
    def games(self) -> int:
        return len(self.dataset.ids("test"))

    @cached_property
    def manifests(self) -> dict[str, list[ModelManifest]]:
        return {name: list(map(ModelManifest.read, folders)) for name, folders in self.runs.items()}

    def steps(self, name: str) -> int:
        return int(self.manifests[name][0].history[-1]["step"])


class Claim(NamedTuple):
    says: str
    compared: str
    runs: Sequence[str]
    difference: Callable[..., np.ndarray]  # its draws, from one seed's outcomes of each of `runs`
    size: float = 0  # how large the paper says that it is


def verdict(low: float, high: float, size: float, games: int, seeds: int, steps: int) -> str:
    """From the interval of a difference that is claimed to be above zero, and to reach `size`."""
    for count, least, what in ((games, LEAST_GAMES, "test games"), (steps, LEAST_STEPS, "steps")):
        if count < least:
            return f"no verdict: fewer than {least} {what}"
    if seeds < LEAST_SEEDS:
        return "no verdict: one seed"
    return "does not hold" if high < size else "holds" if low > 0 else "no clear difference"


def _claims(evidence: Evidence) -> Iterator[Claim]:
    scenario, weights = evidence.dataset.scenario, resamples(evidence.games)
    on_foot = np.array([piece.travel == "foot" for piece in scenario.pieces])

    def top(outcomes: np.ndarray) -> dict[str, np.ndarray]:
        return measure(outcomes, scenario, weights)["top"]

    def first_less_the_rest(first: np.ndarray, *rest: np.ndarray) -> np.ndarray:
        return top(first)["1"] - np.mean([top(each)["1"] for each in rest], axis=0)

    def over_all_k(full: np.ndarray, base: np.ndarray) -> np.ndarray:
        return np.mean(list(top(full).values()), axis=0) - np.mean(list(top(base).values()), axis=0)

    def soldiers_less_vehicles(*networks: np.ndarray) -> np.ndarray:
        foot = on_foot[networks[0]["piece"]]
        return np.mean([first_less_the_rest(each[foot], each[~foot]) for each in networks], axis=0)

    for says, better, worse in (
        ("Map features help", "res-tensor-map", "res-tensor"),
        ("Attribute features help", "res-tensor-vector", "res-tensor-map"),
        ("Memory helps", "cnn-gru", "res-tensor-vector"),
        ("Self-attention helps", "cnn-msa-gru", "cnn-gru"),
        ("ELP-Net beats CNN-GRU", "elp-net", "cnn-gru"),
    ):
        yield Claim(says, f"top-1, `{better}` less `{worse}`", (better, worse), first_less_the_rest)
    targets = evidence.on_test["uniform"][0]
    if len(set(on_foot[targets["piece"][targets["papers"]]])) == 2:
        compared = "top-1, infantry less vehicles; mean of `cnn-gru` and `elp-net`"
        yield Claim("Soldiers are easiest", compared, ("cnn-gru", "elp-net"), soldiers_less_vehicles)
    compared = "mean of the six top-k, full less base"
    yield Claim("Both modules add 6.4 points", compared, ("elp-net", "elp-net-base"), over_all_k, 0.064)
    studies = {"CNN-GRU": list(CNN_DEPTH_RUNS.values())}
    studies |= {f"ELP-Net's {module}": names for module, names in ELP_DEPTH_RUNS.items()}
    for study, names in studies.items():
        compared = "top-1, shallowest less the mean of the deeper"
        yield Claim(f"Shallow is best: {study}", compared, names, first_less_the_rest)


def claims_table(evidence: Evidence) -> Table:
    """A row for each claim whose runs have finished, on the seeds that all of those have."""
    rows = []
    for claim in _claims(evidence):
        if all(name in evidence.runs for name in claim.runs):
            by_seed = [claim.difference(*seed) for seed in zip(*(evidence.on_test[name] for name in claim.runs))]
            draws, steps = over_seeds(by_seed), min(map(evidence.steps, claim.runs))
            low, high = interval(draws)
            word = verdict(low, high, claim.size, evidence.games, len(by_seed), steps)
            rows.append((claim.says, claim.compared, len(by_seed), Number(float(draws[0]), (low, high), "+.3f"), word))
    return Table(["claim", "compared", "seeds", "difference", "verdict"], rows)
