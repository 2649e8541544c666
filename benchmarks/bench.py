"""What the sections share: inputs, a stopwatch for processes, and the baseline."""

import json
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

FOGCAST = [sys.executable, "-m", "fogcast"]
# A process's peak memory starts from its parent's, so commands are started by this small one.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def timed(*arguments: object) -> Cost:
    """Run a `fogcast` command."""
    output = subprocess.check_output([sys.executable, "-c", STOPWATCH, *FOGCAST, *map(str, arguments)], text=True)
    return Cost(*map(float, output.split()))


def row(*cells: object, header: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |" + ("\n|" + " --- |" * len(cells)) * header, flush=True)


def write_scenario(path: Path, rows: int, cols: int, pieces: int, seed: int = 20) -> Path:
    """A random map with `pieces` a side, a third each of tanks, carriers and infantry."""
    rng = np.random.default_rng(seed)
    cover, relief = (noise / noise.std() for noise in gaussian_filter(rng.normal(size=(2, rows, cols)), (0, 2.5, 2.5)))
    terrain = np.select([cover > 1.1, cover < -1.4], ["w", "t"], ".")
    terrain[3::12] = "="
    terrain_text, heights = (
        "\n".join(map("".join, grid)) for grid in (terrain, np.clip(relief + 2, 0, 5).astype(int).astype(str))
    )
    goals = ", ".join(f"{{ hex = [{rows * share // 4}, {cols // 2}] }}" for share in (2, 1, 3))
    text = (
        f'objectives = [{goals}]\nwarm_up = 9\n[map]\nterrain = """\n{terrain_text}"""\nheights = """\n{heights}"""\n'
    )
    for side, col in (("red", cols // 6), ("blue", cols - 1 - cols // 6)):
        for number in range(pieces):
            group, kind = number // 3, ("tank", "ifv", "infantry")[number % 3]
            start = [rows * (group + 1) // (-(-pieces // 3) + 1), col]
            text += f'[[{side}]]\nname = "{kind}{group + 1}"\nkind = "{kind}"\nstart = {start}\n'
            if kind == "infantry":
                text += f'travel = "foot"\nseen_as = "infantry"\nmovement = 3\ncarriers = ["ifv{group + 1}"]\n'
    path.write_text(text, encoding="utf-8")
    return path


class Bench:
    def __init__(self, folder: Path, data: Path | None) -> None:
        self.folder, self.data = folder, data

    @cached_property
    def making(self) -> Cost:
        if self.data:
            return timed(
                "data",
                "import",
                self.data / "aagws",
                "--split",
                self.data / "aagws-split.json",
                "--out",
                self.folder / "games",
            )
        return timed(
            "simulate",
            write_scenario(self.folder / "usual.toml", 66, 51, 6),
            "--games",
            462,
            "--out",
            self.folder / "games",
        )

    @cached_property
    def games(self) -> Path:
        """462 games on a 66 x 51 map, with six pieces a side."""
        assert self.making
        return self.folder / "games"

    @cached_property
    def model(self) -> str:
        if self.data:
            return "belief"
        timed("train", self.games, "--out", self.folder / "model", "--steps", 200)
        return str(self.folder / "model")

    @cached_property
    def baseline(self) -> float:
        """Seconds for one 10-frame prediction by a CNN-GRU of the released size, run frame by frame as released."""
        found = json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.baseline"]))
        self.batched_baseline = found["batched"]
        print(f"CNN-GRU pass: {1e3 * found['by frame']:.1f} ms; frames batched, {1e3 * found['batched']:.1f} ms\n")
        return found["by frame"]


def seconds_of(function: object, *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start
