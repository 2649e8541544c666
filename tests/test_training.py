import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import fogcast
from fogcast import FogcastError
from fogcast.dataset import write_dataset
from fogcast.networks.settings import PAPERS
from fogcast.registry.settings import settings_for
from fogcast.training import loop
from support import ROOT, corridor, game_of, run


def test_the_best_checkpoint_is_kept_and_curves_are_written(small_games, tmp_path, monkeypatch):
    weights, scores = [], iter([0.1, 0.5, 0.2])

    def validate(task):
        weights.append(loop.snapshot(task.network))
        return {"top1": next(scores)}

    monkeypatch.setattr("fogcast.training.windows.WindowTask.validate", validate)
    manifest = fogcast.train(
        small_games, "cnn-gru", tmp_path / "run", settings={"steps": 6, "validations": 3, "batch": 4}
    )
    assert manifest.best_step == 4
    torch.testing.assert_close(load_file(tmp_path / "run" / "weights.safetensors"), weights[1])
    assert len(EventAccumulator(str(tmp_path / "run" / "curves")).Reload().Scalars("train/loss")) == 6


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(small_games, tmp_path, monkeypatch):
    model, settings = "elp-net", {"steps": 14, "validations": 2, "batch": 4, "validation_games": 1}
    whole = fogcast.train(small_games, model, tmp_path / "whole", settings=settings)
    step, taken = loop.Trainer.step, []

    def dying(trainer, number):
        taken.append(number)
        if len(taken) == 11:
            raise KeyboardInterrupt
        return step(trainer, number)

    monkeypatch.setattr(loop.Trainer, "step", dying)
    monkeypatch.setattr(loop, "SAVE_SECONDS", 0)
    monkeypatch.setattr(loop, "SAVE_RATIO", 0)
    with pytest.raises(KeyboardInterrupt):
        fogcast.train(small_games, model, tmp_path / "broken", settings=settings)
    with pytest.raises(FogcastError, match="not finished"):
        fogcast.load_model(tmp_path / "broken", small_games.scenario)
    with pytest.raises(FogcastError, match="seed=0, not 1"):
        fogcast.train(small_games, model, tmp_path / "broken", settings=settings, seed=1, resume=True)
    resumed = fogcast.train(small_games, model, tmp_path / "broken", settings=settings, resume=True)
    assert taken[11] >= 8
    assert [entry | {"seconds": 0} for entry in resumed.history] == [entry | {"seconds": 0} for entry in whole.history]
    assert (tmp_path / "broken" / "weights.safetensors").read_bytes() == (
        tmp_path / "whole" / "weights.safetensors"
    ).read_bytes()


def test_a_run_is_not_overwritten_and_settings_are_checked(small_games, small_run, tmp_path):
    with pytest.raises(FogcastError, match="--resume"):
        fogcast.train(small_games, "belief", small_run)
    with pytest.raises(FogcastError, match="no checkpoint"):
        fogcast.train(small_games, "belief", small_games.path, resume=True)
    with pytest.raises(FogcastError, match="did you mean 'width'"):
        fogcast.train(small_games, "belief", tmp_path / "run", settings={"widht": 3})
    with pytest.raises(FogcastError, match="batch"):
        settings_for("cnn-gru", changes={"batch": 0})


@pytest.mark.parametrize("name", PAPERS)
def test_each_paper_preset_takes_steps(name, tmp_path):
    """At the papers' widths, on a board small enough for a test; `benchmarks/` steps them on the real one."""
    from accelerate import Accelerator

    from fogcast.training.windows import WindowTask

    scenario = corridor()
    write_dataset(tmp_path / "d", scenario, [game_of(scenario, [(1, 1, 11), (2, 1, 9), (3, 2, 9)])], "test")
    torch.manual_seed(0)
    settings = settings_for(name, "paper", {"batch": 4, "learning_rate": 1e-4})
    trainer = loop.Trainer(WindowTask(name, fogcast.Dataset(tmp_path / "d"), settings, 0), Accelerator(cpu=True))
    losses = [trainer.step(0)[0] for _ in range(3)]
    assert losses[2] < losses[0]


def test_two_processes_train_as_one_does(small_games, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    arguments = [
        "train",
        small_games.path,
        "--model",
        "own_models:StageNet",
        "--steps",
        30,
        "--set",
        "width=8",
        "--set",
        "precision=float32",
    ]
    launcher = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes=2",
        "--main_process_ip=127.0.0.1",
        f"--main_process_port={port}",
    ]
    subprocess.run(
        [*launcher, "-m", "fogcast", *map(str, arguments), "--out", tmp_path / "two"],
        check=True,
        cwd=ROOT / "examples",
        timeout=300,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else None,
    )
    run(*arguments, "--out", tmp_path / "one", cwd=ROOT / "examples")
    one, two = (load_file(tmp_path / name / "weights.safetensors") for name in ("one", "two"))
    assert one["layers.0.weight"].shape[0] == 8 and len(list((tmp_path / "two" / "curves").iterdir())) == 1
    torch.testing.assert_close(one, two, atol=1e-4, rtol=0)


def test_a_saved_model_can_name_no_code_but_a_network(small, small_run, tmp_path):
    shutil.copytree(small_run, tmp_path, dirs_exist_ok=True)
    manifest = json.loads((small_run / "manifest.json").read_text()) | {"model": "os:getcwd", "settings": {}}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(FogcastError, match="not a subclass"):
        fogcast.load_model(tmp_path, small, trust_code=True)
