"""The tracker and the engine.

    python -m benchmarks.live DATASET [--against PYTHON] [--many DATASET] [--model MODEL] [--games N]

That prints the targets for speed. PYTHON is an interpreter with another release of Fogcast, which is timed in the same
run. `python -m benchmarks --only live` adds the engine's round trip, and `benchmarks.miaosuan` a bot's tick.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.bench import Bench, row, seconds_of
from fogcast import Dataset, Observation, Scenario, Tracker, observe
from fogcast.belief.knowledge import Perspective
from fogcast.game import SIDES


class Release(NamedTuple):
    """An installation of Fogcast, and the model to time in it."""

    python: str
    model: str

    @property
    def environment(self) -> dict[str, str]:
        """Another release must not find this one's source."""
        return os.environ | ({} if self.python == sys.executable else {"PYTHONPATH": ""})

    def run(self, *arguments: object) -> bytes:
        command = [self.python, *map(str, arguments)]
        return subprocess.check_output(command, env=self.environment, stderr=subprocess.DEVNULL)

    def update_times(self, dataset: Path, games: int) -> list[float]:
        return json.loads(self.run(Path(__file__).with_name("updates.py"), dataset, self.model, games))

    def evaluating(self, dataset: Path) -> float:
        return seconds_of(self.run, "-m", "fogcast", "evaluate", dataset, "--model", self.model)


def views(dataset: Dataset, games: int) -> Iterator[tuple[str, list[Observation]]]:
    for game in itertools.islice(dataset.games("test"), games):
        for side in SIDES:
            yield side, observe(dataset.scenario, game, side).observations


def top_ten(tracker: Tracker, observation: object) -> list:
    return [piece.top(10) for piece in tracker.update(observation).values()]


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
    def __init__(self, release: Release, dataset: Path) -> None:
        command = [release.python, "-m", "fogcast", "engine", "--scenario", str(dataset), "--model", release.model]
        start = time.perf_counter()
        self.engine = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=release.environment)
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
    scripts, client = requests(Dataset(bench.games), 20), Client(Release(sys.executable, bench.model), bench.games)
    baseline, times = bench.baseline, {}
    for model in (bench.model, "rules"):
        times[f"Tracker, `{model}`"] = Release(sys.executable, model).update_times(bench.games, 70)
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
    scripts, client = requests(Dataset(bench.games), 70), Client(Release(sys.executable, bench.model), bench.games)
    games = [itertools.cycle(scripts[number % len(scripts)]) for number in range(200)]
    row("requests", "engine's memory", header=True)
    for count in range(1, 100_001):
        client.ask(next(games[count % 200]) | {"game": str(count % 200)})
        if count % 20_000 == 0:
            row(f"{count:,}", f"{client.megabytes():.0f} MB")
    client.engine.communicate()


def first_reply(release: Release, dataset: Path) -> float:
    client = Client(release, dataset)
    client.engine.communicate()
    return client.first_reply


def timings(release: Release, dataset: Path, games: int) -> dict[str, float]:
    """In seconds."""
    median, slow = np.percentile(release.update_times(dataset, games), [50, 99])
    return {
        "an update, median": median,
        "an update, 99th percentile": slow,
        "`evaluate`": release.evaluating(dataset),
        "the engine's first reply": first_reply(release, dataset),
    }


def in_units(seconds: float) -> str:
    return f"{1e3 * seconds:.2f} ms" if seconds < 0.1 else f"{seconds:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--against", metavar="PYTHON", help="its `belief` is timed too")
    parser.add_argument("--many", type=Path, metavar="DATASET", help="a large one, for the engine to count")
    parser.add_argument("--model", default="belief")
    parser.add_argument("--games", type=int, default=70, help="how many test games the tracker follows")
    arguments = parser.parse_args()

    release = Release(sys.executable, arguments.model)
    ours = timings(release, arguments.dataset, arguments.games)
    theirs = arguments.against and timings(Release(arguments.against, "belief"), arguments.dataset, arguments.games)
    network_pass = Bench(arguments.dataset, None).baseline
    row("what", "this release", *["the other", "times as fast"] * bool(theirs), header=True)
    for name, seconds in ours.items():
        row(name, in_units(seconds), *([in_units(theirs[name]), f"{theirs[name] / seconds:.2f}"] if theirs else []))
    print(f"\nA CNN-GRU pass takes {network_pass / ours['an update, 99th percentile']:.0f} times the 99th percentile.")
    if arguments.many:
        count = len(Dataset(arguments.many).ids("all"))
        print(f"With {count:,} games to count, the first reply takes {first_reply(release, arguments.many):.1f} s.")


if __name__ == "__main__":
    main()
