"""From the tables' rows back to arrays. A row is placed by its game, frame and piece, so any order reads the same."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fogcast.dataset.queries import Columns, piece_names
from fogcast.dataset.tables import ABOUT, Changed, digest_of
from fogcast.game import ATTRIBUTES, DESTROYED, SIDES, UNKNOWN, Game, Scenario
from fogcast.game.game import CARRIER, WAITING
from fogcast.game.pieces import MAX_STAGES


class Track(NamedTuple):
    """A game's moves alone."""

    id: str
    stage: np.ndarray  # [frames]
    hexes: np.ndarray  # [frames, pieces] flat hex, DESTROYED or WAITING


class Decoder:
    """Some games of one part. Their frames are laid end to end; a *place* is a position in that run."""

    def __init__(self, scenario: Scenario, entries: Sequence[Mapping[str, Any]], tables: Mapping[str, Columns]) -> None:
        """`entries` are the games' rows of the `games` table, and `tables` hold their rows of the others."""
        self.scenario, self.entries, self.tables = scenario, entries, tables
        self.ids = [entry["id"] for entry in entries]
        self.lengths = np.array([entry["frames"] for entry in entries], np.int32)
        self.starts = np.concatenate([[0], self.lengths.cumsum()])  # [games + 1]

    def tracks(self) -> Iterator[Track]:
        stage = self._within("frames", "stage", 1, MAX_STAGES)[self._frame_rows].astype(np.int16)
        hexes = self._hexes()
        for entry, span in zip(self.entries, self._spans()):
            track = Track(entry["id"], stage[span].copy(), hexes[span].copy())
            # A waiting piece has no row. Only the digest can tell that from a row that somebody removed.
            lacks_rows = (track.hexes == WAITING).any()
            if lacks_rows and digest_of(self.scenario, track.stage, track.hexes) != entry["digest"]:
                raise Changed("states", f"rows of game {track.id!r} were removed")
            yield track

    def games(self) -> Iterator[Game]:
        frames = {name: values[self._frame_rows] for name, values in self.tables["frames"].items()}
        holders = np.empty((self.starts[-1], len(self.scenario.objectives)), np.int8)
        for index in range(holders.shape[1]):
            holders[:, index] = frames[f"objective{index + 1}"]
        attributes = self._attributes()
        for track, entry, span, shots in zip(self.tracks(), self.entries, self._spans(), self._shots()):
            tick = frames["tick"][span]
            yield Game(
                id=track.id,
                stage=track.stage,
                scored=frames["scored"][span] == 1,
                hexes=track.hexes,
                attributes=attributes[span].copy(),
                holders=holders[span].copy(),
                shots=shots,
                tick=None if (tick == UNKNOWN).any() else tick.copy(),
                **{name: entry[name] for name in ABOUT},
            )

    def _spans(self) -> Iterator[slice]:
        return map(slice, self.starts[:-1], self.starts[1:])

    def _within(self, table: str, name: str, least: int, most: int) -> np.ndarray:
        values = self.tables[table][name]
        if len(values) and not least <= values.min() <= values.max() <= most:
            raise Changed(table, f"a `{name}` is missing, or is not from {max(least, 0)} to {most}")
        return values

    def _places(self, table: str) -> np.ndarray:
        """[rows]"""
        game, frame = self.tables[table]["game"], self.tables[table]["frame"]
        beyond = (frame < 0) | (frame >= self.lengths[game])
        if beyond.any():
            at = beyond.argmax()
            raise Changed(table, f"game {self.ids[game[at]]!r} has no frame {frame[at]}")
        return self.starts[game] + frame

    def _require_counts(self, table: str) -> None:
        for entry, count in zip(self.entries, np.bincount(self.tables[table]["game"], minlength=len(self.ids))):
            if count != entry[table]:
                raise Changed(table, f"game {entry['id']!r} has {count:,} rows, and had {entry[table]:,}")

    @cached_property
    def _frame_rows(self) -> np.ndarray:
        """[places] its row of the `frames` table."""
        self._require_counts("frames")
        rows = np.full(self.starts[-1], -1)
        rows[self._places("frames")] = np.arange(len(rows))
        if (rows < 0).any():
            raise Changed("frames", "a frame is listed twice")
        return rows

    @cached_property
    def _column_by_codes(self) -> np.ndarray:
        """[names, sides] place in `Scenario.pieces`, or -1."""
        codes = {name: code for code, name in enumerate(piece_names(self.scenario))}
        columns = np.full((len(codes), len(SIDES)), -1, np.int32)
        for column, piece in enumerate(self.scenario.pieces):
            columns[codes[piece.name], SIDES.index(piece.side)] = column
        return columns

    def _pieces(self, table: str, side_key: str, name_key: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """[rows] the place in `Scenario.pieces` of the piece that each row names."""
        side, name = self.tables[table][side_key][rows], self.tables[table][name_key][rows]
        columns = self._column_by_codes.ravel()[name * len(SIDES) + side]
        if len(columns) and min(side.min(), name.min(), columns.min()) < 0:
            raise Changed(table, f"a row's `{side_key}` and `{name_key}` name no piece")
        return columns

    @cached_property
    def _cells(self) -> np.ndarray:
        """[rows of `states`] where each belongs in a flattened [places, pieces]."""
        return self._places("states") * len(self.scenario.pieces) + self._pieces("states", "side", "piece")

    def _hexes(self) -> np.ndarray:
        """[places, pieces]"""
        board = self.scenario.board
        row = self._within("states", "row", UNKNOWN, board.rows - 1)
        col = self._within("states", "col", UNKNOWN, board.cols - 1)
        if not np.array_equal(row < 0, col < 0):
            raise Changed("states", "a piece has only one of `row` and `col`")
        hexes = np.full((self.starts[-1], len(self.scenario.pieces)), WAITING, np.int32)
        hexes.ravel()[self._cells] = np.where(row < 0, DESTROYED, row * board.cols + col)
        if np.count_nonzero(hexes != WAITING) != len(row):
            raise Changed("states", "a piece is listed twice in one frame")
        return hexes

    def _attributes(self) -> np.ndarray:
        """[places, pieces, ATTRIBUTES]"""
        states, count = self.tables["states"], len(self.scenario.pieces)
        attributes = np.full((self.starts[-1] * count, len(ATTRIBUTES)), UNKNOWN, np.int16)
        attributes[self._cells, :CARRIER] = np.stack([states[name] for name in ATTRIBUTES[:CARRIER]], axis=1)
        in_roster = np.empty(count, np.int16)
        for roster in self.scenario.rosters.values():
            in_roster[roster.columns] = np.arange(len(roster))
        riding = states["carrier"] != UNKNOWN
        attributes[self._cells[riding], CARRIER] = in_roster[self._pieces("states", "side", "carrier", riding)]
        return attributes.reshape(self.starts[-1], count, len(ATTRIBUTES))

    def _shots(self) -> Iterator[np.ndarray]:
        """For each game, [shots, 4]."""
        self._require_counts("shots")
        table = self.tables["shots"]
        frame = self._places("shots") - self.starts[table["game"]]
        shooter, target = self._pieces("shots", "side", "shooter"), self._pieces("shots", "target_side", "target")
        rows = np.stack([frame, shooter, target, table["loss"]], axis=1).astype(np.int32)
        ends = np.cumsum([entry["shots"] for entry in self.entries])
        for game_id, shots in zip(self.ids, np.split(rows[np.argsort(table["game"], kind="stable")], ends)):
            frames = shots[:, 0]
            if (np.diff(frames) < 0).any() and len(np.unique(frames)) < len(frames):
                raise Changed("shots", f"it was sorted, which lost the order of the shots in a frame of {game_id!r}")
            yield shots[np.argsort(frames, kind="stable")]
