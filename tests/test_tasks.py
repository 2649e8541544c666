"""The exposure, win and action tasks; what `evaluate` writes; and users' own models on them."""

import csv
import itertools
import json
import math
from dataclasses import replace
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import fogcast
from fogcast import FogcastError
from fogcast.cli import app
from fogcast.dataset import write_dataset
from fogcast.evaluation.chances import EVENT, area_under_curve
from fogcast.evaluation.tables import Number, Table
from fogcast.render import charts
from support import corridor, game_of


def stored(path, scenario, test, train=()):
    splits = {game.id: "test" for game in test} | {game.id: "train" for game in train}
    write_dataset(path, scenario, [*test, *train], "test", splits)
    return path


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_exposure_worked_out_by_hand(tmp_path):
    scenario = corridor()
    game = game_of(scenario, [(1, 1, 11), (2, 1, 5), (3, 2, 5), (3, 3, 5), (3, 4, 5)])
    (result,) = fogcast.evaluate(stored(tmp_path / "d", scenario, [game]), "uniform", task="exposure")
    # Blue jumps to 5, which red at 1 does not see; of red's 9 possible hexes, 3 to 7 would. Red steps to 2, unseen: of
    # blue's 8, only 4 would see it. Red steps to 3, and is seen: of blue's 7, only 5 would. Then blue is in sight.
    assert result["targets"] == 3 and result["rate"] == pytest.approx(1 / 3)
    assert result["brier"] == pytest.approx(((5 / 9) ** 2 + (1 / 8) ** 2 + (6 / 7) ** 2) / 3)
    assert result["nll"] == pytest.approx(-math.log(4 / 9 * 7 / 8 * 1 / 7) / 3)
    assert result["auc"] == 0.5


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), st.booleans()), min_size=1, max_size=20))
def test_the_area_under_the_curve_is_the_share_of_pairs_in_order(cases):
    outcomes, taken = np.zeros(len(cases), EVENT), np.array([[2, 1, 3]])
    outcomes["game"], outcomes["chance"], outcomes["happened"] = zip(*cases)
    drawn = [case for case in cases for _ in range(taken[0, case[0]])]
    pairs = [(np.sign(yes[1] - no[1]) + 1) / 2 for yes, no in itertools.product(drawn, drawn) if yes[2] and not no[2]]
    assert area_under_curve(outcomes, taken) == (pytest.approx([np.mean(pairs)]) if pairs else None)


def test_win_worked_out_by_hand(tmp_path):
    scenario = corridor()
    game = game_of(scenario, [(1, 1, 11), (2, 1, 9)])
    train = [replace(game, id=f"t{n}", winner=winner) for n, winner in enumerate(["red", "red", "draw", None])]
    test = [replace(game, id=str(winner), winner=winner) for winner in ("red", "draw", None)]
    dataset = stored(tmp_path / "d", scenario, test, train)
    (result,) = fogcast.evaluate(dataset, "constant", task="win")
    # Two wins in two, with one more of each, is 3 in 4. Only the decided game is scored: two stages from two sides.
    assert (result["targets"], result["accuracy"], result["sight"]) == (4, 1, "game")
    assert result["nll"] == pytest.approx(-math.log(3 / 4)) and result["by_stage"]["2"]["targets"] == 2
    assert [(row["confidence"], row["hit_rate"]) for row in result["reliability"]] == [(0.25, 0), (0.75, 1)]
    with pytest.raises(FogcastError, match="none of these models uses"):
        fogcast.evaluate(dataset, "constant", task="win", history=dataset)
    with pytest.raises(FogcastError, match="counts them"):
        fogcast.evaluate(dataset, task="win", split="train")
    with pytest.raises(FogcastError, match="no answer to the win task; choose from belief"):
        fogcast.evaluate(dataset, "uniform", task="win")


def test_actions_worked_out_by_hand(tmp_path):
    scenario = corridor()
    game = game_of(scenario, [(1, 1, 11), (1, 2, 11), (1, 3, 11), (1, 2, 11)], id="scored")
    game = replace(game, scored=game.hexes[:, 0] > 0)
    dataset = stored(tmp_path / "d", scenario, [game], [replace(game, id="learnt")])
    repeat, counts = fogcast.evaluate(dataset, ["repeat", "counts"], task="action", export=tmp_path / "rows.csv")
    assert repeat["targets"] == 4 and repeat["top"]["1"] == 0.5 and counts["top"]["1"] == 1
    assert repeat["nll"] == pytest.approx(-(math.log(0.5) + math.log(0.5 / 14)) / 2)
    assert pl.read_csv(tmp_path / "rows.csv")["action"][:4].to_list() == ["move E", "move E", "move W", "none"]


@pytest.mark.parametrize("task", ["exposure", "win", "action"])
def test_the_default_model_answers_each_task_on_the_command_line(task, small_games, tmp_path):
    baseline = "repeat" if task == "action" else "constant"
    arguments = ["evaluate", small_games.path, "--task", task, "--split", "val", "--counted", 8]
    (alone,) = json.loads(command(*arguments, "--json", "--export", tmp_path / "rows.parquet"))
    assert alone["model"] == "belief" and len(pl.read_parquet(tmp_path / "rows.parquet")) == alone["targets"]
    plot = [] if task == "action" else ["--reliability", tmp_path / "r.svg"]
    printed = command(*arguments, "--model", baseline, "--model", "belief", "--table", tmp_path / "t.csv", *plot)
    first, second = pl.read_csv(tmp_path / "t.csv")["log loss"]
    assert second == pytest.approx(alone["nll"]) and f"{second - first:+.3f} [" in printed
    assert not plot or "<svg" in (tmp_path / "r.svg").read_text(encoding="utf-8")


def test_the_baselines_on_the_real_games(aagws):
    last_seen, histogram = fogcast.evaluate(aagws, ["last-seen", "histogram"], task="exposure")
    assert last_seen["targets"] == 14_193 and last_seen["rate"] == pytest.approx(0.108, abs=0.001)
    for result, expected in ((last_seen, (0.0693, 0.892, 0.228)), (histogram, (0.0570, 0.935, 0.182))):
        assert (result["brier"], result["auc"], result["nll"]) == pytest.approx(expected, abs=0.001)
    constant, logistic = fogcast.evaluate(aagws, ["constant", "logistic"], task="win")
    assert (constant["nll"], logistic["nll"], logistic["accuracy"]) == pytest.approx((0.665, 0.565, 0.688), abs=0.004)
    (counts,) = fogcast.evaluate(aagws, "counts", task="action")
    assert counts["targets"] == 16_468
    assert (counts["top"]["1"], counts["top"]["3"], counts["nll"]) == pytest.approx((0.584, 0.800, 1.63), abs=0.01)


def test_the_export_has_a_row_for_each_target_and_replaces_nothing(tmp_path):
    scenario, path = corridor(), tmp_path / "rows.csv"
    dataset = stored(tmp_path / "d", scenario, [game_of(scenario, [(1, 1, 11), (2, 1, 5)], id="=1+1")])
    (result,) = fogcast.evaluate(dataset, "uniform", export=path)
    red, blue = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    assert result["targets"] == 2 and (blue["side"], blue["piece"], blue["col"], blue["tied"]) == (
        "blue",
        "r",
        "1",
        "7",
    )
    assert red | {"model": "uniform", "game": "'=1+1", "side": "red", "stage": "1", "piece": "b"} == red
    assert [float(red[key]) for key in ("row", "col", "rank", "probability")] == [0, 11, 4.5, 1 / 8]
    assert fogcast.Dataset(dataset).game("=1+1").hexes[int(blue["frame"])].tolist() == [1, 5]
    with pytest.raises(FogcastError, match="already exists"):
        fogcast.evaluate(dataset, "uniform", export=path)
    with pytest.raises(FogcastError, match=r"\.csv or \.parquet"):
        fogcast.evaluate(dataset, "uniform", export=tmp_path / "rows.xlsx")


def test_a_users_text_stays_text_in_every_kind_of_table():
    table = Table(["model", "top-1"], [["=my_net|50% \\x", Number(-0.25, (-0.5, 0.125))], ["b", None]])
    assert table.csv() == "model,top-1,top-1 low,top-1 high\n'=my_net|50% \\x,-0.25,-0.5,0.125\nb,,,\n"
    assert r"=my\_net\textbar{}50\% \textbackslash{}x & $-0.250\ [-0.500, 0.125]$ \\" in table.latex()
    assert table.markdown().splitlines()[2] == r"| =my_net\|50% \\x | -0.250 [-0.500, 0.125] |"


def test_a_users_predictor_gets_the_history_without_asking(tmp_path, monkeypatch):
    import own_models

    monkeypatch.delattr(own_models.SameAsLastTime, "remembers")
    monkeypatch.delattr(own_models.NearObjectives, "remembers")
    scenario = corridor(objectives=(fogcast.game.Objective((0, 6)),))
    game = game_of(scenario, [(1, 0, 11), (2, 0, 9), (3, 0, 9)], red_player="ann", blue_player="bob")
    earlier, later = (replace(game, id=str(day), started=datetime(2020, 1, day)) for day in (1, 2))
    dataset = stored(tmp_path / "d", scenario, [later], [earlier])
    without, with_memory = fogcast.evaluate(dataset, "own_models:SameAsLastTime", history=dataset)
    assert with_memory["model"].endswith("+ memory") and (without["top"]["1"], with_memory["top"]["1"]) == (0, 1)


def test_a_model_has_one_colour_in_every_chart():
    line = charts.lines({"y": {name: ([1, 2], [1, 2]) for name in ("cnn-gru", "$mine", "elp-net")}}, "x").axes[0].lines
    points = {"general": {0: {"top1": 0.2}, 5: {"top1": 0.3}}}
    curve, level = charts.by_replays(points, {"elp-net (quick preset)": {"top1": 0.25}}).axes[0].lines
    assert level.get_color() == line[2].get_color() and len({each.get_color() for each in line}) == 3
    assert curve.get_xydata().tolist() == [[0, 0.2], [5, 0.3]] and list(level.get_ydata()) == [0.25, 0.25]
