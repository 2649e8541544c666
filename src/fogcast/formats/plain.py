"""A plain CSV of positions, for any hex game."""

from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from fogcast.errors import FogcastError, unknown
from fogcast.formats.source import Source
from fogcast.formats.table import read_table
from fogcast.game import ATTRIBUTES, DESTROYED, SIDES, UNKNOWN, Game, Recorder, Scenario
from fogcast.game.game import CARRIER, FLAGS

REQUIRED = {"game": str, "stage": int, "side": str, "piece": str, "row?": int, "col|column?": int}
OPTIONAL: dict[str, type] = {name: bool if name in FLAGS else int for name in ATTRIBUTES[:CARRIER]}
OPTIONAL |= {"carrier": str, "frame": int, "winner": str, "player": str, "started": datetime}


def open_plain(path: Path, scenario: Scenario) -> Source:
    table = read_table(path, REQUIRED, OPTIONAL)
    if table.is_empty():
        raise FogcastError(f"{path}: no rows under the header")
    games = table.partition_by("game", maintain_order=True)
    return Source("plain CSV", scenario, {rows["game"][0]: partial(_read_game, path, scenario, rows) for rows in games})


def _choose(path: Path, row: dict[str, Any], field: str, names: tuple[str, ...]) -> int:
    """The index of the row's value among `names`, in any letter case."""
    if row[field] in names:
        return names.index(row[field])
    matches = [index for index, name in enumerate(names) if name.casefold() == row[field].casefold()]
    if len(matches) != 1:
        raise FogcastError(f"{path}, row {row['line']}, {field}: {unknown(field, row[field], names)}")
    return matches[0]


def _read_game(path: Path, scenario: Scenario, table: pl.DataFrame) -> Game:
    """Rows of one stage and `frame` make one frame. With no `frame`, a piece's next row begins the next frame."""
    record, rows = Recorder(scenario), table.sort("stage", "frame", maintain_order=True).to_dicts()
    about: dict[str, Any] = {}
    for row in rows:
        side = SIDES[_choose(path, row, "side", SIDES)]
        roster = scenario.rosters[side]
        row["column"] = int(roster.columns[_choose(path, row, "piece", roster.names)])
        row["carrier"] = _choose(path, row, "carrier", roster.names) if row["carrier"] else None
        _check(path, scenario, row)
        winner = row["winner"] and (*SIDES, "draw")[_choose(path, row, "winner", (*SIDES, "draw"))]
        about |= {
            name: value
            for name, value in (("winner", winner), (f"{side}_player", row["player"]), ("started", row["started"]))
            if value
        }
    # Where the scenario gives no start, a piece begins where it is first listed.
    for row in rows:
        if record.hexes[row["column"]] < 0 and row["row"] is not None:
            record.hexes[row["column"]] = scenario.board.flat((row["row"], row["col"]))
    for (stage, frame), group in groupby(rows, key=lambda row: (row["stage"], row["frame"])):
        record.open_stages(stage)
        span = scenario.ticks_per_stage
        listed: set[int] = set()
        take = partial(record.frame, scored=span is None, tick=span and stage * span - 1)
        for row in group:
            if row["column"] in listed and frame is None:
                take()
                listed.clear()
            listed.add(row["column"])
            _apply(path, record, row)
        take()
    return record.game(rows[0]["game"], **about)


def _check(path: Path, scenario: Scenario, row: dict[str, Any]) -> None:
    place, board = f"{path}, row {row['line']}", scenario.board
    if not 1 <= row["stage"] <= scenario.stages:
        raise FogcastError(f"{place}, stage: {row['stage']} is not from 1 to {scenario.stages}")
    if (row["row"] is None) != (row["col"] is None):
        raise FogcastError(f"{place}, row and col: give both, or neither for a destroyed piece")
    if row["row"] is not None and not board.contains((row["row"], row["col"])):
        raise FogcastError(
            f"{place}, row and col: ({row['row']}, {row['col']}) is off the {board.rows} x {board.cols} map"
        )
    for name in ATTRIBUTES[:CARRIER]:
        if not 0 <= (row[name] or 0) <= 1000:
            raise FogcastError(f"{place}, {name}: {row[name]} is not from 0 to 1000")
    piece = scenario.pieces[row["column"]]
    if row["carrier"] is not None and scenario.rosters[piece.side].names[row["carrier"]] not in piece.carriers:
        raise FogcastError(f"{place}, carrier: the scenario does not let {piece.name!r} ride in it")


def _apply(path: Path, record: Recorder, row: dict[str, Any]) -> None:
    column, scenario = row["column"], record.scenario
    piece, place = scenario.pieces[column], f"{path}, row {row['line']}"
    if row["row"] is None or row["strength"] == 0:
        record.hexes[column], record.attributes[column] = DESTROYED, UNKNOWN
        return
    hex = scenario.board.flat((row["row"], row["col"]))
    if record.hexes[column] == DESTROYED:
        raise FogcastError(f"{place}, piece: {piece.name!r} was destroyed earlier in the game")
    if hex != record.hexes[column] and not scenario.moves(piece.side, row["stage"]):
        raise FogcastError(
            f"{place}, stage: {piece.side}'s {piece.name!r} moves from {scenario.board.unflat(record.hexes[column])}, "
            f"but the scenario's `turns` do not let {piece.side} move in stage {row['stage']}"
        )
    record.hexes[[column, *record.passengers(column)]] = hex
    record.attributes[column] = [UNKNOWN if row[name] is None else row[name] for name in ATTRIBUTES]
