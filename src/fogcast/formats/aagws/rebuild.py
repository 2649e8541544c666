"""The truth of a published game: the two views' own pieces interleaved by stage, mended from the raw tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fogcast.formats.aagws.feature_files import PIECES, STAGES, PublishedView
from fogcast.formats.aagws.scenario import position_to_hex
from fogcast.formats.aagws.tables import Row, Tables, kind_of, side_of
from fogcast.game import DESTROYED, SIDES, UNKNOWN, Recorder, Scenario
from fogcast.game.game import CARRIER, CONCEALED, FATIGUE, FIRED, MARCHING, MOVED, POINTS, STRENGTH, SUPPRESSED

FLAG_BITS = {MARCHING: 1, CONCEALED: 2, SUPPRESSED: 3, MOVED: 7, FIRED: 8}
CARRIED_BIT, FATIGUE_BITS, POINT_BITS = 9, slice(4, 7), slice(14, 22)


class LoggedShot(NamedTuple):
    shooter: int
    target: int
    target_hex: int
    distance: int
    loss: int
    left: int


class Rebuilder:
    def __init__(
        self, scenario: Scenario, views: Sequence[PublishedView], tables: Tables, game_id: str, mended: Counter[str]
    ) -> None:
        self.scenario, self.views, self.mended = scenario, views, mended
        self.record = Recorder(scenario)
        self.record.start_fresh()
        self.died_aboard = {self._column(row) for row in tables.rows("aboard", game_id) if row["ObjBlood"] == 0}
        self.shots = self._link_shots(tables, game_id)
        self.revived: set[int] = set()
        if not self.shots:
            # The files give a hit piece the shooter's strength, and nothing else records it.
            self.record.attributes[:, STRENGTH] = UNKNOWN
            mended["games with no shot table: strength left unknown, deaths timed by the victim's view"] += 1

    def _column(self, row: Row) -> int | None:
        """The piece of a table row, by its army: red's IFVs and infantry are numbered the other way round."""
        side, kind = side_of(row["GameColor"]), kind_of(row)
        number = row["Army"] % 10
        if side is None or kind is None or number not in (1, 2):
            return None
        roster = self.scenario.rosters[side]
        return int(roster.columns[roster.index[f"{kind}{3 - number if side == 'red' and kind != 'tank' else number}"]])

    def _link_shots(self, tables: Tables, game_id: str) -> dict[int, list[LoggedShot]]:
        # Infantry gets a new ID on dismounting, and keeps its first in ObjMoney.
        columns = {row["ObjMoney"]: self._column(row) for row in tables.pieces_at_end(game_id) if row["ObjMoney"]}
        columns |= {row["ID"]: self._column(row) for row in tables.rows("end", game_id)}
        by_stage = defaultdict(list)
        for row in tables.shots(game_id):
            shooter, target = columns.get(row["ObjID"]), columns.get(row["TarID"])
            if shooter is None or target is None or not 1 <= row["Huihe"] <= STAGES:
                self.mended["shots that name no known piece, left out"] += 1
                continue
            place = self.scenario.board.flat(position_to_hex(row["TarPos"]))
            by_stage[row["Huihe"]].append(
                LoggedShot(shooter, target, place, row["Dist"], row["TarLost"], row["TarNum"])
            )
            self.mended["shots joined from the shot table"] += 1
        return by_stage

    def run(self) -> Recorder:
        last = max(*(int(view.stage[-1]) for view in self.views), *self.shots)
        for stage in range(1, last + 1):
            side = (stage - 1) % 2
            self.record.renew(SIDES[side])  # the files carry a piece's bits over from its last move
            self.record.open_stages(stage)
            rows = np.flatnonzero(self.views[side].stage == stage)
            due = self._time_shots(stage, side, rows)
            for step, row in enumerate(rows.tolist()):
                self._fire(due[step])
                self._take_row(side, row)
                self.record.frame()
            self._fire(due[len(rows)])
            if self._unlogged_deaths(1 - side, stage + 1) or due[len(rows)]:
                self.record.frame(scored=False)
        return self.record

    def _time_shots(self, stage: int, side: int, rows: np.ndarray) -> dict[int, list[LoggedShot]]:
        """Shots by the number of the stage's rows that come before them.

        The table gives only their order. Each goes as late as its target's hex and its range allow, so that no side
        learns of a shot before it was fired.
        """
        hexes = np.tile(self.record.hexes, (len(rows) + 1, 1))  # [rows + 1, pieces]
        hexes[1:, side * PIECES : (side + 1) * PIECES] = self.views[side].hexes[rows]
        due: dict[int, list[LoggedShot]] = defaultdict(list)
        latest = len(rows)
        for shot in reversed(self.shots.get(stage, [])):
            shooter, target = hexes[: latest + 1, shot.shooter], hexes[: latest + 1, shot.target]
            possible = (shooter != DESTROYED) & (target != DESTROYED)
            placed = possible & (target == shot.target_hex)
            ranged = placed & (self.scenario.board.distance(shooter, target) == shot.distance)
            latest = next((int(np.flatnonzero(fits)[-1]) for fits in (ranged, placed, possible) if fits.any()), latest)
            due[latest].insert(0, shot)
        return due

    def _fire(self, shots: list[LoggedShot]) -> None:
        record = self.record
        for shot in shots:
            record.shot(shot.shooter, shot.target, shot.loss)
            if record.hexes[shot.target] == DESTROYED:
                continue
            if shot.left == 0:
                self._destroy(shot.target)
            else:
                record.wound(shot.target, shot.left, shot.loss)

    def _destroy(self, column: int) -> None:
        for rider in self.record.passengers(column):
            if rider in self.died_aboard:
                self.mended["passengers destroyed with their carrier"] += 1
            else:
                self.record.attributes[rider, CARRIER] = UNKNOWN
        self.record.destroy(column)

    def _unlogged_deaths(self, side: int, next_stage: int) -> bool:
        """A piece that is gone at its side's next frame, with no shot to say when, died in the stage before."""
        view = self.views[side]
        rows = np.flatnonzero(view.stage == next_stage)
        logged = {shot.target for shot in self.shots.get(next_stage, []) if shot.left == 0}
        logged |= {rider for column in logged for rider in self.record.passengers(column)}
        gone = (np.flatnonzero(view.hexes[rows[0]] < 0) + side * PIECES).tolist() if len(rows) else []
        victims = [column for column in gone if self.record.hexes[column] != DESTROYED and column not in logged]
        for column in victims:
            self._destroy(column)
        return bool(victims)

    def _take_row(self, side: int, row: int) -> None:
        record, view = self.record, self.views[side]
        record.holders[:] = view.holders[row]
        hexes = view.hexes[row]
        changed = (hexes != view.hexes[row - 1]) | (view.bits[row] != view.bits[row - 1]).any(axis=1) | (row == 0)
        for piece in np.flatnonzero(changed).tolist():
            column, bits = side * PIECES + piece, view.bits[row, piece]
            if record.hexes[column] == DESTROYED:
                if hexes[piece] >= 0 and hexes[piece] != view.hexes[row - 1, piece] and column not in self.revived:
                    self.revived.add(column)
                    self.mended["destroyed pieces that came back or moved on, kept destroyed"] += 1
                continue
            if hexes[piece] < 0:
                self._destroy(column)
                continue
            if hexes[piece] != record.hexes[column]:
                if hexes[piece] not in self.scenario.board.neighbours[record.hexes[column]]:
                    self.mended["jumps of several hexes, accepted"] += 1
                record.hexes[column] = hexes[piece]
                record.attributes[column, POINTS] = bits[POINT_BITS].argmax()
            record.attributes[column, list(FLAG_BITS)] = bits[list(FLAG_BITS.values())]
            record.attributes[column, FATIGUE] = bits[FATIGUE_BITS].argmax()
            carriers = self.scenario.rosters[SIDES[side]].carriers[piece]
            beside = [carrier for carrier in carriers if bits[CARRIED_BIT] and hexes[carrier] == hexes[piece]]
            if record.attributes[column, CARRIER] not in beside:
                record.attributes[column, CARRIER] = beside[0] if beside else UNKNOWN
