"""The hex that each row of a CSV gives: as `row` and `col`, or as one number in `hex`."""

from typing import NamedTuple

import numpy as np
import polars as pl

from fogcast.errors import FogcastError
from fogcast.formats.sheet import Block, Sheet, title
from fogcast.formats.table import EXPECTED, Columns, complaints, convert, faults, is_missing
from fogcast.game.numbering import Numbering, hex_number, numbered_hex

ROW_AND_COL: Columns = {"row": int, "col|column": int}
NUMBER: Columns = {"hex|hex number": int}
OFF_MAP_WORDS = ["off", "off map", "off-map", "offmap", "unknown"]
FAR = 10**9  # beyond every map, and within 32 bits


class Places(NamedTuple):
    row: np.ndarray  # [rows] of the file; 0 where no hex is given
    col: np.ndarray  # [rows]
    blank: np.ndarray  # [rows] bool: its cells are there, and empty
    absent: np.ndarray  # [rows] bool: a word says that it has no hex, such as `off` or `#N/A`
    fault: pl.Series  # [rows] a message, or null


def hex_columns(sheet: Sheet, numbering: Numbering | None) -> Columns:
    """The columns in which `sheet` gives its hexes."""
    lacking = [title(names) for names in ROW_AND_COL if sheet.place(names) is None]
    if not lacking:
        return ROW_AND_COL
    place = f"{sheet.path}, row {sheet.header_line}"
    if all(sheet.place(names) is None for names in NUMBER):
        raise FogcastError(f"{place}: no column {', '.join(lacking)}; hexes go in `row` and `col`, or in `hex`")
    if numbering is None:
        raise FogcastError(f'{place}: a `hex` column needs numbering = "printed" at the top of the scenario file')
    return NUMBER


def read_places(sheet: Sheet, block: Block, numbering: Numbering | None) -> Places:
    numbers, empty, marked, problems = [], [], [], []
    for names in hex_columns(sheet, numbering):
        texts = block.column(sheet.place(names) or 0).alias(title(names))
        values = convert(texts, int)
        # A cell that a short row lacks is neither empty nor marked: the row may have been cut.
        is_empty = is_marked = (texts == "").fill_null(False)
        if (values.is_null() & ~is_empty).any():
            is_marked = (is_missing(texts) | texts.str.to_lowercase().is_in(OFF_MAP_WORDS)) & texts.is_not_null()
        if (faulty := values.is_null() & ~is_marked).any():
            problems.append(complaints(texts, faulty, EXPECTED[int]))
        numbers.append(values.fill_null(0).clip(-FAR, FAR).to_numpy().astype(np.int32))
        empty.append(is_empty.to_numpy())
        marked.append(is_marked.to_numpy())

    blank, no_hex = np.all(empty, axis=0), np.all(marked, axis=0)
    if (half := np.any(marked, axis=0) & ~no_hex).any():
        problem = pl.repeat(", row and col: give both, or neither", len(half), eager=True)
        problems.append(problem.set(pl.Series(~half), None))
    row, col = numbered_hex(numbering, numbers[0]) if numbering and len(numbers) == 1 else numbers
    return Places(row, col, blank, no_hex & ~blank, faults(sheet.path, pl.Series(block.lines), problems))


def written_place(columns: Columns, numbering: Numbering | None, row: int, col: int) -> str:
    """A field and a hex, for a message, as the file has them."""
    if columns is NUMBER:
        return f"hex: {hex_number(numbering, 0, row, col):04d}"
    return f"row and col: ({row}, {col})"
