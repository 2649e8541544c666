"""Many games, on all cores."""

import random
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from fogcast.errors import FogcastError, unknown
from fogcast.game import Game, Scenario
from fogcast.simulator.crowd import crowd_of
from fogcast.simulator.match import play
from fogcast.simulator.scripted import Scripted
from fogcast.simulator.styles import KINDS

Result = TypeVar("Result")
CHUNK = 50  # games a task: enough to pay for sending the scenario
WORTH_WORKERS = 200  # games; fewer are over before other processes have started and warmed their caches
_latest: dict[str, Callable[[int], Any]] = {}  # in a worker, the job whose caches are warm


def simulate(
    scenario: Scenario, games: int, seed: int = 0, workers: int | None = None, kind: str | None = None
) -> Iterator[Game]:
    """Games between scripted players. Each depends only on `seed` and its number; `workers` defaults to all cores.

    `kind` makes all the players of one kind, in place of the scenario's usual mixture.
    """
    require_counts(games, workers)
    if kind is not None and kind not in KINDS:
        raise unknown("kind of player", kind, KINDS, "kind")
    if workers is None and games <= WORTH_WORKERS:
        workers = 1
    return spread(partial(_game, scenario, seed, kind), games, CHUNK, workers)


def _game(scenario: Scenario, seed: int, kind: str | None, number: int) -> Game:
    key, crowd = f"{seed}-{number}", crowd_of(scenario)
    rng = random.Random(key)
    red, blue = crowd.draw_style(rng), crowd.draw_style(rng)
    players = Scripted(scenario, "red", red, key, kind), Scripted(scenario, "blue", blue, key, kind)
    name = f"simulated-{seed}-{number:05}"
    return play(scenario, *players, key, id=name, red_player=f"style{red}", blue_player=f"style{blue}")


def require_counts(games: int, workers: int | None) -> None:
    if games < 1 or (workers is not None and workers < 1):
        raise FogcastError("games and workers must be 1 or more")


def spread(job: Callable[[int], Result], count: int, chunk: int, workers: int | None) -> Iterator[Result]:
    """`job(0)`, `job(1)` and so on, in order. Each worker keeps one copy of `job`, and so its caches."""
    if workers == 1 or count <= chunk:
        yield from map(job, range(count))
        return
    import joblib

    run = uuid.uuid4().hex
    chunks = (range(first, min(first + chunk, count)) for first in range(0, count, chunk))
    tasks = (joblib.delayed(_run_chunk)(run, job, numbers) for numbers in chunks)
    for results in joblib.Parallel(workers or -1, return_as="generator", max_nbytes=None)(tasks):
        yield from results


def _run_chunk(run: str, job: Callable[[int], Result], numbers: range) -> list[Result]:
    if run not in _latest:
        _latest.clear()
        _latest[run] = job
    return list(map(_latest[run], numbers))
