"""From action rows to states: the first paper's Algorithm 1."""

from collections import Counter

from fogcast.errors import FogcastError
from fogcast.formats.aagws.scenario import position_to_hex
from fogcast.formats.aagws.tables import Row
from fogcast.game import DESTROYED, SIDES, UNKNOWN, Recorder, Scenario
from fogcast.game.game import CARRIER, CONCEALED, FATIGUE, FIRED, MARCHING, MOVED, POINTS, STRENGTH, SUPPRESSED
from fogcast.game.pieces import MAX_STRENGTH

OWN_COLUMNS = {"ObjStep": POINTS, "ObjTire": FATIGUE}
OWN_FLAGS = {"ObjPass": MARCHING, "ObjHide": CONCEALED, "ObjKeep": SUPPRESSED}


def in_order(rows: list[Row]) -> list[Row]:
    """`TimeID` counts down within a stage, and so do a piece's movement points within one tick."""
    return sorted(rows, key=lambda row: (row["StageID"], -row["TimeID"], -(row["ObjStep"] or 0)))


class LogParser:
    """`columns` maps each of the platform's piece ids to a place in `Scenario.pieces`."""

    def __init__(self, scenario: Scenario, columns: dict[int, int], source: object) -> None:
        self.scenario, self.columns, self.source = scenario, columns, source
        self.record = Recorder(scenario)
        self.record.start_fresh()
        self.counts: Counter[str] = Counter()
        self.jumps = 0

    def _column(self, row: Row, field: str) -> int:
        if row[field] not in self.columns:
            raise FogcastError(f"{self.source}, row {row['line']}, {field}: no piece has the id {row[field]}")
        return self.columns[row[field]]

    def _hex(self, row: Row, field: str) -> int:
        place = position_to_hex(row[field])
        if not self.scenario.board.contains(place):
            raise FogcastError(f"{self.source}, row {row['line']}, {field}: {row[field]} is off the map")
        return self.scenario.board.flat(place)

    def run(self, rows: list[Row]) -> Recorder:
        record, scenario = self.record, self.scenario
        for row in in_order(rows):
            stage = row["StageID"]
            if not 1 <= stage <= scenario.stages:
                raise FogcastError(
                    f"{self.source}, row {row['line']}, StageID: {stage} is not from 1 to {scenario.stages}"
                )
            while record.stage < stage:
                record.renew(SIDES[record.stage % 2])
                record.open_stages(record.stage + 1)
            column = self._column(row, "ObjID")
            if record.hexes[column] == DESTROYED and not row["AttackID"]:
                self.counts["actions of destroyed pieces, left out"] += 1
                continue
            self._act(row, column)
            # As in the first paper, the side that moves is scored after each of its own actions.
            record.frame(scored=scenario.moves(scenario.pieces[column].side, stage))
        return record

    def _act(self, row: Row, column: int) -> None:
        record = self.record
        state = record.attributes[column]
        if record.hexes[column] != DESTROYED:
            for name, attribute in OWN_COLUMNS.items():
                state[attribute] = state[attribute] if row[name] is None else min(max(row[name], 0), 1000)
            for name, attribute in OWN_FLAGS.items():
                state[attribute] = state[attribute] if row[name] is None else row[name] != 0
            if 0 < (row["ObjBlood"] or 0) <= self.scenario.pieces[column].strength:
                state[STRENGTH] = row["ObjBlood"]
            self._place(row, column)
        if row["ObjPos"] != row["ObjNewPos"]:
            state[MOVED] = 1
            self.counts["moves read from the log"] += 1
        elif row["ObjInto"]:
            self._board(column, self._column(row, "ObjInto"))
        elif row["ObjOut"]:
            state[CARRIER] = UNKNOWN
        elif row["AttackID"]:
            self._fire(row, column)
        elif row["CityTake"]:
            for index, hex in enumerate(self.scenario.objective_hexes):
                if hex == record.hexes[column]:
                    record.holders[index] = SIDES.index(self.scenario.pieces[column].side)
        elif row["ObjKeepCancel"]:
            state[SUPPRESSED] = 0

    def _place(self, row: Row, column: int) -> None:
        """Put the piece where the row leaves it, with whoever rides along."""
        record = self.record
        if self._hex(row, "ObjPos") != record.hexes[column]:
            self.jumps += 1
        if row["ObjPos"] != row["ObjNewPos"]:
            record.attributes[column, CARRIER] = UNKNOWN
            if row["ObjSon"] is not None:
                # The row is right even where the boarding or dismounting before it was not logged.
                record.attributes[record.passengers(column), CARRIER] = UNKNOWN
                if row["ObjSon"]:
                    self._board(self._column(row, "ObjSon"), column)
        record.hexes[[column, *record.passengers(column)]] = self._hex(row, "ObjNewPos")

    def _board(self, rider: int, carrier: int) -> None:
        pieces = self.scenario.pieces
        if DESTROYED not in self.record.hexes[[rider, carrier]] and pieces[carrier].name in pieces[rider].carriers:
            self.record.attributes[rider, CARRIER] = self.scenario.rosters[pieces[rider].side].index[
                pieces[carrier].name
            ]
            self.record.hexes[rider] = self.record.hexes[carrier]

    def _fire(self, row: Row, column: int) -> None:
        record, target, loss = self.record, self._column(row, "TarID"), row["TarLost"] or 0
        if min(loss, row["TarBlood"] or 0) < 0 or max(loss, row["TarBlood"] or 0) > MAX_STRENGTH:
            raise FogcastError(f"{self.source}, row {row['line']}, TarLost and TarBlood: not from 0 to {MAX_STRENGTH}")
        record.shot(column, target, loss)
        self.counts["shots read from the log"] += 1
        if record.hexes[column] != DESTROYED:
            record.attributes[column, FIRED] = 1
        if record.hexes[target] != DESTROYED:
            record.attributes[target, SUPPRESSED] = bool(row["TarKeep"])
            left = record.attributes[target, STRENGTH] - loss if row["TarBlood"] is None else row["TarBlood"]
            record.wound(target, int(left), loss)
