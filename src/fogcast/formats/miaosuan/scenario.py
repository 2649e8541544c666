"""Miaosuan's maps and scenarios."""

import math
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError

from fogcast.board import TERRAINS, Board, Sight, Travel
from fogcast.board.sight import MAX_RANGE
from fogcast.errors import FogcastError
from fogcast.files import read_json
from fogcast.formats.miaosuan.schema import MAP, STATE, Operator, State
from fogcast.game import SIDES, Objective, Piece, Scenario
from fogcast.validation import invalid

Given = str | PathLike[str] | Mapping[str, Any]
Parsed = TypeVar("Parsed")
TICKS_PER_STAGE, GAME_TICKS = 60, 1800
HEX_METRES = 200
# By `cond`: open, woods, town, soft ground, river, roadblock. Costs are the rule book's divisors of speed.
TERRAIN, COST = ("open", "woods", "town", "soft", "water", "soft"), (1, 2, 3, 4, 4, 4)
KINDS = ("tank", "ifv", "infantry", "artillery", "unmanned vehicle", "drone", "helicopter", "loitering munition")
TYPES: dict[int, tuple[str, Travel]] = {1: ("infantry", "foot"), 2: ("vehicle", "vehicle"), 3: ("aircraft", "air")}
SIGHT = Sight(ranges={"vehicle": 25, "infantry": 10, "aircraft": 1}, hides_passengers=True)
HELICOPTER = 6
# `observe_distance` is a list by the target's sub-type in replays, and a dictionary by its type elsewhere.
BY_SUB_TYPE, BY_TYPE = {"vehicle": 0, "infantry": 2, "aircraft": 7}, {"vehicle": 2, "infantry": 1, "aircraft": 3}


def parsed(adapter: TypeAdapter[Parsed], given: Given, what: str) -> Parsed:
    try:
        return adapter.validate_python(given if isinstance(given, Mapping) else read_json(Path(given)))
    except ValidationError as error:
        raise invalid(error, what if isinstance(given, Mapping) else given) from None


def read_board(given: Given) -> Board:
    content = parsed(MAP, given, "the map")
    rows = content["map_data"]
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            source = "the map" if isinstance(given, Mapping) else given
            raise FogcastError(f"{source}: map_data.{number}: {len(row)} hexes, but row 0 has {len(rows[0])}")
    height, cond, road = np.array([(cell["elev"], cell["cond"], any(cell["roads"])) for row in rows for cell in row]).T
    terrain = np.array([TERRAINS.index(name) for name in TERRAIN])[cond]
    steps = (height - height.min()) // content["ele_grade"]
    return Board(len(rows), len(rows[0]), terrain, steps, road, np.where(road, 1, np.array(COST)[cond]))


def make_piece(operator: Operator, comrades: Sequence[Operator], started: bool = True) -> Piece:
    """`comrades` may carry it. A piece that is not `started` was first met in mid-game."""
    seen_as, travel = TYPES.get(operator.get("type", 2), TYPES[2])
    sub_type, distances = operator.get("sub_type", 0), operator.get("observe_distance", {})
    by_key, keys = (dict(enumerate(distances)), BY_SUB_TYPE) if isinstance(distances, list) else (distances, BY_TYPE)
    ranges = {name: min(max(by_key[key], 0), MAX_RANGE) for name, key in keys.items() if key in by_key}
    usual = operator.get("car") or operator.get("launcher")
    carriers = [
        other["obj_id"]
        for other in comrades
        if other["color"] == operator["color"]
        and other.get("type") == 2
        and sub_type in other.get("valid_passenger_types", [])
    ]
    return Piece(
        name=str(operator["obj_id"]),
        side=SIDES[operator["color"]],
        kind=KINDS[sub_type] if 0 <= sub_type < len(KINDS) else f"type {sub_type}",
        start=divmod(operator["cur_hex"], 100) if started else None,
        seen_as="vehicle" if sub_type == HELICOPTER else seen_as,  # seen from as far as a vehicle
        travel=travel,
        movement=min(round(operator.get("basic_speed", 36) / 3.6 * TICKS_PER_STAGE / HEX_METRES, 2), 40),
        strength=max(operator.get("max_blood") or operator.get("blood", 1), 1),
        value=operator.get("value", 1),
        carriers=tuple(str(each) for each in sorted(carriers, key=lambda each: (each != usual, each))),
        ranges={name: value for name, value in ranges.items() if value != SIGHT.ranges[name]},
    )


def make_scenario(board: Board, state: State, source: object) -> Scenario:
    operators = sorted(
        state["operators"] + state.get("passengers", []), key=lambda each: (each["color"], each["obj_id"])
    )
    try:
        return Scenario(
            name="Miaosuan",
            board=board,
            pieces=tuple(make_piece(operator, operators) for operator in operators),
            objectives=tuple(
                Objective(hex=divmod(city["coord"], 100), value=city["value"]) for city in state.get("cities", [])
            ),
            stages=math.ceil(state["time"].get("max_time", GAME_TICKS) / TICKS_PER_STAGE),
            turns=("both",),
            ticks_per_stage=TICKS_PER_STAGE,
            slopes=True,
            sights={"game": SIGHT},
            numbering="miaosuan",
        )
    except FogcastError as error:
        raise FogcastError(f"{source}: {error}") from None


def read_scenario(board: Given, scenario: Given) -> Scenario:
    source = "the scenario" if isinstance(scenario, Mapping) else scenario
    return make_scenario(read_board(board), parsed(STATE, scenario, "the scenario"), source)
