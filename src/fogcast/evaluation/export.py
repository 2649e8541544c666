"""A row for each target, as CSV or Parquet."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from fogcast.errors import FogcastError
from fogcast.evaluation.outcomes import mean_rank
from fogcast.evaluation.tables import FORMULA
from fogcast.files import atomic
from fogcast.game import SIDES, Scenario

Columns = Callable[[np.ndarray, Scenario], dict[str, np.ndarray]]  # what a task says of its outcomes
SUFFIXES = (".csv", ".parquet")


def place_columns(outcomes: np.ndarray, scenario: Scenario) -> dict[str, np.ndarray]:
    row, col = scenario.board.row[outcomes["hex"]], scenario.board.col[outcomes["hex"]]
    names = np.array([piece.name for piece in scenario.pieces])
    return {"piece": names[outcomes["piece"]], "row": row, "col": col, "hex": scenario.hex_number(row, col)}


def rank_columns(outcomes: np.ndarray) -> dict[str, np.ndarray]:
    return {"rank": mean_rank(outcomes), "tied": outcomes["tied"], "probability": outcomes["probability"]}


def check_export(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise FogcastError(f"{path}: targets are written as {' or '.join(SUFFIXES)}; end the name in one", "export")


def export_targets(
    path: Path, outcomes: Mapping[str, np.ndarray], scenario: Scenario, ids: Sequence[str], columns: Columns
) -> None:
    """`outcomes` are by model, and their games are numbered as in `ids`."""
    tables = []
    for model, its in outcomes.items():
        when = {
            "model": pl.repeat(model, len(its), eager=True),
            "game": pl.Series(ids).gather(its["game"]),
            "side": pl.Series(SIDES).gather(its["viewer"]),
        }
        rest = {"frame": its["frame"], "stage": its["stage"]} | columns(its, scenario)
        tables.append(pl.DataFrame(when | {name: np.ascontiguousarray(column) for name, column in rest.items()}))
    table = pl.concat(tables)
    with atomic(path) as scratch:
        if path.suffix.lower() == ".parquet":
            table.write_parquet(scratch)
        else:
            table.with_columns(pl.col(pl.String).str.replace(FORMULA, "'$0")).write_csv(scratch)
