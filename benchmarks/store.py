"""Importing and reading the real games. With --baseline, another release's Python does the same in the same run."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.bench import row

READING = """
import sys, time
from fogcast import Dataset
dataset = Dataset(sys.argv[1])
ids, _ = dataset.ids(), dataset.scenario
tracks = getattr(dataset, "tracks", lambda ids: map(dataset.game, ids))
for read in (dataset.games, lambda: tracks(ids), lambda: map(dataset.game, ids[::5])):
    start = time.perf_counter()
    list(read())
    print(time.perf_counter() - start)
"""
TASKS = ("`data import`, 462 games", "`Dataset.games`", "the moves alone", "`Dataset.game`, 93 times")


def seconds_with(python: str, data: Path) -> list[float]:
    """For each of `TASKS`."""
    with tempfile.TemporaryDirectory() as folder:
        out, split = Path(folder) / "games", data / "aagws-split.json"
        start = time.perf_counter()
        arguments = ["-m", "fogcast", "data", "import", data / "aagws", "--split", split, "--out", out]
        subprocess.run([python, *arguments], check=True, stdout=subprocess.DEVNULL)
        importing = time.perf_counter() - start
        return [importing, *map(float, subprocess.check_output([python, "-c", READING, out]).split())]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.store", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds aagws/ and aagws-split.json")
    parser.add_argument("--baseline", metavar="PYTHON", help="an interpreter with another release of Fogcast")
    arguments = parser.parse_args()
    ours = seconds_with(sys.executable, arguments.data)
    theirs = seconds_with(arguments.baseline, arguments.data) if arguments.baseline else None
    row("task", "seconds", *(("baseline", "times as fast") if theirs else ()), header=True)
    for index, task in enumerate(TASKS):
        compared = (f"{theirs[index]:.2f}", f"{theirs[index] / ours[index]:.1f}") if theirs else ()
        row(task, f"{ours[index]:.2f}", *compared)


if __name__ == "__main__":
    main()
