"""Any models over seeds and folds.

Each run and each score is kept under a name made from all that decides it. So the same command goes on where it
stopped, a wider one adds only what is new, and nothing stale is ever taken for current.
"""

import copy
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fogcast import __version__
from fogcast.dataset import Dataset
from fogcast.errors import FogcastError, require_within
from fogcast.evaluation.benchmark import Benchmark, summarise
from fogcast.evaluation.intervals import Figures
from fogcast.evaluation.tables import results_table
from fogcast.files import refuse_existing, write_text
from fogcast.registry.saved import hashed
from fogcast.registry.settings import settings_for
from fogcast.workflows.candidates import Candidate, Given
from fogcast.workflows.kept import MOST_SEEDS, finish_run, games_key, kept_outcomes

MARKER = "experiment.txt"


def in_folds(dataset: Dataset, folds: int) -> list[Dataset]:
    """For each fold, the dataset's training and validation games alone, with that fold as the test games."""
    rows = {game: row for game, row in dataset.index.items() if row["split"] in ("train", "val")}
    require_within("folds", folds, 2, len(rows))
    # Dealt round in a shuffled order, one winner's games after another's, so that the folds are alike.
    order = sorted(rows, key=lambda game: (str(rows[game]["winner"]), hashed(game)))
    datasets = []
    for fold in range(folds):
        held_out, view = set(order[fold::folds]), copy.copy(dataset)
        view.index = {game: row | {"split": "test"} if game in held_out else row for game, row in rows.items()}
        datasets.append(view)
    return datasets


def _outcomes(candidate: Candidate, benchmark: Benchmark, seed: int, preset: str, out: Path) -> np.ndarray:
    """[1, targets], or [2, targets] without memory and with it."""
    dataset = benchmark.dataset
    recipe = candidate.model, sorted(candidate.settings.items()), preset, candidate.contents(), __version__
    key = hashed(repr([recipe, dataset.scenario.fingerprint, games_key(dataset)]))
    name = f"{re.sub(r'[^A-Za-z0-9=]+', '-', candidate.label).strip('-')[-60:]}-seed{seed}-{key}"
    history = benchmark.history and games_key(benchmark.history.dataset)
    scoring = hashed(repr([benchmark.ids, benchmark.sight, benchmark.counted, benchmark.bare, history]))

    def score() -> np.ndarray:
        if candidate.trained:
            finish_run(dataset, candidate.model, out / "runs" / name, preset, candidate.settings, seed)
            # The user named this network's code, so the run may import it.
            entrants = replace(benchmark, trust_code=True).entrants([out / "runs" / name])
        else:
            entrants = benchmark.entrants([candidate.untrained(dataset, seed)])
        return np.stack(list(benchmark.score(entrants).values()))

    return kept_outcomes(out / "scores" / f"{name}-{benchmark.task.name}-{scoring}.npy", score)


def _joined(by_fold: Sequence[np.ndarray], benchmarks: Sequence[Benchmark]) -> np.ndarray:
    """All the folds' outcomes, with their games numbered on from one fold to the next."""
    games_before = 0
    for outcomes, benchmark in zip(by_fold, benchmarks):
        outcomes["game"] += games_before
        games_before += len(benchmark.ids)
    return np.concatenate(by_fold, axis=-1)


def _checked(models: Sequence[Given], shared: Mapping[str, Any], preset: str, first: Benchmark) -> list[Candidate]:
    """Whatever can be refused is, before hours of training."""
    candidates = [Candidate.of(given, shared, first.task) for given in models]
    if len({candidate.label for candidate in candidates}) < max(len(candidates), 1):
        raise FogcastError("name one model or more, and each only once", "model")
    for key in shared:
        if not any(candidate.takes(key) for candidate in candidates):
            raise FogcastError(f"none of these models has the setting {key!r}", "settings")
    for candidate in candidates:
        if candidate.trained:
            settings_for(candidate.model, preset, candidate.settings)
            if not candidate.plugin and first.task.method != "belief":
                raise FogcastError(f"{candidate.model} has no head for the {first.task.name} task", "model")
        elif not candidate.plugin:
            first.model(candidate.model)
    return candidates


def experiment(
    dataset: Dataset | str | os.PathLike[str],
    models: Sequence[Given],
    out: str | os.PathLike[str],
    seeds: int = 3,
    folds: int | None = None,
    preset: str = "quick",
    settings: Mapping[str, Any] | None = None,
    announce: Callable[[str], None] = lambda message: None,
    **scoring: Any,
) -> list[Figures]:
    """Train what needs it with each of `seeds` seeds, and score it on the test games or by cross-validation.

    `scoring` takes `evaluate`'s `task`, `split`, `sight`, `history`, `bare`, `counted` and `trust_code`. The results
    are as `evaluate`'s, with `seeds`, and are written to `out` as JSON, CSV and LaTeX.
    """
    dataset, out = Dataset.of(dataset), Path(out)
    require_within("seeds", seeds, 1, MOST_SEEDS)
    if folds is not None and scoring.get("split", "test") != "test":
        raise FogcastError("--folds scores every training and validation game, so it takes no --split", "split")
    benchmarks = [Benchmark.of(each, **scoring) for each in ([dataset] if folds is None else in_folds(dataset, folds))]
    first = benchmarks[0]
    candidates = _checked([models] if isinstance(models, str) else models, settings or {}, preset, first)
    if not (out / MARKER).exists():
        refuse_existing(out, "choose a new folder")
        write_text(out / MARKER, "The runs, scores and results of `fogcast experiment`.\n")

    outcomes: dict[str, np.ndarray] = {}  # by row of the results, [seeds, targets]
    for candidate in candidates:
        by_seed = []
        for seed in range(seeds if candidate.trained or candidate.takes("seed") else 1):
            announce(f"{candidate.label}, seed {seed}")
            by_fold = [_outcomes(candidate, benchmark, seed, preset, out) for benchmark in benchmarks]
            by_seed.append(_joined(by_fold, benchmarks))
        outcomes.update(zip((candidate.label, f"{candidate.label} + memory"), np.stack(by_seed, axis=1)))

    games = sum(len(benchmark.ids) for benchmark in benchmarks)
    results = summarise(outcomes, dataset.scenario, games, first.sight, first.task)
    for result in results:
        result |= {"seeds": len(outcomes[result["model"]]), "folds": folds}
    write_text(out / "results.json", json.dumps(results, ensure_ascii=False, indent=1) + "\n")
    for name in ("results.csv", "results.tex"):
        results_table(results).write(out / name)
    return results
