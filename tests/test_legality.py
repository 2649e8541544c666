"""Games against their scenario's rules."""

from dataclasses import replace

import numpy as np
import pytest

from fogcast.board import LAYOUTS
from fogcast.game import WAITING, Piece, in_reach
from fogcast.game.audit import Audit
from fogcast.game.game import CARRIER
from fogcast.game.legality import breaches
from fogcast.workflows.importing import import_games
from support import SMALL, board_of, corridor, game_of

PIECES = (
    Piece("tank", "red", "tank", (0, 0), movement=3),
    Piece("gun", "red", "gun", (0, 1), movement=0),
    Piece("bus", "blue", "bus", (0, 11), movement=4),
    Piece("crew", "blue", "crew", (0, 11), travel="foot", movement=1, carriers=("bus",)),
    Piece("late", "blue", "tank", (0, 9), movement=1, arrives=4),
)
LANE = corridor(pieces=PIECES, board=board_of(["..w.~......."]), stacking=1)
START = {"tank": 0, "gun": 1, "bus": 11, "crew": 11, "late": WAITING}


def played(*changes):
    """Each change is a stage, and the pieces that move in one frame of it."""
    hexes, frames = dict(START), []
    for stage, moves in changes:
        hexes |= moves
        frames.append((stage, *hexes.values()))
    return game_of(LANE, frames)


CASES = [
    ([(1, {"tank": 2})], []),
    ([(1, {"tank": 3})], [(1, "tank", "reach")]),
    ([(1, {"tank": 2}), (1, {"tank": 3})], [(1, "tank", "reach")]),
    ([(1, {"tank": 2}), (3, {"tank": 3}), (5, {"tank": 5})], [(5, "tank", "reach")]),
    ([(1, {"tank": 4}), (3, {})], [(1, "tank", "terrain")]),
    ([(1, {"gun": 2})], [(1, "gun", "immobile")]),
    ([(2, {"tank": 2})], [(2, "tank", "turn")]),
    ([(1, {"tank": 1}), (3, {})], [(1, "tank", "stacking"), (1, "gun", "stacking")]),
    ([(1, {"tank": 1}), (1, {"tank": 2})], []),
    ([(1, {"tank": WAITING}), (3, {"tank": 7})], []),
    ([(2, {"bus": 7, "crew": 7})], []),
    ([(2, {"bus": 7, "crew": 6})], []),
    ([(2, {"bus": 7, "crew": 9})], []),
    ([(2, {"bus": 7, "crew": 5})], [(2, "crew", "reach")]),
    ([(2, {"bus": 7}), (4, {"crew": 7})], [(4, "crew", "reach")]),
    ([(4, {"late": 8})], []),
    ([(4, {"late": 7})], [(4, "late", "entry")]),
    ([(2, {"late": 9})], [(2, "late", "entry")]),
]


def named(found):
    return [(breach.stage, PIECES[breach.column].name, breach.rule) for breach in found]


@pytest.mark.parametrize(("changes", "expected"), CASES)
def test_each_rule(changes, expected):
    assert named(breaches(LANE, played(*changes))) == expected


def test_games_checked_together_do_not_touch_each_other():
    games = [played(*changes) for changes, _ in CASES]
    assert named(breaches(LANE, *games)) == [breach for _, expected in CASES for breach in expected]


def test_a_recorded_passenger_stays_with_its_carrier():
    game = played((2, {"bus": 10}))
    game.attributes[-1, 3, CARRIER] = 0
    assert named(breaches(LANE, game)) == [(2, "crew", "carrier")]


def test_in_real_time_a_step_may_run_on_from_the_stage_before():
    game = played((1, {"tank": 3}))
    by_turns = LANE.replace(pieces=(replace(PIECES[0], movement=3.5), *PIECES[1:]))
    assert breaches(by_turns, game) and not breaches(by_turns.replace(ticks_per_stage=10), game)


@pytest.mark.parametrize("room", [60, 10_000])
def test_moves_in_bulk_on_open_ground_are_in_reach_by_their_distance(monkeypatch, room):
    monkeypatch.setattr(in_reach, "ROOM", room)
    field = corridor(board=board_of(["." * 12] * 9))
    for origins, ends in np.random.default_rng(0).integers(108, size=(3, 2, 300)):
        allowed = in_reach.in_reach(field.reach(field.pieces[0]), origins, ends)
        assert allowed.tolist() == (field.board.distance(origins, ends) <= 2).tolist()


def wandering(layout="odd-r", written=lambda row, col: (row, col)):
    """What the audit says of a piece that takes one step a stage in `layout`, as `written`, on an odd-r map."""
    pieces = (Piece("r", "red", "r", (4, 6), movement=1), Piece("b", "blue", "b", (0, 0)))
    scenario = corridor(board=board_of(["." * 14] * 14), pieces=pieces, stages=12, turns=("red",))
    board, rng, audit = replace(scenario.board, layout=layout), np.random.default_rng(1), Audit()
    for number in range(20):
        hex, frames = board.flat((4, 6)), []
        for stage in range(1, 5):
            hex = rng.choice(board.neighbours[hex])
            frames.append((stage, board.flat(written(*board.unflat(hex))), 0))
        audit.add(scenario, game_of(scenario, frames, id=f"g{number}"))
    return audit.lines()


def test_legal_games_get_no_lines():
    assert wandering() == []


@pytest.mark.parametrize("layout", LAYOUTS[1:])
def test_another_layout_is_suggested(layout):
    assert wandering(layout)[-1] == f'Setting layout = "{layout}" under [map] would explain them.'


@pytest.mark.parametrize(
    ("written", "explanation"),
    [
        (lambda row, col: (row + 1, col + 1), "Counting rows and columns from 1 (Fogcast counts from 0) would explain"),
        (lambda row, col: (col, row), "Swapping row and col would explain"),
        (lambda row, col: (row, col + 3), "Counting from 1 would not explain"),
    ],
)
def test_another_way_of_counting_is_suggested(written, explanation):
    first, second, *_ = wandering(written=written)
    assert first.startswith("red r moves out of its reach") and second.startswith(explanation)


def test_an_import_reports_broken_moves_by_piece_and_keeps_the_game(tmp_path):
    (tmp_path / "p.csv").write_text("game,stage,side,piece,row,col\ng,1,red,tank,9,7\ng,2,blue,truck,1,14\n")
    report = import_games([tmp_path / "p.csv"], tmp_path / "d", scenario=SMALL)
    assert report.written.added == 1 and report.broken[:2] == [
        "red tank moves out of its reach once, in game g, stage 1: "
        "from (9, 0) to (9, 7), 7 hexes away, on 4 movement points",
        "blue truck stands on terrain that it cannot enter once, in game g, stage 2: water at (1, 14)",
    ]
