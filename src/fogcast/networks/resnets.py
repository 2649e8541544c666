"""Res-tensor, Res-tensor-map and Res-tensor-vector (Liu, Zhang and Hao, section 4.2)."""

import torch
from torch import Tensor, nn

from fogcast.features.papers import Layout
from fogcast.networks.layers import WindowNetwork, conv_block, flattened
from fogcast.networks.settings import ResNetSettings


class ResBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(*conv_block(channels, channels), *[*conv_block(channels, channels)][:2])

    def forward(self, planes: Tensor) -> Tensor:
        return torch.relu(planes + self.body(planes))


class ResNet(WindowNetwork):
    def __init__(self, layout: Layout, settings: ResNetSettings) -> None:
        super().__init__()
        self.layout = layout
        self.inputs = layout.planes if settings.map else layout.piece_planes
        self.tower = nn.Sequential(
            conv_block(self.inputs, settings.channels),
            *(ResBlock(settings.channels) for _ in range(settings.blocks)),
            conv_block(settings.channels, settings.out_channels, kernel=1),
        )
        self.attributes = (
            nn.Sequential(nn.Linear(layout.bits, settings.vector_width), nn.ReLU()) if settings.vector_width else None
        )
        width = settings.out_channels * layout.hexes
        # The paper's heads are one full matrix each. A narrowed network factors their spatial part through `rank`.
        self.factor = (
            nn.Sequential(nn.Linear(width, settings.rank, bias=False), nn.LayerNorm(settings.rank))
            if settings.rank
            else nn.Identity()
        )
        self.heads = nn.Linear((settings.rank or width) + settings.vector_width, layout.pieces * layout.hexes)

    def encode(self, planes: Tensor, vector: Tensor) -> Tensor:
        spatial = self.factor(flattened(self.tower(planes[:, : self.inputs])))
        return spatial if self.attributes is None else torch.cat([spatial, self.attributes(vector)], dim=1)

    def decode(self, codes: Tensor, last_only: bool = False) -> Tensor:
        return self.heads(codes[:, -1:] if last_only else codes).unflatten(-1, (self.layout.pieces, -1))
