"""95% intervals, over whole games and over seeds.

A metric is carried as its *draws*: an array [1 + RESAMPLES] of its value on the games as they are, and then on each of
the bootstrap's resamples of them. Every model gets the same resamples, so a difference of draws is a paired difference.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

RESAMPLES = 1000
UNBOUNDED = ("nll", "distance")  # every other metric is a share
Figures = dict[str, Any]  # by metric; a metric such as `top` is itself a dictionary


def resamples(games: int) -> np.ndarray:
    """[1 + RESAMPLES, games] how often each draw takes each game."""
    draws = np.random.default_rng(0).multinomial(games, np.full(games, 1 / games), RESAMPLES)
    return np.vstack([np.ones(games), draws])


def totals(
    outcomes: np.ndarray, weights: np.ndarray, groups: np.ndarray, group_count: int, *values: np.ndarray | None
) -> np.ndarray:
    """[values, draws, groups] the sum of each of `values` [outcomes] in each group. None counts the outcomes."""
    games = weights.shape[1]
    cells = outcomes["game"].astype(np.int64) * group_count + groups
    by_game = [np.bincount(cells, value, games * group_count).reshape(games, group_count) for value in values]
    return weights @ np.array(by_game, float)


def means(outcomes: np.ndarray, weights: np.ndarray, *values: np.ndarray) -> np.ndarray:
    """[values, draws] the mean of each of `values` [outcomes]; NaN in a draw that holds no outcome."""
    count, *sums = totals(outcomes, weights, np.zeros(len(outcomes), np.intp), 1, None, *values)[..., 0]
    with np.errstate(invalid="ignore"):
        return np.array(sums) / count


def over_seeds(by_seed: Sequence[np.ndarray]) -> np.ndarray:
    """The draws of the mean over seeds, from each seed's draws.

    Resampling a handful of seeds would understate their spread, so the mean's error is drawn from Student's t instead.
    """
    draws, seeds = np.mean(by_seed, axis=0), len(by_seed)
    if seeds > 1:
        from scipy.special import stdtrit

        standard_error = np.std([each[0] for each in by_seed], ddof=1) / np.sqrt(seeds)
        quantiles = (np.random.default_rng(1).permutation(len(draws) - 1) + 0.5) / (len(draws) - 1)
        draws[1:] += standard_error * stdtrit(seeds - 1, quantiles)
    return draws


def interval(draws: np.ndarray) -> list[float]:
    return np.percentile(draws[1:][~np.isnan(draws[1:])], [2.5, 97.5]).tolist()


def _each_metric(function: Callable[..., Any], *figures: Figures) -> Figures:
    """`function` of each metric's values in all of `figures`. A metric that is None stays so."""
    results: Figures = {}
    for name in figures[0]:
        values = [each[name] for each in figures]
        if isinstance(values[0], dict):
            results[name] = _each_metric(function, *values)
        else:
            results[name] = None if values[0] is None else function(*values)
    return results


def estimate(
    measure: Callable[[np.ndarray], Figures], outcomes: np.ndarray, against: np.ndarray | None = None
) -> Figures | None:
    """The figures and their intervals or, given another model's outcomes, the paired differences from them.

    `measure` gives each metric's draws. Outcomes are [targets], or [seeds, targets]; two models are paired seed by
    seed, and one with a single seed is paired with each of the other's.
    """
    if not outcomes.shape[-1]:
        return None
    by_seed = [measure(each) for each in np.atleast_2d(outcomes)]
    if against is not None:
        others = [measure(each) for each in np.atleast_2d(against)]
        if 1 in (len(by_seed), len(others)):
            by_seed, others = by_seed * len(others), others * len(by_seed)
        by_seed = [_each_metric(np.subtract, ours, theirs) for ours, theirs in zip(by_seed, others)]
    draws = _each_metric(lambda *each_seed: over_seeds(each_seed), *by_seed)
    if against is None:  # the seeds' error knows nothing of what a metric can be
        for name in draws:
            most = np.inf if name in UNBOUNDED else 1
            draws |= _each_metric(partial(np.clip, a_min=0, a_max=most), {name: draws[name]})
    values = _each_metric(lambda metric: float(metric[0]), draws)
    return {"targets": outcomes.shape[-1], **values, "intervals": _each_metric(interval, draws)}


def by_stage(measure: Callable[[np.ndarray], Figures], outcomes: np.ndarray) -> dict[str, Figures | None]:
    stages = np.atleast_2d(outcomes)[0]["stage"]
    return {str(stage): estimate(measure, outcomes[..., stages == stage]) for stage in np.unique(stages)}
