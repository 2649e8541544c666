"""Single values as bots have them: in NumPy's types or Python's, from objects or from JSON.

Each reader takes the value and the name of its field, and returns it in Python's own types or raises `FogcastError`.
They run on every update, so each looks for the usual type first.
"""

from collections.abc import Collection, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from ..errors import FogcastError, fault, require_length, require_within, unknown
from ..game.numbering import whole
from ..game.pieces import MAX_NAME


def expected(field: str, what: str, given: Any) -> FogcastError:
    shown = repr(given[:40]) if isinstance(given, str) else f"this {type(given).__name__}"
    return fault(field, f"expected {what}, not {shown}")


def inside(outer: str, error: FogcastError) -> FogcastError:
    """`error`, which names its own field, as a fault in that field of `outer`."""
    return FogcastError(f"{outer}.{error}", f"{outer}.{error.field}")


def unchanged(given: Any, before: Any) -> bool:
    """Most of an observation is as it was, and needs no second check."""
    try:
        return type(given) is type(before) and given == before
    except ValueError:  # it holds an array
        return False


def amount(given: Any, field: str, most: int, least: int = 0) -> int:
    if type(given) is int and least <= given <= most:
        return given
    number = whole(given, field)
    require_within(field, number, least, most)
    return number


def measure(given: Any, field: str, most: float) -> float:
    if type(given) not in (float, int) and (not isinstance(given, Real) or isinstance(given, bool)):
        raise expected(field, "a number", given)
    require_within(field, given, 0, most)
    return float(given)


def flag(given: Any, field: str) -> bool:
    if type(given) is bool:
        return given
    if isinstance(given, np.bool_ | Real) and given in (0, 1):
        return bool(given)
    raise expected(field, "true or false", given)


def label(given: Any, field: str) -> str:
    if not isinstance(given, str):
        raise expected(field, "text", given)
    require_length(field, given, 0, MAX_NAME)
    return str(given)


def listed(given: Any, field: str, most: int) -> Collection[Any]:
    """A list, tuple, set or array; None is an empty one."""
    if given is None:
        return ()
    if type(given) in (tuple, list, frozenset) and len(given) <= most:
        return given
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Collection):
        raise expected(field, "a list", given)
    try:
        require_length(field, given, 0, most)
    except OverflowError:  # a range too long to count
        raise fault(field, f"it is longer than {most}") from None
    return given


def keyed(given: Any, field: str) -> Mapping[Any, Any]:
    """A dictionary; None is an empty one."""
    if given is None:
        return {}
    if type(given) is not dict and not isinstance(given, Mapping):
        raise expected(field, "a dictionary", given)
    return given


def fields_of(given: Mapping[Any, Any], keys: Sequence[str], required: int) -> list[Any]:
    """The value of each of `keys`, or None. The first `required` of them must be there, and no others may."""
    values = list(map(given.get, keys))
    # A misspelt key also shows as a missing one; the misspelling is the more useful to report.
    for key in given:
        if key not in keys:
            raise fault(str(key)[:80], unknown("key", key, keys))
    for key, value in zip(keys[:required], values):
        if value is None:
            raise fault(key, "it is required")
    return values
