"""The Parquet tables of games: their columns, and their rows from the arrays of `Game`."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from fogcast.game import ATTRIBUTES, SIDES, UNKNOWN, Game, Scenario
from fogcast.game.game import CARRIER, FLAGS, WAITING

ABOUT = {"winner": pl.String(), "red_player": pl.String(), "blue_player": pl.String(), "started": pl.Datetime("us")}
SIZES = {"stages": pl.Int32(), "frames": pl.Int32(), "shots": pl.Int32()}
GAME_COLUMNS = {"id": pl.String(), "split": pl.String()} | ABOUT | SIZES | {"digest": pl.String()}
PART_TABLES = ("games", "frames", "states", "shots")


class Changed(Exception):
    """A table is not as Fogcast wrote it, in a way that loses something."""

    def __init__(self, table: str, problem: str) -> None:
        super().__init__(problem)
        self.table = table


def names_of(names: Sequence[str], codes: np.ndarray) -> pl.Series:
    """Null where the code is -1."""
    return pl.Series([None, *names], dtype=pl.String).gather(codes.astype(np.int32) + 1)


def digest_of(scenario: Scenario, stage: np.ndarray, hexes: np.ndarray) -> str:
    """Of a game's moves. It stays the same when other games add pieces to the roster."""
    listed = np.array([piece.listed for piece in scenario.pieces], bool)
    takes_part = listed | (hexes != WAITING).any(axis=0)
    content = stage.astype("<i2").tobytes() + hexes[:, takes_part].astype("<i4").tobytes()
    return hashlib.sha256(content).hexdigest()[:16]


def games_row(scenario: Scenario, game: Game) -> dict[str, Any]:
    """All but its split."""
    row = {"id": game.id} | {name: getattr(game, name) for name in ABOUT}
    row |= {"stages": int(game.stage[-1]), "frames": len(game), "shots": len(game.shots)}
    return row | {"digest": digest_of(scenario, game.stage, game.hexes)}


def games_table(rows: Sequence[Mapping[str, Any]], splits: Mapping[str, str]) -> pl.DataFrame:
    return pl.DataFrame([{**row, "split": splits[row["id"]]} for row in rows], GAME_COLUMNS)


def game_tables(scenario: Scenario, games: Sequence[Game]) -> dict[str, pl.DataFrame]:
    """`frames`, `states` and `shots`. A game may lack the last pieces of `scenario`, which joined after it."""
    return {"frames": _frames(games), "states": _states(scenario, games), "shots": _shots(scenario, games)}


def _ids(games: Sequence[Game], rows: Sequence[int]) -> pl.Series:
    return names_of([game.id for game in games], np.arange(len(games)).repeat(rows))


def _frames(games: Sequence[Game]) -> pl.DataFrame:
    ticks = np.concatenate([np.full(len(game), -1) if game.tick is None else game.tick for game in games])
    columns = {
        "game": _ids(games, [len(game) for game in games]),
        "frame": np.concatenate([np.arange(len(game), dtype=np.int32) for game in games]),
        "stage": np.concatenate([game.stage for game in games]).astype(np.int16),
        "tick": _known(ticks.astype(np.int32)),
        "scored": np.concatenate([game.scored for game in games]),
    }
    for number, holder in enumerate(np.concatenate([game.holders for game in games]).T, 1):
        columns[f"objective{number}"] = names_of(SIDES, holder)
    return pl.DataFrame(columns)


def _known(values: np.ndarray) -> pl.Series:
    """Null for UNKNOWN."""
    return pl.DataFrame({"value": values}).select(pl.when(pl.col("value") != UNKNOWN).then("value")).to_series()


def _states(scenario: Scenario, games: Sequence[Game]) -> pl.DataFrame:
    """A waiting piece has no row, so a game's rows stay right when the roster grows."""
    present = [game.hexes != WAITING for game in games]
    frame, column = np.concatenate([np.nonzero(mask) for mask in present], axis=1)
    hexes = np.concatenate([game.hexes[mask] for game, mask in zip(games, present)])
    attributes = np.concatenate([game.attributes[mask] for game, mask in zip(games, present)]).astype(np.int16)
    attributes[hexes < 0] = UNKNOWN

    board, names = scenario.board, [piece.name for piece in scenario.pieces]
    side = np.array([SIDES.index(piece.side) for piece in scenario.pieces], np.int8)[column]
    columns = {
        "game": _ids(games, [int(mask.sum()) for mask in present]),
        "frame": frame.astype(np.int32),
        "side": names_of(SIDES, side),
        "piece": names_of(names, column),
        "row": _known(np.where(hexes < 0, UNKNOWN, board.row[hexes]).astype(np.int16)),
        "col": _known(np.where(hexes < 0, UNKNOWN, board.col[hexes]).astype(np.int16)),
    }
    for name, values in zip(ATTRIBUTES[:CARRIER], attributes.T):
        columns[name] = _known(values).cast(pl.Boolean if name in FLAGS else pl.Int16)
    carrier = attributes[:, CARRIER].copy()  # from its place in the side's roster to its place among all pieces
    for index, name in enumerate(SIDES):
        riding = (side == index) & (carrier >= 0)
        carrier[riding] = scenario.rosters[name].columns[carrier[riding]]
    return pl.DataFrame(columns | {"carrier": names_of(names, carrier)})


def _shots(scenario: Scenario, games: Sequence[Game]) -> pl.DataFrame:
    names, sides = [piece.name for piece in scenario.pieces], [piece.side for piece in scenario.pieces]
    frame, shooter, target, loss = np.concatenate([game.shots for game in games]).astype(np.int32).T
    columns = {
        "game": _ids(games, [len(game.shots) for game in games]),
        "frame": frame,
        "side": names_of(sides, shooter),
        "shooter": names_of(names, shooter),
        "target_side": names_of(sides, target),
        "target": names_of(names, target),
        "loss": loss,
    }
    return pl.DataFrame(columns)
