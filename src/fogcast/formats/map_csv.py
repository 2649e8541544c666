"""A map as a CSV, with one row a hex."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from fogcast.board import MAX_SIDE, Hex
from fogcast.errors import FogcastError, unknown
from fogcast.formats.drawing import NO_HEX
from fogcast.formats.hex_columns import hex_columns, read_places, written_place
from fogcast.formats.legend import Cell, Legend
from fogcast.formats.sheet import Sheet
from fogcast.formats.table import Columns, typed, unused_columns
from fogcast.formats.words import fold
from fogcast.game.numbering import Numbering

REQUIRED: Columns = {"terrain": str}
OPTIONAL: Columns = {"height": int, "road": bool}
MAX_HEIGHT = 10_000


def read_map_csv(path: Path, legend: Legend, numbering: Numbering | None, notes: list[str]) -> dict[Hex, Cell]:
    """The map lacks the hexes that have no row, or whose terrain is `_`."""
    sheet = Sheet(path, [*REQUIRED, "row|hex|hex number"])
    columns = hex_columns(sheet, numbering)
    cells: dict[Hex, Cell] = {}
    lines: dict[Hex, int] = {}
    for row in _rows(sheet, numbering):
        place, terrain, where = (row["row"], row["col"]), fold(row["terrain"]), f"{path}, row {row['line']}"
        if min(place) < 0 or max(place) >= MAX_SIDE:
            limits = "printed numbers count from 0101" if "row" not in columns else f"expected 0 to {MAX_SIDE - 1}"
            raise FogcastError(f"{where}, {written_place(columns, numbering, *place)} is off every map; {limits}")
        if lines.setdefault(place, row["line"]) != row["line"]:
            written = written_place(columns, numbering, *place)
            raise FogcastError(f"{where}, {written} is listed twice, here and in row {lines[place]}")
        if abs(row.get("height") or 0) > MAX_HEIGHT:
            raise FogcastError(f"{where}, height: expected steps from {-MAX_HEIGHT} to {MAX_HEIGHT}")
        if terrain in legend.terrains:
            cells[place] = Cell(terrain, bool(row.get("road")), row.get("height") or 0)
        elif terrain != NO_HEX:
            problem = unknown("terrain", row["terrain"], legend.terrains)
            raise FogcastError(f"{where}, terrain: {problem} (a [terrain.NAME] table in the scenario makes a new one)")
    if not cells:
        raise FogcastError(f"{path}: no rows under the header")
    notes += [f"{path.name}: {note}" for note in unused_columns(sheet, {**REQUIRED, **OPTIONAL, **columns})]
    notes += [f"{path.name}: {note}" for note in _surprises(set(lines))]
    return cells


def _rows(sheet: Sheet, numbering: Numbering | None) -> Iterator[dict[str, Any]]:
    for block in sheet.blocks():
        table, places = typed(sheet, block, REQUIRED, OPTIONAL), read_places(sheet, block, numbering)
        for fault in table["fault"].fill_null(places.fault).drop_nulls():
            raise FogcastError(fault)
        for line in block.lines[places.blank | places.absent]:
            raise FogcastError(f"{sheet.path}, row {line}: it gives no hex")
        yield from table.with_columns(row=pl.Series(places.row), col=pl.Series(places.col)).iter_rows(named=True)


def _surprises(listed: set[Hex]) -> Iterator[str]:
    """Missing hexes that are no ragged edge, and so may be a slip."""
    rows, cols = {row for row, _ in listed}, {col for _, col in listed}
    if min(rows) == min(cols) == 1:
        yield "it counts from 1, so the map has no row 0 or column 0; count starts and positions from 1 too."
    holes = []
    for row in range(min(rows) + 1, max(rows)):
        for col in range(min(cols) + 1, max(cols)):
            around = {(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)}
            if (row, col) not in listed and len(around & listed) >= 3 and {(row, col - 1), (row, col + 1)} <= listed:
                holes.append((row, col))
    if holes:
        others = f" and {len(holes) - 1} more inside the map" if len(holes) > 1 else ""
        yield f"no row for hex {holes[0]}{others}, so nothing can stand there; list such a hex with terrain {NO_HEX}."
