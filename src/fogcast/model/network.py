"""The network that scores each hidden piece's candidate hexes after an enemy move: its design, inputs and one pass.

The pass is written once, in operations that NumPy and PyTorch share. Play uses the first and training the second.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from ..errors import FogcastError
from .steps import StepConstants

Array = Any  # NumPy's or PyTorch's
LARGEST_GAIN = 15  # as a logarithm
SMALL = 1e-12


@dataclass(frozen=True)
class Design:
    """All that a set of weights depends on. Inputs are named, in the order in which the weights read them."""

    guesses: dict[str, float]  # each with its weight in the choice of candidates
    rings: tuple[str, ...]  # guesses that are worked out for the candidates alone
    ground: tuple[str, ...]  # what never changes about a hex; also read as a mean over where the piece was
    hints: tuple[str, ...]  # what the game says of a hex
    facts: tuple[str, ...]  # what it says of the piece
    width: int = 48
    blocks: int = 2
    candidates: int = 128
    elsewhere: float | None = None  # the first guess at the odds of all other hexes; None for the guesses' own
    steps: StepConstants | None = None  # the constants of the guess `step_by_step`
    switched_off: tuple[str, ...] = ()  # sources of evidence: plans, habits, gaits, rethink, enemy_stage, shots
    real_time_only: tuple[str, ...] = ()  # sources that are also switched off in a game of turns
    remembers: bool = True  # whether it has learnt to use an opponent's history
    # The share of each move that is left to the rules' walk, with no games counted and with many, since real players
    # are not the simulated ones.
    hedge: tuple[float, float] = (0.0, 0.0)
    repeats: bool = False  # whether counted games that agree with each other get a share of the move outright

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Design":
        values: Any = {key: tuple(value) if isinstance(value, list) else value for key, value in record.items()}
        return cls(**values | {"steps": values["steps"] and StepConstants(**values["steps"])})


class Inputs(NamedTuple):
    """One row for each hidden piece. A `cell` is `row * candidates + candidate`."""

    candidates: Array  # [rows, candidates] flat hexes
    components: Array  # [guesses + rings, rows, candidates] probabilities
    hints: Array  # [ground + hints, rows, candidates]
    miss: Array  # [rows, candidates] the chance that a piece there would have gone unseen; 0 for an empty slot
    facts: Array  # [ground + facts, rows]
    elsewhere: Array  # [rows] a first guess at the odds of all other hexes together
    mate_row: Array  # [rows] the row of its carrier or passenger, or -1
    mate_cell: Array  # [rows, candidates] the same hex among the mate's candidates, or -1
    twin_cell: Array  # [rows, candidates] and among a twin's


def layer_shapes(design: Design) -> dict[str, tuple[int, int]]:
    """The outputs and inputs of each layer."""
    width, components = design.width, len(design.guesses) + len(design.rings)
    shapes = {
        "read_context": (width, len(design.ground) + len(design.facts)),
        "modulate.1": (width, width),
        "modulate.3": (2 * width, width),
        "read_hexes": (width, components + len(design.ground) + len(design.hints)),
        "first": (components + 1, width),
        "read_partners": (width, 3),
        "read_summary": (width, 2 * width),
        "second": (2, width),
        "elsewhere": (1, width),
    }
    for block in (*(f"blocks.{number}" for number in range(design.blocks - 1)), "last_block"):
        shapes[f"{block}.inner"] = shapes[f"{block}.outer"] = (width, width)
    return shapes


def forward(
    xp: Any, weights: Mapping[str, Array], blocks: int, inputs: Inputs, kept: Array | None = None
) -> tuple[Array, Array]:
    """The weight of each candidate [rows, candidates], and the probability of all other hexes [rows].

    Times `miss`, the weights are probabilities, which with the second part sum to 1. `xp` is `numpy` or `torch`.
    `kept` [inputs of a hex, rows, 1] is for dropout.

    There are two rounds. In each, a hex's weight is the sum of component * exp(output), so the rules and the counts are
    in the structure, and the network only has to learn how much each counts here. The second round also sees what the
    first gave the piece's mate and twin.
    """

    def product(matrix: Array, values: Array) -> Array:
        return (matrix @ values.reshape(len(values), -1)).reshape(-1, *values.shape[1:])

    def layer(name: str, values: Array) -> Array:
        result = weights[f"{name}.weight"] @ values.reshape(len(values), -1)
        result += weights[f"{name}.bias"][:, None]
        return result.reshape(-1, *values.shape[1:])

    def block(name: str, hidden: Array) -> Array:
        result = layer(f"{name}.outer", layer(f"{name}.inner", hidden).clip(min=0))
        result += hidden
        return result

    def layer_after_block(name: str, block_name: str, hidden: Array) -> Array:
        """`layer(name, block(block_name, hidden))`. The layer is narrow, so the weights are multiplied first."""
        narrow, inner = weights[f"{name}.weight"], layer(f"{block_name}.inner", hidden).clip(min=0)
        result = layer(name, hidden) + product(narrow @ weights[f"{block_name}.outer.weight"], inner)
        return result + (narrow @ weights[f"{block_name}.outer.bias"])[:, None, None]

    def gain(values: Array) -> Array:
        return xp.exp(values.clip(max=LARGEST_GAIN))

    def silu(values: Array) -> Array:
        return values / (1 + xp.exp(-values.clip(min=-30)))

    def log_scale(probability: Array) -> Array:
        return xp.log(probability + 1e-5) / 4 + 2

    situation = layer("read_context", inputs.facts)  # [width, rows]
    modulation = layer("modulate.3", silu(layer("modulate.1", silu(situation))))[:, :, None]
    scale, shift = modulation[: len(situation)], modulation[len(situation) :]
    of_hexes = xp.concatenate([log_scale(inputs.components), inputs.hints])
    hidden = layer("read_hexes", of_hexes if kept is None else of_hexes * kept)
    hidden = hidden * (1 + scale)
    hidden += shift
    hidden = hidden.clip(min=0)  # [width, rows, candidates]
    for number in range(blocks - 1):
        hidden = block(f"blocks.{number}", hidden)
    gains = gain(layer("first", hidden))
    first = (inputs.components * gains[1:]).sum(axis=0) + 1e-4 * gains[0]  # [rows, candidates]
    first = first / (first * inputs.miss).sum(axis=1, keepdims=True).clip(min=SMALL)

    chances = first * inputs.miss
    mate, twin = (chances.reshape(-1)[cell] * (cell >= 0) for cell in (inputs.mate_cell, inputs.twin_cell))
    summary = (hidden.swapaxes(0, 1) @ chances[:, :, None])[:, :, 0].T  # [width, rows]
    summary = layer("read_summary", xp.concatenate([summary, summary[:, inputs.mate_row] * (inputs.mate_row >= 0)]))
    informed = layer("read_partners", log_scale(xp.stack([chances, mate, twin])))
    informed += hidden
    informed += summary[:, :, None]
    gains = gain(layer_after_block("second", "last_block", informed))
    second = first * gains[0] + 0.3 * mate * gains[1]

    among = (second * inputs.miss).sum(axis=1)
    beyond = inputs.elsewhere * gain(layer("elsewhere", silu(summary + situation)))[0] * among.clip(min=SMALL)
    total = (among + beyond).clip(min=SMALL**2)
    return second / total[:, None], beyond / total


@dataclass(frozen=True, eq=False)
class Network:
    design: Design
    weights: Mapping[str, np.ndarray]

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        return forward(np, self.weights, self.design.blocks, inputs)

    def check(self) -> None:
        for name, shape in layer_shapes(self.design).items():
            for part, its_shape in ((f"{name}.weight", shape), (f"{name}.bias", shape[:1])):
                array = self.weights.get(part)
                if array is None or array.shape != its_shape or not np.isfinite(array).all():
                    raise FogcastError(f"the weights {part} are missing, damaged or for another network")

    def arrays(self) -> dict[str, np.ndarray]:
        """All of it, for a file that NumPy alone can read."""
        return {"design": np.array(json.dumps(asdict(self.design))), **self.weights}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Network":
        design = Design.from_record(json.loads(str(arrays["design"])))
        return cls(design, {name: arrays[name] for name in arrays if name != "design"})
