"""The rule book's kinds of piece, and a `Piece` from the platform's description of one."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from ...board import Travel
from ...board.sight import MAX_RANGE, NEVER
from ..pieces import MAX_MOVEMENT, MAX_STRENGTH, SIDES, Piece
from .fields import Record, amount, as_integer, as_record, each, integer, optional, within

TICKS_PER_STAGE = 60
TICKS_A_HEX_AT_1_KMH = 720  # a tick is a second, and a hex 200 metres

# How far most pieces see each class of target. "aircraft" are drones, and a "bunker" is a fort made only to hide in.
USUAL_RANGES = {"vehicle": 25, "infantry": 10, "aircraft": 1, "helicopter": 25, "munition": 1, "fort": 12, "bunker": 0}
FLYING = ("aircraft", "helicopter", "munition")
# The `sub_type` that stands for each class in a list of `observe_distance`.
SUB_TYPE_OF = {"vehicle": 0, "infantry": 2, "aircraft": 5, "helicopter": 6, "munition": 7, "fort": 11, "bunker": 20}
CAMERA = {"vehicle": 2, "infantry": 2, "fort": 2} | dict.fromkeys(FLYING, NEVER)
SCOUTING = {"vehicle": 50, "infantry": 20}
RADAR = {"helicopter": 50, "aircraft": 25, "munition": NEVER}


class Kind(NamedTuple):
    name: str
    travel: Travel = "vehicle"
    seen_as: str = "vehicle"
    speed: float = 36  # km/h; with 0 it never moves, whatever its `basic_speed`
    value: float = 5  # where the piece gives none
    ranges: Mapping[str, int] = {}  # where they are not the usual ones
    carries: tuple[int, ...] = ()  # the `sub_type`s that ride in it, or hide in it


KINDS = {
    0: Kind("tank", value=10),
    1: Kind("ifv", value=8, carries=(2, 4, 7, 16)),
    2: Kind("infantry", "foot", "infantry", speed=5, value=4),
    3: Kind("artillery", speed=0, value=0),
    4: Kind("unmanned vehicle"),
    5: Kind("drone", "air", "aircraft", speed=100, value=1, ranges=CAMERA),
    6: Kind("helicopter", "air", "helicopter", speed=200, value=10),
    7: Kind("loitering munition", "air", "munition", speed=100, value=0, ranges=CAMERA),
    8: Kind("transport helicopter", "air", "helicopter", speed=200, value=8, carries=(2, 16)),
    9: Kind("scout vehicle", value=3, ranges=SCOUTING),
    10: Kind("radar vehicle", value=0),
    11: Kind("infantry fort", seen_as="fort", speed=0, value=2, carries=(2, 16)),
    12: Kind("vehicle fort", seen_as="fort", speed=0, value=2, carries=(0, 1, 3, 4, 9, 10, 13, 14, 15, 17, 18)),
    13: Kind("minelayer"),
    14: Kind("minesweeper"),
    15: Kind("anti-aircraft gun", value=6),
    16: Kind("air defence team", "foot", "infantry", speed=5, value=4, ranges=RADAR),
    17: Kind("air defence vehicle", ranges=RADAR),
    18: Kind("pickup", speed=47),
    20: Kind("bunker", seen_as="bunker", speed=0, value=2, carries=(2, 16)),
}
# A kind that the rule book lacks behaves as the commonest of its `type`.
SUB_TYPE_BY_TYPE = {1: 2, 2: 0, 3: 5, 4: 11}
OFF_THE_MAP = 5  # the `type` of satellites, which have no hex and no value

TETHERED = (KINDS[4].name, KINDS[7].name)
# A munition does not split by itself, but its carrier's halves each get some.
SPLITTING = tuple(kind.name for kind in KINDS.values() if kind.speed and (kind.travel != "air" or kind is KINDS[7]))
SHELTERS = {KINDS[fort].name: tuple(KINDS[hidden].name for hidden in KINDS[fort].carries) for fort in (11, 12, 20)}


def sub_type_of(operator: Record) -> int:
    sub_type = optional(operator, "sub_type", 0)
    return SUB_TYPE_BY_TYPE.get(optional(operator, "type") or 2, 0) if sub_type is None else sub_type


def kind_of(operator: Record) -> Kind:
    sub_type = sub_type_of(operator)
    if sub_type in KINDS:
        return KINDS[sub_type]
    like = KINDS[SUB_TYPE_BY_TYPE.get(optional(operator, "type") or 2, 0)]
    return like._replace(name=f"type {sub_type}", carries=())


def make_piece(operator: Record) -> Piece:
    """With no start and no carriers."""
    kind = kind_of(operator)
    speed, value = amount(operator, "basic_speed"), amount(operator, "value")
    strength = max(optional(operator, key, 0, MAX_STRENGTH) or 1 for key in ("max_blood", "blood"))
    ranges = _ranges(operator, kind)
    return Piece(
        name=str(integer(operator, "obj_id")),
        side=SIDES[integer(operator, "color", 0, 1)],
        kind=kind.name,
        seen_as=kind.seen_as,
        travel=kind.travel,
        movement=_movement(kind.speed if speed is None or not kind.speed else speed),
        strength=strength,
        value=kind.value if value is None else value,
        ranges={name: hexes for name, hexes in ranges.items() if hexes != USUAL_RANGES[name]},
    )


def fitted(piece: Piece, classes: Collection[str]) -> Piece:
    """For a scenario with these sight `classes`: a dataset of format 1 has only the first three."""
    nearest = "aircraft" if piece.seen_as == "munition" else "vehicle"
    ranges = {name: hexes for name, hexes in piece.ranges.items() if name in classes}
    return replace(piece, seen_as=piece.seen_as if piece.seen_as in classes else nearest, ranges=ranges)


def _movement(speed: float) -> float:
    """Hexes a stage. A step takes a whole number of ticks, so 100 km/h is 8 ticks a hex."""
    if speed <= 0:
        return 0
    return min(TICKS_PER_STAGE / math.ceil(TICKS_A_HEX_AT_1_KMH / max(speed, 0.001)), MAX_MOVEMENT)


def _ranges(operator: Record, kind: Kind) -> dict[str, int]:
    """The rule book's, but for what `observe_distance` says."""
    ranges = USUAL_RANGES | dict(kind.ranges)
    given = operator.get("observe_distance")
    if isinstance(given, Mapping):
        with within("observe_distance"):
            ranges |= _ranges_by_type(given, ranges)
    else:
        by_sub_type = each(operator, "observe_distance", as_integer)
        ranges |= {name: by_sub_type[place] for name, place in SUB_TYPE_OF.items() if place < len(by_sub_type)}
    return {name: min(max(hexes, NEVER), MAX_RANGE) for name, hexes in ranges.items()}


def _ranges_by_type(given: Record, ranges: Mapping[str, int]) -> dict[str, int]:
    """Scenario files give the usual ranges even to a scout, so only an unusual one overrides the rule book."""
    by_type = {str(as_integer(key)): value for key, value in as_record(given).items()}
    infantry, vehicle, aircraft = (optional(by_type, key) for key in "123")
    unusual = {}
    if infantry is not None and infantry != USUAL_RANGES["infantry"]:
        unusual["infantry"] = infantry
    if vehicle is not None and vehicle != USUAL_RANGES["vehicle"]:
        unusual = unusual | {"vehicle": vehicle} | {name: min(vehicle, ranges[name]) for name in ("helicopter", "fort")}
    if aircraft is not None and aircraft > USUAL_RANGES["aircraft"]:
        unusual["aircraft"] = aircraft
    return unusual
