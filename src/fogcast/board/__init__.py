"""Hex geometry, terrain, sight, and what a move costs and where it can end."""

from .grid import LAYOUTS, Hex, Layout
from .sight import ALWAYS, UNLESS_CONCEALED, UNWATCHED, Sight, Vision
from .sight_table import SightTable
from .terrain import MAX_SIDE, MISSING, TERRAIN_COST, TERRAINS, TRAVELS, Board, Travel

__all__ = [
    "ALWAYS", "LAYOUTS", "MAX_SIDE", "MISSING", "TERRAINS", "TERRAIN_COST", "TRAVELS", "UNLESS_CONCEALED", "UNWATCHED",
    "Board", "Hex", "Layout", "Sight", "SightTable", "Travel", "Vision",
]  # fmt: skip
