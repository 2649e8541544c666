"""Redo the papers' experiments. Every finished step is kept, so running it again goes on where it stopped."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fogcast.dataset import Dataset
from fogcast.errors import FogcastError, require_within, unknown
from fogcast.evaluation.benchmark import Benchmark
from fogcast.files import read_json, refuse_existing, write_text
from fogcast.progress import working
from fogcast.registry.saved import require_training_extra
from fogcast.registry.settings import NETWORKS, settings_for
from fogcast.workflows.claims import Evidence
from fogcast.workflows.kept import MOST_SEEDS, finish_run, games_key, is_finished, kept_outcomes
from fogcast.workflows.published import BASELINES, EXPERIMENTS, RUNS, TRAIN_SAMPLE

FIGURE_FORMATS = ("pdf", "svg")


def reproduce(
    dataset: Dataset,
    out: Path,
    preset: str = "quick",
    only: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    announce: Callable[[str], None] = lambda message: None,
    *,
    seeds: int = 1,
    figures: str = "pdf",
    training: bool = True,
) -> Path:
    """Train the runs of the experiments (or single runs) in `only`, or of all, with `seeds` seeds from `seed` on.

    The report, whose path is returned, covers every run that has finished in `out`.
    """
    require_training_extra("reproduce")
    require_within("seeds", seeds, 1, MOST_SEEDS)
    if figures not in FIGURE_FORMATS:
        raise unknown("format", figures, FIGURE_FORMATS, "figures")
    if not dataset.ids("test"):
        raise FogcastError(f"{dataset.path} has no test games")
    settings = dict(settings or {})
    wanted = _settings_by_run(only, preset, settings)
    _claim(out, {"preset": preset, "settings": settings, "seed": seed, "games": games_key(dataset)})

    def folder(name: str, its_seed: int) -> Path:
        return out / "runs" / (name if its_seed == seed else f"{name}-seed{its_seed}")

    # Seed by seed, so that an interrupted job has every run as often as it could.
    jobs = [(name, its_seed) for its_seed in range(seed, seed + seeds) for name in wanted if training]
    for number, (name, its_seed) in enumerate(jobs, 1):
        announce(f"{name}, seed {its_seed} ({number} of {len(jobs)})")
        finish_run(dataset, RUNS[name].model, folder(name, its_seed), preset, wanted[name], its_seed)

    runs: dict[str, list[Path]] = {}
    for name in RUNS:
        for its_seed in range(seed, seed + MOST_SEEDS):
            if not is_finished(folder(name, its_seed)):
                break
            runs.setdefault(name, []).append(folder(name, its_seed))
    evidence = _scored(dataset, runs, out / "scores")
    from fogcast.workflows.report import write_report

    with working("Writing the report"):
        return write_report(evidence, out, preset, settings, figures)


def _settings_by_run(only: Sequence[str], preset: str, settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """For each run that `only` asks for. A setting goes to each network that has it."""
    for name in only:
        if name not in EXPERIMENTS and name not in RUNS:
            raise unknown("experiment", name, [*EXPERIMENTS, *RUNS])
    known = {key for kind, _, _ in NETWORKS.values() for key in kind.model_fields}
    for key in settings.keys() - known:
        raise unknown("setting", key, known)
    wanted = {run for name in only for run in EXPERIMENTS.get(name, [name])} or set(RUNS)
    by_run = {}
    for name, run in RUNS.items():
        if name in wanted:
            fields = NETWORKS[run.model][0].model_fields
            by_run[name] = {key: value for key, value in settings.items() if key in fields} | run.settings
            settings_for(run.model, preset, by_run[name])  # refuses a bad value now, and not hours later
    return by_run


def _claim(out: Path, plan: dict[str, Any]) -> None:
    path = out / "reproduction.json"
    if not path.exists():
        refuse_existing(out, "choose a new folder")
        write_text(path, json.dumps(plan))
    elif (begun := read_json(path)) != plan:
        raise FogcastError(f"{out} was begun with {begun}, not {plan}; choose a new folder")


def _scored(dataset: Dataset, runs: dict[str, list[Path]], scores: Path) -> Evidence:
    test = Benchmark.of(dataset)
    train = replace(test, ids=dataset.ids("train")[:TRAIN_SAMPLE], allow_trained=True)

    def outcomes(benchmark: Benchmark, model: str | Path, suffix: str = "") -> np.ndarray:
        def score() -> np.ndarray:
            (scored,) = benchmark.score(benchmark.entrants([model])).values()
            return scored

        return kept_outcomes(scores / f"{Path(model).name}{suffix}.npy", score)

    on_test = {name: outcomes(test, name)[None] for name in BASELINES}
    on_test |= {name: np.stack([outcomes(test, run) for run in folders]) for name, folders in runs.items()}
    on_train = {name: outcomes(train, runs[name][0], ".train") for name in EXPERIMENTS["models"] if name in runs}
    return Evidence(dataset, runs, on_test, on_train)
