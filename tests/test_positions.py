"""What the rows of a CSV of positions mean, and what a bad one costs."""

from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fogcast import Dataset, FogcastError
from fogcast.formats import sheet
from fogcast.formats.dates import read_dates
from fogcast.formats.plain import open_plain
from fogcast.formats.table import read_table
from fogcast.game import DESTROYED, UNKNOWN, WAITING, Piece
from fogcast.game.game import CARRIER, STRENGTH
from fogcast.workflows.importing import import_games
from support import SMALL, assert_same_game, corridor

HEADER = "game,stage,side,piece,row,col,strength,carrier,kind\n"
PIECES = (
    Piece("tank", "red", "tank", (0, 0)),
    Piece("bus", "blue", "bus", (0, 11)),
    Piece("crew", "blue", "crew", (0, 11), travel="foot", movement=1, carriers=("bus",)),
    Piece("spy", "blue", "spy"),
    Piece("late", "blue", "tank", (0, 10), arrives=4),
    Piece("mine", "blue", "mine", ((0, 6), (0, 7))),
)
LANE = corridor(pieces=PIECES)
NAMES = [piece.name for piece in PIECES]


@pytest.fixture
def source(tmp_path):
    def source(rows, header=HEADER, scenario=LANE):
        (tmp_path / "p.csv").write_text(header + "\n".join(rows.split()), encoding="utf-8")
        return open_plain(tmp_path / "p.csv", scenario)

    return source


def only_game(source):
    (read,) = source.readers.values()
    return read()[0]


def by_stage(game, name):
    """The piece's hex as each stage ends."""
    return list(dict(zip(game.stage, game.hexes[:, NAMES.index(name)].tolist())).values())


@pytest.mark.parametrize("cells", ["#N/A,#N/A,", "NaN,NaN,", "NA,NA,2", "off,off,", "off,,", "-,-,", ",,2"])
def test_a_missing_hex_is_no_death_and_the_piece_may_return(source, cells):
    games = source(f"g,1,red,tank,0,1,2 g,3,red,tank,{cells} g,5,red,tank,0,4,")
    game = only_game(games)
    assert by_stage(game, "tank") == [1, 1, WAITING, WAITING, 4] and game.attributes[-1, 0, STRENGTH] == 2
    assert "row 3, red tank: a piece lives but has no hex" in games.notes[0]


@pytest.mark.parametrize("cells", [",,", ",,0", "0,1,0", "NaN,NaN,0", ",,NA"])
def test_a_blank_hex_or_no_strength_destroys(source, cells):
    assert by_stage(only_game(source(f"g,1,red,tank,{cells} g,3,red,tank,NaN,NaN")), "tank") == [DESTROYED] * 3


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("bad,3,red,tank", "row 4, row: the row ends before this column"),
        ("bad,3,red,tank,", "row 4, col: the row ends before this column"),
        ("bad,3,red,tank,0,", "row 4, row and col: give both"),
        ("bad,3,red,tank,0,#REF!", "row 4, col: expected a whole number, found '#REF!'"),
        ("bad,3,red,tank,0,3,many", "row 4, strength: expected a whole number"),
        ("bad,3,red,tank,0,3,,,,9", "row 4: 10 fields, but the header has 9"),
        ("bad,99999999999,red,tank,0,3", "row 4, stage: .* is not from 1 to 6"),
        ("bad,3,green,tank,0,3", "row 4, side: unknown side 'green'"),
        ("bad,3,red,tnak,0,3", "row 4, piece: .*did you mean 'tank'.*needs its `kind`"),
        ("bad,3,red,new,0,3,,,tnak", "row 4, kind: .*did you mean 'tank'"),
        (",3,red,tank,0,3", "row 4, game: expected text"),
        ("bad,3,red,tank,,, bad,5,red,tank,0,2", "row 5, piece: 'tank' was destroyed .* in row 4; write `off`"),
    ],
)
def test_a_bad_row_costs_only_its_game(source, row, message):
    readers = source(f"first,1,red,tank,0,1 bad,1,red,tank,0,2 {row} last,1,red,tank,0,3").readers
    assert by_stage(readers["first"]()[0], "tank") == [1]
    with pytest.raises(FogcastError, match=rf"p\.csv, {message}.*\[game bad\]"):
        readers["bad"]()
    assert by_stage(readers["last"]()[0], "tank") == [3]


def test_when_pieces_come_on(source):
    game = only_game(source("g,1,blue,spy,, g,2,blue,late,, g,2,blue,mine,0,7 g,4,blue,spy,0,5 g,6,blue,late,0,8"))
    assert by_stage(game, "spy") == [WAITING] * 3 + [5] * 3
    assert by_stage(game, "late") == [WAITING] * 3 + [10, 10, 8]
    assert by_stage(game, "mine") == [7] * 6
    assert game.hexes[0].tolist() == [0, 11, 11, WAITING, WAITING, 7]


def test_a_piece_that_is_never_placed_is_not_dead(source):
    game = only_game(source("g,2,blue,mine,0,3"))
    assert by_stage(game, "spy") == [WAITING] * 2 and by_stage(game, "mine") == [WAITING, 3]


@pytest.mark.parametrize(("fate", "hex"), [(",,", DESTROYED), ("0,8,0", DESTROYED), ("off,off,", WAITING)])
def test_a_passenger_shares_its_carriers_fate(source, fate, hex):
    game = only_game(source(f"g,2,blue,crew,0,11,,bus g,2,blue,bus,0,8 g,3,blue,bus,{fate} g,4,blue,crew,0,8,0"))
    assert by_stage(game, "crew") == [11, 8, hex, DESTROYED]


def test_a_passenger_that_got_off_outlives_its_carrier(source):
    game = only_game(source("g,2,blue,crew,0,11,,bus g,4,blue,bus,,, g,4,blue,crew,0,11"))
    assert by_stage(game, "crew")[-1] == 11 and by_stage(game, "bus")[-1] == DESTROYED


def test_a_passenger_listed_away_from_its_carrier_is_reported(source):
    games = source("g,2,blue,bus,0,8 g,2,blue,crew,0,10,,bus")
    game = only_game(games)
    assert by_stage(game, "crew") == [11, 10] and game.attributes[-1, 2, CARRIER] == UNKNOWN
    assert "row 3, blue crew: a passenger is listed away from its carrier" in games.notes[0]


def test_recruits_of_both_sides_reach_the_dataset(tmp_path):
    rows = "one,1,red,extra,9,3,,,Scout one,3,red,Extra,9,4 two,2,blue,extra,8,17,,,tank two,3,red,tank,9,1"
    (tmp_path / "p.csv").write_text(HEADER + "\n".join(rows.split()))
    report = import_games([tmp_path / "p.csv"], tmp_path / "d", scenario=SMALL)
    dataset = Dataset(tmp_path / "d")
    recruits = [(piece.side, piece.name, piece.movement, piece.listed) for piece in dataset.scenario.pieces[5:]]
    assert recruits == [("red", "extra", 5, False), ("blue", "extra", 3, False)] and not report.skipped
    assert dataset.game("one").hexes[-1, 5:].tolist() == [184, WAITING]
    assert dataset.game("two").hexes[[0, -1], 5:].tolist() == [[WAITING, WAITING], [WAITING, 177]]


def test_printed_numbers(source):
    header, paper = "game,stage,side,piece,hex\n", LANE.replace(numbering="printed")
    game = only_game(source("g,1,red,tank,0301 g,3,red,tank,401 g,5,red,tank,", header, paper))
    assert by_stage(game, "tank") == [2, 2, 3, 3, DESTROYED]
    with pytest.raises(FogcastError, match=r"row 2, hex: 0103 is off .* Swapping row and col would"):
        only_game(source("g,1,red,tank,0103", header, paper))
    with pytest.raises(FogcastError, match='needs numbering = "printed"'):
        source("g,1,red,tank,0301", header)


def test_a_hex_off_the_map_says_whether_counting_from_1_explains_it(source):
    with pytest.raises(FogcastError, match=r"\(1, 12\) is off the 1 x 12 map. Counting rows and columns from 1"):
        only_game(source("g,2,blue,bus,1,12"))


def test_unused_columns_and_rows_are_named(source):
    games = source("g,1,red,tank,0,1,0,x Total,1,,,0,1", "game,stage,side,piece,row,col,Strenth,memo\n")
    assert by_stage(only_game(games), "tank") == [1]
    assert [note.split("p.csv")[1] for note in games.notes] == [
        ": the column 'Strenth' was not used; did you mean 'strength'?",
        ": the column 'memo' was not used.",
        ", row 3: not used, since it has no side and no piece.",
    ]


ROW = st.tuples(st.integers(1, 4), st.sampled_from(["tank", "bus", "spy"]), st.integers(-1, 11), st.integers(0, 3))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(games=st.lists(st.lists(ROW, min_size=1, max_size=12), min_size=1, max_size=4))
def test_games_agree_with_their_rows_taken_one_at_a_time(tmp_path_factory, games):
    """A column of -1 is off the map, and a strength of 0 is left blank."""
    path, lines = tmp_path_factory.mktemp("rows") / "p.csv", []
    for number, rows in enumerate(games):
        for stage, name, col, strength in rows:
            hex = "off,off" if col < 0 else f"0,{col}"
            lines.append(f"g{number},{stage},{PIECES[NAMES.index(name)].side},{name},{hex},{strength or ''}")
    path.write_text(HEADER + "\n".join(lines))
    readers = open_plain(path, LANE.replace(turns=("both",))).readers
    for rows, read in zip(games, readers.values()):
        hexes, strengths, frames = {"tank": 0, "bus": 11, "spy": WAITING}, dict.fromkeys(NAMES, UNKNOWN), []
        for stage in range(1, max(rows)[0] + 1):
            listed = None
            for _, name, col, strength in (row for row in rows if row[0] == stage):
                if listed is None or name in listed:
                    frames.append(None)
                    listed = set()
                listed.add(name)
                hexes[name], strengths[name] = WAITING if col < 0 else col, strength or strengths[name]
                frames[-1] = stage, name, hexes[name], strengths[name] if col >= 0 else UNKNOWN
        game = read()[0]
        assert game.scored.sum() == len(frames)
        for frame, (stage, name, hex, strength) in zip(game.scored.nonzero()[0], frames):
            column = NAMES.index(name)
            assert (game.stage[frame], game.hexes[frame, column]) == (stage, hex)
            assert game.attributes[frame, column, STRENGTH] == strength
        assert_same_game(game, read()[0])  # made alone this time


@pytest.mark.parametrize(
    ("note", "rest"),
    [
        ('"open', "c,2,x\nd,3,y\n"),
        ('"open', 'c,2,"closed"\nd,3,y\n'),
        ('"open', 'c,2,a barrel of 5"\nd,3,y\n'),
        ('"open', ""),
        ('"open', "c,2,x\n" * 30_000),
    ],
    ids=["to the end", "to another quote", "to an inch mark", "on the last line", "past the parser's limit"],
)
def test_an_unclosed_quote_is_reported_with_its_line(tmp_path, note, rest):
    (tmp_path / "t.csv").write_text(f'name,n,note\na,0,"two\nlines, of text"\nb,1,{note}\n{rest}')
    with pytest.raises(FogcastError, match=r"t\.csv, row 4: a quote .* line 4"):
        read_table(tmp_path / "t.csv", {"name": str, "n": int})


@pytest.mark.parametrize("block_bytes", [1, 20, 10**6])
def test_quoted_cells_and_lines_are_the_same_in_any_block(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(sheet, "BLOCK_BYTES", block_bytes)
    text = 'Title\n"name","n"\n"a",1\n\n5" gun, "2"\nName,N\n"c, d",3\n"e\nf",4\n"say ""g""",5\nJose\u0301,6'
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    assert read_table(tmp_path / "t.csv", {"name": str, "n": int}).rows() == [
        (3, "a", 1), (5, '5" gun', 2), (7, "c, d", 3), (8, "e\nf", 4), (10, 'say "g"', 5), (11, "Jos\xe9", 6),
    ]  # fmt: skip


def test_faults_can_be_kept_by_row(tmp_path):
    (tmp_path / "t.csv").write_text("n,when\n1,2024-05-06\nx,\n3,soon\n")
    table = read_table(tmp_path / "t.csv", {"n": int}, {"when": datetime}, keep_faults=True)
    assert table["n"].to_list() == [1, None, 3] and table["when"][0] == datetime(2024, 5, 6)
    assert [fault and fault.split("t.csv, ")[1][:12] for fault in table["fault"]] == [
        None,
        "row 3, n: ex",
        "row 4, when:",
    ]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("05-Feb-23", datetime(2023, 2, 5)),
        ("Feb 5, 2023 9:30 PM", datetime(2023, 2, 5, 21, 30)),
        ("Sunday, 5th February 2023", datetime(2023, 2, 5)),
        ("2023-02-05T23:30:00-02:00", datetime(2023, 2, 6, 1, 30)),
        ("2023-02-05 10:00:00.5Z", datetime(2023, 2, 5, 10, 0, 0, 500_000)),
        ("Sun Feb 05 2023 10:00:00 GMT+0100", datetime(2023, 2, 5, 9)),
        ("2023-02-05 21:30 EST", datetime(2023, 2, 6, 2, 30)),
        ("25.07.2023 10:00 CEST", datetime(2023, 7, 25, 8)),
        ("2023-02-05 10:00 UTC", datetime(2023, 2, 5, 10)),
        ("Sun, 05 Feb 2023 10:00:00 +0800 (CST)", datetime(2023, 2, 5, 2)),
        ("2023/2/5 9:05", datetime(2023, 2, 5, 9, 5)),
        ("2023. 2. 5", datetime(2023, 2, 5)),
        ("20230205", datetime(2023, 2, 5)),
        ("2023年2月5日 9:05", datetime(2023, 2, 5, 9, 5)),
        ("25.02.23", datetime(2023, 2, 25)),
        ("2/25/23 0:15", datetime(2023, 2, 25, 0, 15)),
        ("3/3/2023", datetime(2023, 3, 3)),
        ("44962.75", datetime(2023, 2, 5, 18)),
        *((text, None) for text in ("5/2/2023", "05.02.23", "Feb 2023", "9:30", "7", "31/31/2023", "1675591200")),
    ],
)
def test_a_date_is_refused_only_if_it_is_ambiguous_or_none(text, date):
    dates, problems = read_dates([text])
    assert dates.get(text) == date and (text in problems) == (date is None)


def test_a_zone_name_that_several_places_share_is_refused():
    dates, problems = read_dates(["2023-02-05 10:00 CST", "2023-02-05 10:00"])
    assert list(dates) == ["2023-02-05 10:00"] and "which time zone CST" in problems["2023-02-05 10:00 CST"]


@pytest.mark.parametrize("column", ["strength", "fatigue"])
def test_a_table_takes_what_a_tracker_takes(source, column):
    header = f"game,stage,side,piece,row,col,{column}\n"
    assert only_game(source("g,1,red,tank,0,0,100 g,1,blue,bus,0,11,1", header)).attributes.max() == 100
    with pytest.raises(FogcastError, match=f"row 2.*{column}: 101 is not from 0 to 100"):
        only_game(source("g,1,red,tank,0,0,101 g,1,blue,bus,0,11,1", header))


def test_other_dates_tell_day_from_month():
    assert read_dates(["5/2/2023", "25/2/2023", "2023-01-20"])[0]["5/2/2023"] == datetime(2023, 2, 5)
    assert read_dates(["5/2/2023", "2/25/2023"])[0]["5/2/2023"] == datetime(2023, 5, 2)
    assert list(read_dates(["5/2/2023", "2/25/2023", "25/2/2023"])[1]) == ["5/2/2023"]
