"""Miaosuan's replays as a source of games."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from fogcast.errors import FogcastError
from fogcast.formats.miaosuan.frames import frames_in
from fogcast.formats.miaosuan.transcript import Transcript, transcribe
from fogcast.formats.source import Source
from fogcast.game import SIDES, UNKNOWN, Game, Piece, PieceState, Recorder, Scenario
from fogcast.game.game import winner_of
from fogcast.game.miaosuan.fields import Record, as_record, optional, section
from fogcast.game.miaosuan.files import naming, opened
from fogcast.game.miaosuan.frame import read_score
from fogcast.game.miaosuan.kinds import fitted
from fogcast.game.miaosuan.scenario import USUAL_TICKS, make_scenario, open_map


def maps_for(replays: Sequence[Path], maps: Sequence[Path]) -> list[Path]:
    """Of several `maps`, those that the first of `replays` may have been played on."""
    if len(maps) > 1:
        with suppress(FogcastError), closing(frames_in(replays[0])) as frames:  # type: ignore[type-var]
            played = next(frames, ("", {}))[1].get("terrain_id")
            return [path for path in maps if _map_id(path) == played] or list(maps)
    return list(maps)


def _map_id(path: Path) -> int | None:
    with opened(path, "the map") as content:
        return optional(content, "map_id")


def open_replays(paths: Sequence[Path], map_path: Path, scenario: Scenario | Path | None) -> Source:
    """A path as `scenario` is the platform's own file. With none, it is that of the first replay that can be read."""
    its_map, table = open_map(map_path)
    read = partial(transcribe, board=its_map.board, map_id=_map_id(map_path))
    already_read: dict[Path, Transcript] = {}
    if isinstance(scenario, Path):
        with opened(scenario, "the scenario") as content:
            scenario = make_scenario(its_map, content, table)
    elif scenario is None:
        path, transcript = _first_sound(paths, read)
        already_read[path] = transcript
        with naming(path):
            scenario = make_scenario(its_map, transcript.first, table, max(transcript.steps[-1].tick, USUAL_TICKS))
    elif (scenario.board.rows, scenario.board.cols) != (its_map.board.rows, its_map.board.cols):
        raise FogcastError(f"{map_path}: it is not the map of the scenario that the games are to join")
    elif table and not scenario.sight_table:
        scenario = scenario.replace(sight_table=table)

    def game_at(path: Path) -> tuple[Game, Scenario]:
        transcript = already_read.pop(path, None) or read(path)
        with naming(path):
            game = _game(transcript, source.scenario, path)
        source.mended += transcript.mended
        return game

    source = Source("Miaosuan replays", scenario, {str(path): partial(game_at, path) for path in paths})
    if table:
        source.notes.append("Lines of sight come from the sight table beside the map.")
    return source


def _first_sound(paths: Sequence[Path], read: Callable[[Path], Transcript]) -> tuple[Path, Transcript]:
    faults = []
    for path in paths:
        try:
            return path, read(path)
        except FogcastError as error:
            faults.append(str(error))
    raise FogcastError("\n  ".join(faults[:10]))


def _roster(transcript: Transcript, scenario: Scenario) -> tuple[Scenario, list[int]]:
    """The scenario with this game's newcomers, and the column there of each of the transcript's pieces."""
    listed = tuple(piece for piece in scenario.pieces if piece.listed)
    if _starts(transcript.pieces) != _starts(listed):
        raise FogcastError("its pieces or their starts are not those of the dataset's scenario; import it on its own")
    if len(listed) < len(scenario.pieces):
        scenario = scenario.replace(pieces=listed)
    vehicles = {(piece.side, piece.name) for piece in transcript.pieces if not piece.carriers}
    newcomers = []
    for piece in transcript.pieces:
        if piece.start is None:
            carriers = tuple(name for name in piece.carriers if (piece.side, name) in vehicles)
            newcomers.append(replace(fitted(piece, scenario.classes), carriers=carriers))
    if newcomers:
        scenario = scenario.joined_by(*newcomers)
    columns = {(piece.side, piece.name): column for column, piece in enumerate(scenario.pieces)}
    return scenario, [columns[piece.side, piece.name] for piece in transcript.pieces]


def _starts(pieces: Sequence[Piece]) -> set[tuple[Any, ...]]:
    return {(piece.side, piece.name, piece.starts) for piece in pieces if piece.start}


def _game(transcript: Transcript, scenario: Scenario, path: Path) -> tuple[Game, Scenario]:
    scenario, columns = _roster(transcript, scenario)
    places = [scenario.rosters[piece.side].index[piece.name] for piece in transcript.pieces]
    record, latest = Recorder(scenario), -1
    for tick, changes, carriers, holders, shots in transcript.steps:
        stage = scenario.stage_of(tick)
        opens = stage > record.stage and tick == (stage - 1) * (scenario.ticks_per_stage or 1)
        record.open_stages(stage - opens)
        for number, change in changes.items():
            _change(record, columns[number], change, places[carriers[number]] if number in carriers else None)
        sides = [holders.get(objective.hex) for objective in scenario.objectives]
        record.holders[:] = [SIDES.index(side) if side else UNKNOWN for side in sides]
        for shooter, target, loss in shots:
            record.shot(columns[shooter], columns[target], loss)
        if opens:
            record.open_stages(stage)
        elif tick != latest:
            record.frame(scored=False, tick=tick)
        latest = tick
    return record.game(path.stem, started=_started(path.stem), **_result(transcript.last)), scenario


def _change(record: Recorder, column: int, change: PieceState | int, carrier: int | None) -> None:
    if isinstance(change, PieceState):
        record.hexes[column] = record.scenario.board.flat(change.hex)
        attributes = (*change[1 : PieceState._fields.index("carrier")], carrier)
        record.attributes[column] = [UNKNOWN if value is None else value for value in attributes]
    else:
        record.hexes[column], record.attributes[column] = change, UNKNOWN


def _result(last: Record) -> dict[str, Any]:
    """The winner and the players, as far as the last frame gives them."""
    about: dict[str, Any] = {}
    red, blue = (read_score(last, side, "total") for side in SIDES)
    if red is not None and blue is not None:
        about["winner"] = winner_of({"red": red, "blue": blue})
    for member in map(as_record, section(last, "role_and_grouping_info").values()):
        faction, name = optional(member, "faction"), member.get("user_name")
        if faction in (0, 1) and name:
            about.setdefault(f"{SIDES[faction]}_player", str(name))
    return about


def _started(name: str) -> datetime | None:
    """The platform names a replay after its start, and the SDK after the seconds since 1970, which we give in UTC."""
    if epoch := re.match(r"replay_([0-9]{9,10})(?![0-9])", name, re.IGNORECASE):
        return datetime.fromtimestamp(int(epoch[1]), UTC).replace(tzinfo=None)
    with suppress(ValueError):
        return datetime.strptime(name[:19], "%Y-%m-%d-%H-%M-%S")
    return None
