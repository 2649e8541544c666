"""A `Scenario` from the platform's map and scenario."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, cycle
from os import PathLike
from pathlib import Path
from typing import Any

from ...board import Board, SightTable
from ...errors import FogcastError, fault
from ..pieces import MAX_STAGES, SIDES, Piece, Side
from ..scenario import MAX_PIECES, Objective, Scenario
from .board import Map, read_map
from .fields import Record, amount, as_integer, as_record, each, hex_at, optional, section, within
from .files import Given, opened, read_table, table_beside
from .frame import Operator, name_at, read_operators, read_roadblocks, read_score
from .kinds import SHELTERS, SPLITTING, TETHERED, TICKS_PER_STAGE, kind_of, make_piece, sub_type_of

USUAL_TICKS = 1800
LONGEST_TICKS = 2880  # of the platform's own scenarios; a first observation may not say how long its game is


def read_scenario(board: Given, scenario: Given, see_data: Any = None) -> Scenario:
    its_map, table = open_map(board, see_data)
    with opened(scenario, "the scenario") as content:
        return make_scenario(its_map, content, table)


def open_map(board: Given, see_data: Any = None) -> tuple[Map, SightTable | None]:
    """The map, and its sight table: the one given, or else the one beside the map's file."""
    with opened(board, "the map") as content:
        its_map = read_map(content)
    if see_data is None and isinstance(board, str | PathLike):
        see_data = table_beside(Path(board))
    if isinstance(see_data, str | PathLike):
        return its_map, read_table(Path(see_data), its_map.board)
    with within("see_data"):
        return its_map, given_table(see_data, its_map.board)


def given_table(see_data: Any, board: Board) -> SightTable | None:
    """From the array, or from what `numpy.load` makes of its file."""
    if isinstance(see_data, Mapping):
        see_data = see_data.get("data", see_data) if len(see_data) else None
    if see_data is None:
        return None
    try:
        return SightTable.of(see_data, board)
    except ValueError as error:  # NumPy's too, for ragged lists
        raise FogcastError(str(error)) from None


def make_scenario(its_map: Map, content: Record, table: SightTable | None = None, ticks: int = 0) -> Scenario:
    """`content` is a scenario, a replay's first frame, or a first observation. Its `max_time` overrides `ticks`."""
    if "operators" not in content and "map_data" in content:
        raise FogcastError("this is a map, where the scenario belongs")
    board = its_map.board
    operators = sorted(read_operators(content, board), key=lambda each: (SIDES.index(each.side), int(each.name)))
    if not operators:
        raise fault("operators", "there are no pieces")
    if len(operators) > MAX_PIECES:
        raise fault("operators", f"{len(operators)} pieces are more than the limit of {MAX_PIECES}")
    pieces = [replace(piece_of(each, operators), start=each.state.hex) for each in operators]
    stand_ins = [piece for side in SIDES for piece in _stand_ins(side, pieces, read_score(content, side, "remain"))]
    clock = section(content, "time")
    with within("time"):
        ticks = optional(clock, "max_time", 1, MAX_STAGES * TICKS_PER_STAGE) or ticks
    return Scenario(
        name="Miaosuan",
        board=board,
        pieces=(*pieces, *stand_ins),
        objectives=tuple(each(content, "cities", lambda city: _objective(as_record(city), board))),
        stages=math.ceil((ticks or (LONGEST_TICKS if stand_ins else USUAL_TICKS)) / TICKS_PER_STAGE),
        turns=("both",),
        ticks_per_stage=TICKS_PER_STAGE,
        slopes=True,
        marching=its_map.marching,
        sights={"game": its_map.sight},
        numbering="miaosuan",
        roadblocks=read_roadblocks(content, board) or (),
        splitting=SPLITTING,
        tethered=TETHERED,
        shelters=dict(SHELTERS),
        sight_table=table,
    )


def _objective(city: Record, board: Board) -> Objective:
    value = amount(city, "value")
    if value is None:
        raise fault("value", "it is missing")
    return Objective(hex_at(city, "coord", board), value)


def piece_of(operator: Operator, company: Sequence[Operator]) -> Piece:
    """With its carriers among `company`, and no start."""
    with within(f"{operator.field}.{operator.place}"):
        return replace(make_piece(operator.given), carriers=_carriers(operator, company))


def _carriers(rider: Operator, company: Sequence[Operator]) -> tuple[str, ...]:
    kind, sub_type = kind_of(rider.given), sub_type_of(rider.given)
    if kind.carries:
        return ()
    able = []
    for other in company:
        its_kind = kind_of(other.given)
        # Infantry "carries" munitions in the files, but never does in a game. Forts are shelters, not carriers.
        if other.side == rider.side and its_kind.carries and its_kind.speed:
            listed = other.given.get("valid_passenger_types") is not None
            if sub_type in (each(other.given, "valid_passenger_types", as_integer) if listed else its_kind.carries):
                able.append(other.name)
    usual = rider.state.carrier or name_at(rider.given, "launcher")
    if usual in able and kind.name in TETHERED:
        return (usual,)
    return tuple(sorted(able, key=lambda name: (name != usual, int(name))))


def _stand_ins(side: Side, pieces: Sequence[Piece], remaining: float | None) -> list[Piece]:
    """For the pieces of `side` that a first observation does not show, so that "not seen" never reads as "not there".

    They are made like the other side's, and are as many as the score says, or else as many as those. Their
    ids are negative.
    """
    shown = [piece for piece in pieces if piece.side == side]
    others = [piece for piece in pieces if piece.side != side]
    patterns = [piece for piece in others if piece.value and piece.movement] or others
    if remaining is None or not all(piece.value for piece in patterns):
        chosen = [] if shown else patterns
    else:
        chosen, lacking = [], remaining - sum(piece.value * piece.strength for piece in shown)
        for pattern in cycle(patterns):
            if lacking <= 0 or len(pieces) + len(chosen) >= MAX_PIECES:
                break
            chosen.append(pattern)
            lacking -= pattern.value * pattern.strength
    return [
        replace(pattern, name=str(-number), side=side, start=None, carriers=())
        for number, pattern in zip(count(1), chosen)
    ]
