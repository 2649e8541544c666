"""Between a `Scenario` and the plain data that files hold of it."""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from fogcast.board import Board
from fogcast.errors import FogcastError
from fogcast.game import Scenario
from fogcast.validation import invalid

ARRAYS = ("board", "recorded", "sight_table")  # the fields that files keep in tables of their own
SCENARIO_KEYS = tuple(field.name for field in fields(Scenario) if field.name not in ARRAYS)


@cache
def _schema() -> type[BaseModel]:
    """`Scenario`'s own annotations as a Pydantic model, so that the core needs no Pydantic."""
    keys: dict[str, Any] = {}
    for field in fields(Scenario):
        required = field.default is MISSING and field.default_factory is MISSING
        if field.name in SCENARIO_KEYS:
            keys[field.name] = field.type, ... if required else None
    return create_model("ScenarioRecord", __config__=ConfigDict(extra="forbid"), **keys)


def scenario_record(scenario: Scenario) -> dict[str, Any]:
    return _schema()(**{key: getattr(scenario, key) for key in SCENARIO_KEYS}).model_dump(mode="json")


def scenario_from(record: Mapping[str, Any], board: Board, source: object, recorded: Any = None) -> Scenario:
    """Check every key and value of `record`; an error names `source`, unless that is None."""
    try:
        checked = _schema().model_validate(record)
        return Scenario(board=board, recorded=recorded or {}, **{key: getattr(checked, key) for key in record})
    except ValidationError as error:
        raise invalid(error, source) from None
    except FogcastError as error:
        raise FogcastError(f"{source}: {error}" if source else str(error), error.field) from None
