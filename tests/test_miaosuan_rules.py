"""Maps, kinds and sight, held to the platform's manual."""

import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fogcast import FogcastError, Scenario
from fogcast.board import ALWAYS, UNLESS_CONCEALED, SightTable
from fogcast.live.miaosuan import read_setup
from miaosuan_files import (
    DRONE,
    HELICOPTER,
    IFV,
    INFANTRY,
    MUNITION,
    TANK,
    TRANSPORT,
    flat_map,
    frame,
    operator,
)

NEVER = -1
USUAL, CAMERA = (10, 25, 25, 1, 1), (2, 2, NEVER, NEVER, NEVER)
# sub_type: ticks a hex (None if it cannot move), and hexes at which it sees infantry, a vehicle, a helicopter, a drone
# and a loitering munition.
MANUAL = {
    0: (20, USUAL), 1: (20, USUAL), 2: (144, USUAL), 3: (None, USUAL), 4: (20, USUAL), 5: (8, CAMERA), 6: (4, USUAL),
    7: (8, CAMERA), 8: (4, USUAL), 9: (20, (20, 50, 25, 1, 1)), 10: (20, USUAL), 11: (None, USUAL), 12: (None, USUAL),
    13: (20, USUAL), 14: (20, USUAL), 15: (20, USUAL), 16: (144, (10, 25, 50, 25, NEVER)),
    17: (20, (10, 25, 50, 25, NEVER)), 18: (16, USUAL), 20: (None, USUAL),
}  # fmt: skip


def duel(observer, target, board=None, see_data=None, **fields):
    pieces = frame(0, operator(1, 0, 100, observer, **fields), operator(2, 1, 369, target))
    return Scenario.from_miaosuan(board or flat_map(), pieces, see_data)


def watched(scenario, hex=(1, 0)):
    """[rows, cols] how well the red piece watches for the blue one."""
    red, blue = scenario.pieces[:2]
    levels = scenario.watched_by(red, scenario.board.flat(hex), "game")[scenario.classes.index(blue.seen_as)]
    return levels.reshape(scenario.board.rows, -1)


def farthest(scenario, level=UNLESS_CONCEALED):
    return np.count_nonzero(watched(scenario)[1] >= level) - 1


@pytest.mark.parametrize("sub_type", MANUAL)
def test_each_kind_sees_and_moves_as_the_manual_says(sub_type):
    ticks, ranges = MANUAL[sub_type]
    targets = (INFANTRY, TANK, HELICOPTER, DRONE, MUNITION)
    assert tuple(farthest(duel(sub_type, target)) for target in targets) == ranges
    assert duel(sub_type, TANK).pieces[0].movement == pytest.approx(60 / ticks if ticks else 0)


@pytest.mark.parametrize(("target", "hexes"), [(TRANSPORT, 25), (16, 10), (11, 12), (12, 12), (20, 0), (9, 25)])
def test_how_far_each_kind_is_seen(target, hexes):
    assert farthest(duel(TANK, target)) == hexes


def test_a_files_figures_count_only_where_the_engine_would_use_them():
    usual = {"1": 10, "2": 25, "3": 0}
    assert farthest(duel(9, TANK, observe_distance=usual)) == 50
    assert farthest(duel(TANK, TANK, observe_distance={1: 2, 2: 4})) == 4
    assert farthest(duel(TANK, INFANTRY, observe_distance=[25, 25, 7])) == 7
    assert duel(3, TANK, basic_speed=36).pieces[0].movement == duel(12, TANK, basic_speed=5).pieces[0].movement == 0


def test_concealment_hides_infantry_from_the_air_but_not_vehicles():
    pairs = (HELICOPTER, TANK), (HELICOPTER, INFANTRY), (TANK, TANK), (TANK, HELICOPTER)
    assert [farthest(duel(*pair), ALWAYS) for pair in pairs] == [25, 5, 12, 25]


def test_a_ridge_hides_a_tank_and_only_a_mountain_hides_a_helicopter():
    ridge, mountain = (flat_map(h105={"elev": metres}) for metres in (80, 400))
    seen = [
        watched(duel(TANK, target, board))[1, 10] > 0 for board in (ridge, mountain) for target in (TANK, HELICOPTER)
    ]
    assert seen == [False, True, False, False]


EAST = [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("here", "there", "cost"),
    [
        ({}, {}, 1),
        ({}, {"cond": 1}, 2),
        ({}, {"cond": 2}, 3),
        ({}, {"cond": 3}, 4),
        ({}, {"cond": 4}, 4),
        ({}, {"cond": 5}, np.inf),
        ({"rivers": EAST}, {}, 2),
        ({}, {"elev": 60}, 1),
        ({"elev": 100}, {}, 3),
        ({}, {"elev": 160}, np.inf),
        ({"roads": EAST, "rivers": EAST}, {"cond": 2, "elev": 160, "roads": [0, 0, 0, 1, 0, 0]}, 1),
        ({}, {"cond": 2, "roads": EAST}, 3),  # the road runs on from there, but does not lead there
    ],
)
def test_what_a_step_costs(here, there, cost):
    scenario = duel(TANK, TANK, flat_map(h105=here, h106=there))
    east = scenario.board.flat((1, 5)), 0
    assert scenario.movement("vehicle").unhurried.steps[east] == cost
    assert scenario.movement("foot").steps[east] == scenario.movement("air").steps[east] == 1


def test_roadblocks_stop_only_vehicles_and_leave_the_fingerprint():
    pieces = frame(0, operator(1, 0, 100), operator(2, 1, 369))
    clear = Scenario.from_miaosuan(flat_map(), pieces)
    blocked = Scenario.from_miaosuan(flat_map(), pieces | {"landmarks": {"roadblocks": [101]}})
    start, beyond = clear.board.flat((1, 0)), clear.board.flat((1, 2))
    assert [blocked.movement(travel).costs_from(start)[beyond] for travel in ("vehicle", "foot")] == [3, 2]
    assert clear.movement("vehicle").costs_from(start)[beyond] == 2 and clear.fingerprint == blocked.fingerprint


def test_who_carries_whom():
    operators = [
        operator(1, 0, 100, IFV),
        operator(2, 0, 100, IFV),
        operator(3, 0, 100, TRANSPORT),
        operator(4, 0, 100, INFANTRY, launcher=2, car=0, valid_passenger_types=[7]),
        operator(5, 0, 100, MUNITION, on_board=1, car=2),
        operator(9, 1, 369),
    ]
    pieces = Scenario.from_miaosuan(flat_map(), frame(0, *operators)).pieces
    assert [piece.carriers for piece in pieces[3:5]] == [("2", "1", "3"), ("2",)]


def test_a_line_that_grazes_an_obstacle_is_in_doubt_on_older_maps():
    board = flat_map(9, 70, h404={"cond": 2})
    older, newer = (watched(duel(TANK, TANK, each), (4, 0)) for each in (board, board | {"coordinate_system": "oddr"}))
    near = np.s_[:, :11]  # where concealment alone would not matter
    assert older[4, 8] == newer[4, 8] == 0
    assert (older[near] == UNLESS_CONCEALED).sum() > (newer[near] == UNLESS_CONCEALED).sum()


@settings(max_examples=10, deadline=None, derandomize=True)
@given(seed=st.integers(0, 999), dtype=st.sampled_from([bool, np.int32]), packed=st.booleans())
def test_with_a_table_sight_is_the_tables(seed, dtype, packed):
    table = (np.random.default_rng(seed).random((3, 4, 70, 4, 70)) < 0.5).astype(dtype)
    expected = {
        (TANK, TANK): table[0, 1, 9],
        (HELICOPTER, HELICOPTER): table[1, 1, 9],
        (HELICOPTER, TANK): table[2, 1, 9],
        (TANK, HELICOPTER): table[2, :, :, 1, 9],
    }
    for pair, lines in expected.items():
        scenario = duel(*pair, see_data=table)
        board = scenario.board
        if packed:
            scenario = scenario.replace(sight_table=SightTable.from_packed(scenario.sight_table.packed(), board))
        in_range = board.distances_from(board.flat((1, 9))).reshape(4, 70) <= 25
        np.testing.assert_array_equal(watched(scenario, (1, 9)) > 0, (lines > 0) & in_range)


def setup_info(**changes):
    scenario = frame(0, operator(1, 0, 100), operator(2, 1, 369))
    return {"scenario": scenario, "basic_data": flat_map(), "faction": np.int8(1)} | changes


def test_a_bots_table_is_not_copied():
    info = setup_info(basic_data=flat_map(20), see_data=np.ones((3, 20, 70, 20, 70), np.int32))
    tracemalloc.start()
    scenario, side = read_setup(info)
    watched(scenario)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert side == "blue" and peak < info["see_data"].nbytes / 12  # which one mode would take, as booleans


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"faction": 2}, "faction"),
        ({"scenario": None}, "scenario"),
        ({"see_data": np.ones((3, 2, 2, 2, 2))}, "see_data"),
        ({"basic_data": flat_map(h203={"cond": 9})}, "basic_data.map_data.2.3.cond"),
        ({"basic_data": flat_map(300, 2)}, "basic_data.map_data"),
        ({"scenario": frame(0)}, "scenario.operators"),
        ({"scenario": frame(0, operator(1, 0, 100), operator(2, 1, 999))}, "scenario.operators.1.cur_hex"),
        ({"scenario": frame(0, operator(1, 0, 100, basic_speed="fast"))}, "scenario.operators.0.basic_speed"),
    ],
)
def test_a_bad_setup_names_its_field(changes, field):
    with pytest.raises(FogcastError) as error:
        read_setup(setup_info(**changes))
    assert error.value.field == f"setup_info.{field}" and str(error.value).startswith(error.value.field)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_files_read_alike_however_they_were_saved(tmp_path, encoding):
    info = setup_info()
    for name in ("basic_data", "scenario"):
        text = (
            json.dumps(info[name], ensure_ascii=False, indent="\t").replace("\n", "\r\n").replace(": 100,", ": 100.0,")
        )
        (tmp_path / f"{name}.json").write_bytes(text.encode(encoding))
    from_files = Scenario.from_miaosuan(tmp_path / "basic_data.json", tmp_path / "scenario.json")
    assert from_files.fingerprint == read_setup(info)[0].fingerprint
    with pytest.raises(FogcastError, match=r"scenario\.json: this is a scenario, where the map"):
        Scenario.from_miaosuan(tmp_path / "scenario.json", tmp_path / "basic_data.json")


def test_a_pickle_in_place_of_a_table_is_refused_unopened(tmp_path):
    (tmp_path / "basic.json").write_text(json.dumps(flat_map(1, 2)))
    np.savez(tmp_path / "see.npz", data=np.full((3, 1, 2, 1, 2), None))
    with pytest.raises(FogcastError, match=r"see\.npz: a sight table holds numbers"):
        Scenario.from_miaosuan(tmp_path / "basic.json", frame(0, operator(1, 0, 0), operator(2, 1, 1)))
