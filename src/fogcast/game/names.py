"""Pieces as users name them: by a string, or by a platform's integer id."""

from numbers import Real
from typing import Any

from ..errors import fault, unknown
from .numbering import whole
from .pieces import Piece, Roster

MAX_ID = 2**63


def piece_name(given: Any, field: str = "piece") -> str:
    """An id, in any type of number, names the piece that is called by its digits."""
    if isinstance(given, str):
        return str(given)
    if not isinstance(given, Real) or not -MAX_ID <= whole(given, field) <= MAX_ID:
        raise fault(field, f"expected a piece's name or id, not this {type(given).__name__}")
    return str(whole(given, field))


def named_piece(roster: Roster, given: Any, field: str = "piece") -> Piece:
    name = given if type(given) is str else piece_name(given, field)
    if name not in roster.index:
        raise fault(field, unknown("piece", name, roster.names))
    return roster.pieces[roster.index[name]]


def piece_id(name: str) -> int | str:
    """The integer id that `name` spells, or else the name."""
    return int(name) if name.isdecimal() and str(int(name)) == name else name
