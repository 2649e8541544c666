"""The raw tables as a source of games: the first paper's pipeline."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fogcast.board import Board
from fogcast.errors import FogcastError
from fogcast.formats.aagws.log import LogParser
from fogcast.formats.aagws.scenario import make_piece, make_scenario, position_to_hex, read_board, read_sight_table
from fogcast.formats.aagws.tables import KINDS, Row, Tables, kind_of, side_of
from fogcast.formats.source import Dropped, Source
from fogcast.game import DESTROYED, SIDES, Game, Objective, Piece, Recorder, Scenario
from fogcast.game.game import STRENGTH, winner_of


class Filters(NamedTuple):
    """The first paper's three. Each is the least that a game must reach; 0 lets all through, None is the default."""

    stages: int | None = None
    opening_actions: int | None = None  # by each side in its first stage
    losses: float | None = None  # points lost by each side


PAPER_FILTERS = (10, 15, 10)


def open_raw(tables: Tables, board_path: Path, sight_path: Path | None, filters: Filters | None) -> Source:
    """By default the paper's filters apply to an export of many games, and none to a single game."""
    if "start" not in tables.paths:
        raise FogcastError(f"{tables.paths['log'].with_name('object.csv')}: missing; it lists the pieces at the start")
    tables.load(*tables.paths)
    board, games = read_board(board_path), tables.logged_games
    if not games:
        raise FogcastError(f"{tables.paths['log']}: no rows under the header")
    least = [
        usual * (len(games) > 1) if given is None else given
        for given, usual in zip(filters or Filters(), PAPER_FILTERS)
    ]
    setups: dict[str, str] = {}
    scenarios: dict[str, Scenario] = {}
    for game in games:
        try:
            scenario = _scenario(tables, board, game)[0]
        except FogcastError:
            if game == games[-1] and not scenarios:
                raise
        else:
            setups[game] = scenario.fingerprint
            scenarios.setdefault(scenario.fingerprint, scenario)
    # A dataset holds one scenario: the export's commonest.
    scenario = scenarios[Counter(setups.values()).most_common(1)[0][0]]
    if sight_path and "published" in scenario.sights:
        scenario = scenario.replace(recorded={"published": read_sight_table(sight_path, board)})
    readers: dict = {}
    source = Source("AAGWS raw tables", scenario, readers)
    readers |= {game: partial(_read_game, source, tables, game, least) for game in games}
    return source


def _scenario(tables: Tables, board: Board, game_id: str) -> tuple[Scenario, dict[int, int]]:
    """A game's scenario, and each piece id's place in its roster."""
    path, rows = tables.paths["start"], tables.rows("start", game_id)
    if not rows:
        raise FogcastError(f"{path}: no pieces for the game {game_id!r}")
    for row in rows:
        if not side_of(row["GameColor"]) or not kind_of(row):
            raise FogcastError(
                f"{path}, row {row['line']}, GameColor and ObjName: not a red or blue tank, IFV or infantry"
            )
    pieces: list[Piece] = []
    columns = {}
    try:
        for side in SIDES:
            kinds = {
                kind: [row for row in rows if (side_of(row["GameColor"]), kind_of(row)) == (side, kind)]
                for kind in KINDS.values()
            }
            for kind, its in kinds.items():
                for number, row in enumerate(sorted(its, key=lambda row: (row["ObjPos"], row["ID"])), 1):
                    columns[row["ID"]] = len(pieces)
                    start = position_to_hex(row["ObjPos"])
                    pieces.append(
                        make_piece(
                            side,
                            kind,
                            number,
                            start,
                            row["ObjStep"],
                            row["ObjValue"],
                            len(kinds["ifv"]),
                            row["ObjBlood"],
                        )
                    )
        goals = [Objective(hex=position_to_hex(row["MapID"]), value=row["C1"]) for row in tables.objectives(game_id)]
        scenario = make_scenario(board, pieces, goals)
    except FogcastError as error:
        raise FogcastError(f"{path}: {error}") from None
    # Infantry gets a new ID on dismounting, and keeps its first in ObjMoney.
    renamed = {row["ID"]: columns[row["ObjMoney"]] for row in tables.rows("end", game_id) if row["ObjMoney"] in columns}
    return scenario, renamed | columns


def _read_game(source: Source, tables: Tables, game_id: str, least: list[float]) -> Game:
    least_stages, least_actions, least_losses = least
    scenario, columns = _scenario(tables, source.scenario.board, game_id)
    if scenario.fingerprint != source.scenario.fingerprint:
        raise Dropped("another roster or other objectives than most games have")
    rows = tables.rows("log", game_id)
    if max(row["StageID"] for row in rows) < least_stages:
        raise Dropped(f"fewer than {least_stages} stages")
    if min(sum(row["StageID"] == stage for row in rows) for stage in (1, 2)) < least_actions:
        raise Dropped(f"fewer than {least_actions} actions in a side's first stage")
    parser = LogParser(scenario, columns, tables.paths["log"])
    record = parser.run(rows)
    end = {
        columns[key]: row for row in tables.pieces_at_end(game_id) if (key := row["ObjMoney"] or row["ID"]) in columns
    }
    left = [
        end[column]["ObjBlood"] if column in end else max(record.attributes[column, STRENGTH], 0)
        for column in range(len(scenario.pieces))
    ]
    losses = [
        sum(p.value * (p.strength - n) for p, n in zip(scenario.pieces, left) if p.side == side) for side in SIDES
    ]
    if min(losses) < least_losses:
        raise Dropped(f"a side lost fewer than {least_losses:g} points")
    source.mended.update(
        {name if "," in name else f"{name} read from the log": count for name, count in parser.counts.items()}
    )
    source.gaps += [f"{game_id}: {gap}" for gap in _gaps(parser, record, end, tables.shots(game_id), rows)]
    return record.game(game_id, winner=winner_of(tables.score(game_id) or record.score()), **tables.about(game_id))


def _gaps(parser: LogParser, record: Recorder, end: dict[int, Row], shots: list[Row], log: list[Row]) -> list[str]:
    """Where the log does not lead to the end tables."""
    gaps = [f"{parser.jumps} actions begin on another hex than the log had left the piece on"] if parser.jumps else []
    if missing := {shot["ID"] for shot in shots} - {row["AttackID"] for row in log}:
        gaps.append(f"{len(missing)} of the shot table's {len(shots)} shots are not in the log")
    for column, row in sorted(end.items()):
        piece, hex = record.scenario.pieces[column], record.hexes[column]
        logged = "destroyed" if hex == DESTROYED else f"strength {record.attributes[column, STRENGTH]}"
        listed = f"strength {row['ObjBlood']}" if row["ObjBlood"] else "destroyed"
        if row["ObjPos"] and row["ObjBlood"] and hex != DESTROYED:
            logged, listed = (
                f"{logged} at {record.scenario.board.unflat(hex)}",
                f"{listed} at {position_to_hex(row['ObjPos'])}",
            )
        if logged != listed:
            gaps.append(f"{piece.side} {piece.name} ends {logged} in the log, {listed} in the end tables")
    return gaps
