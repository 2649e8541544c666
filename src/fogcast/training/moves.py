"""Training the belief network on enemy moves."""

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from fogcast.model.network import Design, Inputs, Network, forward, layer_shapes
from fogcast.registry.settings import BeliefSettings
from fogcast.training.examples import COMPONENT_SCALE, Example, joined
from fogcast.training.task import Task

OUTPUT_LAYERS = ("first", "second", "elsewhere")


def untrained_bias(design: Design, layer: str) -> np.ndarray:
    """Of an output layer. Untrained, each guess counts as it does in the choice of candidates."""
    if layer != "first":
        return np.zeros(1, np.float32)
    return np.log(np.maximum([0.1, *design.guesses.values(), *[1] * len(design.rings)], 0.02), dtype=np.float32)


class Weights(nn.Module):
    """The parameters of `model.network.forward`, under the names that it reads."""

    def __init__(self, design: Design, start: Mapping[str, np.ndarray] | None = None) -> None:
        super().__init__()
        for name, (outputs, inputs) in layer_shapes(design).items():
            layer = nn.Linear(inputs, outputs)
            if name in OUTPUT_LAYERS:
                nn.init.zeros_(layer.weight)
                layer.bias.data[:] = torch.from_numpy(untrained_bias(design, name))
            *path, last = name.split(".")
            owner: nn.Module = self
            for part in path:
                if not hasattr(owner, part):
                    owner.add_module(part, nn.Module())
                owner = getattr(owner, part)
            owner.add_module(last, layer)
        if start is not None:
            self.load_state_dict({name: torch.tensor(array) for name, array in start.items()})


class MoveTask(Task):
    settings: BeliefSettings

    def __init__(self, settings: BeliefSettings, seed: int, design: Design, start: Network | None = None) -> None:
        super().__init__(settings, seed)
        self.design, self.network = design, Weights(design, None if start is None else start.weights)

    @abstractmethod
    def batch(self, step: int, process: int, processes: int) -> list[Example]:
        """This process's share of the step's moves."""

    def frozen(self) -> Network:
        """The network as it is now, for NumPy."""
        weights = {name: each.cpu().numpy().copy() for name, each in self.network.state_dict().items()}
        return Network(self.design, weights)

    def export(self, folder: Path) -> dict[str, object]:
        return {"design": self.design}

    def loss(self, step: int, process: int, processes: int) -> tuple[Tensor, float]:
        examples = self.batch(step, process, processes)
        weights = dict(self.network.named_parameters())
        if not examples:  # every piece was in sight throughout
            return torch.stack([each.sum() for each in weights.values()]).sum() * 0, 0.0
        batch, device = joined(examples), next(iter(weights.values())).device
        answer, weight, *arrays = (torch.from_numpy(array).to(device) for array in (*batch[1:], *batch.inputs))
        inputs = Inputs(*arrays)
        inputs = inputs._replace(components=inputs.components.float() / COMPONENT_SCALE, hints=inputs.hints.float())
        every_input = torch.ones(len(inputs.components) + len(inputs.hints), len(answer), 1, device=device)
        kept = torch.dropout(every_input, self.settings.dropout, train=True)
        among, beyond = forward(torch, weights, self.design.blocks, inputs, kept)
        chances = torch.cat([among * inputs.miss, beyond[:, None]], dim=1)

        total = weight.sum().clamp(min=1e-6)
        loss = -(weight * (chances.gather(1, answer[:, None])[:, 0] + 1e-7).log()).sum() / total
        return loss, float((weight * (chances[:, :-1].argmax(dim=1) == answer)).sum() / total)
