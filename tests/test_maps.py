"""Maps, terrain and rosters as users' own games have them."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import fogcast
from fogcast import FogcastError
from fogcast.board import LAYOUTS
from fogcast.cli import app
from fogcast.records import scenario_record

SIDES = '[[red]]\nname = "a"\n[[blue]]\nname = "b"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, csv=None):
        if csv is not None:
            (tmp_path / "m.csv").write_text(csv, encoding="utf-8")
        (tmp_path / "s.toml").write_text(text if "[[red]]" in text else f"{text}\n{SIDES}", encoding="utf-8")
        return fogcast.load_scenario(tmp_path / "s.toml")

    return load


def drawn(*lines, keys=""):
    return '[map]\nterrain = """\n' + "\n".join(lines) + f'\n"""\n{keys}\n'


def neighbours(board, *place):
    return {board.unflat(hex) for hex in board.neighbours[board.flat(place)] if hex >= 0}


def picture(board):
    """A row of first letters for each row, with _ where there is no hex."""
    letters = np.array([name[0] for name in board.terrains] + ["_"])[board.terrain]
    return ["".join(row) for row in letters.reshape(board.rows, board.cols)]


@pytest.mark.parametrize(
    ("layout", "diagonals"),
    [
        ("odd-r", {(0, 2), (2, 2)}),
        ("even-r", {(0, 0), (2, 0)}),
        ("odd-q", {(2, 0), (2, 2)}),
        ("Even_Q", {(0, 0), (0, 2)}),
    ],
)
def test_a_given_layout_wins_over_the_drawing(load, caplog, layout, diagonals):
    board = load(drawn(" . . .", ". . .", " . . .", keys=f'layout = "{layout}"')).board
    assert neighbours(board, 1, 1) == {(0, 1), (2, 1), (1, 0), (1, 2)} | diagonals
    assert not caplog.text


@pytest.mark.parametrize("margin", ["", "    ", "\t"])
def test_a_river_drawn_with_even_rows_indented_has_no_gaps(load, caplog, margin):
    scenario = load(drawn(*(margin + line for line in (" . ~ . .", ". . ~ .", " . ~ . ."))))
    assert np.isfinite(scenario.movement("vehicle").costs_from(0)).sum() == 4
    assert 'layout = "even-r"' in caplog.text


@pytest.mark.parametrize("lines", [(". .", ". ."), (". .", " . ."), ("  . .", "  . ."), (" . .", ". .", ". .")])
def test_any_other_drawing_has_its_odd_rows_shifted(load, caplog, lines):
    assert load(drawn(*lines)).board.layout == "odd-r" and not caplog.text


@pytest.mark.parametrize(
    ("layout", "lines", "rows"),
    [
        ("odd-q", ("w   .", "  t   s", ".   ~", "  .   w"), ["wtos", "ooww"]),
        ("even-q", ("  t   s", "w   .", "  .   w"), ["wtos", "_o_w"]),
        ("odd-q", ("w t . s", ". . ~ w"), ["wtos", "ooww"]),
        ("odd-q", ("w   t", ".   s"), ["wt", "os"]),
    ],
)
def test_a_flat_topped_map_may_zigzag(load, layout, lines, rows):
    assert picture(load(drawn(*lines, keys=f'layout = "{layout}"')).board) == rows


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        ((". . w", " t .", ". . .", " . s"), ["oow", "to_", "ooo", "os_"]),
        (("_ . w", " t _ ."), ["_ow", "t_o"]),
        (("  w . .", " t . . .", ". . s . .", " . . . .", "  . . t"), ["_woo_", "tooo_", "oosoo", "oooo_", "_oot_"]),
    ],
)
def test_ragged_drawings(load, lines, rows):
    board = load(drawn(*lines)).board
    assert picture(board) == rows and board.layout == "odd-r"
    assert not any(board.passable(travel)[~board.exists].any() for travel in ("vehicle", "foot", "air"))


def test_one_short_row_is_taken_for_a_slip(load):
    with pytest.raises(FogcastError, match="row 2: 2 hexes, but row 0 has 3; write _"):
        load(drawn(". . .", " . . .", ". .", " . . .", ". . ."))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    cells=st.lists(st.lists(st.sampled_from(".wts_"), min_size=4, max_size=4), min_size=1, max_size=4),
    layout=st.sampled_from(LAYOUTS),
    printed=st.booleans(),
)
def test_a_listed_map_equals_its_drawing(tmp_path_factory, cells, layout, printed):
    folder, names = tmp_path_factory.mktemp("map"), {".": "open", "w": "woods", "t": "town", "s": "soft"}
    cells = [*cells, ["."] * 4]
    listed = [
        f"{col + 1:02}{row + 1:02},{names[symbol]}" if printed else f"{row},{col},{names[symbol]}"
        for row, line in enumerate(cells)
        for col, symbol in enumerate(line)
        if symbol != "_"
    ]
    (folder / "m.csv").write_text("\n".join(["Hex,Terrain" if printed else "row,col,terrain", *reversed(listed)]))
    (folder / "listed.toml").write_text(f'numbering = "printed"\n[map]\ncsv = "m.csv"\nlayout = "{layout}"\n{SIDES}')
    (folder / "drawn.toml").write_text(drawn(*map(" ".join, cells), keys=f'layout = "{layout}"') + SIDES)
    first, second = (fogcast.load_scenario(folder / name) for name in ("listed.toml", "drawn.toml"))
    assert picture(first.board) == ["".join(line).replace(".", "o") for line in cells]
    assert first.fingerprint == second.fingerprint


def test_a_hex_left_out_inside_a_listed_map_is_named(load, caplog):
    rows = [f"{row},{col},open,1" for row in range(3) for col in range(3) if (row, col) != (1, 1)]
    assert load('[map]\ncsv = "m.csv"', "\n".join(["row,col,terrain,hieght", *rows])).board.exists.sum() == 8
    assert "no row for hex (1, 1)" in caplog.text and "'hieght' was not used; did you mean 'height'?" in caplog.text


def test_terrain_of_ones_own(load):
    tables = """
        [terrain.Reef]
        symbol = "W"
        cost = { vehicle = inf, foot = 3, air = 2 }
        [terrain.jungle]
        symbol = "s"
        cost = 2.5
        cover = true
        [terrain.woods]
        cost = 4
        cover = false
    """
    board = load(tables + drawn("W s w T =")).board
    assert board.terrains[5:] == ("jungle", "reef") and picture(board) == ["rjwto"]
    assert board.cost.tolist() == [math.inf, 2.5, 4, 3, 1]
    assert board.foot_cost.tolist() == [3, 2.5, 1, 1, 1]
    assert board.air_cost.tolist() == [2, 1, 1, 1, 1]
    assert board.cover.tolist() == [False, True, False, True, False]


def test_a_terrains_name_is_the_same_however_it_is_typed(load):
    listed = (
        "row,col,terrain\n0,0,For\xeat\n0,1,fore\u0302t\n0,2,\uff54\uff4f\uff57\uff4e\n"  # the last is a wide "town"
    )
    assert picture(load('[terrain."fore\u0302t"]\n[map]\ncsv = "m.csv"', listed).board) == ["fft"]


def test_costs_make_a_terrain_too(load):
    listed = "row,col,terrain\n0,0,Dunes\n0,1,open\n"
    short = load('[map]\ncsv = "m.csv"\ncosts = { dunes = 3 }', listed)
    assert short.board.cost.tolist() == [3, 1] and not short.board.cover.any()
    assert short.fingerprint == load('[terrain.dunes]\ncost = 3\n[map]\ncsv = "m.csv"').fingerprint


GAME = """
numbering = "Printed"
marching = 0.25
stacking = 2
objectives = [{ hex = "0302" }, { hex = 102 }, { hex = [0, 2] }]
[sight]
ranges = { boat = 4, infantry = 1, vehicle = 2 }
[map]
terrain = '''
= = =
 . ~ .
'''
[kinds.militia]
travel = "Foot"
movement = 1
[kinds.truck]
[[red]]
name = "truck"
start = "0101"
movement = 5
[[red]]
name = "guard"
kind = "militia"
seen_as = "infantry"
start = [201, 101]
carriers = ["truck"]
[[blue]]
name = "late"
start = [[1, 2], "0301"]
arrives = 6
[[weapons]]
shooter = "militia"
target = "vehicle"
range = 2
hit = 0.25
"""


def test_every_key_of_a_game(load):
    scenario = load(GAME)
    truck, guard, late = scenario.pieces
    assert [goal.hex for goal in scenario.objectives] == [(1, 2), (1, 0), (0, 2)]
    assert (truck.start, guard.starts, late.starts) == ((0, 0), ((0, 0), (0, 1)), ((0, 2), (1, 2)))
    assert (late.arrives, scenario.stacking, scenario.movement("vehicle").costs_from(0)[2]) == (6, 2, 0.5)
    assert scenario.weapon(guard, late).hit == 0.25 and scenario.weapon(late, guard) is None


def test_a_recruit_is_made_from_its_kind(load):
    scenario = load(GAME)
    red, blue = (scenario.newcomer(side, "recruit", "militia") for side in ("red", "blue"))
    assert (red.travel, red.movement, red.seen_as, red.start, red.carriers) == ("foot", 1, "infantry", None, ("truck",))
    assert (blue.side, blue.seen_as, blue.carriers) == ("blue", "infantry", ())
    assert scenario.newcomer("blue", "spare", "truck").movement == 5


def test_the_order_of_sides_kinds_classes_and_zones_changes_nothing(load):
    blue, militia = (
        GAME[GAME.index("[[blue]]") : GAME.index("[[weapons]]")],
        GAME[GAME.index("[kinds.m") :].split("[k")[1],
    )
    other = GAME.replace(blue, "").replace("[[red]]", blue + "[[red]]", 1).replace("[k" + militia, "") + "[k" + militia
    other = other.replace("boat = 4, infantry = 1, vehicle = 2", "vehicle = 2, boat = 4, infantry = 1")
    first, second = load(GAME), load(other.replace("[201, 101]", "[101, 201]"))
    assert first.classes == second.classes and scenario_record(first) == scenario_record(second)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('start = "0101"', "start = 0101", 'not valid TOML.*in quotes, as "0101"'),
        ('numbering = "Printed"', "", 'start: 0101 .* needs numbering = "printed"'),
        ('"0301"]', '"0202"]', r"blue piece 1 \(late\): start \[1, 1\] is on a hex that it cannot enter"),
        ("arrives = 6", "arrives = 21", "arrives: 21 is after the last stage, 20"),
        ("stacking = 2", 'layout = "odd-q"', r"`layout` belongs under \[map\]"),
        ("[map]", "[map]\nstages = 4", "`stages` belongs at the top"),
        ("[map]", '[map]\nlayout = "flat"', "map.layout: .*'odd-q'"),
        ("[kinds.truck]", "[kinds.truck]\n[kinds.raft]\nmovment = 1", "kinds.raft: movment: unknown key"),
        ("[map]", "[terrain.bog]\ncost = { infantry = 2 }\n[map]", "terrain.bog.cost: .*vehicle, foot, air"),
        ("[map]", "[terrain.bog]\ncost = 0\n[map]", "terrain.bog.cost: must be 0.5 or more"),
        ("[map]", '[terrain.a]\nsymbol = "x"\n[terrain.b]\nsymbol = "x"\n[map]', "terrain.b.symbol: a has 'x' too"),
        ('shooter = "militia"', 'shooter = "milita"', "weapon 1: shooter: .*did you mean 'militia'"),
        ("hit = 0.25", "hit = 25", "weapon 1: hit: 25.0 is not from 0 to 1"),
    ],
)
def test_a_faulty_key_is_named(load, old, new, message):
    with pytest.raises(FogcastError, match=rf"s\.toml.*{message}"):
        load(GAME.replace(old, new))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m.csv", "row,col,terrain\n0,0,open\n", r'\[map\] csv = "m.csv"'),
        ("p.csv", "game,stage,side,piece,row,col\n", "fogcast data import"),
        ("m.json", '{"tiledversion": "1.10"}', "map editor's file"),
    ],
)
def test_a_file_that_is_no_scenario_gets_the_way_on(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(FogcastError, match=message):
        fogcast.load_scenario(tmp_path / name)


def test_show_speaks_in_printed_numbers(load, tmp_path):
    load(GAME)
    arguments = ["scenario", "show", str(tmp_path / "s.toml"), "--from", "0201", "--png", str(tmp_path / "s.png")]
    shown = CliRunner().invoke(app, arguments, catch_exceptions=False).output
    assert "Objectives: 0302 worth 50" in shown and "0301 0302 in stage 6" in shown


def test_a_fault_in_a_kind_that_no_piece_has_is_put_down_to_the_kind(tmp_path):
    rosters = "[[red]]\nname = 'a'\n[[blue]]\nname = 'b'\n"
    (tmp_path / "sea.toml").write_text(f"[map]\nterrain = '. .'\n[kinds.boat]\nseen_as = 'ship'\n{rosters}")
    with pytest.raises(FogcastError, match="kind 'boat': unknown sight class 'ship'"):
        fogcast.load_scenario(tmp_path / "sea.toml")
