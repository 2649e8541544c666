"""The games in a CSV of positions."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from fogcast.errors import FogcastError
from fogcast.formats.hex_columns import ROW_AND_COL, written_place
from fogcast.formats.plain.frames import Frames
from fogcast.formats.plain.names import cast_of, choice
from fogcast.formats.plain.rows import EMPTY, GIVEN, REQUIRED, Positions, Rows
from fogcast.formats.sheet import has_columns
from fogcast.formats.source import Source
from fogcast.game import ATTRIBUTES, DESTROYED, SIDES, UNKNOWN, WAITING, Game, Scenario
from fogcast.game.audit import REREADINGS
from fogcast.game.game import CARRIER
from fogcast.game.pieces import MAX_STRENGTH
from fogcast.live.states import MAX_FATIGUE

MAX_ATTRIBUTE = 1000
RESULTS = (*SIDES, "draw")
NO_PLAYER = ("NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "-")  # in this case, since Nan is a name
ASTRAY = "a passenger is listed away from its carrier, so it is taken to have got off"
ABOARD_A_WRECK = "a passenger is listed aboard a destroyed carrier, so it is destroyed too"
BLANK_ABOARD = "a passenger has a blank hex and no strength, so it is destroyed; give its hex or strength if it lives"
NO_HEX = "a piece lives but has no hex, so it is off the map until it has one"


def is_positions(path: Path) -> bool:
    """Whether the file has the columns that every CSV of positions has."""
    return has_columns(path, REQUIRED)


def open_plain(path: Path, scenario: Scenario) -> Source:
    return _Reader(Positions(path, scenario.numbering), scenario).source


def _bounds(game: np.ndarray) -> list[int]:
    """Where each game begins in a sorted array of them, and where the last ends."""
    return game.searchsorted(np.arange(game[-1] + 2)).tolist()


class _Reader:
    """Short games are slow one by one, so those of a batch are made together when its first is asked for."""

    def __init__(self, positions: Positions, scenario: Scenario) -> None:
        self.positions, self.scenario = positions, scenario
        readers = {game: partial(self.read, game, batch) for batch in positions.batches() for game in batch}
        self.source = Source("plain CSV", scenario, readers, notes=positions.notes)
        self._made: dict[str, tuple[Game, Scenario]] = {}
        self._noted: set[str] = set()

    def read(self, id: str, batch: list[str]) -> tuple[Game, Scenario]:
        """The game, and the scenario with the pieces that joined in it."""
        if id == batch[0] and len(batch) > 1:
            with suppress(FogcastError):  # then each is made alone, and only the bad ones fail
                self._made = self._make(batch)
        try:
            return self._made.pop(id, None) or self._make([id])[id]
        except FogcastError as error:
            place = "" if str(error).startswith(str(self.positions.path)) else f"{self.positions.path}: "
            raise FogcastError(f"{place}{error} [game {id[:80]}]") from None

    def _make(self, ids: list[str]) -> dict[str, tuple[Game, Scenario]]:
        rows = self.positions.rows(ids)
        self._check_numbers(rows)
        cast = cast_of(self.scenario, rows)
        if len(ids) > 1 and cast.scenario is not self.scenario:
            return {}  # the pieces that join belong to one game each
        frames = Frames(rows, cast)
        span = self.scenario.ticks_per_stage or 0
        stage_ends = frames.stage.astype(np.int32) * span
        ticks = np.where(frames.opening, stage_ends - span, stage_ends - 1)
        scored = frames.opening if span else ~frames.opening
        holders = np.full((len(ticks), len(self.scenario.objectives)), UNKNOWN, np.int8)

        made = {}
        row_spans, frame_spans = (pairwise(_bounds(game)) for game in (rows["game"], frames.game))
        for id, (start, stop), frame_span in zip(ids, row_spans, frame_spans):
            own = slice(*frame_span)
            game = Game(
                id=id,
                stage=frames.stage[own],
                scored=scored[own],
                hexes=frames.hexes[own],
                attributes=frames.attributes[own],
                holders=holders[own],
                shots=np.zeros((0, 4), np.int32),
                tick=ticks[own] if span else None,
                **self._about(rows.part(start, stop), cast.side[start:stop]),
            )
            made[id] = game, cast.scenario
        self._report(ids[0], rows, frames)
        return made

    def _check_numbers(self, rows: Rows) -> None:
        limits = {"stage": (1, self.scenario.stages)} | dict.fromkeys(ATTRIBUTES[:CARRIER], (0, MAX_ATTRIBUTE))
        limits |= {"strength": (0, MAX_STRENGTH), "fatigue": (0, MAX_FATIGUE)}  # what a tracker takes
        for name, (least, most) in limits.items():
            if name in rows.columns:
                values = rows[name]
                for row in np.flatnonzero((values != EMPTY) & ((values < least) | (values > most))):
                    raise rows.error(row, f"{name}: {values[row]} is not from {least} to {most}")
        board = self.scenario.board
        for row in np.flatnonzero((rows["hex_is"] == GIVEN) & ~self._on_map(rows["row"], rows["col"])):
            place = written_place(
                self.positions.hex_columns, self.scenario.numbering, rows["row"][row], rows["col"][row]
            )
            raise rows.error(row, f"{place} is off the {board.rows} x {board.cols} map{self._what_would_fit}")

    def _on_map(self, rows: np.ndarray, cols: np.ndarray) -> np.ndarray:
        board = self.scenario.board
        inside = (rows >= 0) & (rows < board.rows) & (cols >= 0) & (cols < board.cols)
        return inside & board.exists[np.where(inside, rows * board.cols + cols, 0)]

    @cached_property
    def _what_would_fit(self) -> str:
        """The end of a message: the first other reading that puts all the file's hexes on the map."""
        given = self.positions.columns["hex_is"] == GIVEN
        rows, cols = self.positions.columns["row"][given], self.positions.columns["col"][given]
        for name, reread in REREADINGS.items():
            # Printed numbers count from 1 as it is.
            applies = self.positions.hex_columns is ROW_AND_COL or "from 1" not in name
            if applies and self._on_map(*reread(rows, cols)).all():
                return f". {name} would put every hex of the file on it"
        return ""

    @cached_property
    def _dates(self) -> tuple[dict[str, datetime], dict[str, str]]:
        from fogcast.formats.dates import read_dates  # most files have none

        return read_dates(self.positions.texts("started"))

    def _about(self, rows: Rows, sides: np.ndarray) -> dict[str, Any]:
        """The winner, the players and the start, as `Game`'s fields."""
        about: dict[str, Any] = {}
        for row, _ in rows.texts("winner"):
            winner = choice(rows, row, "winner", RESULTS, required=False)
            if winner and about.setdefault("winner", winner) != winner:
                raise rows.error(row, f"winner: {winner}, but an earlier row of the game has {about['winner']}")
        for index, side in enumerate(SIDES):
            for _, player in rows.texts("player", sides == index):
                if player not in NO_PLAYER:
                    about[f"{side}_player"] = player
        for row, text in rows.texts("started"):
            dates, problems = self._dates
            if text in problems:
                raise rows.error(row, f"started: {problems[text]}")
            about["started"] = min(dates[text], about.get("started", datetime.max))
        return about

    def _report(self, id: str, rows: Rows, frames: Frames) -> None:
        """Count what was not taken as it is written, and name the file's first row of each kind."""
        cast, rides = frames.cast, frames.rides
        after = frames.hexes[frames.frame_of, cast.column]
        oddities = {
            ASTRAY: frames.astray,
            ABOARD_A_WRECK: rides & (after == DESTROYED),
            BLANK_ABOARD: (cast.carrier != UNKNOWN) & (frames.said == DESTROYED) & (rows["strength"] != 0),
            NO_HEX: (frames.said == WAITING) & (after == WAITING) & ~rides,
        }
        for what, where in oddities.items():
            if count := int(where.sum()):
                self.source.mended[what] += count
                row = int(where.argmax())
                piece = cast.scenario.pieces[cast.column[row]]
                self._note(what, f"{rows.path}, row {rows['line'][row]}, {piece.side} {piece.name}: {what}.")
        for piece in cast.scenario.pieces[len(self.scenario.pieces) :]:
            name = f"{piece.side} {piece.name}"
            self._note(name, f"{name} is not in the roster, and joins as a {piece.kind} (first in game {id}).")

    def _note(self, subject: str, sentence: str) -> None:
        if subject not in self._noted:
            self._noted.add(subject)
            self.source.notes.append(sentence)
