"""From outcomes to figures, with 95% intervals by bootstrap over whole games."""

from typing import Any

import numpy as np

from fogcast.game import Scenario

TOP_K = (1, 3, 5, 10, 15, 50)
REGIONS = (50, 90)  # per cent
BINS = 10
RESAMPLES = 1000
Figures = dict[str, Any]


def _sums(outcomes: np.ndarray, groups: np.ndarray, shape: tuple[int, int], *values: np.ndarray | None) -> np.ndarray:
    """[values, games, groups]; None counts."""
    cells = outcomes["game"].astype(np.int64) * shape[1] + groups
    return np.stack([np.bincount(cells, value, shape[0] * shape[1]).reshape(shape) for value in values]).astype(float)


def _bin(outcomes: np.ndarray) -> np.ndarray:
    return np.minimum(outcomes["confidence"] * BINS, BINS - 1).astype(np.intp)


def measure(outcomes: np.ndarray, scenario: Scenario, weights: np.ndarray) -> Figures:
    """Every metric as an array [draws], where `weights` [draws, games] says how often each draw takes each game."""
    # Pieces of one name, such as both sides' tank1, count as one piece, as in the papers.
    names, by_name = np.unique([piece.name for piece in scenario.pieces], return_inverse=True)
    games, hit = weights.shape[1], outcomes["rank"] == 1
    hits = (outcomes["rank"] <= k for k in TOP_K)
    count, *top = weights @ _sums(outcomes, by_name[outcomes["piece"]], (games, len(names)), None, *hits)
    covered = (outcomes["ahead"] < region / 100 for region in REGIONS)
    values = (outcomes["confidence"] - hit, outcomes["nll"], outcomes["distance"], *covered)
    gap, nll, distance, *coverage = weights @ _sums(outcomes, _bin(outcomes), (games, BINS), *values)
    with np.errstate(invalid="ignore"):  # a draw may hold no target
        total, pieces = count.sum(axis=1), (count > 0).sum(axis=1)
        return {
            "top": {str(k): (found / np.maximum(count, 1)).sum(axis=1) / pieces for k, found in zip(TOP_K, top)},
            "nll": nll.sum(axis=1) / total,
            "distance": distance.sum(axis=1) / total,
            "calibration_error": np.abs(gap).sum(axis=1) / total,
            "coverage": {str(region): held.sum(axis=1) / total for region, held in zip(REGIONS, coverage)},
        }


def _each(function: Any, *figures: Figures) -> Figures:
    return {
        name: _each(function, *(each[name] for each in figures))
        if isinstance(value, dict)
        else function(*(each[name] for each in figures))
        for name, value in figures[0].items()
    }


def interval(draws: np.ndarray) -> list[float]:
    return np.nanpercentile(draws[1:], [2.5, 97.5]).tolist()


def resamples(games: int) -> np.ndarray:
    """[1 + RESAMPLES, games]: the games as they are, then the bootstrap's draws, the same for every model."""
    draws = np.random.default_rng(0).multinomial(games, np.full(games, 1 / games), RESAMPLES)
    return np.vstack([np.ones(games), draws])


def figures(
    outcomes: np.ndarray, scenario: Scenario, weights: np.ndarray, against: np.ndarray | None = None
) -> Figures | None:
    """The figures and their intervals or, given another model's outcomes, the paired differences from them."""
    if not len(outcomes):
        return None
    draws = measure(outcomes, scenario, weights)
    if against is not None:
        draws = _each(np.subtract, draws, measure(against, scenario, weights))
    return {
        "targets": len(outcomes),
        **_each(lambda values: float(values[0]), draws),
        "intervals": _each(interval, draws),
    }


def reliability(outcomes: np.ndarray) -> list[Figures]:
    """For each bin of the likeliest hex's probability: its mean, and how often that hex was right."""
    bins = _bin(outcomes)
    groups = (outcomes[bins == index] for index in np.unique(bins))
    return [
        {
            "confidence": float(rows["confidence"].mean()),
            "hit_rate": float((rows["rank"] == 1).mean()),
            "targets": len(rows),
        }
        for rows in groups
    ]
