"""Between the arrays of `Board` and `Game` and the rows of the Parquet tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from fogcast.board import TERRAINS, Board
from fogcast.game import ATTRIBUTES, DESTROYED, SIDES, UNKNOWN, Game, Scenario
from fogcast.game.game import FLAGS

ABOUT = {"winner": pl.String(), "red_player": pl.String(), "blue_player": pl.String(), "started": pl.Datetime("us")}
GAME_TABLES = ("frames", "states", "shots")


def board_table(board: Board) -> pl.DataFrame:
    terrain = pl.Series(TERRAINS).gather(board.terrain)
    return pl.DataFrame(
        {
            "row": board.row,
            "col": board.col,
            "terrain": terrain,
            "height": board.height,
            "road": board.road,
            "cost": board.cost,
        }
    )


def board_from(table: pl.DataFrame) -> Board:
    terrain = table["terrain"].replace_strict(TERRAINS, range(len(TERRAINS))).to_numpy()
    rest = (table[name].to_numpy() for name in ("height", "road", "cost"))
    return Board(table["row"][-1] + 1, table["col"][-1] + 1, terrain, *rest)


def sight_table(recorded: Mapping[str, Mapping[int, np.ndarray]]) -> pl.DataFrame:
    rows = [
        (sight, observer, [np.flatnonzero(mask).tolist() for mask in masks])
        for sight, table in recorded.items()
        for observer, masks in sorted(table.items())
    ]
    schema = {"sight": pl.String(), "observer": pl.Int32(), "visible": pl.List(pl.List(pl.Int32))}
    return pl.DataFrame(rows, schema, orient="row")


def sight_from(table: pl.DataFrame, size: int) -> dict[str, dict[int, np.ndarray]]:
    recorded: dict[str, dict[int, np.ndarray]] = {}
    for sight, observer, visible in table.iter_rows():
        masks = recorded.setdefault(sight, {})[observer] = np.zeros((len(visible), size), bool)
        for mask, hexes in zip(masks, visible):
            mask[hexes] = True
    return recorded


def _names(names: Sequence[str], indices: np.ndarray) -> pl.Series:
    """Null where the index is -1."""
    return pl.Series([None, *names], dtype=pl.String).gather(indices.astype(np.int32) + 1)


def game_tables(scenario: Scenario, game: Game) -> dict[str, pl.DataFrame]:
    count, names = len(scenario.pieces), [piece.name for piece in scenario.pieces]
    sides = [piece.side for piece in scenario.pieces]
    frame = np.arange(len(game), dtype=np.int32)
    frames = {
        "frame": frame,
        "stage": game.stage,
        "tick": pl.Series([None] * len(game) if game.tick is None else game.tick, dtype=pl.Int32),
        "scored": game.scored,
    } | {f"objective{index + 1}": _names(SIDES, holder) for index, holder in enumerate(game.holders.T)}

    hexes, values = game.hexes.ravel(), game.attributes.reshape(-1, len(ATTRIBUTES))
    column = np.tile(np.arange(count), len(game))
    carrier = values[:, -1].copy()
    for roster in scenario.rosters.values():
        riding = np.isin(column, roster.columns) & (carrier >= 0)
        carrier[riding] = roster.columns[values[riding, -1]]
    numbers = {"row": scenario.board.row[hexes], "col": scenario.board.col[hexes]} | dict(
        zip(ATTRIBUTES[:-1], values.T)
    )
    states = {"frame": frame.repeat(count), "side": _names(sides, column), "piece": _names(names, column)}
    for name, array in numbers.items():
        known = pl.Series(array.astype(np.int16)).scatter(np.flatnonzero((hexes < 0) | (array == UNKNOWN)), None)
        states[name] = known.cast(pl.Boolean) if name in FLAGS else known
    states["carrier"] = _names(names, carrier)

    at, shooter, target, loss = game.shots.T
    shots = {
        "frame": at, "side": _names(sides, shooter), "shooter": _names(names, shooter),
        "target_side": _names(sides, target), "target": _names(names, target), "loss": loss,
    }  # fmt: skip
    tables: dict[str, Any] = {"frames": frames, "states": states, "shots": shots}
    return {name: pl.DataFrame(table).insert_column(0, pl.lit(game.id).alias("game")) for name, table in tables.items()}


def game_from(scenario: Scenario, about: Mapping[str, Any], tables: Mapping[str, pl.DataFrame]) -> Game:
    frames, states, shots = (tables[name] for name in GAME_TABLES)
    shape = (len(frames), len(scenario.pieces))
    numbers = states.select(pl.col("row", "col", *ATTRIBUTES[:-1]).cast(pl.Int16).fill_null(UNKNOWN)).to_numpy()
    carrier, carriers = np.full(shape, UNKNOWN, np.int16), states["carrier"]
    for name in carriers.drop_nulls().unique():
        riding = (carriers == name).fill_null(False).to_numpy().reshape(shape)
        for roster in scenario.rosters.values():
            carrier[riding & np.isin(np.arange(shape[1]), roster.columns)] = roster.index.get(name, UNKNOWN)
    row, col = numbers[:, 0].astype(np.int32), numbers[:, 1]
    holders = [[UNKNOWN if side is None else SIDES.index(side) for side in frames[name]] for name in frames.columns[5:]]
    column = {(piece.side, piece.name): index for index, piece in enumerate(scenario.pieces)}
    fired = [
        (at, column[a, shooter], column[b, target], loss) for _, at, a, shooter, b, target, loss in shots.iter_rows()
    ]
    return Game(
        about["id"],
        frames["stage"].to_numpy(),
        frames["scored"].to_numpy(),
        np.where(row < 0, DESTROYED, row * scenario.board.cols + col).reshape(shape),
        np.concatenate([numbers[:, 2:].reshape(*shape, -1), carrier[..., None]], axis=-1),
        np.array(holders, np.int8).reshape(-1, len(frames)).T,
        np.array(fired, np.int32).reshape(-1, 4),
        None if frames["tick"].null_count() else frames["tick"].to_numpy(),
        **{name: about[name] for name in ABOUT},
    )
