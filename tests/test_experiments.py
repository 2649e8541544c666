"""`experiment` and `reproduce`."""

import json

import numpy as np
import polars as pl
import pytest

import fogcast
from fogcast import FogcastError
from fogcast.dataset import write_dataset
from fogcast.workflows import kept
from fogcast.workflows.claims import verdict
from fogcast.workflows.experiment import experiment, in_folds
from fogcast.workflows.reproduce import reproduce
from test_tasks import command

PREDICTOR = """
import numpy as np, fogcast

class Mine:
    def __init__(self, scenario, games=(), seed=0, sharpness=0):
        self.scenario, self.ids = scenario, [game.id for game in games]
        self.weights = np.random.default_rng(seed).random(scenario.board.size) ** sharpness
        MADE.append(self)
    def start(self, side, sight="game", history=()):
        return side, None
    def update(self, state, observation):
        return state[0], observation
    def belief(self, state):
        enemies = len(self.scenario.rosters["blue" if state[0] == "red" else "red"])
        return fogcast.Belief(self.scenario, *state, np.tile(self.weights, (enemies, 1)))
MADE = []
"""


@pytest.fixture(scope="module")
def few_games(small, small_games, tmp_path_factory):
    path, ids = tmp_path_factory.mktemp("few") / "games", small_games.ids()[:7]
    splits = dict(zip(ids, ["train"] * 4 + ["val"] + ["test"] * 2))
    write_dataset(path, small, small_games.read(ids), "simulator", splits)
    return fogcast.Dataset(path)


def test_folds_hold_each_game_out_once_and_no_test_game(small_games):
    folds, before = in_folds(small_games, 4), small_games.ids("test")
    held_out = [game for fold in folds for game in fold.ids("test")]
    assert sorted(held_out) == sorted(small_games.ids("train") + small_games.ids("val"))
    assert all(set(fold.ids()) == set(held_out) for fold in folds) and small_games.ids("test") == before
    assert np.ptp([len(fold.ids("test")) for fold in folds]) <= 1


def test_an_experiment_is_the_mean_of_its_runs_and_trains_each_once(few_games, tmp_path, monkeypatch):
    trained, train = [], kept.train
    monkeypatch.setattr(kept, "train", lambda *given, **named: trained.append(given[-1]) or train(*given, **named))
    arguments = ["experiment", few_games.path, "--out", tmp_path, "--set", "steps=3", "--set", "validations=1"]
    arguments += ["--model", "histogram", "--model", "own_models:StageNet width=4"]
    assert "over games and seeds" not in command(*arguments, "--seeds", 1)
    counted, network = json.loads(command(*arguments, "--seeds", 2, "--json"))
    assert trained == [0, 1] and (counted["seeds"], network["seeds"]) == (1, 2)
    each = fogcast.evaluate(few_games, sorted((tmp_path / "runs").iterdir()), trust_code=True)
    assert each[0]["nll"] != each[1]["nll"] and network["nll"] == pytest.approx((each[0]["nll"] + each[1]["nll"]) / 2)
    assert network["difference"]["nll"] == pytest.approx(network["nll"] - counted["nll"])
    assert pl.read_csv(tmp_path / "results.csv")["log loss"][1] == network["nll"]
    assert r"own\_models:StageNet width=4" in (tmp_path / "results.tex").read_text(encoding="utf-8")


def test_a_users_predictor_over_folds_and_seeds_is_scored_anew_when_its_code_changes(few_games, tmp_path, monkeypatch):
    (tmp_path / "my_predictor.py").write_text(PREDICTOR)
    monkeypatch.syspath_prepend(tmp_path)
    from my_predictor import MADE

    def run():
        return experiment(few_games, [("my_predictor:Mine", {"sharpness": 1})], tmp_path / "out", seeds=2, folds=2)

    (result,) = run()
    assert (result["games"], result["seeds"], result["folds"]) == (5, 2, 2)
    assert [made.ids for made in MADE] == [fold.ids("train") for fold in in_folds(few_games, 2)] * 2
    assert run() == [result] and len(MADE) == 4
    (tmp_path / "my_predictor.py").write_text(PREDICTOR + "# changed")
    run()
    assert len(MADE) == 8


@pytest.mark.parametrize(
    ("models", "more", "message"),
    [
        (["cnn-gru", "histgram"], {}, "did you mean 'histogram'"),
        (["cnn-gru", ("rules", {"width": 3})], {}, "no setting 'width'"),
        (["rules"], {"settings": {"steps": 3}}, "none of these models"),
        (["cnn-gru"], {"task": "win"}, "no head for the win task"),
        ([object()], {}, "module:name"),
        (["rules", "rules"], {}, "only once"),
        (["rules"], {"folds": 9}, "from 2 to 5"),
    ],
)
def test_a_bad_experiment_is_refused_before_any_work(models, more, message, few_games, tmp_path):
    with pytest.raises(FogcastError, match=message):
        experiment(few_games, models, tmp_path / "out", **more)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("low", "high", "size", "games", "seeds", "steps", "expected"),
    [
        (0.01, 0.03, 0, 70, 3, 1000, "holds"),
        (-0.01, 0.03, 0, 70, 3, 1000, "no clear difference"),
        (-0.03, -0.01, 0, 70, 3, 1000, "does not hold"),
        (0.01, 0.03, 0.064, 70, 3, 1000, "does not hold"),
        (0.01, 0.03, 0, 2, 3, 1000, "no verdict: fewer than 20 test games"),
        (0.01, 0.03, 0, 70, 3, 12, "no verdict: fewer than 500 steps"),
        (0.01, 0.03, 0, 70, 1, 1000, "no verdict: one seed"),
    ],
)
def test_a_verdict_needs_evidence(low, high, size, games, seeds, steps, expected):
    assert verdict(low, high, size, games, seeds, steps) == expected


def test_reproduce_states_what_it_ran_and_resumes(few_games, tmp_path, monkeypatch):
    settings = {"steps": 2, "validations": 1}
    with monkeypatch.context() as patch:
        patch.setattr("fogcast.workflows.report.write_report", lambda *given: None)
        reproduce(few_games, tmp_path, only=["elp-net"], settings=settings, seed=5, seeds=2)
    trained = (tmp_path / "runs" / "elp-net" / "manifest.json").stat().st_mtime_ns
    path = reproduce(few_games, tmp_path, only=["elp-net", "elp-net-base"], settings=settings, seed=5)
    assert (tmp_path / "runs" / "elp-net" / "manifest.json").stat().st_mtime_ns == trained
    report = path.read_text(encoding="utf-8")
    for stated in ("steps=2 validations=1", "| elp-net | 5, 6 |", "| elp-net-base | 5 |", "games (", "2 test games"):
        assert stated in report
    runs = fogcast.evaluate(few_games, [tmp_path / "runs" / name for name in ("elp-net", "elp-net-seed6")])
    table = pl.read_csv(tmp_path / "tables" / "models.csv").filter(model="elp-net")
    assert table["log loss"].item() == pytest.approx(np.mean([run["nll"] for run in runs]))
    assert pl.read_csv(tmp_path / "tables" / "claims.csv")["verdict"].to_list() == [
        "no verdict: fewer than 20 test games"
    ]
    assert (tmp_path / "ablation.pdf").read_bytes().startswith(b"%PDF") and (tmp_path / "elp-net-graph.png").exists()
    with pytest.raises(FogcastError, match="was begun with"):
        reproduce(few_games, tmp_path, "paper")
