"""Scoring models on a dataset's games."""

import logging
import os
from collections.abc import Mapping, Sequence

import numpy as np

from fogcast.belief import Predictor
from fogcast.dataset import Dataset
from fogcast.dataset.history import History
from fogcast.errors import FogcastError
from fogcast.evaluation.intervals import Figures, resamples
from fogcast.evaluation.metrics import location_result
from fogcast.evaluation.scoring import Entrant, score_games, useful_workers
from fogcast.game import Scenario
from fogcast.progress import track
from fogcast.registry import Model, load_model

Choice = str | os.PathLike[str] | Predictor | None  # a model's name, its folder, itself, or the default


def summarise(outcomes: Mapping[str, np.ndarray], scenario: Scenario, games: int, sight: str) -> list[Figures]:
    """One result a model, from its outcomes [targets] or [seeds, targets].

    Each after the first also has its paired differences from the first.
    """
    weights, (first_name, first) = resamples(games), next(iter(outcomes.items()))
    if not first["papers"].any():
        raise FogcastError("these games have no targets: no enemy piece is hidden in any scored frame")
    results: list[Figures] = []
    for model, its in outcomes.items():
        result = {"model": model, "sight": sight, "games": games} | location_result(its, scenario, weights, None)
        result["difference"] = (
            {"from": first_name} | location_result(its, scenario, weights, first) if results else None
        )
        results.append(result)
    return results


def _refuse_learnt(model: Model, ids: list[str]) -> None:
    if learnt := model.learnt_from(ids):
        raise FogcastError(
            f"{model.name} learnt from {learnt} of these {len(ids)} games, or counts them, so its figures would "
            "flatter it; choose another --split, or pass --allow-trained"
        )


def evaluate(
    dataset: Dataset | str | os.PathLike[str],
    models: Sequence[Choice] | Choice = None,
    split: str = "test",
    sight: str | None = None,
    history: Dataset | str | None = None,
    bare: bool = False,
    allow_trained: bool = False,
    *,
    counted: int | None = None,
    trust_code: bool = False,
) -> list[Figures]:
    """Score `models` on a split. With `history`, each that can use it gets a second row, "NAME + memory".

    A model that counts games takes the training games, or `counted` of them.
    """
    dataset = Dataset.of(dataset)
    scenario, ids = dataset.scenario, dataset.ids(split)
    sight = sight or scenario.benchmark_sight
    scenario.vision(sight)
    if not ids:
        raise FogcastError(f"{dataset.path} has no {split} games; choose another --split")
    memory = None if history is None else History(history, scenario)
    entrants: dict[str, Entrant] = {}
    for choice in (models or [None]) if isinstance(models, list | tuple) else [models]:
        model = load_model(choice, scenario, dataset, counted, trust_code=trust_code)
        if model.note:
            logging.getLogger("fogcast").warning(model.note)
        if not allow_trained:
            _refuse_learnt(model, ids)
        name = model.name if model.name not in entrants else f"{model.name} ({len(entrants) + 1})"
        entrants[name] = Entrant(model.predictor, bare=bare)
        if memory and model.remembers:
            entrants[f"{name} + memory"] = Entrant(model.predictor, memory, bare)
    if memory and not any(entrant.history for entrant in entrants.values()):
        raise FogcastError("none of these models uses an opponent's history; `belief` does")
    games, playing = map(dataset.game, track(ids, "Evaluating")), list(entrants.values())
    outcomes = score_games(playing, scenario, games, sight, workers=useful_workers(playing, len(ids)))
    return summarise(dict(zip(entrants, outcomes)), scenario, len(ids), sight)
