"""Hex geometry, terrain, sight and movement cost."""

from fogcast.board.grid import Hex
from fogcast.board.movement import Movement, Travel
from fogcast.board.sight import ALWAYS, HIDDEN, UNLESS_CONCEALED, Sight, Vision
from fogcast.board.terrain import MAX_SIDE, TERRAIN_COST, TERRAINS, Board

__all__ = [
    "ALWAYS", "HIDDEN", "MAX_SIDE", "TERRAINS", "TERRAIN_COST", "UNLESS_CONCEALED",
    "Board", "Hex", "Movement", "Sight", "Travel", "Vision",
]  # fmt: skip
