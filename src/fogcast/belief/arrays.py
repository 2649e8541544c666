"""Small operations on rows of probabilities."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

TINY = np.float32(1e-30)


@lru_cache(16)
def _ones(count: int) -> np.ndarray:
    return np.ones(count, np.float32)


def row_sums(values: np.ndarray) -> np.ndarray:
    """`values.sum(axis=-1)`, as a matrix product, which takes a third of the time."""
    ones = _ones(values.shape[-1])
    return values.dot(ones) if values.ndim < 3 else values @ ones  # `dot` starts sooner, but is slow on stacks


def row_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[rows] the sum of products along each row, of two arrays [rows, hexes]."""
    return (first[:, None, :] @ second[:, :, None])[:, 0, 0]


def normalised(weights: np.ndarray) -> np.ndarray:
    """Each row summing to 1; a row of zeros stays so."""
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), TINY)


def normalise_into(row: np.ndarray, weights: np.ndarray) -> None:
    """Fill `row` [hexes] with `normalised(weights)`."""
    np.divide(weights, max(float(row_sums(weights)), float(TINY)), out=row)


def pinned(probabilities: np.ndarray, places: Mapping[int, int]) -> np.ndarray:
    """A copy of [pieces, hexes] in which the pieces of `places` are certain."""
    result = probabilities.copy()
    for piece, hex in places.items():
        result[piece] = 0
        result[piece, hex] = 1
    return result


def plausible(chances: np.ndarray, share: float = 0.02) -> np.ndarray:
    """The flat hexes that have at least `share` of the likeliest one's chance, in `chances` [hexes]."""
    return (chances >= max(chances.max() * share, TINY)).nonzero()[0]


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))
