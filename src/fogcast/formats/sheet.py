"""A CSV file cut into cells, as people save it: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl

from fogcast.errors import FogcastError
from fogcast.files import read_utf8

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
HEAD_BYTES = 100_000
BLOCK_BYTES = 2**21
BLOCK_CELLS = 200_000  # held as Python's strings at one time
END = "\x1a"  # read after the last line, so that it falls inside any quote that is still open


def key(name: str) -> str:
    """A column's name, less what people write differently."""
    return re.sub(r"[\s_?\ufeff-]", "", name).lower()


def title(names: str) -> str:
    """The first of a column's names, which "|" joins."""
    return re.split(r"[|?]", names)[0]


@dataclass(frozen=True)
class Block:
    """Consecutive rows that have content."""

    cells: pl.Series  # stripped, row after row
    starts: np.ndarray  # [rows] the place in `cells` of the row's first
    widths: np.ndarray  # [rows] how many it has
    lines: np.ndarray  # [rows] where it begins in the file, from 1
    overlong: np.ndarray  # [rows] bool: it has content beyond the header

    def column(self, place: int) -> pl.Series:
        """Null in the rows that end before it."""
        present = place < self.widths
        cells = self.cells.gather(np.where(present, self.starts + place, 0))
        return cells if present.all() else cells.set(pl.Series(~present), None)


class Sheet:
    """The header is the first of the top rows that has every `required` column."""

    def __init__(self, path: Path, required: Collection[str]) -> None:
        self.path, self._required = path, required
        self._data = read_utf8(path)
        self._ascii = self._data.isascii()
        if not self._ascii:
            self._data = self._data.replace("\xa0".encode(), b" ")
        if b"\r" in self._data:
            self._data = self._data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self.separator, self.header_line, self.names = self._find_header()
        self.keys = [key(name) for name in self.names]

    def _find_header(self) -> tuple[str, int, list[str]]:
        """The separator, and the header's last line and cells."""
        head = self._data[:HEAD_BYTES].decode(errors="ignore")
        if not head.strip():
            raise FogcastError(f"{self.path}: the file is empty")
        choices = []
        for separator in SEPARATORS:
            reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
            for row in islice(reader, HEADER_WITHIN):
                keys = {key(cell) for cell in row}
                lacking = [title(names) for names in self._required if keys.isdisjoint(map(key, names.split("|")))]
                if not lacking:
                    return separator, reader.line_num, [cell.strip() for cell in row]
                choices.append((len(lacking), -len(row), reader.line_num, lacking, row))
        *_, line, lacking, row = min(choices)
        found = ", ".join(cell.strip() for cell in row)[:120]
        raise FogcastError(f"{self.path}, row {line}: no column {', '.join(lacking)}; it has {found!r}")

    def place(self, names: str) -> int | None:
        """Of the column that has one of `names`."""
        for wanted in map(key, names.split("|")):
            if self.keys.count(wanted) > 1:
                raise FogcastError(f"{self.path}, row {self.header_line}: two columns are named {wanted}")
            if wanted in self.keys:
                return self.keys.index(wanted)
        return None

    def blocks(self) -> Iterator[Block]:
        """The rows under the header."""
        self._refuse_swallowed([self.names], np.array([self.header_line - _line_breaks(self.names)]))
        start, line = 0, self.header_line + 1
        for _ in range(self.header_line):
            start = self._line_end(start)
        # Polars cuts the lines at each separator, for as long as no quotes protect one. Python's parser does the rest.
        while start < len(self._data):
            stop = self._line_end(start + BLOCK_BYTES)
            text = self._data[start:stop].decode().removesuffix("\n")
            rows = pl.Series(text.split("\n")).str.split(self.separator)
            cells = rows.explode().str.strip_chars()
            if '"' in text:
                if not cells.str.contains(r'^("[^"]*"|[^"].*)?$').all():
                    break
                cells = cells.str.replace(r'^"\s*(.*?)\s*"$', "${1}")
            yield from self._block(cells, rows.list.len().to_numpy().astype(np.int64), line + np.arange(len(rows)))
            start, line = stop, line + len(rows)
        yield from self._parsed_blocks(start, line - 1)

    def _line_end(self, start: int) -> int:
        return self._data.find(b"\n", start) + 1 or len(self._data)

    def _parsed_blocks(self, start: int, lines_above: int) -> Iterator[Block]:
        data = io.BytesIO(self._data)
        data.seek(start)
        reader = csv.reader(chain(map(bytes.decode, data), [END]), delimiter=self.separator, skipinitialspace=True)
        while True:
            first_line = lines_above + reader.line_num + 1
            rows: list[list[str]] = []
            try:
                rows.extend(islice(reader, BLOCK_CELLS // len(self.names) + 1))
            except csv.Error:  # a cell passed the parser's limit
                line = self._lines([*rows, []], first_line)[-1]
                raise self._unclosed(line, f", or a cell has over {csv.field_size_limit():,} characters") from None
            if not rows:
                return
            lines = np.arange(first_line, first_line + len(rows))
            if lines_above + reader.line_num != lines[-1]:
                lines = self._lines(rows, first_line)
                self._refuse_swallowed(rows, lines)
            if rows[-1] == [END]:
                rows[-1] = [""]
            cells = pl.Series(list(chain.from_iterable(rows)) or [""], dtype=pl.String).str.strip_chars()
            yield from self._block(cells, np.fromiter(map(len, rows), np.int64, len(rows)), lines)

    @staticmethod
    def _lines(rows: list[list[str]], first_line: int) -> np.ndarray:
        """[rows] where each begins, when quoted cells hold line breaks."""
        spans = np.array([1 + _line_breaks(row) for row in rows])
        return first_line + np.cumsum(spans) - spans

    def _refuse_swallowed(self, rows: list[list[str]], lines: np.ndarray) -> None:
        """A cell may span lines, but not to the end of the file, nor over what look like further rows."""
        between_cells = re.compile(re.escape(self.separator) + r"(?! )")
        for row, line in zip(rows, lines):
            for cell in row if _line_breaks(row) else ():
                for inner in cell.splitlines()[1:]:
                    whole_row = inner.count(self.separator) >= max(len(self.names) - 1, 1)
                    short_row = len(between_cells.findall(inner)) >= max(len(self._required), 2)
                    if whole_row or short_row or inner == END:
                        raise self._unclosed(line)

    def _unclosed(self, line: int, otherwise: str = "") -> FogcastError:
        return FogcastError(
            f'{self.path}, row {line}: a quote (") opens on line {line} and is not closed there{otherwise}; '
            "close or delete it, since it would swallow the rows after it"
        )

    def _block(self, cells: pl.Series, widths: np.ndarray, lines: np.ndarray) -> Iterator[Block]:
        """Of the rows that have content, if there are any."""
        ends = np.cumsum(widths)
        starts = ends - widths
        if not self._ascii:
            cells = cells.str.normalize("NFC")  # macOS may keep an accent apart from its letter
        filled_before = np.concatenate([[0], np.cumsum((cells != "").to_numpy())])  # [cells + 1]
        keep = filled_before[ends] > filled_before[starts]
        overlong = filled_before[ends] > filled_before[np.minimum(starts + len(self.names), ends)]
        # Files that were joined end to end repeat the header.
        named = next(place for place, name in enumerate(self.keys) if name)
        first_cells = cells.gather(np.minimum(starts + named, len(cells) - 1)).str.strip_prefix("\ufeff")
        for row in (first_cells.str.to_lowercase() == self.names[named].lower()).arg_true():
            row_keys = map(key, cells[int(starts[row]) : int(ends[row])])
            keep[row] &= list(filter(None, row_keys)) != list(filter(None, self.keys))
        if keep.any():
            yield Block(cells, starts[keep], widths[keep], lines[keep], overlong[keep])


def has_columns(path: Path, required: Collection[str]) -> bool:
    try:
        Sheet(path, required)
    except FogcastError:
        return False
    return True


def _line_breaks(row: list[str]) -> int:
    return sum(cell.count("\n") for cell in row)
