"""The bots, and the arena that compares them."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from typer.testing import CliRunner

from fogcast import FogcastError
from fogcast.belief.baselines import LastSeen
from fogcast.board import Sight
from fogcast.cli import app
from fogcast.game import Objective, Piece, Weapon, observe
from fogcast.simulator import Greedy, Order, Scripted, Search, arena, play, random_scenario
from fogcast.simulator.bots.knowledge import Seen
from fogcast.simulator.bots.results import Result
from support import SMALL, board_of, corridor


class Idle:
    def order(self, observation, piece):
        return Order()


def rush(scenario):
    player = Idle()
    player.order = lambda observation, piece: Order(scenario.objectives[0].hex)
    return player


def test_greedy_drives_to_a_shot_from_beyond_the_enemys_range():
    pieces = Piece("r", "red", "tank", (0, 0), movement=4), Piece("b", "blue", "car", (0, 8))
    weapons = Weapon("tank", "car", range=6, hit=1), Weapon("car", "tank", range=5, hit=1)
    scenario = corridor(pieces=pieces, weapons=weapons, reach=20, stages=1)
    game = play(scenario, Greedy(scenario, "red", predictor=Seen(scenario)), Idle())
    assert game.hexes[-1].tolist() == [2, 8] and game.shots[:, 1:].tolist() == [[0, 1, 1]]


def test_search_sees_that_the_way_to_an_objective_is_under_fire_and_greedy_does_not():
    # The objective in the woods is out of the gun's sight, but the three hexes before it are not.
    pieces = Piece("r", "red", "tank", (0, 0), movement=6, value=100), Piece("b", "blue", "gun", (4, 2), movement=0)
    scenario = corridor(
        board=board_of(["w...w", ".....", ".....", ".....", "....."]),
        pieces=pieces,
        objectives=(Objective((0, 4), 10),),
        weapons=(Weapon("gun", "tank", range=18, hit=1, losses=(0, 0, 1)),),
        sights={"game": Sight(ranges={"vehicle": 6})},
        stages=1,
    )
    greedy, search = (play(scenario, bot(scenario, "red", 0, Seen(scenario)), Idle()) for bot in (Greedy, Search))
    assert (greedy.hexes[:, 0] != 0).any() and (search.hexes[:, 0] == 0).all()


@settings(max_examples=12)
@given(seed=st.integers(0, 10**6))
def test_search_acts_on_its_observations_alone(seed):
    """Shown the same observations, with no game behind them, it gives the same orders."""
    scenario, calls = random_scenario(seed, size=15, pieces=(2, 5), stages=5), []

    class Noted(Search):
        def watch(self, observation):
            calls.append((observation, None, None))
            super().watch(observation)

        def order(self, observation, piece):
            calls.append((observation, piece, super().order(observation, piece)))
            return calls[-1][2]

    game = play(scenario, Noted(scenario, "red", seed, LastSeen(scenario), 100), Scripted(scenario, "blue"), seed)
    replayed, again = (
        iter(observe(scenario, game, "red").observations),
        Search(scenario, "red", seed, LastSeen(scenario), 100),
    )
    for observation, piece, order in calls:
        if piece is None:
            again.watch(next(replayed))
        else:
            assert again.order(observation, piece) == order


@pytest.mark.parametrize("knows", ["seen", "last-seen", "belief", "truth"])
def test_search_beats_a_player_that_does_nothing(small, knows):
    assert arena(small, "search", Idle, 2, red_knows=knows).win_rate == 1


def test_the_players_take_each_colour_in_turn():
    scenario = corridor(objectives=(Objective((0, 2)),), stages=2)  # only red can get there
    result = arena(scenario, rush, Idle, 5, workers=1)
    assert (result.won, result.drawn, result.lost, result.win_rate, result.margin) == (3, 2, 0, 0.8, 30)


def test_a_player_against_itself_comes_out_even_on_any_number_of_workers(small):
    even = arena(small, "scripted", "scripted", 8, workers=1)
    assert (even.win_rate, even.margin) == (0.5, 0)
    alone, shared = (arena(None, "hunter", "camper", 6, random_maps=True, workers=workers) for workers in (1, 2))
    assert alone == shared and alone.margin != 0


def test_intervals_count_a_pair_of_like_games_once():
    margins = np.array([30.0, 10, -20, 5, 40, -10, 15, 25, 20, 35])
    result = Result.of(np.repeat(margins, 2))
    assert result.margin_interval == pytest.approx(stats.ttest_1samp(margins, 0).confidence_interval())
    assert result.win_rate_interval == pytest.approx(stats.binomtest(8, 10).proportion_ci(method="wilson"))
    assert Result.of([3.0]).margin_interval is None


def test_the_command_takes_a_players_own_module(tmp_path, monkeypatch):
    source = "from fogcast.simulator import Order\nclass Idle:\n    def order(self, *_):\n        return Order()\n"
    (tmp_path / "idle_player.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    command = [
        "arena",
        str(SMALL),
        "--red",
        "idle_player:Idle",
        "--blue",
        "greedy",
        "--blue-knows",
        "truth",
        "--games",
        "2",
    ]
    report = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert (report["win_rate"], report["games"], report["cheating"]) == (0, 2, True)
    assert "greedy with the truth (cheating): won 0, drew 0, lost 2" in CliRunner().invoke(app, command).stdout


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"red": "serch"}, "did you mean 'search'"),
        ({"red": "nowhere:Bot"}, "cannot load nowhere:Bot"),
        ({"red": "math:pi"}, "must be a class or function"),
        ({"red": "math:sqrt"}, "needs no arguments but"),
        ({"red": "os:getcwd"}, "has no `order` method"),
        ({"red_knows": "all"}, "unknown knowledge"),
        ({"blue_knows": "truth"}, "scripted takes no predictor"),
        ({"random_maps": True}, "not both"),
    ],
)
def test_a_bad_request_is_explained(small, changes, message):
    with pytest.raises(FogcastError, match=message):
        arena(small, games=2, **changes)
