"""The engine's requests. The JSON Schema is made from these; observations, hexes and pieces are the core's to check."""

from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, TypeAdapter, WithJsonSchema

from fogcast.engine import fields
from fogcast.errors import FogcastError
from fogcast.game import Side
from fogcast.game.numbering import whole
from fogcast.live.values import flag

PROTOCOL_VERSION = 1
MAX_WORLDS = 10_000


def _read_by(reader: Callable[[Any, str], Any]) -> BeforeValidator:
    """One of the core's readers, less the field's name, which Pydantic supplies."""

    def read(value: Any) -> Any:
        try:
            return reader(value, "")
        except FogcastError as error:
            raise ValueError(str(error).removeprefix(": ")) from None

    return BeforeValidator(read)


Whole = _read_by(whole)
Flag = Annotated[bool, _read_by(flag), WithJsonSchema(fields.FLAG)]
Amount = Annotated[int, Field(ge=0, le=10**9), Whole]
Label = Annotated[str, Field(max_length=200)]
FileName = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
GameName = Label | StrictInt
PieceName = Annotated[Any, WithJsonSchema(fields.NAME)]
Place = Annotated[Any, WithJsonSchema(fields.HEX)]


class Message(BaseModel):
    # Each validator is built when its op is first used, so that the first reply comes sooner.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Request(Message):
    id: Any = Field(None, description="echoed in the reply")
    game: GameName = ""


class New(Request):
    op: Literal["new"]
    side: Side | None = Field(None, description="required, unless `miaosuan` has the `faction`")
    opponent: Label | None = None
    scenario: FileName | None = Field(None, description="a dataset or a scenario file, for this game alone")
    board: FileName | None = Field(None, description="the map that goes with a Miaosuan scenario file")
    miaosuan: dict[str, Any] | None = Field(None, description="the platform's `setup_info`")

    model_config = ConfigDict(json_schema_extra={"anyOf": [{"required": ["side"]}, {"required": ["miaosuan"]}]})


class Copy(Request):
    op: Literal["copy"]
    to: GameName = Field(description="the new game's name")


class End(Request):
    op: Literal["end"]


class Version(Request):
    op: Literal["version"]


class Naming(Request):
    numbered: Flag = Field(False, description="answer with the platform's hex numbers and integer ids")


class Reporting(Naming):
    top: Amount = Field(10, description="likeliest hexes to list for each piece; 0 for none")
    grid: Flag = Field(False, description="add every hex's probability, row by row")


def _observed(key: str, description: str, default: Any = None) -> Any:
    return Field(default, description=description, json_schema_extra=fields.OBSERVATION[key])


class Observe(Reporting):
    op: Literal["observe"]
    stage: Any = _observed("stage", "from 1", ...)
    own: Any = _observed("own", "every own piece in play", ...)
    seen: Any = _observed("seen", "enemy pieces in sight now")
    destroyed: Any = _observed("destroyed", "enemy pieces known to be destroyed so far")
    objectives: Any = _observed("objectives", "who holds each")
    visible: Any = _observed("visible", "by sight class, the hexes in sight: flat, as [row, col], or as a mask")
    shots: Any = _observed("shots", "fired at us so far in this stage")
    tick: Any = _observed("tick", "in a real-time game")
    contacts: Any = _observed("contacts", "enemies that we see or are told of, but cannot name")
    hits: Any = _observed("hits", "fired by us so far in this stage")
    wounds: Any = _observed("wounds", "the enemy's other losses so far in this stage")
    remaining: Any = _observed("remaining", "the enemy's value times strength, summed, where the score is public")

    def observation(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in fields.OBSERVATION}


class ObserveMiaosuan(Reporting):
    op: Literal["observe"]
    miaosuan: dict[str, Any] = Field(description="the platform's own observation")


class Horizon(Message):
    stages: Any = Field(1, description="the enemy's moves to look past", json_schema_extra=fields.STAGES)
    ticks: Any = _observed("tick", "in a real-time game, how far to look ahead")


class Forecast(Reporting, Horizon):
    op: Literal["forecast"]


def _horizon(given: Any) -> Any:
    return {} if given is True else None if given is False else given


class Question(Naming):
    forecast: Annotated[Horizon | None, BeforeValidator(_horizon, json_schema_input_type=Horizon | bool | None)] = (
        Field(None, description="ask a forecast, not the present belief: true, or how far ahead")
    )


class Sample(Question):
    op: Literal["sample"]
    count: Annotated[int, Field(ge=0, le=MAX_WORLDS), Whole] = 1
    seed: Annotated[int, Field(ge=0), Whole] | None = None


class ChanceIn(Question):
    op: Literal["chance_in"]
    hexes: list[Place]
    piece: PieceName | None = Field(None, description="one enemy; any of them if left out")


class Threat(Question):
    op: Literal["exposure", "danger"]
    piece: PieceName
    hexes: list[Place] | None = Field(None, description="only these, and not the whole map")


class Targets(Question):
    op: Literal["targets"]
    count: Amount = 5
    radius: Amount = 0


class Scouting(Question):
    op: Literal["scouting"]
    piece: PieceName
    count: Amount = 5


class Route(Question):
    op: Literal["route"]
    piece: PieceName
    to: Place
    caution: float = Field(1, ge=0, strict=True)


class WinChance(Request):
    op: Literal["win_chance"]


class NextActions(Naming):
    op: Literal["next_actions"]
    count: Amount = 3


class Ground(Naming):
    op: Literal["in_sight", "path_costs", "reach"]
    piece: PieceName
    hex: Place | None = Field(None, description="where it stands, if left out")
    side: Side | None = Field(None, description="whose piece it is; ours if left out")


OPERATIONS: dict[str, type[Request]] = {
    "new": New, "observe": Observe, "forecast": Forecast, "sample": Sample, "chance_in": ChanceIn,
    "exposure": Threat, "danger": Threat, "targets": Targets, "scouting": Scouting, "route": Route,
    "win_chance": WinChance, "next_actions": NextActions, "in_sight": Ground, "path_costs": Ground, "reach": Ground,
    "copy": Copy, "end": End, "version": Version,
}  # fmt: skip


def request_schema() -> dict[str, Any]:
    schema = TypeAdapter(reduce(or_, OPERATIONS.values(), ObserveMiaosuan)).json_schema()
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "A request to the Fogcast engine"}
    return heading | schema
