import json
import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest

import fogcast
from commands import command
from fogcast.dataset import write_dataset
from support import SMALL

WITHOUT = "import sys; sys.modules.update(dict.fromkeys({!r})); from fogcast.cli import main; main()"


def run_without(modules, *arguments, **options):
    """As if `modules` were not installed."""
    return subprocess.run(
        [sys.executable, "-c", WITHOUT.format(modules), *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        **options,
    )


def test_light_commands_import_nothing_heavy(small_games):
    assert "predict" in run_without(["numpy", "polars", "torch", "matplotlib"], "--help").stdout
    done = run_without(["torch", "matplotlib", "scipy"], "data", "info", small_games.path, "--json")
    assert json.loads(done.stdout)["games"] == 40, done.stderr


def test_the_demo_and_the_engine_need_no_pytorch_and_train_says_how_to_get_it(small_games, tmp_path):
    done = run_without(["torch"], "demo", "--no-open", "--out", tmp_path / "demo.html")
    assert "simulated" in done.stdout and "\nbelief, no replays " in done.stdout and "\nlast-seen " in done.stdout, (
        done.stderr
    )
    assert (tmp_path / "demo.html").read_text(encoding="utf-8").startswith("<!doctype html>")
    assert (
        json.loads(run_without(["torch", "matplotlib"], "engine", input='{"op": "version"}').stdout)["model"]
        == "belief"
    )
    assert '".[train]"' in run_without(["torch"], "train", small_games.path, "--out", tmp_path / "run").stderr


def test_simulate_list_and_evaluate(tmp_path):
    command("simulate", SMALL, "--games", 8, "--out", tmp_path / "d")
    assert "simulated-0-00007" in command("data", "games", tmp_path / "d")
    first, second = json.loads(command("evaluate", tmp_path / "d", "--model", "uniform", "--model", "rules", "--json"))
    assert second["difference"]["nll"] == pytest.approx(second["nll"] - first["nll"]) and first["sight"] == "game"
    text = command(
        "evaluate", tmp_path / "d", "--model", "uniform", "--model", "rules", "--reliability", tmp_path / "r.png"
    )
    assert (
        f"{second['nll']:.3f}" in text and "Paired differences from uniform" in text and (tmp_path / "r.png").exists()
    )
    assert {"belief", "elp-net", "rules"} <= {each["name"] for each in json.loads(command("models", "--json"))}


def test_predict_draws_and_exports_and_overwrites_nothing_unasked(small, tmp_path):
    game = replace(next(fogcast.simulate(small, 1)), id="=1+1\x1b[2J")
    write_dataset(tmp_path / "d", small, [game], "test")
    base = ["predict", tmp_path / "d", "--game", "=1", "--side", "BLUE"]
    printed = command(
        *base, "--frame", 20, "--png", tmp_path / "a.png", "--strip", tmp_path / "b.png", "--export", tmp_path / "a.csv"
    )
    table = pl.read_csv(tmp_path / "a.csv")
    assert (
        set(table["game"]) == {"'" + game.id} and f"{table['probability'][0]:.1%}" in printed and "\x1b" not in printed
    )
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("a.png", "b.png"))
    assert "already exists" in command(*base, "--png", tmp_path / "a.png", ok=False)
    command(*base, "--png", tmp_path / "a.png", "--force", "--frame", 20)
    command(*base, "--export", tmp_path / "a.parquet")
    every = pl.read_parquet(tmp_path / "a.parquet")
    assert every["game"][0] == game.id and every.filter(frame=20)["row"].to_list() == table["row"].to_list()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("data info nowhere", "no such dataset"),
        ("data info aagws", "fogcast data get aagws"),
        ("evaluate {} --model histgram", "did you mean 'histogram'"),
        ("evaluate {} --model cnn-gru", "must be trained first"),
        ("evaluate {} --model no.such:thing", "cannot load"),
        ("evaluate {} --sight published", "unknown sight"),
        ("predict {} --game 0 --frame 9999", "frames are 0 to"),
        ("train {} --out r --set width", "KEY=VALUE"),
        ("scenario show --from 99,0 --png s.png", "off the 32 x 42"),
    ],
)
def test_mistakes_get_a_message(arguments, message, small_games, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in command(*(each.format(small_games.path) for each in arguments.split()), ok=False)
    assert not list(tmp_path.iterdir())
