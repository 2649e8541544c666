"""A network that reads windows of the papers' features, as a `Predictor`."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from fogcast.belief import Belief
from fogcast.errors import FogcastError, unknown
from fogcast.features.papers import Frames, Layout, planes
from fogcast.features.window import Window, shared_frames
from fogcast.game import Game, Observation, Scenario, Side
from fogcast.networks.layers import WindowNetwork

BATCH = 32


def tensors(scenario: Scenario, layout: Layout, frames: Frames, device: torch.device) -> tuple[Tensor, Tensor]:
    """Planes [frames, planes, rows, cols] and vectors [frames, bits]."""
    unpacked, vector = torch.from_numpy(planes(scenario, layout, frames)), torch.from_numpy(frames.vector)
    return unpacked.to(device), vector.to(device).float()


def checked_heads(network: nn.Module, layout: Layout, planes: Tensor, vector: Tensor) -> dict[str, Tensor]:
    """By head, the network's logits. One that returns a single tensor has only `location`."""
    returned, name = network(planes, vector), type(network).__name__
    heads = dict(returned) if isinstance(returned, Mapping) and returned else {"location": returned}
    steps = tuple(vector.shape[:2])
    shapes = {
        "location": ("[windows, steps, pieces, hexes]", (*steps, layout.pieces, layout.hexes)),
        "action": ("[windows, steps, actions]", (*steps, layout.actions)),
        "result": ("[windows, steps]", steps),
    }
    for head, logits in heads.items():
        if head not in shapes:
            raise FogcastError(f"{name}: {unknown('head', head, shapes)}")
        if not isinstance(logits, Tensor):
            raise FogcastError(f"{name} must return logits, or a dictionary of them by head: {', '.join(shapes)}")
        axes, expected = shapes[head]
        if logits.shape != expected:
            raise FogcastError(f"{name} gave {head} logits of shape {tuple(logits.shape)}; {axes} is {expected}")
    return heads


class WindowPredictor:
    remembers = False

    def __init__(self, scenario: Scenario, network: nn.Module, window: int, enemy_stages: bool = False) -> None:
        self.scenario, self.network, self.window, self.enemy_stages = scenario, network, window, enemy_stages
        self.layout = Layout.of(scenario)

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> Window:
        return Window.empty(self.scenario, side, sight, self.window, self.enemy_stages)

    def update(self, state: Window, observation: Observation) -> Window:
        return state.then(observation)

    def belief(self, state: Window) -> Belief:
        return next(self.beliefs([state]))

    def beliefs(self, states: Iterable[Window]) -> Iterator[Belief]:
        remaining = iter(states)
        while batch := list(itertools.islice(remaining, BATCH)):
            for state, chances in zip(batch, self._head("location", batch).softmax(dim=-1).numpy()):
                viewer = state.viewer
                yield Belief(self.scenario, viewer.side, state.observation, chances[: len(viewer.enemy)], viewer.sight)

    def action_chances(self, state: Window) -> np.ndarray:
        """[actions] for what the side does next."""
        return self._head("action", [state])[0].softmax(dim=-1).numpy()

    def win_chance(self, state: Window) -> float:
        return float(self._head("result", [state])[0].sigmoid())

    def _inputs(self, states: list[Window]) -> tuple[Tensor, Tensor, Tensor]:
        """Planes and vectors of the distinct frames, and [states, window] indices into them."""
        frames, index = shared_frames(states)
        device = next(self.network.parameters(), torch.empty(0)).device
        return *tensors(self.scenario, self.layout, Frames.stack(frames), device), torch.from_numpy(index).to(device)

    @torch.no_grad()
    def heads(self, states: list[Window]) -> dict[str, Tensor]:
        """By head, logits [states, ...] at each window's last frame, the only one that no later frame informs."""
        planes, vector, index = self._inputs(states)
        if isinstance(self.network, WindowNetwork):
            heads = {"location": self.network.decode(self.network.encode(planes, vector)[index], last_only=True)}
        else:
            heads = checked_heads(self.network, self.layout, planes[index], vector[index])
        return {head: logits[:, -1].float().cpu() for head, logits in heads.items()}

    def _head(self, head: str, states: list[Window]) -> Tensor:
        heads = self.heads(states)
        if head not in heads:
            raise FogcastError(f"{type(self.network).__name__} has no {head} head, only {' and '.join(heads)}", "model")
        return heads[head]

    @torch.no_grad()
    def graph(self, state: Window) -> np.ndarray:
        """ELP-Net's learnt adjacency [nodes, nodes] for the latest frame."""
        network = self.network
        if not isinstance(network, WindowNetwork) or getattr(network, "learner", None) is None:
            raise FogcastError("only elp-net, with gnn_layers of 1 or more, learns a graph")
        planes, vector, index = self._inputs([state])
        return network.graph(network.encode(planes, vector)[index[0, -1]]).cpu().numpy()  # type: ignore[operator]
