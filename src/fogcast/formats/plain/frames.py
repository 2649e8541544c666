"""From games' rows, each a change to one piece, to frames that hold every piece."""

from typing import NamedTuple

import numpy as np

from fogcast.formats.plain.names import Cast
from fogcast.formats.plain.rows import ABSENT, EMPTY, GIVEN, Rows
from fogcast.game import ATTRIBUTES, DESTROYED, SIDES, UNKNOWN, WAITING
from fogcast.game.game import CARRIER, STRENGTH, own_stages

MAX_STATES = 20_000_000  # frames times pieces, in one game
NO_ROW = -1


class Timeline(NamedTuple):
    """The games' frames end to end. Each stage has an opening frame with no row, and then those that its rows make."""

    game: np.ndarray  # [frames]
    stage: np.ndarray  # [frames]
    opening: np.ndarray  # [frames] bool
    frame_of: np.ndarray  # [rows]


def timeline(rows: Rows, columns: np.ndarray) -> Timeline:
    """Rows of one stage and `frame` make one frame. With no `frame`, a piece's next row begins the next frame."""
    played = rows["stage"][np.diff(rows["game"], append=-1) != 0]  # [games] stages
    earlier_stages = np.cumsum(played) - played  # [games]
    stage, frame = earlier_stages[rows["game"]] + rows["stage"], rows["frame"]  # counted on through the games
    begins = np.concatenate([[True], (stage[1:] != stage[:-1]) | (frame[1:] != frame[:-1])])
    by_piece = np.argsort(columns, kind="stable")
    same_piece = columns[by_piece[1:]] == columns[by_piece[:-1]]
    previous = np.full(len(rows), NO_ROW)  # the same piece's row before
    previous[by_piece[1:][same_piece]] = by_piece[:-1][same_piece]
    group_start = np.maximum.accumulate(np.where(begins, np.arange(len(rows)), 0))
    repeats = np.flatnonzero((previous >= group_start) & (frame == EMPTY))
    # Whether a repeat begins a frame depends on where the last frame began, so these alone are taken in turn.
    began = 0
    for row, earlier in zip(repeats.tolist(), previous[repeats].tolist()):
        if earlier >= began:
            begins[row], began = True, row
    stages = np.sort(np.concatenate([np.arange(1, stage[-1] + 1), stage[begins]]))
    game = earlier_stages.searchsorted(stages) - 1
    opening = np.diff(stages, prepend=0) > 0
    return Timeline(game, (stages - earlier_stages[game]).astype(np.int16), opening, np.cumsum(begins) - 1 + stage)


class Frames:
    """`hexes` and `attributes` as in a `Game`, with the rows that it could not take at their word."""

    def __init__(self, rows: Rows, cast: Cast) -> None:
        self.rows, self.cast, self.scenario = rows, cast, cast.scenario
        self.game, self.stage, self.opening, self.frame_of = timeline(rows, cast.column)
        self.first_row = rows["game"].searchsorted(self.game)[:, None]  # [frames, 1] of the frame's game
        if len(self.stage) * len(self.scenario.pieces) > MAX_STATES:
            raise rows.error(0, f"game: its frames times its pieces pass the limit of {MAX_STATES:,}")
        self.said = self._said()  # [rows] a flat hex, DESTROYED or WAITING
        self.rides = (cast.carrier != UNKNOWN) & (self.said != DESTROYED)  # [rows] bool
        first_rows = self._first_rows()
        self.latest = self._latest(~self._before_arrival(first_rows))  # [frames, pieces] the row in force, or NO_ROW
        self.hexes = np.where(self.latest == NO_ROW, self._placed(first_rows), self.said[self.latest]).astype(np.int32)
        self.astray = self._astray()  # [rows] bool: listed aboard a carrier that is somewhere else
        self.rides &= ~self.astray
        self._carry_passengers()
        self._check()
        self.attributes = self._attributes()

    def _said(self) -> np.ndarray:
        """Only a strength of 0 destroys, or a blank hex in a row that gives no strength."""
        rows, strength = self.rows, self.rows["strength"]
        lives = (rows["hex_is"] == ABSENT) | (strength > 0)
        flat = rows["row"] * self.scenario.board.cols + rows["col"]
        said = np.where(rows["hex_is"] == GIVEN, flat, np.where(lives, WAITING, DESTROYED))
        return np.where(strength == 0, DESTROYED, said)

    def _first_rows(self) -> np.ndarray:
        """[games, pieces] the first row that puts it on the map, or NO_ROW."""
        on_map = np.flatnonzero((self.said >= 0) | self.rides)[::-1]
        first_rows = np.full((self.game[-1] + 1, len(self.scenario.pieces)), NO_ROW)
        # Of several for one piece, the last assigned stays.
        first_rows[self.rows["game"][on_map], self.cast.column[on_map]] = on_map
        return first_rows

    def _before_arrival(self, first_rows: np.ndarray) -> np.ndarray:
        """[rows] bool: it gives no hex to a piece that has yet to come on, as files that list every piece do."""
        pieces, column = self.scenario.pieces, self.cast.column
        early = self.rows["stage"] < np.array([piece.arrives for piece in pieces])[column]
        startless = np.array([not piece.starts for piece in pieces])[column]
        first_row = first_rows[self.rows["game"], column]
        comes_later = np.arange(len(self.rows)) < first_row
        return (comes_later & (early | startless)) | (early & (first_row == NO_ROW))

    def _latest(self, counts: np.ndarray) -> np.ndarray:
        """[frames, pieces] the piece's last row so far, among those where `counts`; or NO_ROW."""
        latest = np.full((len(self.stage), len(self.scenario.pieces)), NO_ROW, np.int32)
        latest[self.frame_of[counts], self.cast.column[counts]] = np.flatnonzero(counts)
        np.maximum.accumulate(latest, axis=0, out=latest)
        latest[latest < self.first_row] = NO_ROW
        return latest

    def _placed(self, first_rows: np.ndarray) -> np.ndarray:
        """[frames, pieces] where a piece is before any row of its own: on its start, from the stage that it arrives.

        Its first row shows that start if it lies in its zone or, where it has none, is of the stage that it arrives.
        """
        pieces = self.scenario.pieces
        starts = np.full(first_rows.shape, WAITING, np.int32)  # [games, pieces]
        for roster in self.scenario.rosters.values():
            for piece, column, zone in zip(roster.pieces, roster.columns, roster.zones):
                if len(zone) == 1:
                    starts[:, column] = zone[0]
                    continue
                row = first_rows[:, column]
                shows_start = np.isin(self.said[row], zone) if zone else self.rows["stage"][row] == piece.arrives
                starts[:, column] = np.where(shows_start & (row != NO_ROW), self.said[row], WAITING)
        return np.where(self.stage[:, None] >= [piece.arrives for piece in pieces], starts[self.game], WAITING)

    def _astray(self) -> np.ndarray:
        astray = np.zeros(len(self.rows), bool)
        rows = np.flatnonzero(self.rides & (self.said >= 0))
        frame, carrier, hex = self.frame_of[rows], self.cast.carrier[rows], self.said[rows]
        now = self.hexes[frame, carrier]
        # The carrier's own row may come further down: after the boarding, or for the same step.
        boards_first = (self.latest[frame, carrier] > rows) & (hex == self.hexes[frame - 1, carrier])
        goes_on = np.append(~self.opening[1:], False)  # [frames] the next frame is of the same stage
        listed_first = hex == self.hexes[frame + goes_on[frame], carrier]
        astray[rows] = (hex != now) & (now != DESTROYED) & ~boards_first & ~listed_first
        return astray

    def _carry_passengers(self) -> None:
        """A passenger is wherever its carrier is: on its hex, off the map or destroyed."""
        if self.rides.any():
            frames, riders = np.nonzero((self.latest != NO_ROW) & self.rides[self.latest])
            self.hexes[frames, riders] = self.hexes[frames, self.cast.carrier[self.latest[frames, riders]]]

    def _check(self) -> None:
        rows, column = self.rows, self.cast.column
        before, after = self.hexes[self.frame_of - 1, column], self.hexes[self.frame_of, column]
        frames = np.arange(len(self.stage), dtype=np.int32)[:, None]
        last_dead = np.maximum.accumulate(np.where(self.hexes == DESTROYED, frames, -1), axis=0)
        dead = last_dead >= self.game.searchsorted(self.game)[:, None]
        for row in np.flatnonzero(dead[self.frame_of, column] & (after >= 0)):
            raise rows.error(row, self._revival(column[row], last_dead[self.frame_of[row], column[row]]))
        self.hexes[dead] = DESTROYED  # a later row with no hex leaves it so

        red_may, blue_may = (own_stages(self.scenario, side, rows["stage"]) for side in SIDES)
        moves = (before >= 0) & (after >= 0) & (before != after) & ~self.rides
        for row in np.flatnonzero(moves & ~np.where(self.cast.side == 0, red_may, blue_may)):
            piece, (from_row, from_col) = self.scenario.pieces[column[row]], self.scenario.board.unflat(before[row])
            from_one = (rows["row"][row], rows["col"][row]) == (from_row + 1, from_col + 1)
            raise rows.error(
                row,
                f"stage: {piece.side}'s {piece.name!r} moves from {(from_row, from_col)}, but the scenario's `turns` "
                f"do not let {piece.side} move in stage {rows['stage'][row]}"
                + ("; counting rows and columns from 1 would explain it (Fogcast counts from 0)" if from_one else ""),
            )

    def _revival(self, column: int, died: int) -> str:
        row = self.latest[died, column]
        if self.rides[row]:
            cause = f"with its carrier, which it boarded in row {self.rows['line'][row]}"
        else:
            cause = f"in row {self.rows['line'][row]}; write `off` as the hex of a piece that only leaves the map"
        return f"piece: {self.scenario.pieces[column].name!r} was destroyed earlier in the game, {cause}"

    def _attributes(self) -> np.ndarray:
        """A blank strength leaves the last one in force; any other blank is not known."""
        given = np.full((len(self.rows) + 1, len(ATTRIBUTES)), UNKNOWN, np.int16)  # the last is for NO_ROW
        for index, name in enumerate(ATTRIBUTES[:CARRIER]):
            if name in self.rows.columns:
                given[:-1, index] = np.maximum(self.rows[name], UNKNOWN)
        place_in_roster = np.zeros(len(self.scenario.pieces), np.int16)
        for roster in self.scenario.rosters.values():
            place_in_roster[roster.columns] = np.arange(len(roster))
        given[:-1, CARRIER] = np.where(self.rides, place_in_roster[self.cast.carrier], UNKNOWN)

        attributes = given[self.latest]
        attributes[:, :, STRENGTH] = given[self._latest(self.rows["strength"] != EMPTY), STRENGTH]
        attributes[self.hexes < 0] = UNKNOWN
        return attributes
