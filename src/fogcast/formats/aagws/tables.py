"""The platform's raw tables, under both exports' names, grouped by game."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from fogcast.errors import FogcastError
from fogcast.formats.table import Columns, read_table
from fogcast.game import SIDES, Scenario, Side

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
    word = unicodedata.normalize("NFKC", colour).lower().rstrip(".")
    return next((side for side in SIDES if side == word), None)


class Tables:
    """The tables of one folder. Rows that name no game belong to the game that the folder is named after."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.paths: dict[str, Path] = {}
        self.notes: list[str] = []
        for path in files:
            chosen = self.paths.setdefault(FILE_NAMES[path.name.lower()], path)
            if chosen != path:
                self.notes.append(f"{path}: not used, since {chosen.name} beside it is the same table.")
        self.folder = next(iter(self.paths.values()), Path()).absolute().parent
        self._groups: dict[str, dict[tuple[str, str], pl.DataFrame]] = {}
        self.rows = lru_cache(len(COLUMNS))(self._rows)  # games are read one after another

    def load(self, *names: str) -> None:
        for name in names:
            if name in self.paths and name not in self._groups:
                self._groups[name] = self._read(name)

    def _read(self, name: str) -> dict[tuple[str, str], pl.DataFrame]:
        """By `game_key`."""
        table = read_table(self.paths[name], *COLUMNS[name], keep_faults=True)
        cells = [column for column in table.columns if column != "line"]
        table = table.unique(cells, keep="first", maintain_order=True)
        if "Filename" not in table.columns:
            table = table.with_columns(Filename=pl.lit(None, pl.String))
        words = pl.col("Filename").str.extract_all(r"\S+")
        table = table.with_columns(
            Filename=words.list.join(" "),
            _game=pl.coalesce(words.list.first(), pl.col("WARID").cast(pl.String)),
            _title=pl.coalesce(words.list.last(), pl.col("Title").str.extract(r"(\S+)$")),
        )
        table = self._attributed(name, table)
        folder_id, folder_title = game_key(self.folder.name)
        # `city` has no title, only the room's number; it is matched to a game in `objectives`.
        title = pl.lit("") if name == "city" else pl.col("_title").fill_null(folder_title)
        table = table.with_columns(_game=pl.col("_game").fill_null(folder_id), _title=title)
        groups = table.partition_by("_game", "_title", as_dict=True, include_key=False)
        return {(str(key[0]), str(key[1])): rows for key, rows in groups.items()}

    def _attributed(self, name: str, table: pl.DataFrame) -> pl.DataFrame:
        """Less the rows that name no game where others do. A bad cell is otherwise its own game's fault."""
        faults = table["fault"].drop_nulls()
        if 0 < len(faults) == len(table):
            rounded = ". A spreadsheet has rounded these ids; export the table again" * ("E+" in faults[0])
            raise FogcastError(faults[0] + rounded)
        nameless = table.filter(pl.col("_game").is_null())
        if len(nameless) in (0, len(table)):
            return table
        if name != "room":  # it also lists rooms in which no game was played
            first = nameless["fault"][0] or f"{self.paths[name]}, row {nameless['line'][0]}: a blank id"
            self.notes.append(f"{first}; it names no game, so was left out. Rows like it: {len(nameless):,}.")
        return table.drop_nulls("_game")

    def knows(self, game_id: str) -> bool:
        return any(game_key(game_id) in groups for groups in self._groups.values())

    def _rows(self, name: str, game_id: str) -> list[Row]:
        self.load(name)
        game, title = game_key(game_id)
        group = self._groups.get(name, {}).get((game, "" if name == "city" else title))
        rows = [] if group is None else group.to_dicts()
        if len({row["Filename"] for row in rows} - {None}) > 1:  # games whose names differ only in the middle
            rows = [row for row in rows if row["Filename"] in (None, " ".join(game_id.split()))]
        for row in rows:
            if row["fault"]:
                raise FogcastError(row["fault"])
            if "GameColor" in row and not side_of(row["GameColor"]):
                problem = f"expected red or blue, found {row['GameColor'][:60]!r}"
                raise FogcastError(f"{self.paths[name]}, row {row['line']}, GameColor: {problem}")
        return rows

    def unmatched(self, game_ids: Iterable[str]) -> list[str]:
        """A note for each table that was read and has rows, but none of these games'."""
        keys = {game_key(game_id) for game_id in game_ids}
        keys |= {(game, "") for game, _ in keys}  # as `city` has them
        way = "a row names its game by Filename, or by WARID and Title, or else by the folder's name"
        unused = [name for name, groups in self._groups.items() if groups and keys.isdisjoint(groups)]
        return [f"{self.paths[name]}: not used, since no row is of an imported game; {way}." for name in unused]

    @cached_property
    def logged_games(self) -> list[str]:
        self.load("log")
        games = []
        for (game, title), rows in self._groups["log"].items():
            unnamed = self.folder.name if (game, title) == game_key(self.folder.name) else f"{game} {title}"
            games += rows["Filename"].drop_nulls().unique(maintain_order=True).to_list() or [unnamed]
        return games

    def pieces_at_end(self, game_id: str) -> list[Row]:
        return self.rows("end", game_id) + self.rows("aboard", game_id)

    def objectives(self, game_id: str) -> list[Row]:
        rooms = {row["Room"] for row in self.pieces_at_end(game_id) + self.rows("start", game_id)}
        # The room tells apart games that share an id, where both tables have it.
        rows = [row for row in self.rows("city", game_id) if row["Room"] in (*rooms, None) or rooms == {None}]
        if len({row["MapID"] for row in rows}) < len(rows):
            raise FogcastError(f"{self.paths['city']}, row {rows[-1]['line']}, MapID: listed twice for {game_id!r}")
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

    def score(self, game_id: str, scenario: Scenario) -> dict[Side, float] | None:
        """Each side's score by the end tables, if they have all of the game's pieces and objectives."""
        pieces, objectives = self.pieces_at_end(game_id), self.objectives(game_id)
        if len(pieces) < len(scenario.pieces) or len(objectives) < len(scenario.objectives):
            return None
        score: dict[Side, float] = dict.fromkeys(SIDES, 0.0)
        for side in SIDES:
            for row in pieces:
                is_own = side_of(row["GameColor"]) == side
                score[side] += row["ObjValue"] * (row["ObjBlood"] if is_own else FULL_STRENGTH - row["ObjBlood"])
            score[side] += sum(row["C1"] for row in objectives if side_of(row["CityIco"]) == side)
        return score
