"""The tracker and the engine."""

import itertools
import json
import subprocess
import time
import zipfile
from collections.abc import Iterator

import numpy as np

from benchmarks.bench import FOGCAST, Bench, row, seconds_of
from fogcast import Dataset, Observation, Scenario, Tracker, observe
from fogcast.belief.knowledge import Perspective
from fogcast.game import SIDES


def views(dataset: Dataset, games: int) -> Iterator[tuple[str, list[Observation]]]:
    for game in itertools.islice(dataset.games("test"), games):
        for side in SIDES:
            yield side, observe(dataset.scenario, game, side).observations


def top_ten(tracker: Tracker, observation: object) -> list:
    return [piece.top(10) for piece in tracker.update(observation).values()]


def tracker_times(path: object, model: str, games: int) -> list[float]:
    """The tracker has a scenario of its own, so its caches start cold."""
    template, times = Tracker(path, model=model), []
    for side, observations in list(views(Dataset(path), games)):
        tracker = template.new_game(side)
        times += [seconds_of(top_ten, tracker, observation) for observation in observations]
    return times


def requests(dataset: Dataset, games: int) -> list[list[dict]]:
    """For each view, its requests, with `visible` and `top: 50`."""
    scripts = []
    for side, observations in views(dataset, games):
        viewer, script = Perspective(dataset.scenario, side, "game"), [{"op": "new", "side": side}]
        for each in observations:
            own, seen = (
                {name: {"hex": piece.hex} for name, piece in pieces.items()} for pieces in (each.own, each.seen)
            )
            visible = {
                name: np.flatnonzero(level).tolist()
                for name, level in zip(dataset.scenario.classes, viewer.watched(each))
            }
            script.append(
                {
                    "op": "observe",
                    "stage": each.stage,
                    "own": own,
                    "seen": seen,
                    "destroyed": each.destroyed,
                    "visible": visible,
                    "top": 50,
                }
            )
        scripts.append(script)
    return scripts


class Client:
    def __init__(self, bench: Bench) -> None:
        command, start = [*FOGCAST, "engine", "--scenario", bench.games, "--model", bench.model], time.perf_counter()
        self.engine = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ask({"op": "version"})
        self.first_reply = time.perf_counter() - start

    def ask(self, request: dict) -> float:
        """Seconds from writing the line to having the reply's."""
        line, start = json.dumps(request).encode() + b"\n", time.perf_counter()
        self.engine.stdin.write(line)
        self.engine.stdin.flush()
        reply, seconds = self.engine.stdout.readline(), time.perf_counter() - start
        if not reply or b'"error"' in reply:
            raise RuntimeError(reply)
        return seconds

    def megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.engine.pid)])) / 1024


def miaosuan_times(bench: Bench) -> list[float]:
    folder = bench.data / "miaosuan"
    tracker = Tracker(Scenario.from_miaosuan(folder / "map_53/basic.json", folder / "2010431153.json"), model="rules")
    with zipfile.ZipFile(max(folder.glob("replays/*.zip"))) as archive:
        frames = json.loads(archive.read(archive.namelist()[0]).decode("gbk"))[2:]
    for frame in frames:
        seen = {enemy for each in frame["operators"] if each["color"] == 0 for enemy in each["see_enemy_bop_ids"]}
        for key in ("operators", "passengers"):
            frame[key] = [each for each in frame[key] if each["color"] == 0 or each["obj_id"] in seen]
    return [seconds_of(top_ten, tracker, frame) for frame in frames]


def speed(bench: Bench) -> None:
    scripts, client = requests(Dataset(bench.games), 20), Client(bench)
    baseline = bench.baseline
    times = {f"Tracker, `{model}`": tracker_times(bench.games, model, 70) for model in (bench.model, "rules")}
    times["engine round trip"] = [client.ask(request) for script in scripts for request in script]
    client.engine.communicate()
    if bench.data:
        times["Miaosuan tick, `rules`"] = miaosuan_times(bench)
    row(
        "what", "median", "99th percentile", "times faster: median", "99th", "than batched: median", "99th", header=True
    )
    for name, each in times.items():
        points = np.percentile(each, [50, 99])
        row(
            name,
            *(f"{1e3 * point:.2f} ms" for point in points),
            *(f"{pass_ / point:.0f}" for pass_ in (baseline, bench.batched_baseline) for point in points),
        )
    print(f"\nThe engine's first reply: {client.first_reply:.2f} s")


def memory(bench: Bench) -> None:
    """200 games at once, each begun again when it ends."""
    scripts, client = requests(Dataset(bench.games), 70), Client(bench)
    games = [itertools.cycle(scripts[number % len(scripts)]) for number in range(200)]
    row("requests", "engine's memory", header=True)
    for count in range(1, 100_001):
        client.ask(next(games[count % 200]) | {"game": str(count % 200)})
        if count % 20_000 == 0:
            row(f"{count:,}", f"{client.megabytes():.0f} MB")
    client.engine.communicate()
