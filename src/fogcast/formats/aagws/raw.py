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
from fogcast.game import DESTROYED, SIDES, Game, Objective, Piece, Recorder, Scenario, Side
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
    scenario = _commonest_scenario(tables, board, games)
    if sight_path and "published" in scenario.sights:
        scenario = scenario.replace(recorded={"published": read_sight_table(sight_path, board)})
    readers: dict = {}
    source = Source("AAGWS raw tables", scenario, readers, notes=tables.notes + tables.unmatched(games))
    if not scenario.objectives:
        source.notes.append(f"{tables.folder}: no city table gives these games' objectives, so the scenario has none.")
    readers |= {game: partial(_read_game, source, tables, game, least) for game in games}
    return source


def _commonest_scenario(tables: Tables, board: Board, games: list[str]) -> Scenario:
    """A dataset holds one."""
    scenarios: dict[str, Scenario] = {}  # by fingerprint
    counts: Counter[str] = Counter()
    for game in games:
        try:
            scenario, _ = _scenario(tables, board, game)
        except FogcastError:
            if game == games[-1] and not scenarios:
                raise
        else:
            counts[scenario.fingerprint] += 1
            scenarios.setdefault(scenario.fingerprint, scenario)
    return scenarios[counts.most_common(1)[0][0]]


def _scenario(tables: Tables, board: Board, game_id: str) -> tuple[Scenario, dict[int, int]]:
    """A game's scenario, and each piece id's place in its roster."""
    path, rows = tables.paths["start"], tables.rows("start", game_id)
    if not rows:
        raise FogcastError(f"{path}: no pieces for the game {game_id!r}")
    for row in rows:
        if not kind_of(row):
            problem = f"{row['ObjName'][:60]!r} is no tank, IFV or infantry; if it looks garbled, pass --encoding"
            raise FogcastError(f"{path}, row {row['line']}, ObjName: {problem}")
    objectives = tables.objectives(game_id)
    try:
        pieces = _roster(rows, "red") | _roster(rows, "blue")
        goals = [Objective(hex=position_to_hex(row["MapID"]), value=row["C1"]) for row in objectives]
        scenario = make_scenario(board, list(pieces.values()), goals)
    except FogcastError as error:
        raise FogcastError(f"{path}: {error}") from None
    columns = {piece_id: column for column, piece_id in enumerate(pieces)}
    # Infantry gets a new ID on dismounting, and keeps its first in ObjMoney.
    renamed = {row["ID"]: columns[row["ObjMoney"]] for row in tables.rows("end", game_id) if row["ObjMoney"] in columns}
    return scenario, renamed | columns


def _roster(rows: list[Row], side: Side) -> dict[int, Piece]:
    """By the platform's id. Within a kind, pieces are numbered by their starts."""
    own = sorted((row for row in rows if side_of(row["GameColor"]) == side), key=lambda row: (row["ObjPos"], row["ID"]))
    ifvs = sum(kind_of(row) == "ifv" for row in own)
    pieces = {}
    for kind in KINDS.values():
        for number, row in enumerate((row for row in own if kind_of(row) == kind), 1):
            start, movement, value = position_to_hex(row["ObjPos"]), row["ObjStep"], row["ObjValue"]
            pieces[row["ID"]] = make_piece(side, kind, number, start, movement, value, ifvs, row["ObjBlood"])
    return pieces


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
    end = {}  # by place in the roster, its row of the end tables
    for row in tables.pieces_at_end(game_id):
        if (piece_id := row["ObjMoney"] or row["ID"]) in columns:
            end[columns[piece_id]] = row
    if min(_losses(record, end).values()) < least_losses:
        raise Dropped(f"a side lost fewer than {least_losses:g} points")
    winner = winner_of(tables.score(game_id, scenario) or record.score())
    game = record.game(game_id, winner=winner, **tables.about(game_id))
    source.gaps += [f"{game_id}: {gap}" for gap in _gaps(parser, record, end, tables.shots(game_id), rows)]
    source.mended.update(parser.counts)
    return game


def _losses(record: Recorder, end: dict[int, Row]) -> dict[Side, float]:
    """The points that each side lost: by the end tables where they have the piece, and otherwise by the log."""
    losses: dict[Side, float] = dict.fromkeys(SIDES, 0.0)
    for column, piece in enumerate(record.scenario.pieces):
        left = end[column]["ObjBlood"] if column in end else max(record.attributes[column, STRENGTH], 0)
        losses[piece.side] += piece.value * (piece.strength - left)
    return losses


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
