"""Whether the papers' claims hold on a reproduction's scores."""

from collections.abc import Iterator, Mapping

import numpy as np

from fogcast.evaluation.intervals import interval
from fogcast.evaluation.metrics import measure
from fogcast.game import Scenario
from fogcast.workflows.experiments import CNN_DEPTH_RUNS, ELP_DEPTH_RUNS


def _verdict(draws: np.ndarray, claimed: float = 0) -> list[str]:
    """The difference with its interval, and whether it is above zero (and reaches `claimed`)."""
    low, high = interval(draws)
    word = "does not hold" if high < claimed else "holds" if low > 0 else "no clear difference"
    return [f"{draws[0]:+.3f} [{low:+.3f}, {high:+.3f}]", word]


def claims(scores: Mapping[str, np.ndarray], scenario: Scenario, weights: np.ndarray) -> Iterator[list[str]]:
    """Rows of claim, what is compared, paired difference and verdict, for the runs that there are."""
    top = {name: measure(outcomes, scenario, weights)["top"] for name, outcomes in scores.items()}
    for claim, better, worse in (
        ("Map features help", "res-tensor-map", "res-tensor"),
        ("Attribute features help", "res-tensor-vector", "res-tensor-map"),
        ("Memory helps", "cnn-gru", "res-tensor-vector"),
        ("Self-attention helps", "cnn-msa-gru", "cnn-gru"),
        ("ELP-Net beats CNN-GRU", "elp-net", "cnn-gru"),
    ):
        if better in top and worse in top:
            yield [claim, f"top-1, `{better}` less `{worse}`", *_verdict(top[better]["1"] - top[worse]["1"])]
    if "elp-net" in top and "elp-net-base" in top:
        full, base = (np.mean(list(top[name].values()), axis=0) for name in ("elp-net", "elp-net-base"))
        yield ["Both modules add 6.4 points", "mean of the six top-k, full less base", *_verdict(full - base, 0.064)]
    on_foot = np.array([piece.travel == "foot" for piece in scenario.pieces])
    for name in ("cnn-gru", "elp-net"):
        if name in scores and 0 < on_foot.sum() < len(on_foot):
            foot = on_foot[scores[name]["piece"]]
            soldiers, vehicles = (
                measure(scores[name][which], scenario, weights)["top"]["1"] for which in (foot, ~foot)
            )
            yield ["Soldiers are easiest", f"top-1 of `{name}`, infantry less vehicles", *_verdict(soldiers - vehicles)]
    studies = {"CNN-GRU": list(CNN_DEPTH_RUNS.values())} | {
        f"ELP-Net's {module}": names for module, names in ELP_DEPTH_RUNS.items()
    }
    for study, (shallow, *deeper) in studies.items():
        if all(name in top for name in (shallow, *deeper)):
            difference = top[shallow]["1"] - np.mean([top[name]["1"] for name in deeper], axis=0)
            yield [f"Shallow is best: {study}", "top-1, shallowest less the mean of the deeper", *_verdict(difference)]
