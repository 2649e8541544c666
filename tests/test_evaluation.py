import math
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

import fogcast
from fogcast import FogcastError
from fogcast.dataset import write_dataset
from fogcast.dataset.history import History
from fogcast.evaluation.metrics import figures, resamples
from fogcast.evaluation.targets import OUTCOME
from support import corridor, game_of


def stored(path, scenario, games, split="test"):
    write_dataset(path, scenario, games, "test", {game.id: split for game in games})
    return fogcast.Dataset(path)


def test_figures_of_one_game_worked_out_by_hand(tmp_path):
    scenario = corridor()
    dataset = stored(tmp_path / "d", scenario, [game_of(scenario, [(1, 1, 11), (2, 1, 5), (3, 2, 5), (3, 3, 5)])])
    (result,) = fogcast.evaluate(dataset, "uniform")
    # Red at 1: 8 unseen hexes from 4, and blue is the 8th. Blue at 5: 7 unseen from 0, and red the 2nd.
    # Red at 2: 7 unseen from 5, and blue is the 1st. Red at 3 sees blue.
    assert result["targets"] == 3
    assert result["top"]["1"] == (1 / 2 + 0) / 2 and result["top"]["3"] == (1 / 2 + 1) / 2 and result["top"]["10"] == 1
    assert result["nll"] == pytest.approx(math.log(8 * 7 * 7) / 3)
    assert result["distance"] == pytest.approx((7 + 1 + 0) / 3)
    assert result["calibration_error"] == pytest.approx(abs(1 / 8 + 2 / 7 - 1) / 3)
    assert result["coverage"] == pytest.approx({"50": 2 / 3, "90": 1})
    assert {stage: each["targets"] for stage, each in result["by_stage"].items()} == {"1": 1, "2": 1, "3": 1}
    assert result["by_piece"]["b"]["top"]["1"] == 0.5 and result["contact"] is None


def test_the_warm_up_is_not_scored(tmp_path):
    scenario = corridor(warm_up=2)
    dataset = stored(tmp_path / "d", scenario, [game_of(scenario, [(1, 1, 11), (1, 2, 11), (3, 3, 11)])])
    assert list(fogcast.evaluate(dataset, "uniform")[0]["by_stage"]) == ["3"]


def test_intervals_resample_whole_games_and_differences_are_paired():
    outcomes = np.zeros(10_000, OUTCOME)
    outcomes["game"] = np.arange(10_000) // 100
    outcomes["rank"], outcomes["nll"] = 1 + outcomes["game"] % 2, outcomes["game"]
    low, high = figures(outcomes, corridor(), resamples(100))["intervals"]["top"]["1"]
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05), abs=0.015)
    worse = outcomes.copy()
    worse["nll"] += 1
    assert figures(worse, corridor(), resamples(100), outcomes)["intervals"]["nll"] == pytest.approx([1, 1])


@pytest.mark.parametrize("split", ["train", "all"])
def test_games_that_a_model_learnt_from_are_refused(small_games, small_run, split):
    for model in (str(small_run), "histogram"):
        with pytest.raises(FogcastError, match="learnt from"):
            fogcast.evaluate(small_games, model, split)
    assert fogcast.evaluate(small_games, "histogram", split, allow_trained=True)[0]["games"] == len(
        small_games.ids(split)
    )


def test_a_model_of_another_scenario_is_refused(small_run, built_in):
    with pytest.raises(FogcastError, match="another scenario"):
        fogcast.load_model(small_run, built_in)


def test_history_holds_only_that_players_earlier_games_on_that_side(tmp_path):
    scenario = corridor()
    game = game_of(scenario, [(1, 1, 11)], blue_player="ann")
    days = {"old": 1, "recent": 2, "now": 3, "same moment": 3, "later": 4}
    games = [replace(game, id=name, started=datetime(2020, 1, day)) for name, day in reversed(days.items())]
    games += [replace(game, id="undated"), replace(games[-1], id="as red", blue_player="bob", red_player="ann")]
    dataset = stored(tmp_path / "d", scenario, games)
    history = History(dataset, scenario)
    assert [each.id for each in history.before(dataset.game("now"), "blue")] == ["old", "recent"]
    assert history.before(dataset.game("undated"), "blue") == history.before(dataset.game("now"), "red") == []


def test_a_player_is_remembered_however_the_accents_in_the_name_were_saved(tmp_path):
    scenario, spellings = corridor(), ["Jos\u00e9", "Jose\u0301"]
    games = [
        replace(game_of(scenario, [(1, 1, 11)], blue_player=name), id=f"day {day}", started=datetime(2020, 1, day))
        for day, name in enumerate(spellings, 1)
    ]
    history = History(stored(tmp_path / "d", scenario, games), scenario)
    for name in spellings:
        assert [each.id for each in history.games(name, "blue")] == ["day 1", "day 2"]
