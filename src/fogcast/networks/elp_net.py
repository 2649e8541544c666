"""ELP-Net. Equation numbers are its paper's."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fogcast.features.papers import Layout
from fogcast.networks.layers import GruHeads, SelfAttention, WindowNetwork, conv_stack
from fogcast.networks.settings import ElpNetSettings

KERNELS = (2, 3, 6, 7, 9)


class TransformerLayer(nn.Module):
    """Equations 5 and 6."""

    def __init__(self, width: int, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        self.attend = nn.Sequential(nn.LayerNorm(width), SelfAttention(width, heads), nn.Dropout(dropout))
        self.feed = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, feed_forward),
            nn.GELU(),
            nn.Linear(feed_forward, width),
            nn.Dropout(dropout),
        )

    def forward(self, tokens: Tensor) -> Tensor:
        """[windows, steps, width] to the same."""
        tokens = self.attend(tokens) + tokens
        return self.feed(tokens) + tokens


class GraphLearner(nn.Module):
    """Equations 7 and 8."""

    def __init__(self, width: int, embedding: int, neighbours: int) -> None:
        super().__init__()
        self.source, self.target = nn.Linear(width, embedding, bias=False), nn.Linear(width, embedding, bias=False)
        self.neighbours = neighbours

    def forward(self, nodes: Tensor) -> Tensor:
        """[..., nodes, width] to a directed adjacency [..., nodes, nodes]."""
        full = (self.source(nodes).tanh() @ self.target(nodes).tanh().transpose(-1, -2)).softmax(dim=-1)
        kept, at = full.topk(min(self.neighbours, full.shape[-1]), dim=-1)
        return torch.zeros_like(full).scatter(-1, at, kept)


class DilatedInception(nn.Module):
    """Equations 9 and 10, padded on the left so that every step remains."""

    def __init__(self, inputs: int, outputs: int, dilation: int) -> None:
        super().__init__()
        shares = [(outputs + index) // len(KERNELS) for index in range(len(KERNELS))]
        self.dilation = dilation
        self.filters = nn.ModuleList(
            nn.Conv1d(inputs, share, size, dilation=dilation) for share, size in zip(shares, KERNELS)
        )

    def forward(self, series: Tensor) -> Tensor:
        """[series, inputs, steps] to [series, outputs, steps]."""
        padded = (functional.pad(series, ((size - 1) * self.dilation, 0)) for size in KERNELS)
        return torch.cat([convolve(each) for convolve, each in zip(self.filters, padded)], dim=1)


class TemporalConvolution(nn.Module):
    """One inception as a tanh filter, times another as a sigmoid gate."""

    def __init__(self, inputs: int, outputs: int, dilation: int) -> None:
        super().__init__()
        self.filter, self.gate = (
            DilatedInception(inputs, outputs, dilation),
            DilatedInception(inputs, outputs, dilation),
        )

    def forward(self, nodes: Tensor) -> Tensor:
        """[windows, steps, nodes, inputs] to [windows, steps, nodes, outputs]."""
        series = nodes.permute(0, 2, 3, 1).flatten(0, 1)
        gated = self.filter(series).tanh() * self.gate(series).sigmoid()
        return gated.unflatten(0, (len(nodes), -1)).permute(0, 3, 1, 2)


class MixHop(nn.Module):
    """Equations 11 and 12."""

    def __init__(self, width: int, hops: int, retain: float) -> None:
        super().__init__()
        self.retain = retain
        self.attentions = nn.ModuleList(SelfAttention(width) for _ in range(hops + 1))

    def forward(self, nodes: Tensor, adjacency: Tensor) -> Tensor:
        """[..., nodes, width] and [..., nodes, nodes] to [..., nodes, width]."""
        looped = adjacency + torch.eye(adjacency.shape[-1], device=nodes.device)
        looped = looped / looped.sum(dim=-1, keepdim=True)
        hidden, total = nodes, torch.zeros_like(nodes)
        for hop, attention in enumerate(self.attentions):
            if hop:
                hidden = self.retain * nodes + (1 - self.retain) * (looped @ hidden)
            total = total + attention(hidden) + hidden
        return total


class GraphLayer(nn.Module):
    """A temporal convolution, then propagation along the edges and against them."""

    def __init__(self, inputs: int, settings: ElpNetSettings, dilation: int) -> None:
        super().__init__()
        self.temporal = TemporalConvolution(inputs, settings.temporal_width, dilation)
        self.inflow, self.outflow = (MixHop(settings.temporal_width, settings.hops, settings.retain) for _ in range(2))

    def forward(self, nodes: Tensor, adjacency: Tensor) -> Tensor:
        nodes = self.temporal(nodes)
        return self.inflow(nodes, adjacency) + self.outflow(nodes, adjacency.transpose(-1, -2))


class ElpNet(WindowNetwork):
    """With no layers of one module, that module is ablated: its input goes straight to the heads."""

    def __init__(self, layout: Layout, settings: ElpNetSettings) -> None:
        super().__init__()
        self.pieces, self.nodes, self.vector_width = layout.pieces, 2 * layout.pieces, settings.vector_width
        self.convolutions = conv_stack(layout.planes, settings.channels, self.nodes, settings.convolutions)
        self.to_nodes = nn.Linear(layout.hexes, settings.node_width)
        self.attributes = nn.Linear(layout.bits, settings.vector_width)
        sizes = settings.vector_width, settings.attention_heads, settings.feed_forward, settings.dropout
        self.transformer = nn.Sequential(*(TransformerLayer(*sizes) for _ in range(settings.transformer_layers)))
        widths = [settings.node_width] + [settings.temporal_width] * settings.gnn_layers
        self.learner = (
            GraphLearner(widths[0], settings.graph_width, settings.neighbours) if settings.gnn_layers else None
        )
        self.gnn = nn.ModuleList(GraphLayer(width, settings, 2**layer) for layer, width in enumerate(widths[:-1]))
        inputs = settings.vector_width + self.nodes * widths[-1]
        self.heads = GruHeads(layout.pieces, inputs, settings.width, 1, layout.hexes)

    def encode(self, planes: Tensor, vector: Tensor) -> Tensor:
        planes = self.convolutions(planes)
        if planes.requires_grad:  # a gradient laid out unlike its planes takes a far slower path back through them
            planes.register_hook(lambda gradient: gradient.contiguous(memory_format=torch.channels_last))
        nodes = self.to_nodes(planes.flatten(2))
        return torch.cat([self.attributes(vector), nodes.flatten(1)], dim=1)

    def _nodes(self, codes: Tensor) -> Tensor:
        return codes[..., self.vector_width :].unflatten(-1, (self.nodes, -1))

    def graph(self, codes: Tensor) -> Tensor:
        """The learnt adjacency [..., nodes, nodes] of codes [..., code]."""
        if self.learner is None:
            raise ValueError("with gnn_layers=0 there is no graph")
        return self.learner(self._nodes(codes))

    def decode(self, codes: Tensor, last_only: bool = False) -> Tensor:
        nodes = self._nodes(codes)
        if self.gnn:
            adjacency = self.graph(codes)
            for layer in self.gnn:
                nodes = layer(nodes, adjacency)
        joined = torch.cat([self.transformer(codes[..., : self.vector_width]), nodes.flatten(2)], dim=-1)
        return self.heads(joined[:, :, None].expand(-1, -1, self.pieces, -1), last_only)
