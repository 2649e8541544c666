"""The platform's raw tables, under both exports' names, grouped by game."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from fogcast.formats.table import Columns, read_table
from fogcast.game import SIDES, Side

Row = dict[str, Any]
KINDS = {"坦克": "tank", "战车": "ifv", "步兵": "infantry"}  # found within ObjName
FILE_NAMES = {
    "actionrecord.csv": "log", "roomrecord.csv": "log", "object.csv": "start", "object1.csv": "end",
    "object2.csv": "aboard", "caijue.csv": "shots", "city.csv": "city", "city1.csv": "city", "room.csv": "room",
}  # fmt: skip
FULL_STRENGTH = 3


def _integers(names: str) -> dict[str, type]:
    return dict.fromkeys(names.split(), int)


_PIECES = _integers("ID Army ObjPos ObjBlood") | {"GameColor": str, "ObjName": str, "ObjValue": float}
_PIECE_EXTRAS = _integers("Room UserID ObjMoney")
_GAME = {"Filename": str, "WARID": int, "Title": str}
COLUMNS: dict[str, tuple[Columns, Columns]] = {  # required, optional
    "log": (
        _integers("StageID TimeID ObjID ObjPos ObjNewPos"),
        _integers(
            "ObjStep ObjPass ObjHide ObjKeep ObjTire ObjRound ObjAttack ObjSon ObjBlood ObjInto ObjOut ObjKeepCancel "
            "AttackID TarID TarLost TarKeep TarBlood CityTake"
        )
        | _GAME,
    ),
    "start": (_PIECES | {"ObjStep": int}, _PIECE_EXTRAS | _GAME),
    "end": (_PIECES, _PIECE_EXTRAS | _GAME),
    "aboard": (_PIECES, _PIECE_EXTRAS | _GAME),
    "shots": (_integers("ID|AttackID Huihe ObjID TarID TarPos Dist TarLost TarNum"), _GAME),
    "city": ({"MapID": int, "CityIco": str, "C1": float}, {"Room": int} | _GAME),
    "room": ({"Title": str}, {"WARID|MapID": int, "Time1": datetime}),
}


def game_key(game_id: str) -> tuple[str, str]:
    """(id, room title) of `<id> <scenario> <room title>`. The id alone is not unique."""
    parts = game_id.split()
    return (parts[0], parts[-1]) if parts else ("", "")


def kind_of(row: Row) -> str | None:
    return next((kind for word, kind in KINDS.items() if word in row["ObjName"]), None)


def side_of(colour: str) -> Side | None:
    return next((side for side in SIDES if side == colour.lower()), None)


class Tables:
    """The tables of one folder. Rows that name no game belong to the game that the folder is named after."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.paths = {FILE_NAMES[path.name.lower()]: path for path in files if path.name.lower() in FILE_NAMES}
        self._groups: dict[str, dict[tuple[str, str], pl.DataFrame]] = {}

    def load(self, *names: str) -> None:
        for name in names:
            if name in self.paths and name not in self._groups:
                self._groups[name] = self._read(name)

    def _read(self, name: str) -> dict[tuple[str, str], pl.DataFrame]:
        table = read_table(self.paths[name], *COLUMNS[name])
        table = table.unique(
            [column for column in table.columns if column != "line"], keep="first", maintain_order=True
        )
        folder_id, folder_title = game_key(self.paths[name].absolute().parent.name)
        words = pl.col("Filename").str.split(" ") if "Filename" in table.columns else pl.lit(None, pl.List(pl.String))
        # `city` has no title, only the room's number; it is matched to a game in `objectives`.
        title = pl.lit("") if name == "city" else pl.coalesce(words.list.last(), "Title", pl.lit(folder_title))
        game = pl.coalesce(words.list.first(), pl.col("WARID").cast(pl.String), pl.lit(folder_id))
        groups = table.with_columns(_game=game, _title=title).partition_by("_game", "_title", as_dict=True)
        return {(str(key[0]), str(key[1])): rows for key, rows in groups.items()}

    def rows(self, name: str, game_id: str) -> list[Row]:
        self.load(name)
        game, title = game_key(game_id)
        group = self._groups.get(name, {}).get((game, "" if name == "city" else title))
        return [] if group is None else group.to_dicts()

    @cached_property
    def logged_games(self) -> list[str]:
        self.load("log")
        folder = self.paths["log"].absolute().parent.name
        return [rows["Filename"][0] or folder for rows in self._groups["log"].values()]

    def pieces_at_end(self, game_id: str) -> list[Row]:
        return self.rows("end", game_id) + self.rows("aboard", game_id)

    def objectives(self, game_id: str) -> list[Row]:
        rooms = {row["Room"] for row in self.pieces_at_end(game_id) + self.rows("start", game_id)}
        rows = [row for row in self.rows("city", game_id) if row["Room"] in rooms]
        return sorted(rows, key=lambda row: (-row["C1"], row["MapID"]))

    def shots(self, game_id: str) -> list[Row]:
        return sorted(self.rows("shots", game_id), key=lambda row: (row["Huihe"], row["ID"]))

    def about(self, game_id: str) -> dict[str, Any]:
        """Players and start time, as `Game`'s fields."""
        users = defaultdict(list)
        for row in self.rows("end", game_id):
            if row["UserID"]:
                users[side_of(row["GameColor"])].append(row["UserID"])
        players = {f"{side}_player": f"player{max(ids, key=ids.count)}" for side, ids in users.items() if side}
        return players | {"started": next((row["Time1"] for row in self.rows("room", game_id)), None)}

    def score(self, game_id: str) -> dict[Side, float] | None:
        """Each side's score by the end tables, if the game has them."""
        pieces = self.pieces_at_end(game_id)
        if not pieces:
            return None
        return {
            side: sum(
                row["ObjValue"]
                * (row["ObjBlood"] if side_of(row["GameColor"]) == side else FULL_STRENGTH - row["ObjBlood"])
                for row in pieces
            )
            + sum(row["C1"] for row in self.objectives(game_id) if side_of(row["CityIco"]) == side)
            for side in SIDES
        }
