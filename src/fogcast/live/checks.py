"""Whether an observation can belong to a game: the one statement of it, for objects, dictionaries and the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from ..errors import FogcastError, fault, unknown
from ..game import SIDES, Contact, Hit, Observation, Roster, Scenario, Shot, Side, Wound, other
from ..game.names import named_piece
from ..game.pieces import MAX_STRENGTH
from ..game.scenario import MAX_OBJECTIVES, MAX_PIECES
from .states import Pieces, read_pieces
from .values import amount, expected, fields_of, inside, label, listed, measure, unchanged
from .visible import visible_hexes

# Each limit is far above real use, and low enough that nothing computed from it overflows.
MAX_TICK = 10**9
MAX_SHOTS = 10_000
MAX_SCORE = 10**15

KEYS = tuple(field.name for field in fields(Observation))


def checked(scenario: Scenario, side: Side, given: Any, previous: Observation | None) -> tuple[Scenario, Observation]:
    """`given` in Python's own types, and in containers of its own, so that callers may reuse theirs.

    The scenario comes back larger if pieces have joined. The destroyed stay so until they are seen.
    """
    given, previous = _as_observation(given), previous or Observation(1, {})
    stage, tick = _time(scenario, given, previous)
    scenario, own = read_pieces(scenario, side, given.own, "own", previous.own)
    scenario, seen = read_pieces(scenario, other(side), given.seen, "seen", previous.seen)
    ours, theirs = scenario.rosters[side], scenario.rosters[other(side)]
    return scenario, Observation(
        stage=stage,
        tick=tick,
        own=own,
        seen=seen,
        destroyed=_destroyed(theirs, given.destroyed, seen, previous),
        objectives=_holders(scenario, given.objectives, previous.objectives),
        visible=visible_hexes(scenario, given.visible),
        shots=_each(given.shots, previous.shots, "shots", _shot, theirs, ours),
        hits=_each(given.hits, previous.hits, "hits", _hit, ours, theirs),
        contacts=_each(given.contacts, previous.contacts, "contacts", _contact, scenario),
        wounds=_each(given.wounds, previous.wounds, "wounds", _wound, theirs),
        remaining=None if given.remaining is None else measure(given.remaining, "remaining", MAX_SCORE),
    )


def _as_observation(given: Any) -> Observation:
    if isinstance(given, Observation):
        return given
    if not isinstance(given, Mapping):
        raise expected("observation", "an Observation or a dictionary", given)
    return Observation(*fields_of(given, KEYS, required=2))


def _time(scenario: Scenario, given: Observation, previous: Observation) -> tuple[int, int | None]:
    stage = amount(given.stage, "stage", scenario.stages, least=1)
    tick = None if given.tick is None else amount(given.tick, "tick", MAX_TICK)
    if stage < previous.stage:
        raise fault("stage", f"goes back from {previous.stage} to {stage}")
    if stage == previous.stage and tick is not None and tick < (previous.tick or 0):
        raise fault("tick", f"goes back from {previous.tick} to {tick}")
    if tick is not None and scenario.ticks_per_stage and scenario.stage_of(tick) > stage + 1:
        raise fault("tick", f"{tick} is long past stage {stage}, since a stage has {scenario.ticks_per_stage} ticks")
    return stage, tick


def _destroyed(enemy: Roster, given: Any, seen: Pieces, previous: Observation) -> frozenset[str]:
    destroyed = set(previous.destroyed).difference(seen)
    for each in listed(given, "destroyed", MAX_SHOTS):
        name = named_piece(enemy, each, "destroyed").name
        if name in seen:
            raise fault("destroyed", f"{name!r} is also in `seen`")
        destroyed.add(name)
    return frozenset(destroyed)


def _holders(scenario: Scenario, given: Any, before: Sequence[Side | None] | None) -> Sequence[Side | None] | None:
    if given is None:
        return None
    if unchanged(given, before):
        return before
    holders = tuple(listed(given, "objectives", MAX_OBJECTIVES))
    are_sides = all(holder is None or (isinstance(holder, str) and holder in SIDES) for holder in holders)
    if len(holders) != len(scenario.objectives) or not are_sides or isinstance(given, set | frozenset):
        raise fault("objectives", f"expected {len(scenario.objectives)} entries, each red, blue or null")
    return holders


def _each(given: Any, before: Sequence[Any], field: str, read: Callable[..., Any], *context: Any) -> Sequence[Any]:
    """`read(item, number, *context)` of each item of a list."""
    if given is before or unchanged(given, before):
        return before
    if given is None:
        return ()
    items = listed(given, field, MAX_PIECES if field == "contacts" else MAX_SHOTS)
    return tuple([read(item, number, *context) for number, item in enumerate(items)])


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
