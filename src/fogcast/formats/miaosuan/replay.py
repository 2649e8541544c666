"""Miaosuan's replays as a source of games."""

import re
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fogcast.board import Board
from fogcast.errors import FogcastError
from fogcast.files import decode, open_zip
from fogcast.formats.miaosuan.observation import holder_flags, piece_state
from fogcast.formats.miaosuan.scenario import GAME_TICKS, make_scenario
from fogcast.formats.miaosuan.schema import FRAMES, STATE, State
from fogcast.formats.source import Source
from fogcast.game import DESTROYED, SIDES, UNKNOWN, Game, Recorder, Scenario
from fogcast.game.game import winner_of
from fogcast.validation import invalid


def read_frames(path: Path) -> list[State]:
    """From a zip with one list of frames, or with one file a frame."""
    frames: list[State] = []
    with open_zip(path) as archive:
        members = [
            name for name in archive.namelist() if not name.endswith("/") and not re.search(r"(^|/)(\.|__MACOSX)", name)
        ]
        # Frame 10 comes after frame 9.
        for name in sorted(members, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)):
            if len(members) > 1 and Path(name).suffix.lower() not in (".json", ""):
                continue
            text = decode(archive.read(name), f"{path}: {name}").lstrip()
            try:
                frames += FRAMES.validate_json(text) if text.startswith("[") else [STATE.validate_json(text)]
            except ValidationError as error:
                raise invalid(error, f"{path}: {name}") from None
    # The first frame often has the last tick's number on the starting positions.
    if len(frames) > 1 and frames[0]["time"]["cur_step"] > frames[1]["time"]["cur_step"]:
        del frames[0]
    if not frames:
        raise FogcastError(f"{path}: holds no frames")
    return frames


def open_replays(paths: list[Path], board: Board, scenario: Scenario | None) -> Source:
    """With no `scenario`, that of the first replay that can be read."""
    for path in paths if scenario is None else []:
        try:
            frames = read_frames(path)
        except FogcastError:
            if path == paths[-1]:
                raise
        else:
            frames[0]["time"].setdefault("max_time", max(frames[-1]["time"]["cur_step"], GAME_TICKS))
            scenario = make_scenario(board, frames[0], path)
            break
    assert scenario is not None
    readers: dict = {}
    source = Source("Miaosuan replays", scenario, readers)
    readers |= {path.stem: partial(_read_game, source, path) for path in paths}
    return source


def _read_game(source: Source, path: Path) -> Game:
    scenario, frames = source.scenario, read_frames(path)
    record, latest = Recorder(scenario), -1
    columns = {piece.name: column for column, piece in enumerate(scenario.pieces)}
    starts = {
        str(each["obj_id"]): divmod(each["cur_hex"], 100)
        for each in frames[0]["operators"] + frames[0].get("passengers", [])
    }
    if starts != {piece.name: piece.start for piece in scenario.pieces}:
        raise FogcastError(f"{path}: its pieces or their starts are not those of the dataset's scenario")
    for number, frame in enumerate(frames):
        tick = frame["time"]["cur_step"]
        if tick < latest:
            raise FogcastError(f"{path}: frame {number}, time.cur_step: goes back from {latest} to {tick}")
        stage = scenario.stage_of(tick)
        opens = stage > record.stage and tick == (stage - 1) * (scenario.ticks_per_stage or 1)
        record.open_stages(stage - opens)
        _take(record, frame, columns, source, f"{path}: frame {number}")
        for judgement in frame.get("judge_info", []) if tick != latest else []:
            shooter, target = (
                columns.get(str(key)) for key in (judgement.get("att_obj_id"), judgement.get("target_obj_id"))
            )
            if shooter is not None and target is not None:
                record.shot(shooter, target, max(judgement.get("damage") or 0, 0))
        if opens:
            record.open_stages(stage)
        elif tick != latest:
            record.frame(scored=False, tick=tick)
        latest = tick
    return record.game(path.stem, **_about(path, frames[-1]))


def _take(record: Recorder, frame: State, columns: dict[str, int], source: Source, place: str) -> None:
    scenario = record.scenario
    record.hexes[:], record.attributes[:] = DESTROYED, UNKNOWN
    for aboard, operators in enumerate((frame["operators"], frame.get("passengers", []))):
        for operator in operators:
            column, state = columns.get(str(operator["obj_id"])), piece_state(operator, bool(aboard))
            if column is None:
                source.mended["positions of pieces that were not there at the start, left out"] += 1
                continue
            if not scenario.board.contains(state.hex):
                raise FogcastError(f"{place}, cur_hex: {operator['cur_hex']} is off the map; is it the right one?")
            carrier = scenario.rosters[scenario.pieces[column].side].index.get(state.carrier or "")
            record.hexes[column] = scenario.board.flat(state.hex)
            record.attributes[column] = [UNKNOWN if value is None else value for value in (*state[1:-2], carrier)]
    record.holders[:] = holder_flags(scenario, frame)


def _about(path: Path, last: State) -> dict[str, Any]:
    about: dict[str, Any] = {}
    scores = last.get("scores", {})
    if "red_total" in scores and "blue_total" in scores:
        about["winner"] = winner_of({"red": scores["red_total"], "blue": scores["blue_total"]})
    for member in last.get("role_and_grouping_info", {}).values():
        if member.get("faction") in (0, 1):
            about.setdefault(f"{SIDES[member['faction']]}_player", member.get("user_name"))
    with suppress(ValueError):  # the platform names a replay after its start
        about["started"] = datetime.strptime(path.stem[:19], "%Y-%m-%d-%H-%M-%S")
    return about
