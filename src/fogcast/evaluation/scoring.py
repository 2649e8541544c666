"""Playing games to models, view by view, on one core or several."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fogcast.dataset.history import History
from fogcast.evaluation.outcomes import score_view
from fogcast.evaluation.workers import forked
from fogcast.game import SIDES, Game, Scenario, Side, View, observe, other

MOST_WORKERS = 8
GAMES_A_WORKER = 12  # with fewer, filling its own cache of sight costs a worker more than it saves
Games = Callable[[], Iterable[Game]]  # reads the games that a model may count
Earlier = dict[Side, list[Game]]  # by viewer, its opponent's earlier games
ViewScorer = Callable[[Any, Scenario, Game, Side, View, str, Sequence[Game]], np.ndarray]  # as `score_view`


@dataclass(frozen=True)
class Entrant:
    """A predictor, or what answers another task, and how much it is told."""

    predictor: Any
    history: History | None = None
    bare: bool = False  # only hexes: no optional attribute, objective or shot


def score_games(
    entrants: Sequence[Entrant],
    scenario: Scenario,
    games: Iterable[Game],
    sight: str,
    scorer: ViewScorer = score_view,
    workers: int = 1,
) -> list[np.ndarray]:
    """For each entrant, its outcomes on every target, in the same order."""
    history = next((entrant.history for entrant in entrants if entrant.history), None)

    def with_earlier(game: Game) -> tuple[Game, Earlier]:
        return game, {side: history.before(game, other(side)) if history else [] for side in SIDES}

    def score_game(game: Game, earlier: Earlier) -> list[np.ndarray]:
        by_entrant: list[list[np.ndarray]] = [[] for _ in entrants]
        for side in SIDES:
            view = observe(scenario, game, side, sight)
            for entrant, views in zip(entrants, by_entrant):
                told = view.bare() if entrant.bare else view
                recalled = earlier[side] if entrant.history else ()
                views.append(scorer(entrant.predictor, scenario, game, side, told, sight, recalled))
                views[-1]["viewer"], views[-1]["remembered"] = SIDES.index(side), bool(earlier[side])
        return [np.concatenate(views) for views in by_entrant]

    jobs = map(with_earlier, games)
    by_game = [score_game(*next(jobs))]  # here, so that workers inherit whatever a model works out on first use
    by_game += forked(score_game, jobs, workers) if workers > 1 else (score_game(*job) for job in jobs)
    for number, scored in enumerate(by_game):
        for outcomes in scored:
            outcomes["game"] = number
    return [np.concatenate(its_games) for its_games in zip(*by_game)]


def useful_workers(entrants: Sequence[Entrant], games: int) -> int:
    """How many processes pay, and are safe. Workers are forked, which PyTorch and a user's own code may not survive."""
    ours = ("fogcast.belief.", "fogcast.model.")
    if sys.platform != "linux" or multiprocessing.current_process().daemon:
        return 1
    if not all(type(entrant.predictor).__module__.startswith(ours) for entrant in entrants):
        return 1
    return max(1, min(len(os.sched_getaffinity(0)), MOST_WORKERS, games // GAMES_A_WORKER))
