"""Parts that the papers' networks share."""

import math

import torch
from torch import Tensor, nn


def conv_block(inputs: int, outputs: int, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


def conv_stack(inputs: int, channels: int, outputs: int, depth: int) -> nn.Sequential:
    widths = [inputs] + [channels] * (depth - 1) + [outputs]
    return nn.Sequential(*map(conv_block, widths, widths[1:]))


def flattened(planes: Tensor) -> Tensor:
    """[frames, channels, rows, cols] to [frames, rows * cols * channels], which for channels-last copies nothing."""
    return planes.permute(0, 2, 3, 1).flatten(1)


class WindowNetwork(nn.Module):
    """A network in two halves, so that frames which windows share can be encoded once."""

    def encode(self, planes: Tensor, vector: Tensor) -> Tensor:
        """[frames, planes, rows, cols] and [frames, bits] to [frames, code]."""
        raise NotImplementedError

    def decode(self, codes: Tensor, last_only: bool = False) -> Tensor:
        """[windows, steps, code] to logits [windows, steps or 1, pieces, hexes]."""
        raise NotImplementedError

    def forward(self, planes: Tensor, vector: Tensor) -> Tensor:
        """[windows, steps, planes, rows, cols] and [windows, steps, bits] to logits [windows, steps, pieces, hexes]."""
        return self.decode(self.encode(planes.flatten(0, 1), vector.flatten(0, 1)).unflatten(0, planes.shape[:2]))


class GruHeads(nn.Module):
    """A GRU and an output layer for each piece."""

    def __init__(self, pieces: int, inputs: int, width: int, layers: int, hexes: int) -> None:
        super().__init__()
        self.grus = nn.ModuleList(nn.GRU(inputs, width, layers, batch_first=True) for _ in range(pieces))
        self.outputs = nn.ModuleList(nn.Linear(width, hexes) for _ in range(pieces))

    def forward(self, inputs: Tensor, last_only: bool) -> Tensor:
        """[windows, steps, pieces, inputs] to logits [windows, steps or 1, pieces, hexes]."""
        steps = slice(-1 if last_only else 0, None)
        heads = zip(self.grus, self.outputs, inputs.unbind(2))
        return torch.stack([output(gru(own)[0][:, steps]) for gru, output, own in heads], dim=2)


class SelfAttention(nn.Module):
    """ELP-Net's equations 1 to 4: the heads are concatenated, with no projection after them."""

    def __init__(self, width: int, heads: int = 1) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in range(3))

    def forward(self, tokens: Tensor) -> Tensor:
        """[..., tokens, width] to the same."""
        query, key, value = (
            project(tokens).unflatten(-1, (self.heads, -1)).transpose(-2, -3)
            for project in (self.query, self.key, self.value)
        )
        attention = (query @ key.transpose(-1, -2) / math.sqrt(query.shape[-1])).softmax(dim=-1)
        return (attention @ value).transpose(-2, -3).flatten(-2)
