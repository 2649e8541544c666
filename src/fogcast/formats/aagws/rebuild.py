"""The truth of a published game: the two views' own pieces interleaved by stage, mended from the raw tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fogcast.errors import FogcastError
from fogcast.formats.aagws.feature_files import PIECES, STAGES, PublishedView
from fogcast.formats.aagws.scenario import position_to_hex
from fogcast.formats.aagws.tables import Row, Tables, kind_of, side_of
from fogcast.game import ATTRIBUTES, DESTROYED, SIDES, UNKNOWN, Recorder, Scenario
from fogcast.game.game import CARRIER, CONCEALED, FATIGUE, FIRED, MARCHING, MOVED, POINTS, STRENGTH, SUPPRESSED
from fogcast.game.pieces import MAX_STRENGTH

FLAG_BITS = {MARCHING: 1, CONCEALED: 2, SUPPRESSED: 3, MOVED: 7, FIRED: 8}
CARRIED_BIT, FATIGUE_BITS, POINT_BITS = 9, slice(4, 7), slice(14, 22)
STATE = slice(MARCHING, CARRIER)  # the attributes that a row gives as they are: the flags and the fatigue


class LoggedShot(NamedTuple):
    shooter: int
    target: int
    target_hex: int
    distance: int
    loss: int
    left: int


class Update(NamedTuple):
    """A piece whose hex or bits differ from those in its view's row before."""

    piece: int  # in its side's roster
    hex: int
    has_moved: bool
    points: int
    state: np.ndarray  # the values of STATE
    is_carried: bool


def updates_of(view: PublishedView) -> list[list[Update]]:
    """For each row. The first has all six pieces."""
    has_moved = view.hexes != np.roll(view.hexes, 1, axis=0)
    changed = has_moved | (view.bits != np.roll(view.bits, 1, axis=0)).any(axis=2)
    changed[0] = True
    rows, pieces = np.nonzero(changed)
    bits = view.bits[changed]
    attributes = np.zeros((len(bits), len(ATTRIBUTES)), np.int16)
    attributes[:, list(FLAG_BITS)] = bits[:, list(FLAG_BITS.values())]
    attributes[:, FATIGUE] = bits[:, FATIGUE_BITS].argmax(axis=1)
    fields = (pieces, view.hexes[changed], has_moved[changed], bits[:, POINT_BITS].argmax(axis=1))
    found = map(Update, *(field.tolist() for field in fields), attributes[:, STATE], bits[:, CARRIED_BIT].tolist())
    updates: list[list[Update]] = [[] for _ in view.stage]
    for row, update in zip(rows.tolist(), found):
        updates[row].append(update)
    return updates


class Rebuilder:
    def __init__(
        self, scenario: Scenario, views: Sequence[PublishedView], tables: Tables, game_id: str, mended: Counter[str]
    ) -> None:
        self.scenario, self.views, self.mended = scenario, views, mended
        self.updates = [updates_of(view) for view in views]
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
            if not (0 <= row["TarNum"] <= MAX_STRENGTH and 0 <= row["TarLost"] <= MAX_STRENGTH):
                problem = f"TarNum and TarLost: not from 0 to {MAX_STRENGTH}"
                raise FogcastError(f"{tables.paths['shots']}, row {row['line']}, {problem}")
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
        due: dict[int, list[LoggedShot]] = defaultdict(list)
        if stage not in self.shots:
            return due
        hexes = np.tile(self.record.hexes, (len(rows) + 1, 1))  # [rows + 1, pieces]
        hexes[1:, side * PIECES : (side + 1) * PIECES] = self.views[side].hexes[rows]
        shots = self.shots[stage]
        shooters, targets = hexes[:, [shot.shooter for shot in shots]], hexes[:, [shot.target for shot in shots]]
        possible = (shooters != DESTROYED) & (targets != DESTROYED)  # [rows + 1, shots]
        placed = possible & (targets == [shot.target_hex for shot in shots])
        ranged = placed & (self.scenario.board.distance(shooters, targets) == [shot.distance for shot in shots])
        fits = (possible.astype(int) + placed + ranged).T.tolist()
        latest = len(rows)
        for shot, fit in zip(reversed(shots), reversed(fits)):
            backwards = fit[latest::-1]
            latest -= backwards.index(max(backwards))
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
        first = int(view.stage.searchsorted(next_stage))
        if first == len(view.stage) or view.stage[first] != next_stage:
            return False
        logged = {shot.target for shot in self.shots.get(next_stage, []) if shot.left == 0}
        logged |= {rider for column in logged for rider in self.record.passengers(column)}
        gone = [side * PIECES + piece for piece, hex in enumerate(view.hexes[first].tolist()) if hex == DESTROYED]
        victims = [column for column in gone if self.record.hexes[column] != DESTROYED and column not in logged]
        for column in victims:
            self._destroy(column)
        return bool(victims)

    def _take_row(self, side: int, row: int) -> None:
        record = self.record
        record.holders[:] = self.views[side].holders[row]
        for update in self.updates[side][row]:
            column = side * PIECES + update.piece
            if record.hexes.item(column) != DESTROYED:
                if update.hex == DESTROYED:
                    self._destroy(column)
                else:
                    self._take_update(side, row, update)
            elif update.hex != DESTROYED and update.has_moved and column not in self.revived:
                self.revived.add(column)
                self.mended["destroyed pieces that came back or moved on, kept destroyed"] += 1

    def _take_update(self, side: int, row: int, update: Update) -> None:
        column = side * PIECES + update.piece
        attributes, before = self.record.attributes[column], self.record.hexes.item(column)
        if update.hex != before:
            if update.hex not in self.scenario.board.neighbours[before].tolist():
                self.mended["jumps of several hexes, accepted"] += 1
            self.record.hexes[column], attributes[POINTS] = update.hex, update.points
        attributes[STATE] = update.state
        carriers = self.scenario.rosters[SIDES[side]].carriers[update.piece] if update.is_carried else ()
        beside = [carrier for carrier in carriers if self.views[side].hexes.item(row, carrier) == update.hex]
        if attributes.item(CARRIER) not in beside:
            attributes[CARRIER] = beside[0] if beside else UNKNOWN
