"""Scenario files and CSVs of positions, as people write and save them."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast import Dataset, FogcastError
from fogcast.files import decode
from fogcast.formats.table import read_table
from fogcast.workflows.importing import import_games
from support import SMALL, assert_same_game

SCENARIO = '''
[map]
terrain = """
. w =
 t ~ #
"""
heights = """
0 1 2
 0 0 a
"""
costs = { woods = 5 }
[kinds.tank]
movement = 4
[[red]]
name = "坦克"
kind = "tank"
start = [0, 0]
[[blue]]
name = "b"
start = [1, 2]
'''
MAP_CSV = "row,col,terrain,height,road\n0,0,open,3,no\n0,1,Woods,4,0\n0,2,open,5,yes\n"
MAP_CSV += "1,0,town,3,\n1,1,water,3,\n1,2,town,13,TRUE\n"


def scenario_from(tmp_path, text, encoding="utf-8"):
    (tmp_path / "s.toml").write_text(text, encoding=encoding)
    return fogcast.load_scenario(tmp_path / "s.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_drawn_map(tmp_path, encoding):
    scenario = scenario_from(tmp_path, SCENARIO, encoding)
    assert scenario.board.cost.tolist() == [1, 5, 1, 3, float("inf"), 1] and scenario.board.height.tolist() == [
        0,
        1,
        2,
        0,
        0,
        10,
    ]
    assert scenario.board.cover.tolist() == [False, True, False, True, False, True]
    assert (scenario.pieces[0].name, scenario.pieces[0].movement) == ("坦克", 4)


def test_a_listed_map_is_the_same(tmp_path):
    (tmp_path / "m.csv").write_text(MAP_CSV)
    listed = '[map]\ncsv = "m.csv"\n' + SCENARIO[SCENARIO.index("costs") :]
    assert scenario_from(tmp_path, listed).fingerprint == scenario_from(tmp_path, SCENARIO).fingerprint
    for old, new, message in (
        ("water", "lava", "row 6, terrain: unknown terrain 'lava'"),
        ("1,0,town", "1,1,town", "row 6, row and col: .* is listed twice"),
    ):
        (tmp_path / "m.csv").write_text(MAP_CSV.replace(old, new))
        with pytest.raises(FogcastError, match=rf"m\.csv.*{message}"):
            scenario_from(tmp_path, listed)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[1, 2]", "[2, 2]", r"blue piece 'b': start \[2, 2\] is off the 2 x 3 map"),
        ("[1, 2]", "[1, 1]", "blue piece 1 .*cannot enter"),
        (" t ~", " x ~", "map.terrain, row 1, column 0: unknown symbol 'x'"),
        ("~ #", "", "map.terrain, row 1: 1 hexes, but row 0 has 3"),
        ("start = [0", "strat = [0", r"red piece 1 \(坦克\): strat: unknown key"),
        ("[map]", "stagse = 3\n[map]", "did you mean 'stages'"),
        ("[map]", "[sight]\nrange = 3\n[map]", "sight.range: unknown key"),
        ("woods = 5", "wood = 5", "did you mean 'woods'"),
        ('kind = "tank"', 'kind = "tnak"', "did you mean 'tank'"),
        ('name = "b"', 'name = "b"\ncarriers = ["bus"]', "carriers: 'bus'"),
        ('name = "b"', "name = b", "line 19"),
        (". w =", "." * 300, "1 to 256 rows and columns"),
        ("[map]", "a = " + "[" * 5000 + "\n[map]", "not valid TOML"),
    ],
    ids=lambda value: value[:12],
)
def test_a_faulty_scenario_names_the_file_and_the_place(tmp_path, old, new, message):
    with pytest.raises(FogcastError, match=rf"s\.toml.*{message}"):
        scenario_from(tmp_path, SCENARIO.replace(old, new))


POSITIONS = """game,stage,side,piece,row,col,strength,carrier,player,winner,started
一局,1,red,tank,9,1,3,,José,blue,2024-03-15 09:30
一局,1,red,tank,9,2,3,,,,
一局,2,blue,squad,11,19,,truck,,,
一局,2,blue,truck,11,16,,,,,
一局,4,red,scout,,,,,,,
"""


def imported(folder, text, encoding="utf-8"):
    folder.mkdir(exist_ok=True)
    (folder / "p.csv").write_text(text, encoding=encoding, newline="")
    import_games([folder / "p.csv"], folder / "d", scenario=SMALL)
    return Dataset(folder / "d").game("一局")


def test_a_csv_of_positions(tmp_path):
    game = imported(tmp_path, POSITIONS)
    assert game.stage.tolist() == [1, 1, 1, 2, 2, 3, 4, 4] and game.hexes[:3, 0].tolist() == [180, 181, 182]
    assert game.hexes[-1].tolist() == [182, -1, 179, 236, 236]
    assert (game.red_player, game.winner, game.started) == ("José", "blue", datetime(2024, 3, 15, 9, 30))


@given(
    separator=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
    title=st.sampled_from(["", "Games of the club, 2024\n\n"]),
    date=st.sampled_from(["2024/3/15 9:30", "15.03.2024 09:30:00", "3/15/2024 9:30 AM", "15-Mar-2024 09:30"]),
    shout=st.booleans(),
)
def test_however_it_is_saved(tmp_path_factory, separator, newline, encoding, title, date, shout):
    text = POSITIONS.replace("2024-03-15 09:30", date).replace(",9,1,", ",9.0,1.00E+00,") + ",,,\n\n"
    if shout:
        text = text.replace("game,stage", "Game, STAGE").replace("red", "Red").replace("truck", "TRUCK")
    saved = (title + text.replace(",", separator)).replace("\n", newline)
    assert_same_game(
        imported(tmp_path_factory.mktemp("a"), saved, encoding), imported(tmp_path_factory.mktemp("b"), POSITIONS)
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",9,2,", ",9,20,", r"row 3, row and col: \(9, 20\) is off"),
        (",9,2,", ",9,2.5,", "row 3, col: expected a whole number, found '2.5'"),
        ("blue,truck", "blue,bus", "row 5, piece: unknown piece 'bus'"),
        ("2,blue,truck", "3,blue,truck", "row 5, stage: .*do not let blue move in stage 3"),
        ("side,", "", "row 1: no column side"),
        ("2024-03-15 09:30", "01/02/2024", "cannot tell day from month"),
        ("scout,,,,,,,", "scout,,,,,,,,,x", "row 6: 13 fields"),
    ],
)
def test_a_bad_row_names_the_file_the_row_and_the_field(tmp_path, old, new, message):
    with pytest.raises(FogcastError, match=rf"p\.csv.*{message}"):
        imported(tmp_path, POSITIONS.replace(old, new))


def test_an_id_that_a_spreadsheet_has_rounded_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("WARID\n2.01853E+12\n")
    with pytest.raises(FogcastError, match="row 2, WARID"):
        read_table(tmp_path / "t.csv", {"WARID": int})


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("José", "cp1252"), ("Müller", "cp1252"), ("推演室", "gbk"), ("张伟", "gbk"), ("红", "utf-8")],
)
def test_one_name_is_enough_to_tell_the_encoding(name, encoding):
    text = f"game,stage,side,piece,row,col,player\r\ng1,1,red,tank,9,1,{name}\r\ng1,3,red,tank,9,2,\r\n"
    assert decode(text.encode(encoding), "file") == text


@pytest.mark.parametrize(("plain_rows", "named_rows"), [(1, 1), (0, 300), (50_000, 1)])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Иван", "utf-8"), ("Σοφία", "utf-8"), ("Zoë Göçmen", "utf-8"), ("王芳", "gbk"), ("红", "gbk"), ("坦克", "gbk")],
)
def test_utf_8_and_gbk_names_are_not_taken_for_other_text(name, encoding, plain_rows, named_rows):
    text = "game,stage,player\n" + "g1,1,x\n" * plain_rows + f"g2,1,{name}\n" * named_rows
    assert decode(text.encode(encoding), "file") == text
