"""Hexes and whole numbers as users give them."""

from numbers import Real
from typing import Any, Literal

import numpy as np

from ..board import Board, Hex
from ..errors import fault

# How a platform, or a paper map, writes a hex as one number.
Numbering = Literal["aagws", "miaosuan", "printed"]
MOST_PRINTED = 99  # rows or columns that two digits can count


def whole(value: Any, field: str) -> int:
    """Any type of integer, or a float with no fraction, as Python's own."""
    if type(value) is int:
        return value
    if isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer():
        return int(value)  # type: ignore[call-overload]
    raise fault(field, f"expected a whole number, not {str(value)[:40]!r}")


def hex_number(numbering: Numbering | None, cols: int, row: Any, col: Any) -> Any:
    """The number of a hex, or of arrays of them; the flat index where there is no numbering."""
    if numbering == "aagws":
        return row // 2 * 10000 + col * 2 + row % 2
    if numbering == "printed":
        return (col + 1) * 100 + row + 1
    return row * (100 if numbering == "miaosuan" else cols) + col


def numbered_hex(numbering: Numbering, number: Any) -> Any:
    """The (row, col) of a number, or of an array of them."""
    if numbering == "aagws":
        return number // 10000 * 2 + number % 2, number % 10000 // 2
    if numbering == "printed":
        return number % 100 - 1, number // 100 - 1
    return number // 100, number % 100


def given_hex(board: Board, numbering: Numbering | None, given: Any, field: str) -> Hex:
    """A hex of `board`, from a (row, col) or, where hexes are numbered, from its number or the digits of that."""
    is_array = isinstance(given, np.ndarray) and given.ndim == 1
    if (is_array or isinstance(given, tuple | list)) and len(given) == 2:
        place = whole(given[0], field), whole(given[1], field)
    elif numbering and isinstance(given, str) and given.isdecimal() and len(given) < 10:
        place = numbered_hex(numbering, int(given))
    elif numbering and isinstance(given, Real):
        place = numbered_hex(numbering, whole(given, field))
    else:
        expected = "[row, col] or a hex's number" if numbering else "[row, col]"
        raise fault(field, f"expected {expected}, not {str(given)[:40]!r}")
    if not board.contains(place):
        raise fault(field, f"{list(place)} is off the {board.rows} x {board.cols} board")
    return place
