"""Reading a dataset."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import platformdirs
import polars as pl

from fogcast.dataset import boards
from fogcast.dataset.decoding import Decoder, Track
from fogcast.dataset.manifest import Manifest, read_manifest
from fogcast.dataset.players import known_player, normal
from fogcast.dataset.queries import Queries, arrays_of, coded, game_queries, track_queries
from fogcast.dataset.splits import SPARE, SPLITS, split_sizes
from fogcast.dataset.tables import GAME_COLUMNS, SIZES, Changed
from fogcast.errors import FogcastError, fault, unknown
from fogcast.game import SIDES, Game, Scenario, Side
from fogcast.records import scenario_from

CELLS_AT_ONCE = 2_000_000  # frames times pieces; a part can pass this once later games have enlarged the roster


def data_folder() -> Path:
    """Where `fogcast data get` keeps datasets."""
    return Path(os.environ.get("FOGCAST_DATA") or platformdirs.user_data_dir("fogcast", appauthor=False))


def locate(name: str | os.PathLike[str], field: str = "dataset") -> Path:
    """A path as it is; a bare name that is no path here, in the user's data folder. `field` is for messages."""
    if not isinstance(name, str | os.PathLike):
        raise fault(field, f"expected a path or a dataset's name, found {type(name).__name__}")
    path = Path(name)
    if path.exists() or str(name) != path.name:
        return path
    if (data_folder() / path).exists():
        return data_folder() / path
    if str(name) == "aagws":
        raise FogcastError("aagws: no such dataset yet; `fogcast data get aagws` fetches it")
    return path


class Dataset:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = locate(path)
        self.manifest = read_manifest(self.path, Manifest, "dataset")

    @classmethod
    def of(cls, source: "Dataset | str | os.PathLike[str]", field: str = "dataset") -> "Dataset":
        """An open dataset as it is; any other is opened."""
        return source if isinstance(source, Dataset) else cls(locate(source, field))

    def reload(self) -> None:
        """After the dataset has changed on disk."""
        self.__dict__ = vars(Dataset(self.path))

    def scenario_files(self) -> list[Path]:
        """Those that no part has."""
        named = {"sight": self.manifest.recorded_sight, "lines": self.manifest.sight_table}
        return [self.file("board"), *(self.file(table, name) for table, name in named.items() if name)]

    def file(self, table: str, name: str | None = None) -> Path:
        return self.path / "board.parquet" if table == "board" else self.path / table / f"{name}.parquet"

    def _read(
        self, table: str, name: str | None = None, query: Callable[[pl.LazyFrame], pl.LazyFrame] = pl.LazyFrame.lazy
    ) -> pl.DataFrame:
        path = self.file(table, name)
        try:
            # The path is never a pattern, nor is a folder's name such as `a=1` a column.
            return query(pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)).collect()
        except (OSError, pl.exceptions.PolarsError) as error:
            raise FogcastError(f"{path}: missing or damaged ({str(error).splitlines()[0]})") from None

    @contextmanager
    def _as_written(self, name: str | None) -> Iterator[None]:
        """Say what changed, where the files called `name` can no longer be read rightly."""
        advice = "Restore the file, or import the games again"
        try:
            yield
        except Changed as change:
            file = self.file(change.table, name)
            raise FogcastError(f"{file}: changed since it was written: {change}. {advice}") from None
        except pl.exceptions.PolarsError as error:
            reason = str(error).splitlines()[0]
            raise FogcastError(f"{self.path}: a table's columns were changed ({reason}). {advice}") from None

    @cached_property
    def scenario(self) -> Scenario:
        manifest, stem = self.manifest, self.manifest.recorded_sight
        with self._as_written(stem):
            board = boards.board_from(self._read("board"), manifest.board)
            recorded = boards.sight_from(self._read("sight", stem), board.size, manifest.recorded_rows) if stem else {}
        scenario = scenario_from(manifest.scenario, board, self.path / "manifest.json", recorded)
        if manifest.sight_table is None:
            return scenario
        with self._as_written(manifest.sight_table):
            return scenario.replace(sight_table=boards.lines_from(self._read("lines", manifest.sight_table), board))

    @cached_property
    def index(self) -> dict[str, dict[str, Any]]:
        """By game id, its row of the `games` table, and its `part`."""
        index = {}
        columns = [pl.col(name).cast(kind) for name, kind in GAME_COLUMNS.items()]
        for part in self.manifest.parts:
            with self._as_written(part):
                for row in self._read("games", part, lambda rows: rows.select(columns)).to_dicts():
                    _check_entry(row)
                    if row["id"] in index:
                        raise Changed("games", f"game {row['id']!r} is listed twice")
                    index[row["id"]] = row | {"part": part}
        return index

    def __len__(self) -> int:
        return len(self.index)

    def ids(self, split: str = "all") -> list[str]:
        if split not in (*SPLITS, SPARE, "all"):
            raise unknown("split", split, (*SPLITS, "all"))
        return [game for game, row in self.index.items() if split in ("all", row["split"])]

    def find(self, reference: str) -> str:
        """The id of the game with this id, index (from 0) or unambiguous prefix, tried in that order."""
        if reference in self.index:
            return reference
        if reference.isdecimal() and int(reference[:20]) < len(self):
            return self.ids()[int(reference)]
        matches = [game for game in self.index if game.startswith(reference)]
        if len(matches) == 1:
            return matches[0]
        found = f"{len(matches)} games, such as {matches[0]!r} and {matches[1]!r}" if matches else "no game"
        raise FogcastError(
            f"{reference!r} matches {found}; `fogcast data games` lists them, with indexes 0 to {len(self) - 1}"
        )

    def player(self, name: str) -> str:
        """`name` as the dataset spells it. A stranger is an error, which gives the nearest names."""
        return known_player(name, {row[f"{side}_player"] for row in self.index.values() for side in SIDES})

    def played_by(self, name: str, side: Side | None = None) -> list[str]:
        """The ids of the games that this player played, as `side` or as either."""
        player, seats = self.player(name), [f"{each}_player" for each in SIDES if side in (None, each)]
        return [game for game, row in self.index.items() if any(normal(row[seat] or "") == player for seat in seats)]

    def game(self, game_id: str) -> Game:
        (game,) = self.read([game_id])
        return game

    def games(self, split: str = "all") -> Iterator[Game]:
        return self.read(self.ids(split))

    def read(self, ids: Iterable[str]) -> Iterator[Game]:
        """These games, in the dataset's order. Each part is read once."""
        for part, decoder in self._decoders(ids, self._game_queries):
            with self._as_written(part):
                yield from decoder.games()

    def tracks(self, ids: Iterable[str]) -> Iterator[Track]:
        """As `read`, but faster: only the stages and the hexes."""
        for part, decoder in self._decoders(ids, track_queries(self.scenario)):
            with self._as_written(part):
                yield from decoder.tracks()

    @cached_property
    def _game_queries(self) -> Queries:
        return game_queries(self.scenario)

    def _decoders(self, ids: Iterable[str], queries: Queries) -> Iterator[tuple[str, Decoder]]:
        for entries in self._runs(set(ids)):
            part, games = entries[0]["part"], [entry["id"] for entry in entries]
            tables = {}
            with self._as_written(part):
                for table, columns in queries.items():
                    tables[table] = arrays_of(table, self._read(table, part, partial(_rows_of, games, columns)))
            yield part, Decoder(self.scenario, entries, tables)

    def _runs(self, wanted: set[str]) -> Iterator[list[dict[str, Any]]]:
        """The `games` rows of `wanted`, in runs that can be read at once."""
        if strangers := [game for game in wanted if game not in self.index]:
            raise FogcastError(f"{self.path}: no game {min(strangers)!r}")
        run: list[dict[str, Any]] = []
        cells = 0
        for entry in (row for game, row in self.index.items() if game in wanted):
            if run and (entry["part"] != run[0]["part"] or cells > CELLS_AT_ONCE):
                yield run
                run, cells = [], 0
            run.append(entry)
            cells += entry["frames"] * len(self.scenario.pieces)
        if run:
            yield run

    def info(self) -> dict[str, Any]:
        scenario, rows = self.scenario, self.index.values()
        return {
            "games": len(self),
            "frames": sum(row["frames"] for row in rows),
            "shots": sum(row["shots"] for row in rows),
            "splits": split_sizes(row["split"] for row in rows),
            "scenario": scenario.name,
            "fingerprint": scenario.fingerprint,
            "rows": scenario.board.rows,
            "cols": scenario.board.cols,
            "stages": scenario.stages,
            "pieces": {side: len(roster) for side, roster in scenario.rosters.items()},
            "sights": list(scenario.sights),
            "sources": self.manifest.sources,
            "format_version": self.manifest.version,
            "written_by": self.manifest.written_by,
            "bytes": sum(path.stat().st_size for path in self.path.rglob("*.parquet")),
        }


def _rows_of(games: Sequence[str], columns: Sequence[pl.Expr], table: pl.LazyFrame) -> pl.LazyFrame:
    if len(games) == 1:  # a plain comparison lets the reader skip the row groups of other games
        return table.filter(pl.col("game") == games[0]).select(*columns, game=pl.int_range(pl.len()) * 0)
    return table.with_columns(coded("game", games)).drop_nulls("game").select("game", *columns)


def _check_entry(row: Mapping[str, Any]) -> None:
    """A row of the `games` table."""
    if row["split"] not in (*SPLITS, SPARE):
        raise Changed("games", f"game {row['id']!r} has the split {row['split']!r}")
    if any(row[name] is None for name in ("id", *SIZES)) or row["frames"] < 1:
        raise Changed("games", f"game {row['id']!r} lacks its id or its counts")
