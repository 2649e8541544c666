"""Whether an observation can belong to a game: the one statement of it, for objects, dictionaries and the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from typing import Any

from ..errors import FogcastError, fault, unknown
from ..game import SIDES, Contact, Hit, Observation, PieceState, Roster, Scenario, Shot, Side, Wound, other
from ..game.names import named_piece, piece_name
from ..game.pieces import MAX_STRENGTH
from ..game.scenario import MAX_OBJECTIVES, MAX_PIECES
from .values import amount, expected, fields_of, flag, inside, keyed, label, listed, measure
from .visible import visible_hexes

# Each limit is far above real use, and low enough that nothing computed from it overflows.
MAX_TICK = 10**9
MAX_POINTS = 1000
MAX_FATIGUE = 100
MAX_SHOTS = 10_000
MAX_SCORE = 10**15

KEYS = tuple(field.name for field in fields(Observation))
ATTRIBUTE_READERS: dict[str, Callable[[Any, str], Any]] = {
    "strength": partial(amount, most=MAX_STRENGTH),
    "points": partial(measure, most=MAX_POINTS),
    "marching": flag,
    "concealed": flag,
    "suppressed": flag,
    "fatigue": partial(amount, most=MAX_FATIGUE),
    "moved": flag,
    "fired": flag,
    "carrier": piece_name,
    "kind": label,
}
Pieces = Mapping[str, PieceState]


def checked(scenario: Scenario, side: Side, given: Any, previous: Observation | None) -> tuple[Scenario, Observation]:
    """`given` in Python's own types, and in containers of its own, so that callers may reuse theirs.

    The scenario comes back larger if pieces have joined. The destroyed stay so until they are seen.
    """
    given = _as_observation(given)
    stage, tick = _time(scenario, given, previous)
    own = _pieces(scenario, given.own, "own", previous.own if previous else {})
    seen = _pieces(scenario, given.seen, "seen", previous.seen if previous else {})
    scenario = _joined(scenario, side, own, "own")
    scenario = _joined(scenario, other(side), seen, "seen")
    ours, theirs = scenario.rosters[side], scenario.rosters[other(side)]
    return scenario, Observation(
        stage=stage,
        tick=tick,
        own=own,
        seen=seen,
        destroyed=_destroyed(theirs, given.destroyed, seen, previous),
        objectives=_holders(scenario, given.objectives),
        visible=visible_hexes(scenario, given.visible),
        shots=_each(given.shots, "shots", MAX_SHOTS, _shot, theirs, ours),
        hits=_each(given.hits, "hits", MAX_SHOTS, _hit, ours, theirs),
        contacts=_each(given.contacts, "contacts", MAX_PIECES, _contact, scenario),
        wounds=_each(given.wounds, "wounds", MAX_SHOTS, _wound, theirs),
        remaining=None if given.remaining is None else measure(given.remaining, "remaining", MAX_SCORE),
    )


def _as_observation(given: Any) -> Observation:
    if isinstance(given, Observation):
        return given
    if not isinstance(given, Mapping):
        raise expected("observation", "an Observation or a dictionary", given)
    return Observation(*fields_of(given, KEYS, required=2))


def _time(scenario: Scenario, given: Observation, previous: Observation | None) -> tuple[int, int | None]:
    stage = amount(given.stage, "stage", scenario.stages, least=1)
    tick = None if given.tick is None else amount(given.tick, "tick", MAX_TICK)
    if previous and stage < previous.stage:
        raise fault("stage", f"goes back from {previous.stage} to {stage}")
    if previous and stage == previous.stage and tick is not None and tick < (previous.tick or 0):
        raise fault("tick", f"goes back from {previous.tick} to {tick}")
    return stage, tick


def _pieces(scenario: Scenario, given: Any, field: str, earlier: Pieces) -> dict[str, PieceState]:
    pieces = {}
    for key, state in keyed(given, field).items():
        name = key if type(key) is str else piece_name(key, field)
        if name in pieces:
            raise fault(f"{field}.{name}", "the piece is given twice")
        before = earlier.get(name)
        if before is not None and _unchanged(state, before):
            pieces[name] = before
        elif isinstance(state, PieceState | Mapping):
            try:
                pieces[name] = _piece_state(scenario, state)
            except FogcastError as error:
                raise inside(f"{field}.{name[:80]}", error) from None
        else:
            raise expected(f"{field}.{name[:80]}", "a PieceState, or a dictionary with `hex`", state)
    return pieces


def _unchanged(state: Any, before: PieceState) -> bool:
    """Most pieces are as they were, and need no second check."""
    try:
        return type(state) is PieceState and state == before
    except ValueError:  # it holds an array
        return False


def _piece_state(scenario: Scenario, given: PieceState | Mapping[str, Any]) -> PieceState:
    values = list(given) if isinstance(given, PieceState) else fields_of(given, PieceState._fields, required=1)
    values[0] = scenario.hex_of(values[0])
    for place, (key, read) in enumerate(ATTRIBUTE_READERS.items(), 1):
        if values[place] is not None:
            values[place] = read(values[place], key)
    return PieceState._make(values)


def _joined(scenario: Scenario, side: Side, pieces: Pieces, field: str) -> Scenario:
    """With those of `pieces` that the roster lacks, each made like the others of its kind."""
    roster = scenario.rosters[side]
    strangers = sorted(pieces.keys() - roster.index.keys())
    if len(strangers) > MAX_PIECES:
        raise fault(field, f"it has {len(strangers)} pieces that the roster lacks; the limit is {MAX_PIECES}")
    if strangers:
        newcomers = []
        for name in strangers:
            kind, place = pieces[name].kind, f"{field}.{name[:80]}"
            if kind is None:
                raise fault(place, f"{unknown('piece', name, roster.names)} (A new piece needs a `kind`.)")
            try:
                newcomers.append(scenario.newcomer(side, name, kind))
            except FogcastError as error:
                raise fault(f"{place}.kind" if error.field == "kind" else place, error) from None
        try:
            scenario = scenario.joined_by(*newcomers)
        except FogcastError as error:
            raise fault(field, f"these new pieces cannot join: {error}") from None
        roster = scenario.rosters[side]
    for name, state in pieces.items():
        if state.carrier == name:
            raise fault(f"{field}.{name}.carrier", "a piece cannot carry itself")
        if state.carrier is not None and state.carrier not in roster.index:
            raise fault(f"{field}.{name}.carrier", unknown("piece", state.carrier, roster.names))
    return scenario


def _destroyed(enemy: Roster, given: Any, seen: Pieces, previous: Observation | None) -> frozenset[str]:
    names = {named_piece(enemy, each, "destroyed").name for each in listed(given, "destroyed", MAX_SHOTS)}
    for name in names & seen.keys():
        raise fault("destroyed", f"{name!r} is also in `seen`")
    return frozenset(names.union(previous.destroyed if previous else ()).difference(seen))


def _holders(scenario: Scenario, given: Any) -> tuple[Side | None, ...] | None:
    if given is None:
        return None
    holders = tuple(listed(given, "objectives", MAX_OBJECTIVES))
    are_sides = all(holder is None or (isinstance(holder, str) and holder in SIDES) for holder in holders)
    if len(holders) != len(scenario.objectives) or not are_sides or isinstance(given, set | frozenset):
        raise fault("objectives", f"expected {len(scenario.objectives)} entries, each red, blue or null")
    return holders


def _each(given: Any, field: str, most: int, read: Callable[..., Any], *context: Any) -> tuple[Any, ...]:
    """`read(item, number, *context)` of each item of a list."""
    return tuple([read(item, number, *context) for number, item in enumerate(listed(given, field, most))])


def _record(given: Any, field: str, keys: Sequence[str], required: int) -> Sequence[Any]:
    """The values of `keys`, from a dictionary or in their order."""
    if isinstance(given, tuple | list) and len(given) == len(keys):
        return given
    if not isinstance(given, Mapping):
        raise expected(field, f"a dictionary of {', '.join(keys)}", given)
    try:
        return fields_of(given, keys, required)
    except FogcastError as error:
        raise inside(field, error) from None


def _shot(given: Any, number: int, shooters: Roster, targets: Roster) -> Shot:
    shooter, target = _record(given, f"shots.{number}", Shot._fields, required=2)
    return Shot(named_piece(shooters, shooter, "shots").name, named_piece(targets, target, "shots").name)


def _hit(given: Any, number: int, shooters: Roster, targets: Roster) -> Hit:
    shooter, target, loss = _record(given, f"hits.{number}", Hit._fields, required=3)
    return Hit(
        named_piece(shooters, shooter, f"hits.{number}.shooter").name,
        named_piece(targets, target, f"hits.{number}.target").name,
        amount(loss, f"hits.{number}.loss", MAX_STRENGTH),
    )


def _wound(given: Any, number: int, targets: Roster) -> Wound:
    target, loss = _record(given, f"wounds.{number}", Wound._fields, required=2)
    name = named_piece(targets, target, f"wounds.{number}.target").name
    return Wound(name, amount(loss, f"wounds.{number}.loss", MAX_STRENGTH))


def _contact(given: Any, number: int, scenario: Scenario) -> Contact:
    field = f"contacts.{number}"
    if not isinstance(given, Contact | Mapping):
        return Contact(scenario.hex_of(given, field))
    place, kind = _record(given, field, Contact._fields, required=1)
    if kind is not None:
        kind = label(kind, f"{field}.kind")
        kinds = dict.fromkeys(piece.kind for piece in (*scenario.pieces, *scenario.kinds))
        if kind not in kinds:
            raise fault(f"{field}.kind", unknown("kind", kind, kinds))
    return Contact(scenario.hex_of(place, f"{field}.hex"), kind)
