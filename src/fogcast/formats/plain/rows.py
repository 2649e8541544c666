"""A CSV of positions as arrays of 32-bit numbers, so that a large one fits in memory."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl

from fogcast.errors import FogcastError
from fogcast.formats.hex_columns import hex_columns, read_places
from fogcast.formats.sheet import Block, Sheet
from fogcast.formats.table import Columns, typed, unused_columns
from fogcast.game import ATTRIBUTES
from fogcast.game.game import CARRIER, FLAGS
from fogcast.game.numbering import Numbering

REQUIRED: Columns = {"game": str, "stage": int, "side": str, "piece": str}
OPTIONAL: dict[str, type] = {name: bool if name in FLAGS else int for name in ATTRIBUTES[:CARRIER]}
OPTIONAL |= {"carrier": str, "kind": str, "frame": int, "winner": str, "player": str, "started": datetime}
EMPTY = -(2**31)  # a cell with no value
MOST_NOTES = 20
BATCH_ROWS = 8000
# What a row says of its piece's hex.
GIVEN, BLANK, ABSENT = range(3)


@dataclass(frozen=True)
class Rows:
    """Some games', in order of game, stage, frame and line."""

    path: Path
    columns: dict[str, np.ndarray]  # each [rows]: those that the file has, and `line`, `row`, `col` and `hex_is`
    words: list[str]  # a column of text holds places in this list

    def __len__(self) -> int:
        return len(self.columns["line"])

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name] if name in self.columns else np.full(len(self), EMPTY)

    def part(self, start: int, stop: int) -> "Rows":
        return Rows(self.path, {name: values[start:stop] for name, values in self.columns.items()}, self.words)

    def texts(self, name: str, among: np.ndarray | bool = True) -> Iterator[tuple[int, str]]:
        """Each different text of a column, in order, with the first row that has it."""
        if name in self.columns:
            filled = np.flatnonzero((self.columns[name] != EMPTY) & among)
            firsts = np.unique(self.columns[name][filled], return_index=True)[1]
            for row in np.sort(filled[firsts]).tolist():
                yield row, self.words[self.columns[name][row]]

    def error(self, row: int | np.integer, problem: str) -> FogcastError:
        """`problem` begins with its field."""
        return FogcastError(f"{self.path}, row {self.columns['line'][row]}, {problem}")


class Positions:
    """The whole file. A fault in a row is kept for the game that the row belongs to."""

    def __init__(self, path: Path, numbering: Numbering | None) -> None:
        sheet = Sheet(path, REQUIRED)
        self.path, self.numbering = path, numbering
        self.hex_columns = hex_columns(sheet, numbering)
        unused = unused_columns(sheet, {**REQUIRED, **OPTIONAL, **self.hex_columns})
        self.notes = [f"{path}: {note}" for note in unused[:MOST_NOTES]]
        self._codes: dict[str, int] = {}
        self._faults: dict[int, str] = {}  # by line; in each block, only a game's first

        parts = defaultdict(list)
        for block in sheet.blocks():
            for name, values in self._read(sheet, block).items():
                parts[name].append(values)
        del sheet
        self.columns = {name: np.concatenate(parts.pop(name)) for name in list(parts)}
        if not self.columns:
            raise FogcastError(f"{path}: no rows under the header")
        self.words = list(self._codes)
        self._adopt_strays()
        self._rows_of = self._group()

    def _read(self, sheet: Sheet, block: Block) -> dict[str, np.ndarray]:
        table, places = typed(sheet, block, REQUIRED, OPTIONAL), read_places(sheet, block, self.numbering)
        table = table.with_columns(
            fault=table["fault"].fill_null(places.fault),
            row=pl.Series(places.row),
            col=pl.Series(places.col),
            hex_is=pl.Series(places.blank * BLANK + places.absent * ABSENT, dtype=pl.Int8),
        )
        faulty = table.filter(pl.col("fault").is_not_null())
        # A remark or a total in a row of its own is no part of any game.
        is_total = pl.col("game").str.contains("(?i)^(grand )?(totals?|sum|合计):?$")
        remarks = faulty.filter(
            pl.col("side").is_null(), pl.col("piece").is_null(), pl.col("stage").is_null() | is_total
        )
        for line in remarks["line"][: max(MOST_NOTES - len(self.notes), 0)]:
            self.notes.append(f"{self.path}, row {line}: not used, since it has no side and no piece.")
        if len(remarks):
            table, faulty = (
                each.join(remarks, on="line", how="anti", maintain_order="left") for each in (table, faulty)
            )
        firsts = faulty.filter(pl.col("game").is_first_distinct() | pl.col("game").is_null())
        self._faults.update(firsts.select("line", "fault").iter_rows())
        return {column.name: self._numbers(column) for column in table.drop("fault")}

    def _numbers(self, column: pl.Series) -> np.ndarray:
        if column.dtype == pl.String:
            texts = column.drop_nulls().unique(maintain_order=True)
            codes = pl.Series([self._codes.setdefault(text, len(self._codes)) for text in texts], dtype=pl.Int32)
            column = column.replace_strict(texts, codes, default=None, return_dtype=pl.Int32)
        if column.name == "hex_is":
            return column.to_numpy()
        column = column.cast(pl.Int64)
        if column.name != "frame":  # which may be a time in milliseconds
            column = column.clip(EMPTY + 1, -EMPTY - 1).cast(pl.Int32)
        return column.fill_null(EMPTY).to_numpy()

    def _adopt_strays(self) -> None:
        """A row with no game spoils the game above it or, if its stage is earlier than that one's, the game below."""
        game, stage = self.columns["game"], self.columns["stage"]
        named, strays = np.flatnonzero(game != EMPTY), np.flatnonzero(game == EMPTY)
        if not len(named):
            raise FogcastError(next(iter(self._faults.values()), f"{self.path}: no rows under the header"))
        after = np.searchsorted(named, strays)
        above, below = named[np.maximum(after - 1, 0)], named[np.minimum(after, len(named) - 1)]
        game[strays] = game[np.where(stage[strays] >= stage[above], above, below)]

    def _group(self) -> dict[str, np.ndarray]:
        """Each game's rows, in the file's order."""
        game = self.columns["game"]
        order = np.argsort(game, kind="stable").astype(np.int32)
        groups = np.split(order, np.flatnonzero(np.diff(game[order])) + 1)
        return {self.words[game[rows[0]]]: rows for rows in sorted(groups, key=lambda rows: rows[0])}

    def batches(self) -> Iterator[list[str]]:
        """The games in order, some thousands of rows at a time."""
        batch: list[str] = []
        length = 0
        for game, rows in self._rows_of.items():
            if batch and length + len(rows) > BATCH_ROWS:
                yield batch
                batch, length = [], 0
            batch.append(game)
            length += len(rows)
        yield batch

    def rows(self, games: list[str]) -> Rows:
        """Their `game` is a place in `games`. Raises the first fault in them, if they have any."""
        groups = [self._rows_of[game] for game in games]
        rows = np.concatenate(groups)
        if self._faults and (lines := self._faults.keys() & self.columns["line"][rows].tolist()):
            raise FogcastError(self._faults[min(lines)])
        game = np.repeat(np.arange(len(games)), [len(group) for group in groups])
        keys = [self.columns[name][rows] for name in ("frame", "stage") if name in self.columns]
        rows = rows[np.lexsort([*keys, game])]
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Rows(self.path, columns | {"game": game}, self.words)

    def texts(self, name: str) -> list[str]:
        """The different ones that a column has."""
        codes = np.unique(self.columns[name]).tolist() if name in self.columns else []
        return [self.words[code] for code in codes if code != EMPTY]
