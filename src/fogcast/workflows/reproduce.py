"""Redo the papers' experiments. Every finished step is kept, so running it again goes on where it stopped."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fogcast.dataset import Dataset
from fogcast.errors import FogcastError, unknown
from fogcast.evaluation.benchmark import Entrant, score_games
from fogcast.files import atomic, read_json, refuse_existing, write_text
from fogcast.progress import track, working
from fogcast.registry import load_model
from fogcast.registry.saved import hashed, require_training_extra
from fogcast.registry.settings import NETWORKS, settings_for
from fogcast.training import train
from fogcast.workflows.experiments import BASELINES, EXPERIMENTS, RUNS

TRAIN_SAMPLE = 40  # training games scored for "train against test"


def reproduce(
    dataset: Dataset,
    out: Path,
    preset: str = "quick",
    only: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    announce: Callable[[str], None] = lambda message: None,
) -> Path:
    """Train and score the runs of the experiments (or single runs) in `only`, or of all; return the report's path."""
    require_training_extra("reproduce")
    for name in only:
        if name not in EXPERIMENTS and name not in RUNS:
            raise unknown("experiment", name, [*EXPERIMENTS, *RUNS])
    if not dataset.ids("test"):
        raise FogcastError(f"{dataset.path} has no test games")
    wanted = {run for name in only for run in EXPERIMENTS.get(name, [name])} or set(RUNS)
    settings = dict(settings or {})
    for key in settings:
        if not any(key in kind.model_fields for kind, _, _ in NETWORKS.values()):
            raise unknown("setting", key, {name for kind, _, _ in NETWORKS.values() for name in kind.model_fields})
    # A setting goes to each network that has it.
    changes = {
        name: {key: value for key, value in settings.items() if key in NETWORKS[run.model][0].model_fields}
        | run.settings
        for name, run in RUNS.items()
        if name in wanted
    }
    for name, its in changes.items():
        settings_for(RUNS[name].model, preset, its)
    games = hashed(repr([dataset.ids(split) for split in ("train", "val", "test")]))
    _claim(out, {"preset": preset, "settings": settings, "seed": seed, "games": games})

    for number, (name, its) in enumerate(changes.items(), 1):
        announce(f"{name} ({number} of {len(changes)})")
        folder = out / "runs" / name
        if not (folder / "manifest.json").exists():
            train(dataset, RUNS[name].model, folder, preset, its, seed, resume=True)
        _score(dataset, str(folder), out / "scores" / f"{name}.npy", dataset.ids("test"))
        if name in EXPERIMENTS["models"]:
            _score(dataset, str(folder), out / "scores" / f"{name}.train.npy", dataset.ids("train")[:TRAIN_SAMPLE])
    for name in BASELINES:
        _score(dataset, name, out / "scores" / f"{name}.npy", dataset.ids("test"))
    from fogcast.workflows.report import write_report

    with working("Writing the report"):
        return write_report(dataset, out, preset)


def _claim(out: Path, plan: dict[str, Any]) -> None:
    path = out / "reproduction.json"
    if not path.exists():
        refuse_existing(out, "choose a new folder")
        write_text(path, json.dumps(plan))
    elif (begun := read_json(path)) != plan:
        raise FogcastError(f"{out} was begun with {begun}, not {plan}; choose a new folder")


def _score(dataset: Dataset, model: str, path: Path, ids: list[str]) -> None:
    if not path.exists():
        scenario = dataset.scenario
        entrant = Entrant(load_model(model, scenario, dataset).predictor)
        (outcomes,) = score_games(
            [entrant], scenario, map(dataset.game, track(ids, "Evaluating")), scenario.benchmark_sight
        )
        with atomic(path) as scratch:
            np.save(scratch, outcomes)
