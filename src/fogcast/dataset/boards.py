"""The tables that hold a scenario's arrays: its board, its recorded sight and its lines of sight."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from fogcast.board import Board, SightTable
from fogcast.board.sight_table import MODES
from fogcast.board.terrain import OPTIONAL_ARRAYS
from fogcast.dataset.manifest import BoardFacts
from fogcast.dataset.queries import arrays_of, coded_or_blank
from fogcast.dataset.tables import Changed, names_of

Recorded = Mapping[str, Mapping[int, np.ndarray]]  # sight -> observer's hex -> [classes, hexes] bool
ALWAYS_KEPT = ("height", "road", "cost")


def board_facts(board: Board) -> BoardFacts:
    return BoardFacts(rows=board.rows, cols=board.cols, layout=board.layout, terrains=board.terrains)


def board_table(board: Board) -> pl.DataFrame:
    columns = {"row": board.row, "col": board.col, "terrain": names_of(board.terrains, board.terrain)}
    columns |= {name: getattr(board, name) for name in (*ALWAYS_KEPT, *OPTIONAL_ARRAYS)}
    if board.step_cost is not None:
        columns["step_cost"] = pl.Series(board.step_cost)
    return pl.DataFrame(columns)


def board_from(table: pl.DataFrame, facts: BoardFacts) -> Board:
    if table.is_empty():
        raise Changed("board", "it has no rows")
    table = table.sort("row", "col")
    rows, cols = facts.rows or table["row"][-1] + 1, facts.cols or table["col"][-1] + 1
    flat = table["row"].to_numpy() * cols + table["col"].to_numpy()
    if len(table) != rows * cols or not np.array_equal(flat, np.arange(len(table))):
        raise Changed("board", f"it has {len(table):,} rows, not one for each hex of a {rows} x {cols} map")
    optional = [name for name in (*OPTIONAL_ARRAYS, "step_cost") if name in table.columns]
    arrays: dict[str, Any] = arrays_of(
        "board", table.select(coded_or_blank("terrain", facts.terrains), *ALWAYS_KEPT, *optional)
    )
    return Board(rows, cols, layout=facts.layout, terrains=facts.terrains, **arrays)


def merged_sight(first: Recorded, second: Recorded) -> Recorded:
    """A recorded mask may also hold what a companion saw, so an observer's masks are intersected."""
    merged = {sight: dict(table) for sight, table in first.items()}
    for sight, table in second.items():
        known = merged.setdefault(sight, {})
        for observer, masks in table.items():
            known[observer] = masks & known.get(observer, True)
    return {sight: table for sight, table in merged.items() if table}


def sight_table(recorded: Recorded) -> pl.DataFrame:
    rows = []
    for sight, table in recorded.items():
        for observer, masks in sorted(table.items()):
            rows.append((sight, observer, [np.flatnonzero(mask).tolist() for mask in masks]))
    schema = {"sight": pl.String(), "observer": pl.Int32(), "visible": pl.List(pl.List(pl.Int32))}
    return pl.DataFrame(rows, schema, orient="row")


def sight_from(table: pl.DataFrame, size: int, expected_rows: int | None) -> Recorded:
    if expected_rows not in (None, len(table)):
        raise Changed("sight", f"it has {len(table):,} rows, and had {expected_rows:,}")
    classes = table["visible"].list.len().to_numpy()  # [rows]
    lists = table["visible"].list.explode()  # one for each row and class
    lengths = lists.list.len().to_numpy()
    hexes = lists.filter(lengths > 0).list.explode().to_numpy()
    if len(hexes) and not (hexes.min() >= 0 and hexes.max() < size):
        raise Changed("sight", "it names a hex that is off the map")
    masks = np.zeros((len(lists), size), bool)
    masks[np.arange(len(lists)).repeat(lengths), hexes] = True
    recorded: dict[str, dict[int, np.ndarray]] = {}
    for sight, observer, its_masks in zip(table["sight"], table["observer"], np.split(masks, classes.cumsum())):
        recorded.setdefault(sight, {})[observer] = its_masks
    return recorded


def lines_table(table: SightTable) -> pl.DataFrame:
    """A platform's own lines of sight."""
    packed = table.packed()  # [modes, hexes, bytes]
    mode, observer = np.indices(packed.shape[:2], np.int32).reshape(2, -1)
    clear = pl.Series([row.tobytes() for row in packed.reshape(len(mode), -1)], dtype=pl.Binary)
    return pl.DataFrame({"mode": mode, "observer": observer, "clear": clear})


def lines_from(table: pl.DataFrame, board: Board) -> SightTable:
    bits = np.frombuffer(b"".join(table.sort("mode", "observer")["clear"].drop_nulls()), np.uint8)
    shape = (MODES, board.size, (board.size + 7) // 8)
    if bits.size != np.prod(shape):
        raise Changed("lines", f"it has {len(table):,} rows, not {MODES} whole ones for each hex")
    return SightTable.from_packed(bits.reshape(shape), board)
