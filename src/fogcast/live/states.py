"""The pieces of an observation: their states, and those that the roster lacks."""

from collections.abc import Callable, Mapping
from typing import Any

from ..errors import FogcastError, fault, unknown
from ..game import Piece, PieceState, Scenario, Side
from ..game.names import piece_name
from ..game.pieces import MAX_STRENGTH
from ..game.scenario import MAX_PIECES
from .values import amount, expected, fields_of, flag, inside, keyed, label, measure, unchanged

# Each limit is far above real use, and low enough that nothing computed from it overflows.
MAX_POINTS = 1000
MAX_FATIGUE = 100
ATTRIBUTE_READERS: dict[str, Callable[[Any, str], Any]] = {
    "strength": lambda given, key: amount(given, key, MAX_STRENGTH),
    "points": lambda given, key: measure(given, key, MAX_POINTS),
    "marching": flag,
    "concealed": flag,
    "suppressed": flag,
    "fatigue": lambda given, key: amount(given, key, MAX_FATIGUE),
    "moved": flag,
    "fired": flag,
    "carrier": piece_name,
    "kind": label,
}
_READERS_IN_ORDER = [(PieceState._fields.index(key), key, read) for key, read in ATTRIBUTE_READERS.items()]
_KEYS = frozenset(PieceState._fields)
Pieces = Mapping[str, PieceState]


def read_pieces(scenario: Scenario, side: Side, given: Any, field: str, earlier: Pieces) -> tuple[Scenario, Pieces]:
    """One side's, and a scenario whose roster has them all. `earlier` are those of the last observation."""
    if unchanged(given, earlier):
        return scenario, earlier
    pieces, changed = {}, {}
    for key, state in keyed(given, field).items():
        name = key if type(key) is str else piece_name(key, field)
        if name in pieces:
            raise fault(f"{field}.{name}", "the piece is given twice")
        before = earlier.get(name)
        if before is not None and _is_as_before(state, before):
            pieces[name] = before
        else:
            pieces[name] = changed[name] = _piece_state(scenario, state, f"{field}.{name[:80]}")

    roster = scenario.rosters[side]
    if not changed.keys() <= roster.index.keys():
        scenario = _with_newcomers(scenario, side, changed, field)
        roster = scenario.rosters[side]
    for name, state in changed.items():
        piece = roster.pieces[roster.index[name]]
        if not piece.listed and state.kind not in (None, piece.kind):
            # The name was another recruit's: earlier in this game, or in one of the dataset's.
            scenario = scenario.recast(_newcomer(scenario, side, name, state.kind, field))
        if state.carrier == name:
            raise fault(f"{field}.{name}.carrier", "a piece cannot carry itself")
        if state.carrier is not None and state.carrier not in roster.index:
            raise fault(f"{field}.{name}.carrier", unknown("piece", state.carrier, roster.names))
    return scenario, pieces


def _is_as_before(given: Any, before: PieceState) -> bool:
    if type(given) is dict and type(given.get("hex")) is list and given.keys() <= _KEYS:  # as JSON has it
        given = PieceState(**{**given, "hex": tuple(given["hex"])})
    return unchanged(given, before)


def _piece_state(scenario: Scenario, given: Any, field: str) -> PieceState:
    is_object = isinstance(given, PieceState)
    if not is_object and type(given) is not dict and not isinstance(given, Mapping):
        raise expected(field, "a PieceState, or a dictionary with `hex`", given)
    try:
        values = list(given) if is_object else fields_of(given, PieceState._fields, required=1)
        values[0] = scenario.hex_of(values[0])
        for place, key, read in _READERS_IN_ORDER:
            if values[place] is not None:
                values[place] = read(values[place], key)
    except FogcastError as error:
        raise inside(field, error) from None
    return PieceState._make(values)


def _with_newcomers(scenario: Scenario, side: Side, pieces: Pieces, field: str) -> Scenario:
    """Each is made like the others of its kind."""
    roster, newcomers = scenario.rosters[side], []
    strangers = sorted(pieces.keys() - roster.index.keys())
    if len(strangers) > MAX_PIECES:
        raise fault(field, f"it has {len(strangers)} pieces that the roster lacks; the limit is {MAX_PIECES}")
    for name in strangers:
        if (kind := pieces[name].kind) is None:
            problem = f"{unknown('piece', name, roster.names)} (A new piece needs a `kind`.)"
            raise fault(f"{field}.{name[:80]}", problem)
        newcomers.append(_newcomer(scenario, side, name, kind, field))
    try:
        return scenario.joined_by(*newcomers)
    except FogcastError as error:
        raise fault(field, f"these new pieces cannot join: {error}") from None


def _newcomer(scenario: Scenario, side: Side, name: str, kind: str, field: str) -> Piece:
    try:
        return scenario.newcomer(side, name, kind)
    except FogcastError as error:
        raise fault(f"{field}.{name[:80]}{'.kind' * (error.field == 'kind')}", error) from None
