"""CNN-GRU (Liu, Zhang and Hao, section 4.3), and CNN-MSA-GRU, which adds self-attention over the window."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fogcast.features.papers import Layout
from fogcast.networks.layers import GruHeads, SelfAttention, WindowNetwork, conv_stack, flattened
from fogcast.networks.settings import CnnGruSettings


class CnnGru(WindowNetwork):
    def __init__(self, layout: Layout, settings: CnnGruSettings) -> None:
        super().__init__()
        self.pieces, self.vector_width = layout.pieces, settings.vector_width
        self.convolutions = conv_stack(layout.planes, settings.channels, settings.out_channels, settings.convolutions)
        self.attributes = nn.Linear(layout.bits, settings.vector_width)
        self.attention = (
            SelfAttention(settings.vector_width, settings.attention_heads) if settings.attention_heads else None
        )
        # The heads' first layers, side by side, split by input so that the large spatial half runs once a frame.
        self.from_planes = nn.Linear(settings.out_channels * layout.hexes, layout.pieces * settings.width)
        self.from_vector = nn.Linear(settings.vector_width, layout.pieces * settings.width, bias=False)
        self.heads = GruHeads(layout.pieces, settings.width, settings.width, settings.gru_layers, layout.hexes)

    def encode(self, planes: Tensor, vector: Tensor) -> Tensor:
        spatial = self.from_planes(flattened(self.convolutions(planes)))
        return torch.cat([spatial, functional.relu(self.attributes(vector))], dim=1)

    def decode(self, codes: Tensor, last_only: bool = False) -> Tensor:
        spatial, attributes = codes[..., : -self.vector_width], codes[..., -self.vector_width :]
        if self.attention is not None:
            attributes = attributes + self.attention(attributes)
        inputs = functional.relu(spatial + self.from_vector(attributes))
        return self.heads(inputs.unflatten(-1, (self.pieces, -1)), last_only)
