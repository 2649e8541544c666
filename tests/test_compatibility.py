"""What the first format version wrote must open in every later release. Never rewrite `data/v1`."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import fogcast
from fogcast import FogcastError
from fogcast.dataset import write_dataset
from fogcast.model.counts import Counts
from support import ROOT

V1 = ROOT / "tests" / "data" / "v1"
EXPECTED = json.loads((V1 / "expected.json").read_text(encoding="utf-8"))


def test_the_dataset_opens_whole():
    dataset = fogcast.Dataset(V1 / "dataset")
    assert dataset.scenario.fingerprint == EXPECTED["fingerprint"]
    sums = {
        game.id: [int(np.sum(each)) for each in (game.hexes, game.attributes, game.holders, game.shots)]
        for game in dataset.games()
    }
    assert sums == EXPECTED["sums"]


@pytest.mark.parametrize(("model", "better_by"), [("belief", 0.5), ("cnn-gru", 0.001)])
def test_a_saved_model_scores_as_it_did_or_better(model, better_by):
    files = {path: path.read_bytes() for path in (V1 / model).iterdir()}
    nll = fogcast.evaluate(V1 / "dataset", str(V1 / model))[0]["nll"]
    assert EXPECTED[model] - better_by < nll < EXPECTED[model] + 0.001
    assert files == {path: path.read_bytes() for path in (V1 / model).iterdir()}


def test_it_keeps_its_counts_and_its_guard(built_in):
    assert fogcast.load_model(V1 / "belief", built_in).predictor.counts["blue"].games == 5
    with pytest.raises(FogcastError, match="learnt from 5 of these"):
        fogcast.evaluate(V1 / "dataset", str(V1 / "belief"), split="train")


@pytest.mark.parametrize("counted", [0, 3])
def test_it_refuses_to_count_a_number_of_games(counted):
    with pytest.raises(FogcastError, match=r"counted: .* format 1, which uses its own counts alone"):
        fogcast.evaluate(V1 / "dataset", str(V1 / "belief"), counted=counted)


def test_it_can_be_adapted(built_in, tmp_path):
    write_dataset(tmp_path / "games", built_in, fogcast.simulate(built_in, 2, seed=9), "simulator")
    fogcast.train(tmp_path / "games", None, tmp_path / "run", settings={"steps": 2}, start_from=str(V1 / "belief"))
    assert fogcast.load_model(tmp_path / "run", built_in).counted == 5 + len(
        fogcast.Dataset(tmp_path / "games").ids("train")
    )


@pytest.mark.parametrize("name", ["weights.safetensors", "priors.npz"])
def test_its_files_do_not_load_with_another_models(built_in, tmp_path, name):
    folder = shutil.copytree(V1 / "belief", tmp_path / "model")
    if name == "priors.npz":
        np.savez(folder / name, **Counts.of(built_in, fogcast.simulate(built_in, 2)).arrays())
    else:
        save_file({key: array + 1 for key, array in load_file(folder / name).items()}, folder / name)
    with pytest.raises(FogcastError, match="of another model"):
        fogcast.load_model(folder, built_in)


def test_the_model_that_the_first_release_shipped_scores_as_it_did(aagws, tmp_path):
    """It holds counts of real games, so it is taken from the history. 0.1.0 gave 2.425 on the validation games."""
    for name in ("manifest.json", "weights.safetensors", "priors.npz", "model.onnx"):
        command = ["git", "show", f"015510e:src/fogcast/models/shipped/aagws/{name}"]
        shown = subprocess.run(command, cwd=ROOT, capture_output=True)
        if shown.returncode:
            pytest.skip("this copy of the project has no history")
        (tmp_path / name).write_bytes(shown.stdout)
    assert fogcast.evaluate(aagws, str(tmp_path), split="val")[0]["nll"] == pytest.approx(2.425, abs=0.02)


def test_a_newer_model_is_refused(tmp_path, built_in):
    folder = shutil.copytree(V1 / "belief", tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"version": 3}))
    with pytest.raises(FogcastError, match="version 3 is newer"):
        fogcast.load_model(folder, built_in)
