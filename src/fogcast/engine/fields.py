"""The JSON Schema of the values that the core checks for itself, made from the core's own limits."""

from typing import Any

from fogcast.game import SIDES
from fogcast.game.pieces import MAX_NAME, MAX_STAGES, MAX_STRENGTH
from fogcast.game.scenario import MAX_OBJECTIVES, MAX_PIECES
from fogcast.live.checks import MAX_SCORE, MAX_SHOTS, MAX_TICK
from fogcast.live.states import MAX_FATIGUE, MAX_POINTS

Schema = dict[str, Any]


def _whole(most: int, least: int = 0) -> Schema:
    return {"type": "integer", "minimum": least, "maximum": most}


def _list(items: Schema, most: int | None = None) -> Schema:
    return {"type": "array", "items": items} | ({} if most is None else {"maxItems": most})


def _by_name(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def _object(required: dict[str, Schema], optional: dict[str, Schema]) -> Schema:
    properties = required | {key: _or_null(schema) for key, schema in optional.items()}
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def _record(**fields: Schema) -> Schema:
    """By its keys, or as a list in their order."""
    in_order = {"type": "array", "prefixItems": list(fields.values()), "minItems": len(fields), "items": False}
    return {"anyOf": [_object(fields, {}), in_order]}


NAME = {"type": ["string", "integer"], "description": "a piece's name, or its id"}
KIND = {"type": "string", "maxLength": MAX_NAME}
FLAG = {"enum": [True, False, 1, 0]}
INDEX = {"type": "integer", "minimum": 0}
HEX = {
    "description": "[row, col] or, where the scenario numbers its hexes, the number",
    "anyOf": [_list(INDEX, 2) | {"minItems": 2}, INDEX, {"type": "string", "pattern": r"^\d{1,9}$"}],
}
HEXES = _list(HEX)
STAGES, TICKS = _whole(MAX_STAGES, least=1), _whole(MAX_TICK)
PIECE = _object(
    {"hex": HEX},
    {
        "strength": _whole(MAX_STRENGTH),
        "points": {"type": "number", "minimum": 0, "maximum": MAX_POINTS, "description": "movement points left"},
        "marching": FLAG,
        "concealed": FLAG,
        "suppressed": FLAG,
        "fatigue": _whole(MAX_FATIGUE),
        "moved": FLAG,
        "fired": FLAG,
        "carrier": NAME | {"description": "the piece that it rides in"},
        "kind": KIND | {"description": "needed only of a piece that the roster lacks"},
    },
)
_CELL = {"anyOf": [INDEX, {"type": "boolean"}]}

OBSERVATION: dict[str, Schema] = {
    "stage": STAGES,
    "own": _by_name(PIECE),
    "seen": _or_null(_by_name(PIECE)),
    "destroyed": _or_null(_list(NAME, MAX_SHOTS)),
    "objectives": _or_null(_list({"enum": [*SIDES, None]}, MAX_OBJECTIVES)),
    "visible": _or_null(_by_name({"anyOf": [_list(_CELL), _list(_list(_CELL))]})),
    "shots": _or_null(_list(_record(shooter=NAME, target=NAME), MAX_SHOTS)),
    "tick": _or_null(TICKS),
    "contacts": _or_null(_list({"anyOf": [HEX, _object({"hex": HEX}, {"kind": KIND})]}, MAX_PIECES)),
    "hits": _or_null(_list(_record(shooter=NAME, target=NAME, loss=_whole(MAX_STRENGTH)), MAX_SHOTS)),
    "wounds": _or_null(_list(_record(target=NAME, loss=_whole(MAX_STRENGTH)), MAX_SHOTS)),
    "remaining": _or_null({"type": "number", "minimum": 0, "maximum": MAX_SCORE}),
}
