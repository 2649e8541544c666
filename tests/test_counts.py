"""What is counted of replays, and which replays are."""

import shutil

import numpy as np
import pytest

import fogcast
from fogcast import FogcastError, Observation, PieceState, Tracker
from fogcast.dataset import write_dataset
from fogcast.model.counts import Counts
from fogcast.model.habits import REST, STEP, WHOLE, legs_in
from fogcast.registry.choice import SHIPPED, counted_ids
from support import corridor, final_state, game_of


def test_the_legs_of_a_game():
    scenario = corridor()
    game = game_of(scenario, [(2, 0, 10), (2, 0, 9), (4, 0, 9)])
    legs = sorted(map(tuple, legs_in(scenario, [game], "blue")[:, 1:].tolist()))
    whole, rest = [(WHOLE, 9, 9, 4), (WHOLE, 11, 9, 2)], [(REST, 9, 9, 2), (REST, 10, 9, 2)]
    assert legs == [*whole, *rest, (STEP, 10, 9, 0), (STEP, 11, 10, 0)]


def test_counting_games_together_or_apart_is_the_same(small, small_games):
    games = list(small_games.games())[:6]
    together, apart = Counts.of(small, games), Counts.of(small, games[:2]).plus(Counts.of(small, games[2:]))
    saved = Counts.from_arrays(small, together.arrays())
    for other in (apart, saved):
        for name, array in together.arrays().items():
            np.testing.assert_array_equal(other.arrays()[name], array, name)


def test_counted_games_are_spread_evenly_over_their_sorted_ids():
    ids = [f"g{number:02}" for number in reversed(range(20))]
    assert counted_ids((), 4, ids) == ["g00", "g05", "g10", "g15"]
    assert (counted_ids((), 0, ids), len(counted_ids((), 99, ids))) == ([], 20)


def test_appended_games_count_at_once(tmp_path):
    scenario, looks = corridor(), Observation(3, {"r": PieceState((0, 0))})

    def stays_home(**options):
        return Tracker(tmp_path / "games", **options).update(looks)["b"].flat[11]

    write_dataset(tmp_path / "games", scenario, [game_of(scenario, [(2, 0, 9), (3, 0, 9)], "rush")], "test")
    before = stays_home()
    campers = [game_of(scenario, [(1, number % 2, 11), (3, 2, 11)], f"camp{number}") for number in range(12)]
    write_dataset(tmp_path / "games", scenario, campers, "test", append=True)
    assert stays_home() > 0.8 > 0.2 > before
    assert stays_home(counted=0) == Tracker(scenario).update(looks)["b"].flat[11]


def test_a_bot_that_repeats_itself_is_expected_to_until_it_is_seen_not_to():
    scenario = corridor(length=20, stages=10)
    games = [game_of(scenario, [(2, 0, 17), (4, 0, 19), (5, 0, 19)], f"same{number}") for number in range(10)]
    predictor = fogcast.load_model("general", scenario, games).predictor

    def back_home(*observations):
        return predictor.belief(final_state(predictor, "red", [*observations, Observation(5, {})]))["b"].flat[19]

    assert back_home() > 0.85
    assert back_home(Observation(3, {}, {"b": PieceState((0, 18))})) < 0.5


def test_replays_help_and_are_not_scored(small_games):
    none, every = (fogcast.evaluate(small_games, "general", counted=counted)[0]["nll"] for counted in (0, None))
    assert every < none - 0.1
    with pytest.raises(FogcastError, match="learnt from 3 of these"):
        fogcast.evaluate(small_games, "general", split="train", counted=3)


def test_no_shipped_file_holds_counts(small):
    assert {path.name for path in SHIPPED.glob("*/*")} == {"README.md", "manifest.json", "weights.safetensors"}
    model = fogcast.load_model("general", small)
    assert model.counted == 0 and not model.learnt


def test_a_folder_that_happens_to_have_a_models_name_does_not_hide_it(small, tmp_path, monkeypatch, small_run):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "general").mkdir()
    shutil.copytree(small_run, tmp_path / "belief")
    assert [fogcast.load_model(name, small).counted > 0 for name in ("general", "belief", None)] == [False, True, False]
