"""Reading a dataset, one game at a time."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import platformdirs
import polars as pl

from fogcast.dataset import tables
from fogcast.dataset.manifest import Manifest, read_manifest
from fogcast.dataset.splits import SPLITS
from fogcast.errors import FogcastError, unknown
from fogcast.game import Game, Scenario
from fogcast.records import scenario_from


def data_folder() -> Path:
    """Where `fogcast data get` keeps datasets."""
    return Path(os.environ.get("FOGCAST_DATA") or platformdirs.user_data_dir("fogcast", appauthor=False))


def locate(name: str | os.PathLike[str]) -> Path:
    """A path as it is; a bare name that is no path here, in the user's data folder."""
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
    def of(cls, source: "Dataset | str | os.PathLike[str]") -> "Dataset":
        """An open dataset as it is; any other is opened."""
        return source if isinstance(source, Dataset) else cls(source)

    def _read(self, name: str, rows: tuple[int, int | None] = (0, None)) -> pl.DataFrame:
        path = self.path / f"{name}.parquet"
        try:
            return pl.scan_parquet(path, glob=False).slice(*rows).collect()
        except (OSError, pl.exceptions.PolarsError) as error:
            raise FogcastError(f"{path}: missing or damaged ({str(error).splitlines()[0]})") from None

    @cached_property
    def scenario(self) -> Scenario:
        board, stem = tables.board_from(self._read("board")), self.manifest.recorded_sight
        recorded = tables.sight_from(self._read(f"sight/{stem}"), board.size) if stem else {}
        return scenario_from(self.manifest.scenario, board, self.path / "manifest.json", recorded)

    @cached_property
    def index(self) -> dict[str, dict[str, Any]]:
        """By game id, its row of the `games` table, and where its other rows lie."""
        index = {}
        for part in self.manifest.parts:
            first_frame = first_shot = 0
            for row in self._read(f"games/{part}").to_dicts():
                index[row["id"]] = row | {"part": part, "first_frame": first_frame, "first_shot": first_shot}
                first_frame += row["frames"]
                first_shot += row["shots"]
        return index

    def __len__(self) -> int:
        return len(self.index)

    def ids(self, split: str = "all") -> list[str]:
        if split not in (*SPLITS, "all"):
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

    def game(self, game_id: str) -> Game:
        if game_id not in self.index:
            raise FogcastError(f"{self.path}: no game {game_id!r}")
        row, pieces = self.index[game_id], len(self.scenario.pieces)
        spans = {
            "frames": (row["first_frame"], row["frames"]),
            "states": (row["first_frame"] * pieces, row["frames"] * pieces),
            "shots": (row["first_shot"], row["shots"]),
        }
        return tables.game_from(
            self.scenario, row, {name: self._read(f"{name}/{row['part']}", span) for name, span in spans.items()}
        )

    def games(self, split: str = "all") -> Iterator[Game]:
        return map(self.game, self.ids(split))

    def info(self) -> dict[str, Any]:
        scenario, rows = self.scenario, self.index.values()
        return {
            "games": len(self),
            "frames": sum(row["frames"] for row in rows),
            "shots": sum(row["shots"] for row in rows),
            "splits": {split: len(self.ids(split)) for split in SPLITS},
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
