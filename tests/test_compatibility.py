"""What the first format version wrote must open in every later release. Never rewrite `data/v1`."""

import json
import shutil

import numpy as np
import pytest

import fogcast
from fogcast import FogcastError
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


@pytest.mark.parametrize("model", ["belief", "cnn-gru"])
def test_a_saved_model_gives_the_figures_that_it_gave(model):
    assert fogcast.evaluate(V1 / "dataset", str(V1 / model))[0]["nll"] == pytest.approx(EXPECTED[model], abs=1e-3)


def test_a_newer_model_is_refused(tmp_path, built_in):
    folder = shutil.copytree(V1 / "belief", tmp_path / "model")
    (folder / "manifest.json").write_text(
        json.dumps(json.loads((folder / "manifest.json").read_text()) | {"version": 2})
    )
    with pytest.raises(FogcastError, match="version 2 is newer"):
        fogcast.load_model(folder, built_in)
