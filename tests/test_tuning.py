"""Training `belief`, and opening what was saved."""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

import fogcast
from fogcast import FogcastError
from fogcast.dataset import write_dataset
from fogcast.model.network import forward
from fogcast.registry.choice import SHIPPED
from fogcast.registry.saved import ModelManifest
from fogcast.registry.settings import BeliefSettings
from fogcast.training import general, lessons, loop, tuning
from fogcast.training.examples import COMPONENT_SCALE, joined, play_through
from fogcast.training.trimming import without
from support import run

BRIEF = {"steps": 4, "validation_games": 1}


@pytest.fixture(scope="module")
def few(small, tmp_path_factory):
    path, games = tmp_path_factory.mktemp("few") / "games", list(fogcast.simulate(small, 5, seed=7, workers=1))
    write_dataset(
        path, small, games, "simulator", splits=dict(zip((game.id for game in games), ["val", *["train"] * 4]))
    )
    return fogcast.Dataset(path)


def weights_of(folder):
    return load_file(folder / "weights.safetensors")


def test_pytorch_on_a_batch_gives_what_numpy_gives_move_by_move(small, few):
    predictor, rng = fogcast.load_model("general", small, few).predictor, np.random.default_rng(0)
    examples = play_through(predictor, next(few.games("val")), "red", "game", [], BeliefSettings(), rng)

    def exact(inputs):
        return inputs._replace(
            components=inputs.components.astype("f4") / COMPONENT_SCALE, hints=inputs.hints.astype("f4")
        )

    assert any((each.inputs.mate_row >= 0).any() for each in examples[1:])
    apart = np.vstack([predictor.network(exact(each.inputs))[0] for each in examples])
    batch = exact(joined(examples).inputs)
    weights = {name: torch.tensor(array) for name, array in predictor.network.weights.items()}
    among, beyond = forward(torch, weights, predictor.design.blocks, type(batch)(*map(torch.from_numpy, batch)))
    np.testing.assert_allclose(among.numpy() * batch.miss, apart * batch.miss, atol=1e-5)
    np.testing.assert_allclose((among.numpy() * batch.miss).sum(axis=1) + beyond.numpy(), 1, atol=1e-5)


@pytest.mark.parametrize(("losses", "kept"), [([2.0, 2.1], True), ([2.0, 1.9], False)])
def test_general_is_kept_unless_tuning_beats_it(few, tmp_path, monkeypatch, losses, kept):
    figures = iter(losses)
    monkeypatch.setattr(tuning.TuningTask, "validate", lambda task: {"nll": next(figures)})
    manifest = fogcast.train(few, "belief", tmp_path / "run", settings=BRIEF)
    same = np.array_equal(*(weights_of(folder)["first.weight"] for folder in (tmp_path / "run", SHIPPED / "general")))
    assert (same, manifest.best_step) == (kept, 0 if kept else 4)


def test_another_shape_is_trained_from_scratch_and_learns(few, tmp_path):
    settings = {"width": 8, "blocks": 1, "candidates": 16, "plans": False, "steps": 40, "validations": 4}
    manifest = fogcast.train(few, "belief", tmp_path / "run", settings=settings)
    assert manifest.history[0]["step"] == 10 and manifest.history[-1]["train_loss"] < manifest.history[0]["train_loss"]
    design = fogcast.load_model(tmp_path / "run", few.scenario).predictor.network.design
    assert (design.width, design.candidates, design.switched_off) == (8, 16, ("plans",))


def test_adapting_counts_each_game_once(few, small_games, tmp_path):
    fogcast.train(few, "belief", tmp_path / "first", settings=BRIEF)
    fogcast.train(few, None, tmp_path / "again", settings=BRIEF, start_from=str(tmp_path / "first"))
    for dataset, games in ((None, 4), (few, 4), (small_games, 4 + len(small_games.ids("train")))):
        model = fogcast.load_model(tmp_path / "again", few.scenario, dataset)
        assert model.counted == model.predictor.counts["red"].games == games


def interrupted(monkeypatch, at, train):
    step = loop.Trainer.step

    def dying(trainer, number):
        if number == at:
            raise KeyboardInterrupt
        return step(trainer, number)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop.Trainer, "step", dying)
        patch.setattr(loop, "SAVE_SECONDS", 0)
        patch.setattr(loop, "SAVE_RATIO", 0)
        train()


def test_tuning_resumes_exactly(few, tmp_path, monkeypatch):
    def train(name):
        return fogcast.train(few, "belief", tmp_path / name, settings={"epochs": 2, "batch": 40}, resume=True)

    monkeypatch.setattr(tuning.TuningTask, "validate", lambda task: {})
    whole = train("whole")
    interrupted(monkeypatch, whole.best_step - 1, lambda: train("broken"))
    assert train("broken").digests["weights.safetensors"] == whole.digests["weights.safetensors"]


def test_training_general_resumes_exactly(tmp_path, monkeypatch):
    def tiny(seed):
        scenario = fogcast.simulator.random_scenario(seed, size=15, pieces=2, stages=6)
        games = list(fogcast.simulate(scenario, 3, seed, workers=1))
        return lessons.Lesson(scenario, games[:2], games[2:], (0, 1))

    def train(name):
        general.train_general(tmp_path / name, BeliefSettings(epochs=2, batch=200, width=8), scenarios_a_round=1)
        return ModelManifest.read(tmp_path / name)

    monkeypatch.setattr(lessons, "lesson_of", tiny)
    monkeypatch.setattr(lessons, "WORKERS", 1)
    monkeypatch.setattr(general.GeneralTask, "validate", lambda task: {})
    interrupted(monkeypatch, 3, lambda: train("broken"))
    whole = train("whole")
    assert train("broken").digests == whole.digests and whole.fingerprint is None and not whole.learnt_from


def test_a_finished_run_without_its_checkpoint_is_not_trained_over(small_games, small_run, tmp_path):
    folder = shutil.copytree(small_run, tmp_path / "run")
    (folder / "checkpoint.safetensors").unlink()
    with pytest.raises(FogcastError, match="finished model but no checkpoint"):
        fogcast.train(small_games, "belief", folder, resume=True)
    assert (folder / "weights.safetensors").read_bytes() == (small_run / "weights.safetensors").read_bytes()


def changed_manifest(small_run, folder, **changes):
    shutil.copytree(small_run, folder)
    (folder / "manifest.json").write_text(json.dumps(json.loads((small_run / "manifest.json").read_text()) | changes))
    return folder


def test_opening_a_model_runs_no_code_unasked(small_games, small_run, tmp_path):
    folder = changed_manifest(small_run, tmp_path / "gift", model="gift.net:Net", settings={})
    (folder / "net.py").write_text("open('ran', 'w').close()")
    command = "engine", "--scenario", small_games.path, "--model", "gift"
    assert "--trust-code" in run(*command, ok=False, cwd=tmp_path).stderr and not (tmp_path / "ran").exists()
    run(*command, "--trust-code", ok=False, cwd=tmp_path)
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["manifest.json", "weights.safetensors", "counts.npz"])
def test_a_model_reads_no_file_outside_its_folder(small, small_run, tmp_path, name):
    folder = shutil.copytree(small_run, tmp_path / "run")
    (folder / name).unlink()
    (folder / name).symlink_to(small_run / name)
    with pytest.raises(FogcastError, match="outside the model's folder"):
        fogcast.load_model(folder, small)


@pytest.mark.parametrize("name", ["weights.safetensors", "counts.npz"])
def test_files_of_two_models_do_not_load_together(few, small_run, tmp_path, name):
    fogcast.train(few, "belief", tmp_path / "run", settings=BRIEF | {"width": 8})
    shutil.copy(small_run / name, tmp_path / "run")
    with pytest.raises(FogcastError, match="of another model"):
        fogcast.load_model(tmp_path / "run", few.scenario)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"colour": 1}, "colour: unknown key"),
        ({"rules": {"pul": 1}}, "rules.pul"),
        ({"settings": {"widht": 1}}, "widht"),
    ],
)
def test_an_unknown_key_in_a_manifest_is_named(small, small_run, tmp_path, changes, message):
    with pytest.raises(FogcastError, match=message):
        fogcast.load_model(changed_manifest(small_run, tmp_path / "run", **changes), small)


def test_dropping_inputs_is_the_same_as_setting_them_to_zero(small, few):
    predictor, rng = fogcast.load_model("general", small, few).predictor, np.random.default_rng(0)
    design, example = (
        predictor.design,
        play_through(predictor, next(few.games("val")), "red", "game", [], BeliefSettings(), rng)[2],
    )
    inputs = example.inputs._replace(components=example.inputs.components.astype("f4") / COMPONENT_SCALE)
    places = {"components": list(design.guesses).index("plan"), "hints": design.ground.index("road")}
    places["facts"] = places["hints"]
    fewer = inputs._replace(**{name: np.delete(getattr(inputs, name), row, 0) for name, row in places.items()})
    assert inputs.components[places["components"]].any()
    for name, row in places.items():
        getattr(inputs, name)[row] = 0
    np.testing.assert_allclose(
        without(predictor.network, ("plan", "road"))(fewer)[0], predictor.network(inputs)[0], atol=1e-5
    )
