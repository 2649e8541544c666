"""A map as a CSV, with one row a hex."""

from pathlib import Path

from fogcast.board import MAX_SIDE, Hex
from fogcast.errors import FogcastError, unknown
from fogcast.formats.legend import Legend
from fogcast.formats.map_file import Cell
from fogcast.formats.table import read_table
from fogcast.game.numbering import Numbering, numbered_hex

MAX_HEIGHT = 10_000


def read_map_csv(path: Path, legend: Legend, numbering: Numbering | None, notes: list[str]) -> dict[Hex, Cell]:
    optional = {"row": int, "col|column": int, "hex": int, "height": int, "road": bool}
    cells = {}
    for line, terrain, row, col, number, height, road in read_table(path, {"terrain": str}, optional).iter_rows():
        place = (row, col) if row is not None or not numbering else numbered_hex(numbering, number)
        if terrain.casefold() not in legend.terrains:
            raise FogcastError(f"{path}, row {line}, terrain: {unknown('terrain', terrain, legend.terrains)}")
        if not (0 <= min(place) <= max(place) < MAX_SIDE) or place in cells:
            raise FogcastError(f"{path}, row {line}, row and col: {place} is listed twice, or outside the limits")
        cells[place] = Cell(terrain.casefold(), bool(road), height or 0)
    return cells
