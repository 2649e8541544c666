"""Hex geometry, terrain, sight and movement cost."""

from fogcast.board.grid import Hex
from fogcast.board.sight import ALWAYS, HIDDEN, UNLESS_CONCEALED, Sight, Vision
from fogcast.board.terrain import MAX_SIDE, TERRAIN_COST, TERRAINS, Board, Travel

__all__ = [
    "ALWAYS", "HIDDEN", "MAX_SIDE", "TERRAINS", "TERRAIN_COST", "UNLESS_CONCEALED",
    "Board", "Hex", "Sight", "Travel", "Vision",
]  # fmt: skip
