"""The hexes that a platform says we can see, in the forms that bots hold them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import FogcastError, fault, unknown
from ..game import Scenario
from .values import keyed, listed

MAX_LISTED = 2_000_000  # hexes for one class; each own piece may list the same ones again
LONGEST_RUN_OF_BITS = 16  # a longer list of nothing but 0 and 1 is a mask


def visible_hexes(scenario: Scenario, given: Any) -> Mapping[str, np.ndarray] | None:
    """By sight class, [hexes in sight] flat."""
    if given is None:
        return None
    by_class = {}
    for name, hexes in keyed(given, "visible").items():
        field = f"visible.{str(name)[:80]}"
        if name not in scenario.classes:
            raise fault(field, unknown("sight class", name, scenario.classes))
        # Always a copy, so that the caller may reuse its array.
        by_class[name] = _flat_hexes(scenario, hexes, field).astype(np.int32)
    return by_class


def _flat_hexes(scenario: Scenario, given: Any, field: str) -> np.ndarray:
    board = scenario.board
    if given is None:
        raise _not_understood(scenario, field)
    try:
        values = given if type(given) is np.ndarray else np.array(list(listed(given, field, MAX_LISTED)))
    except (ValueError, TypeError):  # such as rows of unequal length
        raise _not_understood(scenario, field) from None
    if values.size == 0:
        return values.ravel()
    if values.dtype.kind not in "biuf" or (values.dtype.kind == "f" and (values != np.round(values)).any()):
        raise _not_understood(scenario, field)
    if values.min() < 0:
        raise _not_understood(scenario, field)

    if _is_mask(values, scenario):
        if values.shape not in ((board.size,), (board.rows, board.cols)):
            shapes = f"{board.rows} x {board.cols}, or {board.size} long"
            raise fault(field, f"this looks like a mask of shape {values.shape}, but one of the board is {shapes}")
        return np.flatnonzero(values)
    if values.ndim == 2 and values.shape[1] == 2 and (values < np.array([board.rows, board.cols])).all():
        rows, cols = values.astype(np.int64).T
        return rows * board.cols + cols
    if values.ndim == 1 and values.max().item() < board.size:
        return values
    raise _not_understood(scenario, field)


def _is_mask(values: np.ndarray, scenario: Scenario) -> bool:
    board = scenario.board
    if values.dtype.kind == "b":
        return True
    if values.shape in ((board.size,), (board.rows, board.cols)) and board.size > 2:
        # One value for each hex: 0 and 1, 0 and 255, or how many of our pieces watch it.
        return len(np.unique(values)) <= 2 or values.max().item() <= board.size // 8
    return values.size > LONGEST_RUN_OF_BITS and values.max() <= 1


def _not_understood(scenario: Scenario, field: str) -> FogcastError:
    board = scenario.board
    flat = f"flat hexes (row * {board.cols} + col) from 0 to {board.size - 1}"
    return fault(field, f"expected {flat}, a list of [row, col], or a {board.rows} x {board.cols} mask")
