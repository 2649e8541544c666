"""Values of the wrong type or size, and a full disk, get a message that names the cause."""

import json
import shutil

import pytest

from commands import command
from fogcast import FogcastError, Tracker, load_model
from fogcast.registry.choice import SHIPPED
from support import ROOT
from test_importing import no_room

GENERAL, FIRST = SHIPPED / "general", ROOT / "tests" / "data" / "v1" / "belief"


@pytest.mark.parametrize("value", [5, 0, 2.5, ["a"]])
@pytest.mark.parametrize("argument", ["scenario", "model", "history", "replays"])
def test_a_tracker_names_the_argument_of_the_wrong_type(argument, value):
    with pytest.raises(FogcastError, match=f"{argument}: expected .*, found {type(value).__name__}") as refusal:
        Tracker(**{argument: value})
    assert refusal.value.field == argument


@pytest.mark.parametrize(
    ("model", "part", "key", "value"),
    [
        (GENERAL, "design", "candidates", 0),
        (GENERAL, "design", "candidates", 10**9),
        (GENERAL, "design", "width", -1),
        (GENERAL, "design", "blocks", 10**9),
        (GENERAL, "design", "hedge", [2, 0]),
        (GENERAL, "design", "elsewhere", -1),
        (GENERAL, "design", "guesses", {"stay": -1}),
        (FIRST, "settings", "candidates", 0),
        (FIRST, "rules", "near", 0),
        (FIRST, "rules", "stray", 1000),
    ],
)
def test_a_manifest_with_a_size_out_of_range(built_in, tmp_path, model, part, key, value):
    path = shutil.copytree(model, tmp_path / "model") / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest[part][key] = value
    path.write_text(json.dumps(manifest))
    with pytest.raises(FogcastError, match=rf"manifest\.json: .*{key}"):
        load_model(path.parent, built_in)


@pytest.mark.parametrize("arguments", ["train --model belief", "reproduce --only cnn-gru"])
@pytest.mark.parametrize("steps", [2, 25])  # the checkpoint is the first write to fail, or the curves are
def test_a_failed_write_in_training_is_a_message(small_games, tmp_path, arguments, steps):
    import fogcast.training.loop  # noqa: F401 (imports write files of their own)

    name, *options = arguments.split()
    options += ["--set", f"steps={steps}", "--set", "batch=2", "--set", "validation_games=1"]
    with no_room():
        message = command(name, small_games.path, *options, "--out", tmp_path / "run", ok=False)
    assert message.endswith(": File too large") and "Traceback" not in message
    assert not list(tmp_path.rglob(".partial-*"))
