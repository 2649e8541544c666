"""What a series of paired games says of the first player."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

UPPER = 0.975  # of a 95% interval
Interval = tuple[float, float]


@dataclass(frozen=True)
class Result:
    games: int
    won: int
    drawn: int
    lost: int
    win_rate: float  # a draw is half
    win_rate_interval: Interval
    margin: float  # the mean of its score less the other's
    margin_interval: Interval | None  # None for a single pair

    @classmethod
    def of(cls, margins: Sequence[float]) -> "Result":
        """From its margin in each game. Each two in a row share a seed, so the intervals count them as one draw."""
        margin = np.array(margins, float)
        points = (np.sign(margin) + 1) / 2
        pairs = (len(margin) + 1) // 2
        mean, spread = float(margin.mean()), float(stdtrit(pairs - 1, UPPER) * _standard_error(margin))
        return cls(
            games=len(margin),
            won=int(np.sum(margin > 0)),
            drawn=int(np.sum(margin == 0)),
            lost=int(np.sum(margin < 0)),
            win_rate=float(points.mean()),
            win_rate_interval=_wilson(points, pairs),
            margin=mean,
            margin_interval=(mean - spread, mean + spread) if pairs > 1 else None,
        )


def _standard_error(values: np.ndarray) -> float:
    """Of the mean of `values` [games], by pairs."""
    residuals = np.add.reduceat(values - values.mean(), np.arange(0, len(values), 2))
    pairs = len(residuals)
    return float(np.sqrt(np.sum(residuals**2) * pairs / max(pairs - 1, 1)) / len(values))


def _wilson(points: np.ndarray, pairs: int) -> Interval:
    """Wilson's interval, for as many independent games as the pairs' spread is worth: from one to two a pair."""
    rate, variance, z = float(points.mean()), _standard_error(points) ** 2, float(ndtri(UPPER))
    games = float(np.clip(rate * (1 - rate) / variance, pairs, len(points))) if variance else pairs
    middle = rate + z**2 / (2 * games)
    spread = z * (rate * (1 - rate) / games + z**2 / (4 * games**2)) ** 0.5
    scale = 1 + z**2 / games
    return max((middle - spread) / scale, 0.0), min((middle + spread) / scale, 1.0)
