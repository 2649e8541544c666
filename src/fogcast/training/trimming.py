"""What is done to a trained network before it ships."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from fogcast.model.network import Network
from fogcast.training.moves import OUTPUT_LAYERS, untrained_bias

NOTHING = np.float32(np.log(1e-5) / 4 + 2)  # how the network reads a guess of zero


def tempered(network: Network, share: float) -> Network:
    """Departing from the plain mixture of guesses by only `share` of what `network` does."""
    weights, kept = dict(network.weights), np.float32(share)
    for layer in OUTPUT_LAYERS:
        weights[f"{layer}.weight"] = kept * weights[f"{layer}.weight"]
        weights[f"{layer}.bias"] = kept * weights[f"{layer}.bias"] + (1 - kept) * untrained_bias(network.design, layer)
    return Network(network.design, weights)


def without(network: Network, dropped: Collection[str]) -> Network:
    """The network that gives what `network` does when the inputs named in `dropped` are zero."""
    design, weights = network.design, dict(network.weights)

    def kept(*lists: Collection[str]) -> np.ndarray:
        return np.array([name not in dropped for names in lists for name in names])

    components, of_hexes = kept(design.guesses, design.rings), weights["read_hexes.weight"]
    weights["read_hexes.bias"] = weights["read_hexes.bias"] + NOTHING * of_hexes[:, np.flatnonzero(~components)].sum(1)
    weights["read_hexes.weight"] = of_hexes[:, kept(design.guesses, design.rings, design.ground, design.hints)]
    weights["read_context.weight"] = weights["read_context.weight"][:, kept(design.ground, design.facts)]
    for part in ("first.weight", "first.bias"):
        weights[part] = weights[part][np.append(True, components)]
    smaller = replace(
        design,
        guesses={name: weight for name, weight in design.guesses.items() if name not in dropped},
        ground=tuple(name for name in design.ground if name not in dropped),
        hints=tuple(name for name in design.hints if name not in dropped),
        facts=tuple(name for name in design.facts if name not in dropped),
    )
    return Network(smaller, {name: np.ascontiguousarray(array) for name, array in weights.items()})
