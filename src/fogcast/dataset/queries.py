"""What is asked of each table: its columns as whole numbers, with UNKNOWN for a null and a code for a name."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fogcast.dataset.tables import Changed
from fogcast.game import ATTRIBUTES, SIDES, UNKNOWN, Scenario
from fogcast.game.game import CARRIER

Columns = dict[str, np.ndarray]
Queries = dict[str, list[pl.Expr]]  # by table


def coded(column: str, names: Sequence[str]) -> pl.Expr:
    """Each value's place in `names`; null for a stranger, and for a blank."""
    return pl.col(column).cast(pl.Enum(names), strict=False).to_physical().cast(pl.Int32)


def coded_or_blank(column: str, names: Sequence[str]) -> pl.Expr:
    """As `coded`, but a blank is UNKNOWN."""
    return pl.when(pl.col(column).is_not_null()).then(coded(column, names)).otherwise(UNKNOWN)


def _numbers(*columns: str, kind: type[pl.DataType] = pl.Int32) -> pl.Expr:
    return pl.col(*columns).cast(kind).fill_null(UNKNOWN)


def piece_names(scenario: Scenario) -> list[str]:
    """The two sides may use the same."""
    return list(dict.fromkeys(piece.name for piece in scenario.pieces))


def track_queries(scenario: Scenario) -> Queries:
    return {
        "frames": [_numbers("frame", "stage")],
        "states": [_numbers("frame", "row", "col"), coded("side", SIDES), coded("piece", piece_names(scenario))],
    }


def game_queries(scenario: Scenario) -> Queries:
    queries, names = track_queries(scenario), piece_names(scenario)
    holders = [coded_or_blank(f"objective{index + 1}", SIDES) for index in range(len(scenario.objectives))]
    queries["frames"] += [_numbers("tick", "scored"), *holders]
    queries["states"] += [_numbers(*ATTRIBUTES[:CARRIER], kind=pl.Int16), coded_or_blank("carrier", names)]
    queries["shots"] = [_numbers("frame", "loss"), coded("side", SIDES), coded("target_side", SIDES)]
    queries["shots"] += [coded("shooter", names), coded("target", names)]
    return queries


def arrays_of(table: str, rows: pl.DataFrame) -> Columns:
    for column in rows:
        if column.null_count():
            raise Changed(table, f"a `{column.name}` is missing, or is not one that the dataset knows")
    return {column.name: column.to_numpy() for column in rows}
