import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast import Dataset, FogcastError
from fogcast.dataset import read_split_file, write_dataset, writer
from fogcast.dataset.splits import assign_splits
from support import SMALL, assert_same_game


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


@given(st.lists(st.sampled_from(["red", "blue"]), min_size=1, max_size=200), st.integers(0, 9))
def test_the_split_is_stratified_and_ignores_order(winners, seed):
    games = {str(number): winner for number, winner in enumerate(winners)}
    splits = assign_splits(games, seed=seed)
    assert splits == assign_splits(dict(reversed(games.items())), seed=seed)
    counts = Counter((games[game], split) for game, split in splits.items())
    for winner in set(winners):
        for split, share in (("train", 0.75), ("val", 0.1), ("test", 0.15)):
            assert abs(counts[winner, split] - share * winners.count(winner)) < 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"train": ["a"], "test": ["a"]}', "also in train"),
        ('{"tset": []}', "did you mean 'test'"),
        ("[" * 10**5, "not valid JSON"),
    ],
    ids=["twice", "misspelt", "deep"],
)
def test_bad_split_files(tmp_path, text, message):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(FogcastError, match=message):
        read_split_file(tmp_path / "s.json")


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
