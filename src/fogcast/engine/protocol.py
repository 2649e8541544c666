"""The engine's requests. The JSON Schema is made from these."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictInt, TypeAdapter

from fogcast.game import Observation, PieceState, Shot, Side

PROTOCOL_VERSION = 1
MAX_WORLDS = 10_000
Amount = Annotated[int, Field(ge=0, le=10**9, strict=True)]
Label = Annotated[str, Field(max_length=200)]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PieceMessage(Message):
    hex: tuple[StrictInt, StrictInt] = Field(description="row, col")
    strength: Amount | None = None
    points: float | None = Field(None, ge=0, le=1000, description="movement points left")
    marching: bool | None = None
    concealed: bool | None = None
    suppressed: bool | None = None
    fatigue: Amount | None = None
    moved: bool | None = None
    fired: bool | None = None
    carrier: str | None = Field(None, description="the piece that it rides in")
    kind: Label | None = Field(None, description="needed only of a piece that the roster lacks")


class ShotMessage(Message):
    shooter: str
    target: str


class ObservationMessage(Message):
    stage: StrictInt
    tick: Amount | None = None
    own: dict[str, PieceMessage] = Field(description="every living own piece")
    seen: dict[str, PieceMessage] = Field(default_factory=dict, description="enemy pieces in sight now")
    destroyed: tuple[str, ...] = Field((), description="enemy pieces known to be destroyed so far")
    objectives: list[Side | None] | None = Field(None, description="who holds each")
    visible: dict[str, list[StrictInt]] | None = Field(None, description="by sight class, the flat hexes in sight")
    shots: tuple[ShotMessage, ...] = Field((), max_length=10_000, description="fired at us so far in this stage")

    def observation(self) -> Observation:
        own, seen = (
            {name: PieceState(**vars(piece)) for name, piece in pieces.items()} for pieces in (self.own, self.seen)
        )
        shots = tuple(Shot(shot.shooter, shot.target) for shot in self.shots)
        return Observation(self.stage, own, seen, self.destroyed, self.objectives, self.visible, shots, self.tick)


class Request(Message):
    id: Any = Field(None, description="echoed in the reply")
    game: Label | StrictInt = ""


class Reporting(Request):
    top: Amount = Field(10, description="likeliest hexes to list for each piece; 0 for none")
    grid: bool = Field(False, description="add every hex's probability, row by row")


class New(Request):
    op: Literal["new"]
    side: Side
    opponent: Label | None = None


class Observe(Reporting, ObservationMessage):
    op: Literal["observe"]


class ObserveMiaosuan(Reporting):
    op: Literal["observe"]
    miaosuan: dict[str, Any] = Field(description="the platform's own observation")


class Forecast(Reporting):
    op: Literal["forecast"]


class Sample(Request):
    op: Literal["sample"]
    count: int = Field(1, ge=0, le=MAX_WORLDS, strict=True)
    seed: int | None = Field(None, ge=0, strict=True)


class End(Request):
    op: Literal["end"]


class Version(Request):
    op: Literal["version"]


OPERATIONS: dict[str, type[Request]] = {
    "new": New, "observe": Observe, "forecast": Forecast, "sample": Sample, "end": End, "version": Version,
}  # fmt: skip


def request_schema() -> dict[str, Any]:
    schema = TypeAdapter(New | Observe | ObserveMiaosuan | Forecast | Sample | End | Version).json_schema()
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A request to the Fogcast engine",
    } | schema
