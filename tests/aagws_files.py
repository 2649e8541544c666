"""Writing games in AAGWS's own formats, from the description of those formats."""

import csv

import numpy as np
from scipy import sparse

from fogcast.game.game import CARRIER

NAMES = {"tank": "坦克", "ifv": "战车", "infantry": "步兵小队"}
ROWS, COLS = 66, 51


def position(hex):
    row, col = divmod(int(hex), COLS)
    return row // 2 * 10000 + col * 2 + row % 2


def write_csv(path, rows, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding=encoding) as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)), restval=0)
        writer.writeheader()
        writer.writerows(rows)


def write_map(path):
    """Flat and open: nothing of the real one."""
    blank = {"RoomID": 83, "Cond": 0, "ObjStep": 1, "GridID": 0, "GridType": 0, "GroundID": 10}
    write_csv(path, [blank | {"MapID": position(hex)} for hex in range(ROWS * COLS)])


def write_feature_files(folder, scenario, game):
    """Own pieces, stages and the result; every other plane and bit is left empty."""
    folder.mkdir(parents=True, exist_ok=True)
    for side, direction in enumerate(("red2blue", "blue2red")):
        frames = np.flatnonzero(game.scored & ((game.stage - 1) % 2 == side))
        planes, values = sparse.lil_array((len(frames), 31 * ROWS * COLS)), np.zeros((len(frames), 289))
        for row, frame in enumerate(frames):
            values[row, game.stage[frame] - 1], values[row, 288] = 1, -1 if game.winner == "blue" else 1
            for piece, hex in enumerate(game.hexes[frame, 6 * side : 6 * side + 6]):
                if hex >= 0:
                    planes[row, (1 + piece) * ROWS * COLS + hex] = values[row, 24 + 22 * piece] = 1
                    values[row, 24 + 22 * piece + 9] = game.attributes[frame, 6 * side + piece, CARRIER] >= 0
        stem = f"{game.id}_{'bluewin' if game.winner == 'blue' else 'redwin'}_{direction}"
        sparse.save_npz(folder / f"{stem}@S.npz", planes.tocsc())
        sparse.save_npz(folder / f"{stem}@G.npz", sparse.csc_array(values))


def start_rows(scenario, game_id):
    return [
        {"ID": 100 + column, "Room": 1, "GameColor": piece.side.upper(), "Army": 0, "ObjName": NAMES[piece.kind]}
        | {"ObjPos": position(scenario.board.flat(piece.start)), "ObjBlood": 3, "ObjValue": piece.value}
        | {"ObjStep": int(piece.movement), "Filename": game_id}
        for column, piece in enumerate(scenario.pieces)
    ]


def write_raw_tables(folder, scenario, logs, encoding="utf-8"):
    """`logs` is game id -> rows."""
    write_csv(folder / "object.csv", [row for game in logs for row in start_rows(scenario, game)], encoding)
    cities = [
        {"MapID": position(hex), "CityIco": "GREEN", "C1": goal.value, "Room": 1, "WARID": game}
        for game in dict.fromkeys(game.split()[0] for game in logs)
        for hex, goal in zip(scenario.objective_hexes, scenario.objectives)
    ]
    write_csv(folder / "city.csv", cities, encoding)
    write_csv(
        folder / "actionrecord.csv",
        [row | {"Filename": game} for game, rows in logs.items() for row in rows][::-1],
        encoding,
    )


def log_of(game):
    """The actions that lead from each frame to the next: kills, dismounts, moves with passengers, boardings."""
    rows = []
    for frame in range(1, len(game)):
        before, after = game.hexes[frame - 1], game.hexes[frame]
        rode, rides = (
            np.where(each[:, CARRIER] < 0, -1, each[:, CARRIER] + np.arange(12) // 6 * 6)
            for each in game.attributes[frame - 1 : frame + 1]
        )

        def add(column, origin, end, frame=frame, **fields):
            where = {"ObjPos": position(origin), "ObjNewPos": position(end)}
            rows.append(
                {"StageID": game.stage[frame], "TimeID": 10**6 - len(rows), "ObjID": 100 + column} | where | fields
            )

        for column in np.flatnonzero((rode >= 0) & (rides != rode) & (after >= 0)):
            add(column, before[column], before[column], ObjOut=100 + rode[column])
        for column in np.flatnonzero((before >= 0) & (after < 0))[::-1]:
            add(
                column,
                before[column],
                before[column],
                AttackID=len(rows) + 1,
                TarID=100 + column,
                TarLost=3,
                TarBlood=0,
            )
        for column in np.flatnonzero((before != after) & (after >= 0) & ((rides < 0) | (rides != rode))):
            riders = np.flatnonzero((rides == column) & (rode == column))
            add(column, before[column], after[column], ObjSon=100 + riders[0] if len(riders) else 0)
        for column in np.flatnonzero((rides >= 0) & (rides != rode)):
            add(column, after[column], after[column], ObjInto=100 + rides[column])
    return rows


def journeys(game):
    """For each piece, the (stage, hex) of each change of place."""
    changed = np.diff(game.hexes, axis=0, prepend=-9) != 0
    return [list(zip(game.stage[its].tolist(), hexes[its].tolist())) for hexes, its in zip(game.hexes.T, changed.T)]
