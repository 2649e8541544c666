"""A network that reads windows of the papers' features, as a `Predictor`."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from fogcast.belief import Belief
from fogcast.belief.knowledge import Perspective
from fogcast.errors import FogcastError
from fogcast.features.papers import Frames, Layout, encode, planes
from fogcast.game import Game, Observation, Scenario, Side
from fogcast.networks.layers import WindowNetwork

BATCH = 32


class WindowState(NamedTuple):
    viewer: Perspective
    observation: Observation
    earlier: tuple[Frames, ...]  # from own stages only, as the networks were trained
    frame: Frames


def tensors(scenario: Scenario, layout: Layout, frames: Frames, device: torch.device) -> tuple[Tensor, Tensor]:
    """Planes [frames, planes, rows, cols] and vectors [frames, bits]."""
    return torch.from_numpy(planes(scenario, layout, frames)).to(device), torch.from_numpy(frames.vector).to(
        device
    ).float()


def checked_logits(network: nn.Module, layout: Layout, planes: Tensor, vector: Tensor) -> Tensor:
    logits, expected = network(planes, vector), (*vector.shape[:2], layout.pieces, layout.hexes)
    if (shape := tuple(getattr(logits, "shape", ()))) != expected:
        raise FogcastError(
            f"{type(network).__name__} gave logits of shape {shape}; [windows, steps, pieces, hexes] is {expected}"
        )
    return logits


class WindowPredictor:
    def __init__(self, scenario: Scenario, network: nn.Module, window: int) -> None:
        self.scenario, self.network, self.window = scenario, network, window
        self.layout = Layout.of(scenario)

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> WindowState:
        viewer, nothing = Perspective(self.scenario, side, sight), Observation(0, {})
        return WindowState(viewer, nothing, (), encode(viewer, self.layout, nothing))

    def update(self, state: WindowState, observation: Observation) -> WindowState:
        frame, earlier = encode(state.viewer, self.layout, observation), state.earlier
        if all(map(np.array_equal, frame, state.frame)):  # a repeat must not push older frames out of the window
            return state._replace(observation=observation)
        if state.observation.stage and self.scenario.moves(state.viewer.side, state.observation.stage):
            earlier = (*earlier, state.frame)[max(len(earlier) + 2 - self.window, 0) :]
        return WindowState(state.viewer, observation, earlier, frame)

    def belief(self, state: WindowState) -> Belief:
        return next(self.beliefs([state]))

    def beliefs(self, states: Iterable[WindowState]) -> Iterator[Belief]:
        remaining = iter(states)
        while batch := list(itertools.islice(remaining, BATCH)):
            for state, chances in zip(batch, self._probabilities(batch)):
                viewer = state.viewer
                yield Belief(self.scenario, viewer.side, state.observation, chances[: len(viewer.enemy)], viewer.sight)

    def _inputs(self, states: Sequence[WindowState]) -> tuple[Tensor, Tensor, Tensor]:
        """Planes and vectors of the distinct frames, and [states, window] indices into them."""
        windows = [(*state.earlier, state.frame) for state in states]
        distinct = {id(frame): frame for window in windows for frame in window}
        place = {key: index for index, key in enumerate(distinct)}
        # A window that is not yet full repeats its first frame.
        index = [
            [place[id(frame)] for frame in window[:1] * (self.window - len(window)) + window] for window in windows
        ]
        device = next(self.network.parameters(), torch.empty(0)).device
        return *tensors(self.scenario, self.layout, Frames.stack(list(distinct.values())), device), torch.tensor(
            index, device=device
        )

    @torch.no_grad()
    def _probabilities(self, states: Sequence[WindowState]) -> np.ndarray:
        """[states, pieces, hexes] at each window's last frame, the only one that no later frame informs."""
        planes, vector, index = self._inputs(states)
        if isinstance(self.network, WindowNetwork):
            logits = self.network.decode(self.network.encode(planes, vector)[index], last_only=True)
        else:
            logits = checked_logits(self.network, self.layout, planes[index], vector[index])
        return logits[:, -1].float().softmax(dim=-1).cpu().numpy()

    @torch.no_grad()
    def graph(self, state: WindowState) -> np.ndarray:
        """ELP-Net's learnt adjacency [nodes, nodes] for the latest frame."""
        network = self.network
        if not isinstance(network, WindowNetwork) or getattr(network, "learner", None) is None:
            raise FogcastError("only elp-net, with gnn_layers of 1 or more, learns a graph")
        planes, vector, index = self._inputs([state])
        return network.graph(network.encode(planes, vector)[index[0, -1]]).cpu().numpy()  # type: ignore[operator]
