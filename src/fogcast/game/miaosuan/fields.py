"""Checked reading of the platform's dictionaries. A fault names its field, as in `operators.3.cur_hex`."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from ...board import Hex
from ...board.grid import Grid
from ...errors import FogcastError, fault
from ..numbering import whole

Record = Mapping[Any, Any]
Item = TypeVar("Item")
MOST = 2**63 - 1
MAX_ITEMS = 10_000  # in one list
DIGITS = re.compile(r"-?[0-9]{1,19}")  # the platform writes some numbers, and JSON all keys, as text


def inside(outer: object, error: FogcastError) -> FogcastError:
    """`error`, with `outer` before its field."""
    if error.field is None:
        return fault(str(outer), error)
    return FogcastError(f"{outer}.{error}", f"{outer}.{error.field}")


@contextmanager
def within(outer: object) -> Iterator[None]:
    try:
        yield
    except FogcastError as error:
        raise inside(outer, error) from None


def as_record(value: Any) -> Record:
    if type(value) is dict or isinstance(value, Mapping):
        return value
    raise FogcastError(f"expected a dictionary, not {str(value)[:40]!r}")


def as_integer(value: Any, least: int = -MOST, most: int = MOST) -> int:
    if type(value) is not int:
        if value is None:
            raise FogcastError("it is missing")
        spelt = isinstance(value, bool | np.bool_) or (isinstance(value, str) and DIGITS.fullmatch(value))
        try:
            value = int(value) if spelt else whole(value, "")
        except FogcastError:
            raise FogcastError(f"expected a whole number, not {str(value)[:40]!r}") from None
    if not least <= value <= most:
        raise FogcastError(f"{value if abs(value) <= MOST else 'it'} is not from {least} to {most}")
    return value


def as_hex(value: Any, grid: Grid) -> Hex:
    place = divmod(as_integer(value), 100)
    if not grid.contains(place):
        raise FogcastError(f"{value} is off the {grid.rows} x {grid.cols} map")
    return place


def integer(record: Record, key: str, least: int = -MOST, most: int = MOST) -> int:
    value = record.get(key)
    if type(value) is int and least <= value <= most:
        return value
    with within(key):
        return as_integer(value, least, most)


def optional(record: Record, key: str, least: int = -MOST, most: int = MOST) -> int | None:
    """An integer that may be missing or null."""
    value = record.get(key)
    if value is None or (type(value) is int and least <= value <= most):
        return value
    return integer(record, key, least, most)


def amount(record: Record, key: str) -> float | None:
    """A finite number that may be missing or null."""
    value = record.get(key)
    if value is None:
        return None
    if isinstance(value, Real) and not isinstance(value, int):
        if math.isfinite(value):
            return float(value)
        raise fault(key, f"expected a finite number, not {value}")
    return float(integer(record, key))


def hex_at(record: Record, key: str, grid: Grid) -> Hex:
    try:
        return as_hex(record.get(key), grid)
    except FogcastError as error:
        raise inside(key, error) from None


def section(record: Record, key: str, required: bool = False) -> Record:
    """A dictionary inside `record`; empty if it may be missing, and is."""
    value = record.get(key)
    if value is None:
        if required:
            raise fault(key, "it is missing")
        return {}
    with within(key):
        return as_record(value)


def as_list(value: Any, read: Callable[[Any], Item], most: int = MAX_ITEMS) -> list[Item]:
    is_array = isinstance(value, np.ndarray) and value.ndim > 0
    if not (is_array or isinstance(value, Sequence)) or isinstance(value, str | bytes):
        raise FogcastError("it is missing" if value is None else f"expected a list, not {str(value)[:40]!r}")
    if len(value) > most:
        raise FogcastError(f"it has {len(value)} entries, but may have at most {most}")
    items: list[Item] = []
    try:
        for item in value:
            items.append(read(item))
    except FogcastError as error:
        raise inside(len(items), error) from None
    return items


def each(record: Record, key: str, read: Callable[[Any], Item], required: bool = False) -> list[Item]:
    """A list inside `record`, entry by entry; empty if it may be missing, and is."""
    value = record.get(key)
    if value is None and not required:
        return []
    with within(key):
        return as_list(value, read)
