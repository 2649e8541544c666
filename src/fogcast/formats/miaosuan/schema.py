"""The fields that we read of the platform's dictionaries. All others, an enemy's `move_path` too, never get in."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field, TypeAdapter
from typing_extensions import TypedDict  # Pydantic needs this one before Python 3.12

from fogcast.board import MAX_SIDE

Count = Annotated[int, Field(ge=0, le=10**6)]
Small = Annotated[int, Field(ge=0, le=100)]
Finite = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Operator(TypedDict):
    obj_id: Annotated[int, Field(ge=-(2**63), lt=2**63)]
    color: Literal[0, 1]
    cur_hex: Count
    type: NotRequired[int]
    sub_type: NotRequired[Count]
    basic_speed: NotRequired[Finite]
    value: NotRequired[Finite]
    blood: NotRequired[Small]
    max_blood: NotRequired[Small]
    move_state: NotRequired[int]
    keep: NotRequired[int]
    tire: NotRequired[Small]
    car: NotRequired[int | None]
    launcher: NotRequired[int | None]
    valid_passenger_types: NotRequired[list[int]]
    observe_distance: NotRequired[list[int] | dict[int, int]]  # -1 for what it cannot see at all


class Clock(TypedDict):
    cur_step: Count
    max_time: NotRequired[Count]


class City(TypedDict):
    coord: Count
    value: Finite
    flag: NotRequired[int]


class Judgement(TypedDict):
    att_obj_id: NotRequired[int | None]
    target_obj_id: NotRequired[int | None]
    damage: NotRequired[Annotated[int, Field(ge=-100, le=100)] | None]


class Scores(TypedDict):
    red_total: NotRequired[float]
    blue_total: NotRequired[float]


class Member(TypedDict):
    faction: NotRequired[int]
    user_name: NotRequired[str | None]


class State(TypedDict):
    """A scenario, a frame of a replay, or a bot's observation."""

    operators: list[Operator]
    passengers: NotRequired[list[Operator]]
    time: Clock
    cities: NotRequired[list[City]]
    judge_info: NotRequired[list[Judgement]]
    scores: NotRequired[Scores]
    role_and_grouping_info: NotRequired[dict[int | str, Member]]


class Cell(TypedDict):
    elev: Annotated[int, Field(ge=-10_000, le=10_000)]
    cond: Literal[0, 1, 2, 3, 4, 5]
    roads: list[int]


class Map(TypedDict):
    ele_grade: Annotated[int, Field(ge=1)]
    map_data: Annotated[
        list[Annotated[list[Cell], Field(min_length=1, max_length=100)]], Field(min_length=1, max_length=MAX_SIDE)
    ]


STATE, FRAMES, MAP = TypeAdapter(State), TypeAdapter(list[State]), TypeAdapter(Map)
