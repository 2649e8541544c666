import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fogcast
from fogcast import Dataset, FogcastError
from fogcast.board import MISSING, TERRAINS, Board, SightTable
from fogcast.dataset import change, write_dataset, writer
from fogcast.dataset.history import History
from fogcast.game import DESTROYED, UNKNOWN, Piece
from fogcast.game.game import CARRIER, WAITING
from fogcast.simulator import random_scenario
from support import ROOT, SMALL, assert_same_game, corridor, game_of


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_games_come_back_whole_across_parts(built_in, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PART_ROWS", 8000)
    games = list(fogcast.simulate(built_in, 7, seed=5))
    write_dataset(tmp_path / "d", built_in, games, "simulator")
    dataset = Dataset(tmp_path / "d")
    assert len(dataset.manifest.parts) > 1 and dataset.scenario.fingerprint == built_in.fingerprint
    for written, read in zip(games, dataset.games(), strict=True):
        assert_same_game(written, read)


@settings(max_examples=6)
@given(st.integers(0, 1000))
def test_a_game_of_any_scenario_comes_back_whole(tmp_path_factory, seed):
    scenario, path = random_scenario(seed, size=(12, 16), pieces=(2, 6)), tmp_path_factory.mktemp("any")
    (game,) = fogcast.simulate(scenario, 1, workers=1)
    write_dataset(path, scenario, [game], "simulator")
    assert Dataset(path).scenario.fingerprint == scenario.fingerprint
    assert_same_game(game, Dataset(path).game(game.id))


def test_the_tables_open_without_fogcast(small_games):
    states = pl.read_parquet(small_games.path / "states" / "*.parquet")
    assert states.filter(frame=0, side="blue", piece="truck").select("row", "col").unique().rows() == [(11, 19)]
    assert set(states["carrier"].drop_nulls()) == {"truck"}
    assert pl.read_parquet(small_games.path / "games" / "*.parquet").height == 40


def test_append_doubles_nothing_and_moves_no_game(small, tmp_path):
    games, path = list(fogcast.simulate(small, 30, workers=1)), tmp_path / "d"
    write_dataset(path, small, games[:20], "simulator")
    before = {game: row["split"] for game, row in Dataset(path).index.items()}
    written = write_dataset(path, small, [*games[15:], replace(games[1], id=games[0].id)], "simulator", append=True)
    assert (written.added, written.doubles, written.clashes) == (10, 5, [games[0].id])
    assert (
        len(Dataset(path)) == 30
        and before.items() <= {game: row["split"] for game, row in Dataset(path).index.items()}.items()
    )


def test_nothing_is_overwritten_and_scenarios_do_not_mix(small, built_in, small_games):
    with pytest.raises(FogcastError, match="already exists"):
        write_dataset(small_games.path, small, [], "simulator")
    with pytest.raises(FogcastError, match="another scenario"):
        write_dataset(small_games.path, built_in, [], "simulator", append=True)


KILLED = """
import os, sys, fogcast, pathlib
from fogcast.dataset import writer
scenario = fogcast.load_scenario(sys.argv[1])
def games():
    yield from fogcast.simulate(scenario, 9, seed=7)
    os._exit(9)
writer.PART_ROWS = 500
writer.write_dataset(pathlib.Path(sys.argv[2]), scenario, games(), "simulator", append=True)
"""


def test_a_killed_import_leaves_the_dataset_as_it_was(small, tmp_path):
    path = tmp_path / "d"
    write_dataset(path, small, fogcast.simulate(small, 3), "simulator")
    before = contents(path)
    assert subprocess.run([sys.executable, "-c", KILLED, SMALL, path]).returncode == 9
    assert list(path.rglob(".*.partial")) and contents(path) == before
    assert write_dataset(path, small, fogcast.simulate(small, 9, seed=7), "simulator", append=True).added == 9
    assert not list(path.rglob(".*.partial"))


def test_an_interrupted_first_import_leaves_nothing(small, tmp_path):
    def games():
        yield from fogcast.simulate(small, 2)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_dataset(tmp_path / "d", small, games(), "simulator")
    assert not list(tmp_path.iterdir())


def test_finding_a_game(small_games):
    assert small_games.find("3") == small_games.find("simulated-1-00003") == "simulated-1-00003"
    with pytest.raises(FogcastError, match="matches 10 games"):
        small_games.find("simulated-1-0001")
    with pytest.raises(FogcastError, match="matches no game"):
        small_games.find("40")


def test_a_newer_format_and_a_damaged_table_are_named(small, tmp_path):
    write_dataset(tmp_path / "d", small, fogcast.simulate(small, 1), "simulator")
    (table,) = (tmp_path / "d" / "states").iterdir()
    table.write_bytes(table.read_bytes()[:100])
    with pytest.raises(FogcastError, match=table.name):
        next(Dataset(tmp_path / "d").games())
    (tmp_path / "d" / "manifest.json").write_text(json.dumps({"format": "fogcast-dataset", "version": 3}))
    with pytest.raises(FogcastError, match="upgrade Fogcast"):
        Dataset(tmp_path / "d")


def test_every_kind_of_board_and_rule_is_kept(tmp_path):
    rng = np.random.default_rng(0)
    board = Board(
        2, 3, [0, 5, MISSING, 1, 2, 0], [0, 1, 0, 2, 0, 0], [1, 0, 0, 0, 1, 1], [1, 2.5, 1, np.inf, 3, 1],
        layout="even-q", terrains=(*TERRAINS, "rough"), cover=[1, 0, 0, 0, 0, 1], foot_cost=[1, 2, 1, 1, 3, 1],
        air_cost=[1, 1, 1, 1, np.inf, 1], step_cost=rng.integers(1, 9, (6, 6)),
    )  # fmt: skip
    pieces = (Piece("r", "red", "tank", ((0, 0), (0, 1))), Piece("b", "blue", "tank", (1, 2), arrives=2))
    lines = rng.random((3, 2, 3, 2, 3)) < 0.5
    scenario = corridor(board=board, pieces=pieces, marching=0.25, stacking=2, numbering="printed")
    scenario = scenario.replace(sight_table=SightTable.of(lines, board))
    game = game_of(scenario, [(1, 0, WAITING), (2, 0, 5), (3, DESTROYED, 5)])
    write_dataset(tmp_path / "d", scenario, [game], "test")
    read = Dataset(tmp_path / "d").scenario
    assert (read.board.layout, read.board.terrains, read.pieces) == ("even-q", board.terrains, pieces)
    assert (read.marching, read.stacking, read.numbering) == (0.25, 2, "printed")
    for name in ("terrain", "height", "road", "cost", "cover", "foot_cost", "air_cost", "step_cost"):
        np.testing.assert_array_equal(getattr(read.board, name), getattr(board, name), err_msg=name)
    np.testing.assert_array_equal(read.sight_table.clear(4, False, False), lines[0, 1, 1].ravel())
    assert_same_game(game, Dataset(tmp_path / "d").game("g"))


def with_newcomers(scenario, id, *newcomers):
    """A game in which each newcomer waits a stage, and then stands on hex 3, 4 and so on."""
    larger = scenario.joined_by(*newcomers)
    waiting, placed = [WAITING] * len(newcomers), range(3, 3 + len(newcomers))
    return game_of(larger, [(1, 0, 11, *waiting), (2, 0, 11, *placed)], id), larger


def test_games_bring_different_pieces_and_appending_grows_the_roster(tmp_path):
    scenario, path = corridor(), tmp_path / "d"
    truck, gun = Piece("x", "blue", "truck"), Piece("x", "blue", "gun")
    squad = Piece("s", "blue", "squad", carriers=("x",))
    first, second = with_newcomers(scenario, "one", gun), with_newcomers(scenario, "two", squad, truck)
    second[0].attributes[-1, 2, CARRIER] = 2
    second = replace(second[0], shots=np.array([[3, 3, 0, 1]])), second[1]
    write_dataset(path, scenario, [game_of(scenario, [(1, 1, 11)], "plain"), first], "test")
    written = write_dataset(path, scenario, [second, first], "test", append=True)
    dataset = Dataset(path)
    assert (written.added, written.doubles) == (1, 1) and dataset.scenario.fingerprint == scenario.fingerprint
    assert dataset.scenario.rosters["blue"].names == ("b", "x", "s", "x (2)")
    assert dataset.scenario.pieces[3].carriers == ("x (2)",)
    assert [game.hexes[-1, 2:].tolist() for game in dataset.games()] == [
        [WAITING, WAITING, WAITING],
        [3, WAITING, WAITING],
        [WAITING, 3, 4],
    ]
    two = dataset.game("two")
    assert two.attributes[-1, 2:, CARRIER].tolist() == [UNKNOWN, 3, UNKNOWN] and two.shots.tolist() == [[3, 4, 0, 1]]
    assert write_dataset(path, scenario, [second], "test", append=True).doubles == 1


def test_format_1_can_be_appended_to(tmp_path):
    path = shutil.copytree(ROOT / "tests/data/v1/dataset", tmp_path / "d")
    scenario, old = Dataset(path).scenario, list(Dataset(path).games())
    new = replace(old[0], id="new", hexes=old[0].hexes[::-1])
    written = write_dataset(path, scenario, [*old, replace(new, attributes=new.attributes[::-1])], "test", append=True)
    assert (written.added, written.doubles) == (1, len(old)) and Dataset(path).manifest.version == 2
    for before, after in zip(old, Dataset(path).games()):
        assert_same_game(before, after)
    for table in ("games", "frames", "states", "shots"):
        assert pl.read_parquet(path / table / "*.parquet").height  # old and new parts have the same columns
    np.testing.assert_array_equal(Dataset(path).game("new").hexes, old[0].hexes[::-1])


def test_tracks_are_the_games_moves(small_games):
    wanted = small_games.ids()[::-7]
    tracks = list(small_games.tracks(wanted))
    assert [track.id for track in tracks] == wanted[::-1]
    for track in tracks:
        game = small_games.game(track.id)
        assert np.array_equal(track.stage, game.stage) and np.array_equal(track.hexes, game.hexes)
    with pytest.raises(FogcastError, match="no game 'x'"):
        list(small_games.tracks(["x"]))


def test_different_games_with_one_id_are_both_kept(tmp_path):
    scenario = corridor()
    one, two = (game_of(scenario, [(1, hex, 11)], winner="red") for hex in (1, 2))
    games = [one, two, replace(one, winner=None), replace(one, winner="blue"), two]
    written = write_dataset(tmp_path / "d", scenario, games, "test")
    assert Dataset(tmp_path / "d").ids() == ["g", "g (2)", "g (3)"] and written.doubles == 2
    assert write_dataset(tmp_path / "d", scenario, games, "test", append=True).doubles == 5


def test_appending_removes_only_its_own_files(tmp_path, monkeypatch):
    scenario, path = corridor(), tmp_path / "d"
    write_dataset(path, scenario, [game_of(scenario, [(1, 1, 11)])], "test")
    names = ("20240101_notes.parquet", "deadbeef.parquet", "deadbeef-0000.parquet", ".20240101.partial")
    theirs = [path / table / name for table in ("games", "states") for name in names]
    for file in theirs:
        file.write_text("mine")
    before = contents(path)
    with monkeypatch.context() as patch:  # as if killed between naming the parts and replacing the manifest
        patch.setattr(change, "sweep", lambda path: None)
        patch.setattr(change, "write_text", lambda path, text: None)
        write_dataset(path, scenario, [game_of(scenario, [(1, 2, 11)], "lost")], "test", append=True)
    assert len(contents(path)) == len(before) + 4
    assert write_dataset(path, scenario, [], "test", append=True).added == 0
    assert contents(path) == before and all(file.exists() for file in theirs)


@pytest.fixture
def edited(small_games, tmp_path):
    """Change a table of a copy in place, and open the copy."""
    path = shutil.copytree(small_games.path, tmp_path / "d")

    def edit(table, change):
        (file,) = [path / "board.parquet"] if table == "board" else (path / table).iterdir()
        change(pl.read_parquet(file.read_bytes())).write_parquet(file)
        return Dataset(path)

    return edit


def test_sorted_tables_give_the_same_games(small_games, edited):
    for table in ("board", "games", "frames", "states"):
        edited(table, lambda rows: rows.sample(fraction=1, shuffle=True, seed=1))
    dataset = edited("shots", lambda rows: rows.sort("game", descending=True, maintain_order=True))
    assert dataset.scenario.fingerprint == small_games.scenario.fingerprint
    originals = {game.id: game for game in small_games.games()}
    for game in [*dataset.games(), dataset.game(small_games.ids()[9])]:
        assert_same_game(game, originals[game.id])


def test_games_that_are_filtered_out_leave_the_rest_right(small_games, edited):
    dataset = edited("games", lambda rows: rows.filter(split="test"))
    for game, original in zip(dataset.games(), small_games.games("test"), strict=True):
        assert_same_game(game, original)


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("states", lambda rows: rows.drop_nulls("row"), "rows of game .* were removed"),
        ("states", lambda rows: rows.filter(side="red"), "rows of game .* were removed"),
        ("states", lambda rows: pl.concat([rows, rows[:1]]), "listed twice"),
        ("states", lambda rows: rows.with_columns(pl.col("row") + 50), "`row` .* 0 to 19"),
        ("states", lambda rows: rows.with_columns(piece=pl.lit("mule")), "`piece`"),
        ("states", lambda rows: rows.drop("strength"), "strength"),
        ("frames", lambda rows: rows.filter("scored"), "has .* rows, and had"),
        ("shots", lambda rows: rows[1:], "has .* rows, and had"),
        ("games", lambda rows: pl.concat([rows, rows[:1]]), "listed twice"),
        ("games", lambda rows: rows.with_columns(split=pl.lit("dev")), "the split 'dev'"),
        ("board", lambda rows: rows.filter(pl.col("row") < 19), "380 rows"),
    ],
)
def test_a_table_that_lost_something_says_what(edited, table, change, message):
    with pytest.raises(FogcastError, match=rf"{table}\S*parquet: .*{message}"):
        list(edited(table, change).games())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda it: it.update(colour=1), "colour: unknown key"),
        (lambda it: it["scenario"].update(colour=1), "colour: unknown key"),
        (lambda it: it["scenario"]["pieces"][0].update(colour=1), "colour: unknown key"),
        (lambda it: it["scenario"].update(stages=-1), "stages: -1 is not from 1"),
        (lambda it: it["scenario"].pop("pieces"), "pieces: Field required"),
        (lambda it: it["board"].update(layout="round"), "board.layout"),
        (lambda it: it["board"].update(terrains=["open"]), "board.terrains"),
        (lambda it: it.update(parts=["../../x"]), "parts.0"),
        (lambda it: it.update(version=0), "version"),
    ],
)
def test_a_bad_manifest_is_refused_by_its_field(small_games, tmp_path, change, message):
    manifest = shutil.copytree(small_games.path, tmp_path / "d") / "manifest.json"
    content = json.loads(manifest.read_text())
    change(content)
    manifest.write_text(json.dumps(content))
    with pytest.raises(FogcastError, match=rf"manifest\.json: .*{message}"):
        Dataset(tmp_path / "d").info()


def test_a_player_is_found_in_any_spelling_or_the_nearest_are_named(tmp_path):
    scenario = corridor()
    seats = [("Zo\u00eb", "Max"), ("Ivo", "Zoe\u0308"), ("Maxine", "Ivo")]
    games = [game_of(scenario, [(1, 1, 11)], red, red_player=red, blue_player=blue) for red, blue in seats]
    write_dataset(tmp_path / "d", scenario, games, "test")
    dataset, history = Dataset(tmp_path / "d"), History(tmp_path / "d", scenario)
    assert dataset.played_by("ZO\u00cb") == ["Zo\u00eb", "Ivo"] and dataset.played_by("ivo", "blue") == ["Maxine"]
    assert history.stranger("max", "blue") is None and len(history.games("max", "blue")) == 1
    assert history.stranger("Max", "red") == "the history has no game in which 'Max' played red"
    assert "no player 'Maxin'; the nearest names are 'Maxine', 'Max'" in history.stranger("Maxin")
    with pytest.raises(FogcastError, match="nearest names are 'Ivo'"):
        dataset.played_by("Iwo")
