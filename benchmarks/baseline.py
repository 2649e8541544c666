"""The papers' CNN-GRU as released: float32, channels first, one frame at a time."""

import json
import statistics

import torch
from torch import Tensor

from benchmarks.bench import seconds_of
from fogcast.features.papers import Layout
from fogcast.networks.cnn_gru import CnnGru
from fogcast.registry.settings import settings_for
from fogcast.training.windows import location_loss

LAYOUT = Layout(pieces=6, rows=66, cols=51, classes=2, bits=300)
RELEASED_WIDTH, PUBLISHED_WIDTH = 200, 100


def network_and_inputs(width: int, windows: int) -> tuple[CnnGru, Tensor, Tensor]:
    network = CnnGru(LAYOUT, settings_for("cnn-gru", "paper", {"width": width}))
    return network, torch.rand(10, windows, 19, 66, 51), torch.rand(10, windows, 300)


def by_frame(network: CnnGru, planes: Tensor, vector: Tensor) -> Tensor:
    """Only the convolutions and the first layer go frame by frame. The heads are batched, in the baseline's favour."""
    return network.decode(torch.stack([network.encode(*frame) for frame in zip(planes, vector)], dim=1))


def windows_a_second(width: int, steps: int = 5) -> float:
    """Training, with the batch already in memory."""
    network, planes, vector = network_and_inputs(width, 32)
    optimizer, target = torch.optim.Adam(network.parameters()), torch.randint(LAYOUT.hexes, (32, 10, 6))

    def step() -> None:
        optimizer.zero_grad()
        location_loss(by_frame(network, planes, vector), target).backward()
        optimizer.step()

    return 32 / statistics.median([seconds_of(step) for _ in range(steps + 1)][1:])


@torch.no_grad()
def main() -> None:
    network, planes, vector = network_and_inputs(RELEASED_WIDTH, 1)
    network.eval()
    ways = {
        "by frame": lambda: by_frame(network, planes, vector),
        "batched": lambda: network(planes.transpose(0, 1), vector.transpose(0, 1)),
    }
    print(json.dumps({name: statistics.median(seconds_of(way) for _ in range(30)) for name, way in ways.items()}))


if __name__ == "__main__":
    main()
