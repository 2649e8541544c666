"""Maps drawn as text, with one symbol a hex."""

from dataclasses import dataclass, field
from itertools import pairwise

from fogcast.board import MAX_SIDE, Hex, Layout
from fogcast.errors import FogcastError

NO_HEX = "_"
Line = dict[int, str]  # each symbol, by its distance from the margin


@dataclass
class Drawing:
    symbols: dict[Hex, str]
    layout: Layout  # as it looks
    notes: list[str] = field(default_factory=list)


def read_drawing(text: str, key: str, flat_topped: bool) -> Drawing:
    """A line is a row, unless the map is `flat_topped` and drawn so, with each row zigzagging over two lines."""
    texts = [line.expandtabs() for line in text.splitlines() if line.strip()]
    if not texts or len(texts) > 2 * MAX_SIDE or max(len("".join(line.split())) for line in texts) > MAX_SIDE:
        raise FogcastError(f"{key}: expected 1 to {MAX_SIDE} rows and columns")
    lines = [{x: symbol for x, symbol in enumerate(line) if not symbol.isspace()} for line in texts]
    drawing = (_zigzag(lines) if flat_topped else None) or _rows(lines, key)
    if max(max(place) for place in drawing.symbols) >= MAX_SIDE:
        raise FogcastError(f"{key}: expected 1 to {MAX_SIDE} rows and columns")
    return drawing


def _spacing(lines: list[Line]) -> tuple[int, int]:
    """The drawing's left edge, and the least distance between two symbols of a line (0 if no line has two)."""
    gaps = [right - left for line in lines for left, right in pairwise(line)]
    return min(min(line) for line in lines), min(gaps, default=0)


def _zigzag(lines: list[Line]) -> Drawing | None:
    """Alternate columns on alternate lines. The symbols stand four or more apart, so that it is no drawing of rows."""
    edge, pitch = _spacing(lines)
    if len(lines) < 2 or pitch < 4 or pitch % 2:
        return None
    even_lower = (min(lines[0]) - edge) % pitch != 0
    symbols = {}
    for number, line in enumerate(lines):
        for x, symbol in line.items():
            col, between = divmod(x - edge, pitch // 2)
            if between or col % 2 != (number + even_lower) % 2:
                return None
            symbols[number // 2, col] = symbol
    return Drawing(symbols, "even-q" if even_lower else "odd-q")


def _rows(lines: list[Line], key: str) -> Drawing:
    lengths = [len(line) for line in lines]
    # As on paper maps, every other row may be one hex shorter.
    if len(set(lengths[::2])) > 1 or len(set(lengths[1::2])) > 1 or max(lengths) - min(lengths) > 1:
        return _ragged(lines, key)
    symbols = {(row, col): symbol for row, line in enumerate(lines) for col, symbol in enumerate(line.values())}
    indents = [min(line) for line in lines]
    even_indented = len(lines) > 1 and min(indents[::2]) > max(indents[1::2])
    return Drawing(symbols, "even-r" if even_indented else "odd-r")


def _ragged(lines: list[Line], key: str) -> Drawing:
    """Rows of several lengths: each symbol's column is where it stands."""
    edge, pitch = _spacing(lines)
    lengths = [len(line) for line in lines]
    offsets = [{(x - edge) % pitch for x in line} for line in lines]
    even_offsets, odd_offsets = set().union(*offsets[::2]), set().union(*offsets[1::2])
    lined_up = len(even_offsets) == len(odd_offsets) == 1
    # One row of another length than all the rest is likelier a slip than a shape, and would shift its hexes.
    uneven = [row for row, length in enumerate(lengths) if length != _usual_length(lengths, row)]
    indents = [min(line) for line in lines]
    straight_edge = len(set(indents[::2])) == len(set(indents[1::2])) == 1
    if (len(uneven) <= 1 and straight_edge) or not lined_up:
        row = uneven[0] if uneven else 1
        usual = _usual_length(lengths, row) if uneven else lengths[0]
        raise FogcastError(
            f"{key}, row {row}: {lengths[row]} hexes, but row {lengths.index(usual)} has {usual}; "
            f"write {NO_HEX} for each hex that the map lacks"
        )
    symbols = {(row, (x - edge) // pitch): symbol for row, line in enumerate(lines) for x, symbol in line.items()}
    layout: Layout = "even-r" if min(even_offsets) > min(odd_offsets) else "odd-r"
    note = f"{key}: its rows differ in length, so each hex is read where it is drawn; write {NO_HEX} for missing hexes"
    return Drawing(symbols, layout, [note])


def _usual_length(lengths: list[int], row: int) -> int:
    """The commonest length of the rows that are shifted as `row` is; of equals, the longest."""
    alike = lengths[row % 2 :: 2]
    return max(set(alike), key=lambda length: (alike.count(length), length))
