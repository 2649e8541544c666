"""Scoring models on a dataset's games."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fogcast.belief import Predictor
from fogcast.dataset import Dataset
from fogcast.dataset.history import History
from fogcast.errors import FogcastError, unknown
from fogcast.evaluation.export import check_export, export_targets
from fogcast.evaluation.intervals import Figures, resamples
from fogcast.evaluation.scoring import Entrant, score_games, useful_workers
from fogcast.evaluation.tasks import TASKS, Task
from fogcast.files import refuse_existing
from fogcast.game import Scenario
from fogcast.progress import track
from fogcast.registry import Model, load_model
from fogcast.registry.choice import counted_ids
from fogcast.registry.saved import hashed

Choice = str | os.PathLike[str] | Predictor | None  # a model's name, its folder, itself, or the default


@dataclass(frozen=True)
class Benchmark:
    """Which games are scored, on what task, and what the models are told and may count."""

    dataset: Dataset
    task: Task
    ids: list[str]
    sight: str
    history: History | None = None
    bare: bool = False
    allow_trained: bool = False
    counted: int | None = None
    trust_code: bool = False

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        task: str = "location",
        split: str = "test",
        sight: str | None = None,
        history: Dataset | str | None = None,
        **rules: Any,
    ) -> "Benchmark":
        if task not in TASKS:
            raise unknown("task", task, TASKS, "task")
        scenario, ids = dataset.scenario, dataset.ids(split)
        sight = sight or TASKS[task].usual_sight(scenario)
        scenario.vision(sight)  # refuses one that the scenario lacks
        if not ids:
            raise FogcastError(f"{dataset.path} has no {split} games; choose another --split")
        return cls(dataset, TASKS[task], ids, sight, None if history is None else History(history, scenario), **rules)

    def model(self, choice: Choice) -> Model:
        """One that can answer the task, and has not learnt from the games."""
        dataset, task, name = self.dataset, self.task, "belief" if choice is None else choice
        if isinstance(name, str) and name in task.own_models:
            ids = [] if name == "repeat" else counted_ids(dataset, self.counted)
            predictor = task.own_models[name](dataset.scenario, lambda: dataset.read(ids))
            model = Model(name, predictor, frozenset(map(hashed, ids)))
        else:
            model = load_model(choice, dataset.scenario, dataset, self.counted, trust_code=self.trust_code)
            if not hasattr(model.predictor, task.method):
                raise FogcastError(
                    f"{model.name} has no answer to the {task.name} task; choose from {', '.join(task.own_models)}, "
                    f"a network with a head for it, or a predictor with `{task.method}`",
                    "model",
                )
        if (learnt := model.learnt_from(self.ids)) and not self.allow_trained:
            raise FogcastError(
                f"{model.name} learnt from {learnt} of these {len(self.ids)} games, or counts them, so its figures "
                "would flatter it; choose another --split, or pass --allow-trained"
            )
        return model

    def entrants(self, choices: Sequence[Choice]) -> dict[str, Entrant]:
        """By name. Where there is a history, each model that can use it enters a second time, as "NAME + memory"."""
        entrants: dict[str, Entrant] = {}
        for model in map(self.model, choices):
            name = model.name if model.name not in entrants else f"{model.name} ({len(entrants) + 1})"
            entrants[name] = Entrant(model.predictor, bare=self.bare)
            if self.history and model.remembers:
                entrants[f"{name} + memory"] = Entrant(model.predictor, self.history, self.bare)
        return entrants

    def score(self, entrants: Mapping[str, Entrant]) -> dict[str, np.ndarray]:
        """By name, the outcomes on every target."""
        playing, games = list(entrants.values()), track(self.dataset.read(self.ids), "Evaluating", len(self.ids))
        workers = useful_workers(playing, len(self.ids))
        outcomes = score_games(playing, self.dataset.scenario, games, self.sight, self.task.scorer, workers)
        if any(entrant.history for entrant in playing) and not outcomes[0]["remembered"].any():
            logging.getLogger("fogcast").warning(
                "The history has no earlier game of any opponent here, so memory adds nothing. It needs names and dates"
            )
        return dict(zip(entrants, outcomes))


def summarise(
    outcomes: Mapping[str, np.ndarray], scenario: Scenario, games: int, sight: str, task: Task = TASKS["location"]
) -> list[Figures]:
    """One result a model, from its outcomes [targets] or [seeds, targets].

    Each after the first also has its paired differences from the first.
    """
    weights, (first_name, first) = resamples(games), next(iter(outcomes.items()))
    if not task.main_targets(first).size:
        raise FogcastError(f"these games have no targets: {task.lacking}")
    results: list[Figures] = []
    for model, its in outcomes.items():
        about = {"model": model, "task": task.name, "sight": sight, "games": games}
        difference = {"from": first_name} | task.result(its, scenario, weights, first) if results else None
        results.append(about | task.result(its, scenario, weights, None) | {"difference": difference})
    return results


def evaluate(
    dataset: Dataset | str | os.PathLike[str],
    models: Sequence[Choice] | Choice = None,
    split: str = "test",
    sight: str | None = None,
    history: Dataset | str | None = None,
    bare: bool = False,
    allow_trained: bool = False,
    *,
    task: str = "location",
    counted: int | None = None,
    trust_code: bool = False,
    export: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> list[Figures]:
    """Score `models` on a split. With `history`, each that can use it gets a second row, "NAME + memory".

    A model that counts games takes the training games, or `counted` of them. `export` names a file for a row a
    target, which is replaced only with `force`.
    """
    dataset = Dataset.of(dataset)
    rules = {"bare": bare, "allow_trained": allow_trained, "counted": counted, "trust_code": trust_code}
    benchmark = Benchmark.of(dataset, task, split, sight, history, **rules)
    if export is not None:
        check_export(Path(export))
        if not force:
            refuse_existing(Path(export))
    choices = list(models) if isinstance(models, Iterable) and not isinstance(models, str) else [models]
    entrants = benchmark.entrants(choices or [None])
    if benchmark.history and not any(entrant.history for entrant in entrants.values()):
        raise FogcastError("none of these models uses an opponent's history; for locations and exposure, `belief` does")
    outcomes = benchmark.score(entrants)
    results = summarise(outcomes, dataset.scenario, len(benchmark.ids), benchmark.sight, benchmark.task)
    if export is not None:
        rows = {model: benchmark.task.main_targets(its) for model, its in outcomes.items()}
        export_targets(Path(export), rows, dataset.scenario, benchmark.ids, benchmark.task.columns)
    return results
