"""What a bot waits for: the checks of an observation, each engine op, and the engine's memory.

python -m benchmarks.bots [DATASET]
"""

import gc
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np

import fogcast
from benchmarks.bench import FOGCAST, row, timed, write_scenario
from fogcast import Observation, Tracker, observe
from fogcast.engine.games import MEGABYTE, game_bytes
from fogcast.engine.server import Engine
from fogcast.live.checks import checked

GAMES = 3
CODE = type | ModuleType | FunctionType


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def as_request(observation: Observation) -> dict:
    own, seen = (
        {name: piece._asdict() for name, piece in pieces.items()} for pieces in (observation.own, observation.seen)
    )
    told = {"destroyed": list(observation.destroyed), "shots": observation.shots, "hits": observation.hits}
    return {"op": "observe", "stage": observation.stage, "own": own, "seen": seen, **told}


def questions(observation: Observation, goal: tuple[int, int]) -> list[dict]:
    piece = next(iter(observation.own))
    requests = [{"op": op, "piece": piece} for op in ("exposure", "danger", "scouting", "reach")]
    requests += [{"op": "route", "piece": piece, "to": goal}, {"op": "sample", "count": 100}]
    requests += [{"op": op} for op in ("targets", "forecast", "win_chance", "next_actions")]
    return [*requests, {"op": "copy", "to": "copy"}]


def latencies(template: Tracker, views: list[list[Observation]]) -> None:
    times, engine, scenario = defaultdict(list), Engine(template), template.scenario
    for observations in views:
        tracker = template.new_game("red")
        engine.answer(b'{"op": "new", "side": "red"}')
        for number, observation in enumerate(observations):
            times["the checks alone"].append(seconds(checked, scenario, "red", observation, tracker.observation))
            times["`Tracker.update`"].append(seconds(tracker.update, observation))
            requests = [as_request(observation)]
            if number % 20 == 10 and observation.own:
                requests += questions(observation, scenario.objectives[0].hex)
            for request in requests:
                times[f"engine `{request['op']}`"].append(seconds(engine.answer, json.dumps(request).encode()))
    row("CPU ms", "median", "99th percentile", "slowest", header=True)
    for name, taken in times.items():
        row(name, *(f"{each:.3f}" for each in 1000 * np.percentile(taken, [50, 99, 100])))


def held(template: Tracker, observations: list[Observation]) -> int:
    """The most bytes that a game holds beside those of its scenario and model, when it is not in use."""
    tracker, most = template.new_game("red"), 0
    for observation, following in pairwise(observations):
        tracker.update(observation)
        if following.stage > observation.stage and observation.own:
            for belief in (tracker.belief, tracker.forecast()):
                belief.sample(1), belief.targets(), belief.exposure(next(iter(observation.own)), hexes=[0])
            tracker.drop_answers()
            shared = reachable(template, {})
            most = max(most, sum(map(sys.getsizeof, reachable(tracker, shared).values())))
    return most


def reachable(root: object, shared: dict[int, object]) -> dict[int, object]:
    """By id, the data that `root` keeps alive, less what is `shared`."""
    found, waiting = {}, [root]
    while waiting:
        each = waiting.pop()
        if id(each) not in found and id(each) not in shared and not isinstance(each, CODE):
            found[id(each)] = each
            waiting += [each.base] if isinstance(each, np.ndarray) else gc.get_referents(each)
    return found


def first_reply(*options: str) -> float:
    start = time.perf_counter()
    subprocess.run([*FOGCAST, "engine", *options], input=b'{"op": "version"}', capture_output=True, check=True)
    return time.perf_counter() - start


def red_views(template: Tracker, games: list[fogcast.Game]) -> list[list[Observation]]:
    return [observe(template.scenario, game, "red").observations for game in games]


def main(dataset: str | None = None) -> None:
    template = Tracker(dataset)
    source = fogcast.Dataset(dataset).games("val") if dataset else fogcast.simulate(template.scenario, GAMES, workers=1)
    views = red_views(template, [game for game, _ in zip(source, range(GAMES))])
    latencies(template, views)

    print()
    row("a game of", "holds, MB", "is charged, MB", header=True)
    with tempfile.TemporaryDirectory() as folder:
        large = Tracker(write_scenario(Path(folder) / "large.toml", 256, 256, 6))
        opening = red_views(large, list(fogcast.simulate(large.scenario.replace(stages=6), 1, workers=1)))
        for tracker, observations in ((template, views[0]), (large, opening[0])):
            size = f"{tracker.scenario.board.rows} x {tracker.scenario.board.cols}"
            row(size, f"{held(tracker, observations) / MEGABYTE:.2f}", f"{game_bytes(tracker) / MEGABYTE:.2f}")

        options = ("--scenario", dataset) if dataset else ()
        print(f"\nThe engine's first reply: {first_reply(*options):.2f} s")
        replays = ("--replays", dataset) if dataset else ()
        print(f"`fogcast bundle`: {timed('bundle', '--out', Path(folder) / 'fogcast', *replays)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
