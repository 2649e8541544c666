"""How time and memory grow with games, hexes and pieces."""

import json
import sys
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.bench import Bench, row, timed, write_scenario
from benchmarks.commands import page_cost
from benchmarks.live import Release

CASES = {  # rows, cols, pieces a side, games
    "usual": (66, 51, 6, 24),
    "10 x games": (66, 51, 6, 240),
    "10 x hexes": (209, 161, 6, 24),
    "10 x pieces": (66, 51, 60, 8),  # enough for one to be a test game
    "20 x 20, 2 against 3": (0, 0, 0, 24),
    "120 x 120, 30 a side": (120, 120, 30, 8),
}
SMALL = Path(__file__).parent.parent / "examples" / "crossroads.toml"


def write_positions(games: Path, path: Path) -> Path:
    """The games as a plain CSV: a row whenever a piece's hex changes."""
    states, frames = (pl.read_parquet(games / table / "*.parquet") for table in ("states", "frames"))
    place = pl.col("row").fill_null(-1).cast(pl.Int32) * 1000 + pl.col("col").fill_null(0)
    moves = states.filter(place.diff().over("game", "side", "piece") != 0).join(frames, on=["game", "frame"])
    moves.select("game", "stage", "frame", "side", "piece", "row", "col").write_csv(path)
    return path


def run(bench: Bench) -> None:
    row(
        "case",
        "games",
        "simulate",
        "import CSV",
        "train, 1 epoch",
        "its loop",
        "evaluate",
        "update: median, 99th",
        "view",
        "page",
        header=True,
    )
    for number, (name, (rows, cols, pieces, count)) in enumerate(CASES.items()):
        (folder := bench.folder / f"scale{number}").mkdir()
        scenario = write_scenario(folder / "scenario.toml", rows, cols, pieces) if rows else SMALL
        games, model = folder / "games", folder / "run"
        costs: list[object] = [
            timed("simulate", scenario, "--games", count, "--workers", 1, "--seed", 20, "--out", games)
        ]
        costs.append(
            timed(
                "data",
                "import",
                write_positions(games, folder / "p.csv"),
                "--scenario",
                scenario,
                "--out",
                folder / "again",
            )
        )
        costs.append(timed("train", games, "--out", model, "--set", "epochs=1", "--set", "validations=1"))
        costs.append(f"{json.loads((model / 'manifest.json').read_text())['history'][-1]['seconds']:.1f} s")
        costs.append(timed("evaluate", games, "--model", model))
        updates = Release(sys.executable, str(model)).update_times(games, 1)
        costs.append("{:.2f}, {:.1f} ms".format(*np.percentile(updates, [50, 99]) * 1e3))
        costs.append(timed("view", games, "--game", 0, "--model", model, "--out", folder / "v.html", "--no-open"))
        row(name, count, *costs, page_cost(folder / "v.html"))


def many_games(bench: Bench) -> None:
    games = bench.folder / "many"
    row("5,000 games on a 66 x 51 map", "time, peak memory", header=True)
    row(
        "simulate",
        timed("simulate", write_scenario(bench.folder / "many.toml", 66, 51, 6), "--games", 5000, "--out", games),
    )
    row(
        "train, 400 steps",
        timed("train", games, "--out", bench.folder / "many-run", "--steps", 400, "--set", "validations=1"),
    )
