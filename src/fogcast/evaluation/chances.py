"""Scoring the chance that something happens: that a step is seen, or that a side wins."""

import numpy as np

from fogcast.evaluation.intervals import Figures, means
from fogcast.evaluation.outcomes import WHEN

MARGIN = 0.001  # chances are kept this far from 0 and 1
EVENT = [*WHEN, ("chance", "f8"), ("happened", "?")]


def within_margin(chances: list[float]) -> np.ndarray:
    return np.clip(chances, MARGIN, 1 - MARGIN)


def measure_chances(outcomes: np.ndarray, weights: np.ndarray) -> Figures:
    """Each metric's draws, for `weights` [draws, games]."""
    given = np.where(outcomes["happened"], outcomes["chance"], 1 - outcomes["chance"])  # to what came about
    right = (given > 0.5) + (given == 0.5) / 2
    nll, brier, accuracy, rate = means(outcomes, weights, -np.log(given), (1 - given) ** 2, right, outcomes["happened"])
    return {"nll": nll, "brier": brier, "accuracy": accuracy, "rate": rate}


def area_under_curve(outcomes: np.ndarray, weights: np.ndarray) -> np.ndarray | None:
    """[draws] how often a case that happened was given more than one that did not; a tie counts half.

    None unless there are cases of both kinds.
    """
    happened, games = outcomes["happened"], outcomes["game"].astype(np.intp)
    if happened.all() or not happened.any():
        return None
    ordered = np.flatnonzero(~happened)[np.argsort(outcomes["chance"][~happened])]
    below, up_to = (
        np.searchsorted(outcomes["chance"][ordered], outcomes["chance"][happened], side) for side in ("left", "right")
    )
    games_with, games_without = games[happened], games[ordered]
    areas = np.full(len(weights), np.nan)
    for draw, taken in enumerate(weights):
        passed = np.concatenate([[0], np.cumsum(taken[games_without])])  # the cases without, up to each place in order
        if pairs := passed[-1] * taken[games_with].sum():
            areas[draw] = taken[games_with] @ (passed[below] + passed[up_to]) / 2 / pairs
    return areas


def chance_columns(outcomes: np.ndarray) -> dict[str, np.ndarray]:
    return {"probability": outcomes["chance"], "happened": outcomes["happened"].astype(np.int8)}
