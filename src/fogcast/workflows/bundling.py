"""The core's own source files, a model and the counts of replays, as a package for an uploaded bot."""

import json
import keyword
import os
import shutil
import tempfile
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fogcast import __version__
from fogcast.dataset import Dataset, write_dataset
from fogcast.errors import FogcastError, fault
from fogcast.files import atomic, read_json
from fogcast.live.bundled import CONTENTS, ROOT, data_file, packed
from fogcast.model.actions import NextActions
from fogcast.model.win import WinChance
from fogcast.registry import load_model
from fogcast.registry.saved import MANIFEST, ModelManifest
from fogcast.sources import load_scenario

CORE = ("board", "game", "belief", "model", "live")
FRONT = f'''"""Fogcast {__version__} for an uploaded bot. Keep your own files out of this folder."""

from .belief import Belief
from .belief.numbered import NumberedBelief
from .errors import FogcastError, fault
from .game import Contact, Hit, Observation, PieceState, Scenario, Shot
from .live.bundled import Tracker

__version__ = "{__version__}"
__all__ = [
    "Belief", "Contact", "FogcastError", "Hit", "NumberedBelief", "Observation", "PieceState", "Scenario", "Shot",
    "Tracker",
]
'''


class Counted(NamedTuple):
    name: str  # the scenario's
    games: int
    datasets: list[str]


class Written(NamedTuple):
    scenarios: list[Counted]
    size: int  # bytes


def write_bundle(
    out: Path, replays: Sequence[Dataset | str | os.PathLike[str]] = (), model: str | None = None, force: bool = False
) -> Written:
    """`force` replaces an earlier bundle, and nothing else."""
    out = out.resolve()
    _check_destination(out, force)
    by_scenario: dict[str, list[Dataset]] = {}
    for dataset in map(Dataset.of, replays):
        if "Miaosuan replays" in dataset.manifest.sources and not dataset.scenario.splitting:
            raise fault("replays", f"{dataset.path} has 0.1.0's rules, so it fits no game; import its replays again")
        by_scenario.setdefault(dataset.scenario.fingerprint, []).append(dataset)

    models = _models(model, by_scenario)

    with tempfile.TemporaryDirectory() as merging, _replacing(out) as folder:
        _copy_core(folder)
        general = load_model("rules" if model == "rules" else "general", load_scenario())
        _save(folder / data_file(), packed(general.predictor))
        scenarios, counted = {}, []
        for fingerprint, datasets in by_scenario.items():
            games = _merged(datasets, Path(merging) / fingerprint)
            loaded = load_model(models[fingerprint], games.scenario, games, among=games.ids())
            wins, actions = WinChance(games.scenario, loaded.games), NextActions(games.scenario, loaded.games)
            _save(folder / data_file(fingerprint), packed(loaded.predictor, wins, actions))
            scenarios[fingerprint] = {"model": Path(loaded.name).name, "counted": loaded.counted}
            counted.append(Counted(games.scenario.name, len(games), [str(each.path) for each in datasets]))
        contents = {
            "written_by": f"fogcast {__version__}",
            "model": general.name,
            "scenarios": scenarios,
            "files": sorted([*_files(folder), CONTENTS]),
        }
        (folder / CONTENTS).write_text(json.dumps(contents, indent=1), encoding="utf-8")
    return Written(counted, sum((out / name).stat().st_size for name in _files(out)))


def _models(model: str | None, fingerprints: Collection[str]) -> dict[str, str | None]:
    """By scenario, the model to load. A run serves its own scenario, and the default serves the others."""
    is_run = model is not None and (Path(model) / MANIFEST).exists()
    if model is None or (model in ("rules", "belief", "general") and not is_run):
        return dict.fromkeys(fingerprints, model)
    manifest = ModelManifest.read(Path(model)) if is_run else None
    if manifest is None or manifest.model != "belief":
        raise fault("model", f"a bundle runs belief, general, rules or a run of belief, and {model} is none of them")
    if manifest.fingerprint not in fingerprints:
        raise fault("model", f"{model} was made for {manifest.scenario}; name a dataset of that with --replays")
    return {each: model if each == manifest.fingerprint else None for each in fingerprints}


def _save(path: Path, arrays: dict[str, Any]) -> None:
    np.savez_compressed(path, **arrays)


def _files(folder: Path) -> list[str]:
    """All that `folder` holds but Python's caches, as paths within it."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return [path.as_posix() for path in found if not (path.parent.name == "__pycache__" and path.suffix == ".pyc")]


def _check_destination(out: Path, force: bool) -> None:
    if not out.name.isidentifier() or keyword.iskeyword(out.name):
        raise FogcastError(f"{out}: Python cannot import a folder of that name; try --out ai/fogcast", "out")
    if out.is_relative_to(ROOT.resolve()):
        raise FogcastError(f"{out} lies in Fogcast's own package; try --out ai/fogcast", "out")
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    contents = read_json(out / CONTENTS) if (out / CONTENTS).is_file() else None
    if not isinstance(contents, dict) or "written_by" not in contents or not isinstance(contents.get("files"), list):
        raise FogcastError(f"{out} exists, and is not a bundle; name a new folder, such as {out / 'fogcast'}", "out")
    if strangers := [name for name in _files(out) if name not in contents["files"]]:
        raise FogcastError(f"{out} holds {min(strangers)}, which is no part of the bundle; move it out first", "out")
    if not force:
        raise FogcastError(f"{out} holds an earlier bundle; pass --force to replace it", "out")


@contextmanager
def _replacing(out: Path) -> Iterator[Path]:
    """A folder to fill. An earlier bundle stays until the new one is whole."""
    earlier = out.with_name(f".earlier-{uuid.uuid4().hex[:8]}")
    try:
        with atomic(out) as folder:
            (folder / "data").mkdir(parents=True)
            yield folder
            if out.exists():
                out.rename(earlier)
    finally:
        if earlier.exists() and not out.exists():
            earlier.rename(out)
        shutil.rmtree(earlier, ignore_errors=True)


def _copy_core(folder: Path) -> None:
    for source in (ROOT / "errors.py", *(file for name in CORE for file in (ROOT / name).rglob("*.py"))):
        target = folder / source.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    (folder / "__init__.py").write_text(FRONT, encoding="utf-8")
    # The licence asks that it go with every copy of the source.
    for file in metadata.files("fogcast") or ():
        if file.name == "LICENSE":
            (folder / "LICENSE").write_text(file.read_text(encoding="utf-8"), encoding="utf-8")


def _merged(datasets: list[Dataset], scratch: Path) -> Dataset:
    """Datasets of one scenario as one, in which a game that several have stands once."""
    first = datasets[0]
    if len(datasets) == 1:
        return first
    for other in datasets:
        if _listed_names(other) != _listed_names(first):
            raise FogcastError(f"{first.path} and {other.path} hold one scenario, but name its pieces differently")
    games = ((game, dataset.scenario) for dataset in datasets for game in dataset.read(dataset.ids()))
    write_dataset(scratch, first.scenario, games, "bundle")
    return Dataset(scratch)


def _listed_names(dataset: Dataset) -> list[tuple[str, str]]:
    return [(piece.side, piece.name) for piece in dataset.scenario.pieces if piece.listed]
