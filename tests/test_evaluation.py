import itertools
import math
import sys
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fogcast
from fogcast import FogcastError, observe
from fogcast.dataset import write_dataset
from fogcast.dataset.history import History
from fogcast.evaluation.intervals import resamples
from fogcast.evaluation.metrics import figures
from fogcast.evaluation.outcomes import OUTCOME, covered, hits, score_view
from fogcast.evaluation.scoring import Entrant, score_games, useful_workers
from fogcast.evaluation.targets import per_move_targets, targets
from fogcast.game import DESTROYED, WAITING
from support import corridor, game_of


def stored(path, scenario, games, split="test"):
    write_dataset(path, scenario, games, "test", {game.id: split for game in games})
    return fogcast.Dataset(path)


class Fixed:
    """A user's predictor that always gives the same weights."""

    def __init__(self, scenario, weights):
        self.scenario, self.weights = scenario, np.array([weights], float)

    def start(self, side, sight="game", history=()):
        return side, None

    def update(self, state, observation):
        return state[0], observation

    def belief(self, state):
        return fogcast.Belief(self.scenario, *state, self.weights)


def test_figures_of_one_game_worked_out_by_hand(tmp_path):
    scenario = corridor()
    dataset = stored(tmp_path / "d", scenario, [game_of(scenario, [(1, 1, 11), (2, 1, 5), (3, 2, 5), (3, 3, 5)])])
    (result,) = fogcast.evaluate(dataset, "uniform")
    # Red at 1 cannot see 4 to 11, and blue is at 11. Blue at 5 cannot see 0 to 2 or 8 to 11, and red is at 1.
    # Red at 2 cannot see 5 to 11, and blue is at 5. Red at 3 sees blue.
    assert result["targets"] == 3
    one_in = ((1 / 8 + 1 / 7) / 2 + 1 / 7) / 2
    assert result["top"] == pytest.approx({"1": one_in, "3": 3 * one_in, "5": 5 * one_in, "10": 1, "15": 1, "50": 1})
    assert result["nll"] == pytest.approx(math.log(8 * 7 * 7) / 3)
    assert result["distance"] == pytest.approx((28 / 8 + 36 / 7 + 21 / 7) / 3)
    assert result["calibration_error"] == pytest.approx(0, abs=1e-7)
    assert result["coverage"] == pytest.approx({"50": (4 / 8 + 4 / 7 + 4 / 7) / 3, "90": 1})
    assert {stage: each["targets"] for stage, each in result["by_stage"].items()} == {"1": 1, "2": 1, "3": 1}
    assert result["by_piece"]["r"]["top"]["1"] == pytest.approx(1 / 7) and result["contact"] is None
    # As stage 2 begins, blue at 11 cannot see 0 to 8. As stage 3 does, red at 1 cannot see 4 to 11.
    assert result["per_move"]["targets"] == 2
    assert result["per_move"]["top"]["1"] == pytest.approx((1 / 9 + 1 / 8) / 2)


@given(st.lists(st.integers(0, 3), min_size=5, max_size=5).filter(any), st.integers(3, 7))
def test_ties_score_the_mean_over_every_order_of_the_hexes(weights, truth):
    scenario, weights = corridor(8), [0, 0, 0, *weights]
    game = game_of(scenario, [(1, 0, truth)])
    (outcome,) = score_view(Fixed(scenario, weights), scenario, game, "red", observe(scenario, game, "red"), "game")[
        -1:
    ]
    orders = [sorted(order, key=lambda hex: -weights[hex]) for order in itertools.permutations(range(3, 8))]
    if weights[truth]:
        for k in (1, 2, 3):
            assert hits(outcome, k) == pytest.approx(np.mean([truth in order[:k] for order in orders]))
    ahead = [sum(weights[hex] for hex in order[: order.index(truth)]) for order in orders]
    assert covered(outcome, 0.5) == pytest.approx(np.mean(np.array(ahead) < sum(weights) / 2))
    assert outcome["distance"] == pytest.approx(np.mean([abs(order[0] - truth) for order in orders]))


def test_which_pieces_are_targets():
    scenario = corridor()
    frames = [(1, 1, WAITING), (2, 1, 11), (3, 2, 11), (3, 2, WAITING), (4, 2, 11), (5, 3, 11), (5, 3, DESTROYED)]
    game = game_of(scenario, frames)
    view = observe(scenario, game, "red")

    def stages(marks):
        return game.stage[marks[:, 0] & (game.hexes[:, 1] == 11)].tolist()

    # Not before it arrives. One that leaves later in the stage is scored, and one that is destroyed in it is not.
    assert set(stages(targets(scenario, game, "red", view))) == {3}
    assert not targets(scenario, game, "red", view)[game.hexes[:, 1] < 0].any()
    assert stages(per_move_targets(scenario, game, "red", view)) == [3, 5]


def test_the_warm_up_is_not_scored(tmp_path):
    scenario = corridor(warm_up=2)
    dataset = stored(tmp_path / "d", scenario, [game_of(scenario, [(1, 1, 11), (1, 2, 11), (3, 3, 11)])])
    assert list(fogcast.evaluate(dataset, "uniform")[0]["by_stage"]) == ["3"]


def outcomes_of_100_games(log_loss=0.0):
    """100 targets a game, right in every other game."""
    outcomes = np.zeros(10_000, OUTCOME)
    outcomes["game"], outcomes["papers"], outcomes["tied"] = np.arange(10_000) // 100, True, 1
    outcomes["better"], outcomes["probability"] = outcomes["game"] % 2, np.exp(-outcomes["game"] / 10 - log_loss)
    return outcomes


def test_intervals_resample_whole_games_and_differences_are_paired():
    outcomes = outcomes_of_100_games()
    low, high = figures(outcomes, corridor(), resamples(100))["intervals"]["top"]["1"]
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05), abs=0.015)
    worse = outcomes_of_100_games(log_loss=1)
    assert figures(worse, corridor(), resamples(100), outcomes)["intervals"]["nll"] == pytest.approx([1, 1])


def test_intervals_include_the_seeds_as_students_t_does():
    seeds = np.stack([outcomes_of_100_games(log_loss) for log_loss in (1, 2, 3)])
    difference = figures(seeds, corridor(), resamples(100), outcomes_of_100_games())
    margin = 4.303 / math.sqrt(3)  # t's 97.5th percentile with two degrees of freedom, times the standard error
    assert difference["nll"] == pytest.approx(2)
    assert difference["intervals"]["nll"] == pytest.approx([2 - margin, 2 + margin], abs=0.04)
    seeds[0]["better"] = 0
    assert figures(seeds, corridor(), resamples(100))["intervals"]["top"]["1"] == [0, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked")
def test_workers_give_the_same_outcomes_in_the_same_order(small, small_games):
    entrants = [Entrant(fogcast.load_model(name, small).predictor) for name in ("last-seen", "uniform")]
    ids = small_games.ids()[:9]
    alone, together = (score_games(entrants, small, map(small_games.game, ids), "game", workers=n) for n in (1, 2))
    np.testing.assert_array_equal(alone, together)
    assert useful_workers([*entrants, Entrant(Fixed(small, []))], 1000) == 1


def test_counted_keeps_that_many_training_games(tmp_path):
    scenario = corridor()
    hexes = {"a": 9, "b": 10, "test": 9}
    games = [game_of(scenario, [(1, 0, 11), (2, 0, hex), (3, 0, hex)], id=name) for name, hex in hexes.items()]
    write_dataset(tmp_path / "d", scenario, games, "test", {"a": "train", "b": "train", "test": "test"})
    for counted, top in ((None, 0.5), (1, 1)):
        assert fogcast.evaluate(tmp_path / "d", "histogram", counted=counted)[0]["by_stage"]["3"]["top"]["1"] == top
    with pytest.raises(FogcastError, match="1 of these 2 games"):
        fogcast.evaluate(tmp_path / "d", "histogram", "train", counted=1)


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
