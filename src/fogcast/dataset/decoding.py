"""From the tables' rows back to arrays. A row is placed by its game, frame and piece, so any order reads the same."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from fogcast.dataset.tables import ABOUT, Changed, codes_of, digest_of
from fogcast.game import ATTRIBUTES, DESTROYED, SIDES, UNKNOWN, Game, Scenario
from fogcast.game.game import CARRIER, WAITING

TRACK_COLUMNS = {"frames": ("game", "frame", "stage"), "states": ("game", "frame", "side", "piece", "row", "col")}


class Track(NamedTuple):
    """A game's moves alone."""

    id: str
    stage: np.ndarray  # [frames]
    hexes: np.ndarray  # [frames, pieces] flat hex, DESTROYED or WAITING


def _numbers(column: pl.Series) -> np.ndarray:
    return column.cast(pl.Int32).fill_null(UNKNOWN).to_numpy()


def _require_within(table: str, name: str, values: np.ndarray, least: int, most: int) -> None:
    if len(values) and not least <= values.min() <= values.max() <= most:
        raise Changed(table, f"`{name}` runs from {values.min()} to {values.max()}, past {max(least, 0)} to {most}")


class Decoder:
    """Some games of one part. Their frames are laid end to end; a *place* is a position in that run."""

    def __init__(
        self, scenario: Scenario, entries: Sequence[Mapping[str, Any]], tables: Mapping[str, pl.DataFrame]
    ) -> None:
        """`entries` are the games' rows of the `games` table, and `tables` hold their rows of the others."""
        self.scenario, self.entries, self.tables = scenario, entries, tables
        self.ids = [entry["id"] for entry in entries]
        self.lengths = np.array([entry["frames"] for entry in entries])
        self.starts = np.concatenate([[0], self.lengths.cumsum()])  # [games + 1]
        self.names = list(dict.fromkeys(piece.name for piece in scenario.pieces))

    def tracks(self) -> Iterator[Track]:
        stage = _numbers(self._frames["stage"])
        _require_within("frames", "stage", stage, 1, self.scenario.stages)
        stage = stage.astype(np.int16)
        hexes = self._hexes()
        for entry, span in zip(self.entries, self._spans()):
            track = Track(entry["id"], stage[span].copy(), hexes[span].copy())
            # A waiting piece has no row. Only the digest can tell that from a row that somebody removed.
            lacks_rows = (track.hexes == WAITING).any()
            if lacks_rows and digest_of(self.scenario, track.stage, track.hexes) != entry["digest"]:
                raise Changed("states", f"rows of game {track.id!r} were removed")
            yield track

    def games(self) -> Iterator[Game]:
        frames, attributes, shots = self._frames, self._attributes(), self._shots()
        scored, tick = frames["scored"].cast(pl.Boolean).fill_null(False).to_numpy(), _numbers(frames["tick"])
        holders = np.empty((len(frames), len(self.scenario.objectives)), np.int8)
        for index in range(holders.shape[1]):
            holders[:, index] = codes_of(frames[f"objective{index + 1}"], SIDES, "frames", blank=UNKNOWN)
        for track, entry, span, its_shots in zip(self.tracks(), self.entries, self._spans(), shots):
            yield Game(
                id=track.id,
                stage=track.stage,
                scored=scored[span].copy(),
                hexes=track.hexes,
                attributes=attributes[span].copy(),
                holders=holders[span].copy(),
                shots=its_shots,
                tick=None if (tick[span] == UNKNOWN).any() else tick[span].copy(),
                **{name: entry[name] for name in ABOUT},
            )

    def _spans(self) -> Iterator[slice]:
        return map(slice, self.starts[:-1], self.starts[1:])

    def _game_and_frame(self, table: str) -> tuple[np.ndarray, np.ndarray]:
        """[rows] twice: the game's index in `entries`, and the frame within it."""
        game = codes_of(self.tables[table]["game"], self.ids, table)
        frame = _numbers(self.tables[table]["frame"])
        beyond = (frame < 0) | (frame >= self.lengths[game])
        if beyond.any():
            at = beyond.argmax()
            raise Changed(table, f"game {self.ids[game[at]]!r} has no frame {frame[at]}")
        return game, frame

    def _require_counts(self, table: str, game: np.ndarray) -> None:
        for entry, count in zip(self.entries, np.bincount(game, minlength=len(self.ids))):
            if count != entry[table]:
                raise Changed(table, f"game {entry['id']!r} has {count:,} rows, and had {entry[table]:,}")

    @cached_property
    def _frames(self) -> pl.DataFrame:
        """The `frames` table, with one row for each place, in order."""
        game, frame = self._game_and_frame("frames")
        self._require_counts("frames", game)
        row_at = np.full(len(game), -1)
        row_at[self.starts[game] + frame] = np.arange(len(game))
        if (row_at < 0).any():
            raise Changed("frames", "a frame is listed twice")
        return self.tables["frames"][row_at]

    def _columns(self, table: str, side_key: str, name_key: str, blank: int | None = None) -> np.ndarray:
        """[rows] the place in `Scenario.pieces` of the piece that each row names; -1 for a blank."""
        known = np.full((len(SIDES), len(self.names)), -1, np.int32)
        for column, piece in enumerate(self.scenario.pieces):
            known[SIDES.index(piece.side), self.names.index(piece.name)] = column
        side = codes_of(self.tables[table][side_key], SIDES, table)
        name = codes_of(self.tables[table][name_key], self.names, table, blank)
        columns = np.where(name < 0, -1, known.ravel()[side * len(self.names) + name])
        if ((columns < 0) & (name >= 0)).any():
            raise Changed(table, f"`{name_key}` names a piece of the other side")
        return columns

    @cached_property
    def _cells(self) -> np.ndarray:
        """[rows of `states`] where each belongs in a flattened [places, pieces]."""
        game, frame = self._game_and_frame("states")
        return (self.starts[game] + frame) * len(self.scenario.pieces) + self._columns("states", "side", "piece")

    def _hexes(self) -> np.ndarray:
        """[places, pieces]"""
        board, states = self.scenario.board, self.tables["states"]
        row, col = _numbers(states["row"]), _numbers(states["col"])
        _require_within("states", "row", row, UNKNOWN, board.rows - 1)
        _require_within("states", "col", col, UNKNOWN, board.cols - 1)
        if not np.array_equal(row < 0, col < 0):
            raise Changed("states", "a piece has only one of `row` and `col`")
        hexes = np.full((self.starts[-1], len(self.scenario.pieces)), WAITING, np.int32)
        hexes.ravel()[self._cells] = np.where(row < 0, DESTROYED, row * board.cols + col)
        if np.count_nonzero(hexes != WAITING) != len(states):
            raise Changed("states", "a piece is listed twice in one frame")
        return hexes

    def _attributes(self) -> np.ndarray:
        """[places, pieces, ATTRIBUTES]"""
        states, pieces = self.tables["states"], self.scenario.pieces
        values = np.empty((len(states), len(ATTRIBUTES)), np.int16)
        values[:, :CARRIER] = states.select(pl.col(ATTRIBUTES[:CARRIER]).cast(pl.Int16).fill_null(UNKNOWN)).to_numpy()
        in_roster = [self.scenario.rosters[piece.side].index[piece.name] for piece in pieces]
        values[:, CARRIER] = np.array([*in_roster, UNKNOWN])[self._columns("states", "side", "carrier", blank=-1)]
        attributes = np.full((self.starts[-1] * len(pieces), len(ATTRIBUTES)), UNKNOWN, np.int16)
        attributes[self._cells] = values
        return attributes.reshape(self.starts[-1], len(pieces), len(ATTRIBUTES))

    def _shots(self) -> Iterator[np.ndarray]:
        """For each game, [shots, 4]."""
        game, frame = self._game_and_frame("shots")
        self._require_counts("shots", game)
        shooter, target = self._columns("shots", "side", "shooter"), self._columns("shots", "target_side", "target")
        rows = np.stack([frame, shooter, target, _numbers(self.tables["shots"]["loss"])], axis=1)
        ends = np.cumsum([entry["shots"] for entry in self.entries])
        for game_id, shots in zip(self.ids, np.split(rows[np.argsort(game, kind="stable")], ends)):
            frames = shots[:, 0]
            if (np.diff(frames) < 0).any() and len(np.unique(frames)) < len(frames):
                raise Changed("shots", f"it was sorted, which lost the order of the shots in a frame of {game_id!r}")
            yield shots[np.argsort(frames, kind="stable")]
