"""Importing a CSV of positions: `python -m benchmarks.positions_csv [MEGABYTES] [--against PYTHON]`.

PYTHON is an interpreter with another release of Fogcast, which then imports the same file.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import fogcast
from benchmarks import bench

STEPS = 3  # rows for each piece in each of its side's stages
BATCH = 50  # games


def write_positions(path: Path, scenario: fogcast.Scenario, megabytes: float) -> int:
    """Games in which every piece wanders legally, until the file has that size. Returns the rows."""
    rng, board, rows = np.random.default_rng(7), scenario.board, 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            hexes = np.tile([board.flat(piece.start) for piece in scenario.pieces], (BATCH, 1))  # [games, pieces]
            games, steps = [f"game-{rows}-{number}" for number in range(BATCH)], []
            for stage in np.repeat(np.arange(1, scenario.stages + 1), STEPS).tolist():
                for column, piece in enumerate(scenario.pieces):
                    if scenario.moves(piece.side, stage):
                        direction = rng.integers(6, size=BATCH)
                        cheap = scenario.movement(piece.travel).steps[hexes[:, column], direction] <= 1
                        hexes[cheap, column] = board.neighbours[hexes[:, column], direction][cheap]
                        row, col = np.divmod(hexes[:, column], board.cols)
                        cells = {"game": games, "stage": stage, "side": piece.side, "piece": piece.name}
                        steps.append(pl.DataFrame(cells | {"row": row, "col": col, "strength": 3}))
            table = pl.concat(steps).sort("game", maintain_order=True)
            table.write_csv(file, include_header=rows == 0)
            rows += len(table)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=float, nargs="?", default=9)
    parser.add_argument("--against", metavar="PYTHON")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scenario, positions = bench.write_scenario(folder / "usual.toml", 66, 51, 6), folder / "positions.csv"
        rows = write_positions(positions, fogcast.load_scenario(scenario), given.megabytes)
        bench.row(f"{positions.stat().st_size / 10**6:.0f} MB, {rows:,} rows", "data import", header=True)
        command = ["data", "import", positions, "--scenario", scenario, "--out"]
        bench.row("this release", bench.timed(*command, folder / "new"))
        if given.against:
            bench.FOGCAST[0] = given.against
            bench.row(given.against, bench.timed(*command, folder / "old"))


if __name__ == "__main__":
    main()
