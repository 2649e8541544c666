"""The belief network: it scores each hidden piece's candidate hexes after an enemy move."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fogcast.game import Scenario
from fogcast.model.candidates import COMPONENTS, CONTEXT, HINTS
from fogcast.registry.settings import BeliefSettings


def log_scale(probability: Tensor) -> Tensor:
    return (torch.log(probability + 1e-5) + 8) / 4


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + self.outer(functional.relu(self.inner(hidden)))


class BeliefNetwork(nn.Module):
    """Two passes over the candidates. The second also sees what the first gave the piece's mate and twin.

    In each, a hex's weight is the sum of component * exp(output): the components hold the rules, and the network,
    whose outputs start at zero, only has to learn how much each counts here.
    """

    def __init__(self, scenario: Scenario, settings: BeliefSettings) -> None:
        super().__init__()
        width, self.hexes = settings.width, scenario.board.size
        self.stage, self.piece = nn.Embedding(scenario.stages + 1, width), nn.Embedding(len(scenario.pieces), width)
        for embedding in (self.stage, self.piece):
            nn.init.normal_(embedding.weight, std=0.05)
        self.read_context = nn.Linear(CONTEXT, width)
        self.modulate = nn.Sequential(nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, 2 * width))
        self.dropout = nn.Dropout1d(settings.dropout)
        self.read_hexes = nn.Linear(COMPONENTS + HINTS, width)
        self.blocks = nn.Sequential(*(Block(width) for _ in range(settings.blocks - 1)))
        self.first = nn.Linear(width, COMPONENTS + 1)
        self.read_partners, self.read_summary = nn.Linear(3, width), nn.Linear(2 * width, width)
        self.last_block = Block(width)
        self.second, self.elsewhere = nn.Linear(width, 2), nn.Linear(width, 1)
        for layer in (self.first, self.second, self.elsewhere):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(
        self,
        candidates: Tensor,
        components: Tensor,
        hints: Tensor,
        miss: Tensor,
        context: Tensor,
        labels: Tensor,
        partners: Tensor,
    ) -> Tensor:
        """The fields of `Rows` to probabilities [rows, candidates + 1]; the last is for all other hexes together."""
        situation = self.read_context(context) + self.stage(labels[:, 0]) + self.piece(labels[:, 1])  # [rows, width]
        scale, shift = self.modulate(situation)[:, None].chunk(2, dim=-1)
        inputs = self.dropout(torch.cat([log_scale(components), hints], dim=1)).transpose(1, 2)
        components = components.transpose(1, 2)  # [rows, candidates, COMPONENTS]
        hidden = self.blocks(functional.relu(self.read_hexes(inputs) * (1 + scale) + shift))
        gains = self.first(hidden).float().clamp(max=15).exp()
        weights = ((components * gains[..., 1:]).sum(dim=-1) + 1e-4 * gains[..., 0]) * miss
        first = weights / weights.sum(dim=1, keepdim=True).clamp(min=1e-12)  # [rows, candidates]

        # Each row has its own candidates, so the rows meet on the whole board.
        board = torch.zeros_like(first[:, :1]).expand(-1, self.hexes).scatter(1, candidates, first)
        mate, twin = (board[row.clamp(min=0)].gather(1, candidates) * (row >= 0)[:, None] for row in partners.unbind(1))
        summary = (first[:, None] @ hidden.float())[:, 0]  # [rows, width]
        summary = self.read_summary(
            torch.cat([summary, summary[partners[:, 0].clamp(min=0)] * (partners[:, :1] >= 0)], dim=1)
        )
        hidden = self.last_block(
            hidden + self.read_partners(log_scale(torch.stack([first, mate, twin], dim=-1))) + summary[:, None]
        )
        gains = self.second(hidden).float().clamp(max=15).exp()
        weights = first * gains[..., 0] + 0.3 * mate * gains[..., 1] * miss
        rest = 0.01 * self.elsewhere(functional.silu(summary + situation)).float().clamp(max=15).exp()
        weights = torch.cat([weights, rest * weights.sum(dim=1, keepdim=True).clamp(min=1e-12)], dim=1)
        return weights / weights.sum(dim=1, keepdim=True)
