"""A scenario file's `[map]`: drawn as text, or listed in a CSV."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from fogcast.board import MISSING, TERRAINS, TRAVELS, Board, Hex, Layout
from fogcast.errors import FogcastError, unknown
from fogcast.formats.drawing import NO_HEX, read_drawing
from fogcast.formats.legend import Cell, Legend
from fogcast.game.numbering import Numbering

HEIGHTS = "0123456789abcdefghijklmnopqrstuvwxyz"


class MapTable(BaseModel):
    model_config = ConfigDict(extra="forbid")

    terrain: str | None = None  # drawn
    heights: str | None = None  # drawn
    csv: str | None = None
    costs: dict[str, Any] = {}
    layout: Layout | None = None


def read_map(table: MapTable, legend: Legend, folder: Path, numbering: Numbering | None, notes: list[str]) -> Board:
    """What the user should know of how it was read is added to `notes`."""
    if table.csv is not None and table.terrain is None and table.heights is None:
        from fogcast.formats.map_csv import read_map_csv  # a drawn map needs no Polars

        cells = read_map_csv(folder / table.csv, legend, numbering, notes)
        layout = table.layout or "odd-r"
    elif table.csv is None and table.terrain is not None:
        cells, layout = _drawn(table.terrain, table.heights, table.layout, legend, notes)
    else:
        raise FogcastError("map: give either `terrain` (and `heights`) or `csv`")
    if not cells:
        raise FogcastError("map: it has no hexes")
    _refuse_misspelt(legend, cells)
    return _board(cells, legend, layout)


def _drawn(
    terrain: str, heights: str | None, layout: Layout | None, legend: Legend, notes: list[str]
) -> tuple[dict[Hex, Cell], Layout]:
    flat_topped = layout in ("odd-q", "even-q")
    drawing = read_drawing(terrain, "map.terrain", flat_topped)
    notes += drawing.notes
    if layout is None and drawing.layout == "even-r":
        notes.append('map.terrain has its even rows indented, so it is read as drawn, with layout = "even-r"')

    cells = {}
    for place, symbol in drawing.symbols.items():
        meaning = legend.symbols.get(symbol) or legend.symbols.get(symbol.swapcase())
        if meaning:
            cells[place] = Cell(*meaning)
        elif symbol != NO_HEX:
            advice = f"{''.join(legend.symbols)}, {NO_HEX} for no hex, or give it to a [terrain.NAME]"
            raise _unknown_symbol("map.terrain", place, symbol, advice)
    if heights is not None:
        cells = _with_heights(cells, drawing.symbols, read_drawing(heights, "map.heights", flat_topped).symbols)
    return cells, layout or drawing.layout


def _with_heights(cells: dict[Hex, Cell], terrain: dict[Hex, str], heights: dict[Hex, str]) -> dict[Hex, Cell]:
    if not cells.keys() <= heights.keys() <= terrain.keys():
        differing = min((cells.keys() - heights.keys()) | (heights.keys() - terrain.keys()))
        raise FogcastError(
            "map.heights is {} x {}, and map.terrain is {} x {}; only one of them has hex {}".format(
                *_shape(heights), *_shape(terrain), differing
            )
        )
    raised = {}
    for place, cell in cells.items():
        if heights[place].lower() not in HEIGHTS:
            raise _unknown_symbol("map.heights", place, heights[place], HEIGHTS)
        raised[place] = cell._replace(height=HEIGHTS.index(heights[place].lower()))
    return raised


def _unknown_symbol(key: str, place: Hex, symbol: str, choices: str) -> FogcastError:
    return FogcastError(f"{key}, row {place[0]}, column {place[1]}: unknown symbol {symbol!r}; use one of {choices}")


def _shape(hexes: dict[Hex, Any]) -> tuple[int, int]:
    return max(row for row, _ in hexes) + 1, max(col for _, col in hexes) + 1


def _refuse_misspelt(legend: Legend, cells: dict[Hex, Cell]) -> None:
    """`costs = { wood = 5 }` makes a new terrain, and would leave the woods as they were."""
    used = {cell.terrain for cell in cells.values()}
    with_symbols = {name for name, _ in legend.symbols.values()}
    for name in sorted(legend.terrains.keys() - used - with_symbols - set(TERRAINS)):
        if close := get_close_matches(name[:80], sorted(used), cutoff=0.75):
            raise FogcastError(f"map: no hex has this {unknown('terrain', name, close)}")


def _board(cells: dict[Hex, Cell], legend: Legend, layout: Layout) -> Board:
    rows, cols = _shape(cells)
    codes = {name: code for code, name in enumerate(legend.terrains)}
    lowest = min(cell.height for cell in cells.values())
    terrain, height, road = np.full((rows, cols), MISSING), np.zeros((rows, cols)), np.zeros((rows, cols), bool)
    for place, cell in cells.items():
        terrain[place], height[place], road[place] = codes[cell.terrain], cell.height - lowest, cell.road

    kinds = list(legend.terrains.values())
    costs = {travel: np.array([kind.costs[travel] for kind in kinds])[terrain] for travel in TRAVELS}
    return Board(
        rows,
        cols,
        terrain,
        height,
        road,
        cost=np.where(road, 1, costs["vehicle"]),
        foot_cost=np.where(road, 1, costs["foot"]),
        air_cost=costs["air"],
        cover=np.array([kind.cover for kind in kinds])[terrain] & (terrain != MISSING),
        terrains=tuple(legend.terrains),
        layout=layout,
    )
