"""A choice among options, each scored by a weighted sum of its inputs: a conditional logit."""

import numpy as np
from numpy.typing import ArrayLike

NEWTON_STEPS = 25
SETTLED = 1e-5  # a gain in the mean log likelihood that is not worth another step
BLOCK = 2**15  # options that are handled at once


def chances(inputs: np.ndarray, offered: ArrayLike, weights: np.ndarray) -> np.ndarray:
    """[choices, options] for `inputs` [choices, options, inputs]. Options that are not `offered` get 0."""
    scores = np.where(offered, inputs @ weights.astype(inputs.dtype), -np.inf).astype(np.float64)
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -50)) * offered
    return odds / odds.sum(axis=1, keepdims=True)


def fitted(
    inputs: np.ndarray, offered: ArrayLike, outcomes: np.ndarray, prior: np.ndarray, stiffness: np.ndarray | float
) -> np.ndarray:
    """[inputs] the weights that best explain `outcomes` [choices, options], the share of each choice that each won.

    Each weight is held to its `prior` by a Gaussian whose precision is `stiffness`.
    """
    taken = np.nonzero(outcomes)
    stiffness = np.broadcast_to(stiffness, prior.shape)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        given = chances(inputs, offered, weights)
        return float(stiffness @ (weights - prior) ** 2 / 2 - np.log(given[taken]) @ outcomes[taken]), given

    weights = prior.astype(np.float64)
    if not len(outcomes):
        return weights
    best, given = loss(weights)
    for _ in range(NEWTON_STEPS):
        slope, curvature = _derivatives(inputs, given, outcomes)
        step = np.linalg.solve(curvature + np.diag(stiffness), slope + stiffness * (weights - prior))
        while (trial := loss(weights - step))[0] > best and np.abs(step).max() > SETTLED:
            step /= 2
        gain, (best, given), weights = best - trial[0], trial, weights - step
        if gain < SETTLED * len(outcomes):
            break
    return weights


def _derivatives(inputs: np.ndarray, given: np.ndarray, outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gradient [inputs] and Hessian [inputs, inputs] of the summed log loss, where the chances are `given`."""
    count, options, width = inputs.shape
    slope, curvature = np.zeros(width), np.zeros((width, width))
    size = max(BLOCK // options, 1)
    for first in range(0, count, size):
        block, chance = inputs[first : first + size], given[first : first + size].astype(inputs.dtype)
        centred = block - chance[:, None] @ block
        slope -= outcomes[first : first + size].astype(inputs.dtype).ravel() @ centred.reshape(-1, width)
        spread = (centred * np.sqrt(chance)[..., None]).reshape(-1, width)
        curvature += spread.T @ spread
    return slope, curvature
