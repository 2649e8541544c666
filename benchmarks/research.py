"""`evaluate` on each task, through the command line: python -m benchmarks.research DATASET [PYTHON]

PYTHON is an interpreter with another release of Fogcast, whose `evaluate` is timed for comparison.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.bench import row, timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset")
    parser.add_argument("python", nargs="?")
    arguments = parser.parse_args()
    row("command", "cost", header=True)
    usual = timed("evaluate", arguments.dataset)
    row("`evaluate`", usual)
    if arguments.python:
        start, environment = time.perf_counter(), os.environ | {"PYTHONPATH": ""}
        command = [arguments.python, "-m", "fogcast", "evaluate", arguments.dataset]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment)
        seconds = time.perf_counter() - start
        row("`evaluate`, the other release", f"{seconds:.1f} s, {seconds / usual.seconds:.1f} times as long")
    with tempfile.TemporaryDirectory() as folder:
        row("`evaluate --export`", timed("evaluate", arguments.dataset, "--export", Path(folder, "targets.csv")))
    for task in ("exposure", "win", "action"):
        row(f"`evaluate --task {task}`", timed("evaluate", arguments.dataset, "--task", task))


if __name__ == "__main__":
    main()
