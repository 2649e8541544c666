"""Whose losses explain a fall in the enemy's public score."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

MOST_POINTS = 3000  # a greater fall is not worked through point by point
UNNAMED = 0.01  # the weight of a loss to pieces that the score tells of, but that we have no name for


class Outcome(NamedTuple):
    """One thing that may have happened to a piece, and to those that share its fate."""

    weight: float
    losses: Mapping[int, float]  # piece -> the strength that it lost


def weigh(cases: Sequence[Sequence[Outcome]], values: Sequence[float], fall: int, unnamed: int) -> list[Outcome] | None:
    """Every outcome with its chance, given that one of each case came about and that they cost `fall` points in all.

    Up to `unnamed` points may have been lost by pieces outside the cases. None if nothing adds up.
    """
    if fall > MOST_POINTS:
        return None
    costs = [[_cost(outcome, values) for outcome in case] for case in cases]
    # [points] for each case: the weight of its costing so much
    spreads = []
    for case, its_costs in zip(cases, costs):
        weights = [outcome.weight for outcome in case]
        spreads.append(np.bincount(np.minimum(its_costs, fall + 1), weights, fall + 2)[: fall + 1])

    earlier = [np.where(np.arange(fall + 1) <= unnamed, UNNAMED, 0)]  # the same for all the cases before each
    earlier[0][0] = 1
    for spread in spreads:
        earlier.append(np.convolve(earlier[-1], spread)[: fall + 1])
    total = earlier.pop()[fall]
    if not total > 0:
        return None

    weighed, later = [], np.eye(1, fall + 1)[0]
    for case, its_costs, spread, before in reversed(list(zip(cases, costs, spreads, earlier))):
        others = np.convolve(before, later)
        for outcome, cost in zip(case, its_costs):
            if outcome.losses and cost <= fall:
                weighed.append(Outcome(outcome.weight * others[fall - cost] / total, outcome.losses))
        later = np.convolve(later, spread)[: fall + 1]
    return weighed


def _cost(outcome: Outcome, values: Sequence[float]) -> int:
    return round(sum(values[piece] * loss for piece, loss in outcome.losses.items()))
