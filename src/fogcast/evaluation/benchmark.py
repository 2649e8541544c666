"""Scoring predictors on a dataset's games."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fogcast.belief import Predictor
from fogcast.dataset import Dataset
from fogcast.dataset.history import History
from fogcast.errors import FogcastError
from fogcast.evaluation.metrics import Figures, figures, reliability, resamples
from fogcast.evaluation.targets import score_view
from fogcast.game import SIDES, Game, Scenario, observe, other
from fogcast.progress import track
from fogcast.registry import Model, load_model


@dataclass(frozen=True)
class Entrant:
    """A predictor, and how much it is told."""

    predictor: Predictor
    history: History | None = None
    bare: bool = False  # only hexes: no optional attribute, objective or shot


def score_games(entrants: Sequence[Entrant], scenario: Scenario, games: Iterable[Game], sight: str) -> list[np.ndarray]:
    """For each entrant, its outcomes on every target, in the same order."""
    scored: list[list[np.ndarray]] = [[] for _ in entrants]
    histories = [entrant.history for entrant in entrants if entrant.history]
    for number, game in enumerate(games):
        for side in SIDES:
            view = observe(scenario, game, side, sight)
            earlier = histories[0].before(game, other(side)) if histories else []
            for entrant, results in zip(entrants, scored):
                told = view.bare() if entrant.bare else view
                results.append(
                    score_view(entrant.predictor, scenario, game, side, told, sight, earlier if entrant.history else ())
                )
                results[-1]["game"], results[-1]["remembered"] = number, bool(earlier)
    return [np.concatenate(results) for results in scored]


def summarise(outcomes: Mapping[str, np.ndarray], scenario: Scenario, games: int, sight: str) -> list[Figures]:
    """One result a model. Each after the first also has its paired differences from the first."""
    weights, (first_name, first) = resamples(games), next(iter(outcomes.items()))
    if not len(first):
        raise FogcastError("these games have no targets: no enemy piece is hidden in any scored frame")
    names = np.array([piece.name for piece in scenario.pieces])
    subsets = {"contact": first["stage"] >= scenario.contact}
    if first["remembered"].any():
        subsets |= {"with_earlier_games": first["remembered"], "without_earlier_games": ~first["remembered"]}

    def report(rows: np.ndarray, against: np.ndarray | None = None) -> Figures:
        parts = {
            name: figures(rows[chosen], scenario, weights, None if against is None else against[chosen])
            for name, chosen in subsets.items()
        }
        return (figures(rows, scenario, weights, against) or {}) | parts

    results: list[Figures] = []
    for model, rows in outcomes.items():
        pieces = {name: np.isin(rows["piece"], np.flatnonzero(names == name)) for name in dict.fromkeys(names.tolist())}
        result = {"model": model, "sight": sight, "games": games} | report(rows)
        result["by_piece"] = {name: figures(rows[its], scenario, weights) for name, its in pieces.items() if its.any()}
        result["by_stage"] = {
            str(stage): figures(rows[rows["stage"] == stage], scenario, weights) for stage in np.unique(rows["stage"])
        }
        result["reliability"] = reliability(rows)
        result["difference"] = {"from": first_name} | report(rows, first) if results else None
        results.append(result)
    return results


def evaluate(
    dataset: Dataset | str | os.PathLike[str],
    models: Sequence[str | Predictor | None] | str = (None,),
    split: str = "test",
    sight: str | None = None,
    history: Dataset | str | None = None,
    bare: bool = False,
    allow_trained: bool = False,
) -> list[Figures]:
    """Score `models` on a split. With `history`, each that can use it gets a second row, "NAME + memory"."""
    dataset = Dataset.of(dataset)
    scenario, ids = dataset.scenario, dataset.ids(split)
    sight = sight or scenario.benchmark_sight
    scenario.vision(sight)
    if not ids:
        raise FogcastError(f"{dataset.path} has no {split} games; choose another --split")
    memory = None if history is None else History(history, scenario)
    entrants: dict[str, Entrant] = {}
    for choice in [models] if isinstance(models, str) else models:
        model: Model = load_model(choice, scenario, dataset)
        if model.note:
            logging.getLogger("fogcast").warning(model.note)
        if (learnt := model.learnt_from(ids)) and not allow_trained:
            raise FogcastError(
                f"{model.name} learnt from {learnt} of these {len(ids)} games, so its figures would flatter it; "
                "choose another --split, or pass --allow-trained"
            )
        name = model.name if model.name not in entrants else f"{model.name} ({len(entrants) + 1})"
        entrants[name] = Entrant(model.predictor, bare=bare)
        if memory and model.remembers:
            entrants[f"{name} + memory"] = Entrant(model.predictor, memory, bare)
    if memory and not any(entrant.history for entrant in entrants.values()):
        raise FogcastError("none of these models uses an opponent's history; `belief` does")
    games = map(dataset.game, track(ids, "Evaluating"))
    outcomes = score_games(list(entrants.values()), scenario, games, sight)
    return summarise(dict(zip(entrants, outcomes)), scenario, len(ids), sight)
