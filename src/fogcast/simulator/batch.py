"""Many games, in parallel."""

import random
import uuid
from collections.abc import Iterator

from fogcast.errors import FogcastError
from fogcast.game import Game, Scenario
from fogcast.simulator.crowd import crowd_of
from fogcast.simulator.match import play
from fogcast.simulator.scripted import Scripted
from fogcast.simulator.styles import STYLES

CHUNK = 25  # games a task: enough to pay for sending the scenario
_latest: dict[str, Scenario] = {}  # in a worker, the scenario whose caches are warm


def _game(scenario: Scenario, seed: int, kind: str | None, number: int) -> Game:
    key = f"{seed}-{number}"
    red, blue = random.Random(key).choices(range(STYLES), crowd_of(scenario).turnout, k=2)
    players = Scripted(scenario, "red", red, key, kind), Scripted(scenario, "blue", blue, key, kind)
    return play(
        scenario,
        *players,
        key,
        id=f"simulated-{seed}-{number:05}",
        red_player=f"style{red}",
        blue_player=f"style{blue}",
    )


def _chunk(run: str, scenario: Scenario, seed: int, kind: str | None, numbers: range) -> list[Game]:
    if run not in _latest:
        _latest.clear()
        _latest[run] = scenario
    return [_game(_latest[run], seed, kind, number) for number in numbers]


def simulate(
    scenario: Scenario, games: int, seed: int = 0, workers: int | None = None, kind: str | None = None
) -> Iterator[Game]:
    """Games between scripted players. Each depends only on `seed` and its number; `workers` defaults to all cores."""
    if games < 1 or (workers is not None and workers < 1):
        raise FogcastError("games and workers must be 1 or more")
    if workers == 1 or (workers is None and games <= 2 * CHUNK):
        return (_game(scenario, seed, kind, number) for number in range(games))
    return _in_parallel(scenario, games, seed, kind, workers or -1)


def _in_parallel(scenario: Scenario, games: int, seed: int, kind: str | None, workers: int) -> Iterator[Game]:
    import joblib

    run = uuid.uuid4().hex
    tasks = (
        joblib.delayed(_chunk)(run, scenario, seed, kind, range(first, min(first + CHUNK, games)))
        for first in range(0, games, CHUNK)
    )
    for chunk in joblib.Parallel(workers, return_as="generator")(tasks):
        yield from chunk
