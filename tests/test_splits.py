"""Dealing games to splits, at an import and anew."""

import json
from collections import Counter
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commands import command
from fogcast import Dataset, FogcastError
from fogcast.dataset import load_split, read_split_file, split_dataset, write_dataset
from fogcast.dataset.holdout import by_player
from fogcast.dataset.splits import SHARES, assign_splits
from support import assert_same_game, corridor, game_of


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


def test_the_named_splits():
    ours, theirs = load_split("benchmark"), load_split("authors")
    assert Counter(ours.values()) == {"train": 350, "val": 42, "test": 70}
    assert Counter(theirs.values()) == {"train": 420, "val": 42} and theirs.keys() == ours.keys()
    with pytest.raises(FogcastError, match=r"no such file.*benchmark, authors"):
        load_split("bench")


@given(st.lists(st.tuples(*[st.sampled_from([None, *"abcdefghijkl"])] * 2), max_size=40), st.integers(0, 9))
def test_no_player_is_in_two_splits(pairs, seed):
    rows = [{"id": str(n), "red_player": red, "blue_player": blue} for n, (red, blue) in enumerate([*pairs, "ab"])]
    splits = by_player(rows, SHARES, seed)
    for player in "abcdefghijkl":
        played = [row["id"] for row in rows if player in (row["red_player"], row["blue_player"])]
        assert len({splits[game] for game in played} - {"spare"}) <= 1


@pytest.fixture
def club(tmp_path):
    """Twenty pairs of players, each of whom met once, on the first 20 days of January; the latest is listed first."""
    scenario = corridor()
    games = []
    for day in range(20, 0, -1):
        about = {"red_player": f"r{day}", "blue_player": f"b{day}", "started": datetime(2024, 1, day)}
        games.append(game_of(scenario, [(1, day % 3, 11)], f"day{day}", **about))
    write_dataset(tmp_path / "club", scenario, [*games, game_of(scenario, [(1, 1, 11)], "unknown")], "test")
    return Dataset(tmp_path / "club")


def test_players_who_never_meet_cost_no_game(club):
    assert Counter(split_dataset(club, "player").splits.values()) == {"train": 15, "val": 2, "test": 3, "spare": 1}


def test_splitting_changes_nothing_unasked(club, tmp_path):
    before = {path: path.read_bytes() for path in club.path.rglob("*.*")}
    assert "train 15, val 2, test 3, spare 1" in command("data", "split", club.path, "--by", "date")
    command("data", "split", club.path, "--by", "date", "--out", tmp_path / "copy")
    assert "already exists" in command("data", "split", club.path, "--by", "date", "--out", club.path, ok=False)
    assert before == {path: path.read_bytes() for path in club.path.rglob("*.*")}
    copy = Dataset(tmp_path / "copy")
    assert copy.ids("test") == ["day20", "day19", "day18"] and copy.ids("val") == ["day17", "day16"]
    for game, original in zip(copy.games(), club.games(), strict=True):
        assert_same_game(game, original)


def test_a_printed_split_can_be_used_in_place(club, tmp_path):
    printed = command("data", "split", club.path, "--by", "date", "--test", 0.5, "--val", 0, "--json")
    assert json.loads(printed)["train"] == [f"day{day}" for day in range(10, 0, -1)]
    (tmp_path / "s.json").write_text(printed)
    split_dataset(club, use=tmp_path / "s.json", in_place=True)
    assert club.info()["splits"] == {"train": 10, "val": 0, "test": 10, "spare": 1}
    assert len(list(club.games())) == 21 and len(list(club.path.rglob("*.parquet"))) == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either --by"),
        ({"by": "palyer"}, "did you mean 'player'"),
        ({"by": "date"}, "no game has a date"),
        ({"by": "player"}, "too few players who never meet"),
        ({"use": "benchmark", "in_place": True}, "has none of the split's games"),
        ({"by": "winner", "val": 0.5, "test": 0.5}, "leave some games to train"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(tmp_path, options, message):
    scenario = corridor()
    games = [game_of(scenario, [(1, 1, 11)], rival, red_player="me", blue_player=rival) for rival in "abcdefgh"]
    write_dataset(tmp_path / "d", scenario, games, "test")
    with pytest.raises(FogcastError, match=message):
        split_dataset(tmp_path / "d", **options)
