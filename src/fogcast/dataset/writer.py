"""Writing a dataset. Until the manifest is replaced, readers see nothing of an import."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from fogcast import __version__
from fogcast.dataset import tables
from fogcast.dataset.manifest import Manifest
from fogcast.dataset.reader import Dataset
from fogcast.dataset.splits import assign_splits
from fogcast.errors import FogcastError
from fogcast.files import atomic, refuse_existing, write_text
from fogcast.game import Game, Scenario
from fogcast.records import scenario_record

PART_ROWS = 300_000  # states held in memory before a part is written
ROW_GROUP = 8192  # small, so that reading one game decodes little else
GAME_COLUMNS = {"id": pl.String(), "split": pl.String()} | tables.ABOUT
GAME_COLUMNS |= {"stages": pl.Int32(), "frames": pl.Int32(), "shots": pl.Int32(), "digest": pl.String()}


@dataclass
class Written:
    added: int = 0
    doubles: int = 0  # already there, move for move
    clashes: list[str] = field(default_factory=list)  # ids that are taken by a different game
    unlisted: int = 0  # not in the given split, so dealt by the seeded one


def write_dataset(
    path: Path,
    scenario: Scenario,
    games: Iterable[Game],
    source: str,
    splits: Mapping[str, str] | None = None,
    seed: int = 0,
    append: bool = False,
) -> Written:
    if not (append and (path / "manifest.json").exists()):
        refuse_existing(path, "choose another name, or pass --append to add games to a dataset")
        with atomic(path) as scratch:
            scratch.mkdir()
            tables.board_table(scenario.board).write_parquet(scratch / "board.parquet")
            return _write(scratch, None, scenario, games, source, splits, seed)
    try:
        with FileLock(path / ".lock", timeout=0):
            existing = Dataset(path)
            names = [[(piece.side, piece.name) for piece in each.pieces] for each in (existing.scenario, scenario)]
            if existing.scenario.fingerprint != scenario.fingerprint or names[0] != names[1]:
                raise FogcastError(f"{path} holds games of another scenario (map, objectives, roster or stages differ)")
            try:
                return _write(path, existing, scenario, games, source, splits, seed)
            finally:
                _sweep(path)
    except Timeout:
        raise FogcastError(f"{path}: another import is writing to it") from None


def _sweep(path: Path) -> None:
    """Remove the files of ours that the manifest does not list: an interrupted import's, or an outdated sight table."""
    manifest = Dataset(path).manifest
    for table in (*tables.GAME_TABLES, "games", "sight"):
        for pattern in ("[0-9a-f]" * 8 + "*.parquet", ".[0-9a-f]*.partial"):
            for file in (path / table).glob(pattern):
                if file.stem not in (*manifest.parts, manifest.recorded_sight):
                    file.unlink()


def _write(
    path: Path,
    existing: Dataset | None,
    scenario: Scenario,
    games: Iterable[Game],
    source: str,
    splits: Mapping[str, str] | None,
    seed: int,
) -> Written:
    written, stem = Written(), uuid.uuid4().hex[:8]
    known = list(existing.index.values()) if existing else []
    staged: dict[Path, Path] = {}

    def stage(table: str, name: str, rows: pl.DataFrame) -> None:
        # Hidden until the end, so that a reader's `states/*.parquet` never meets half an import.
        (path / table).mkdir(exist_ok=True)
        staged[path / table / f"{name}.parquet"] = hidden = path / table / f".{name}.partial"
        rows.write_parquet(hidden, row_group_size=ROW_GROUP)

    parts: dict[str, list[dict[str, Any]]] = {}
    for number, batch in enumerate(_batches(_new_games(games, known, written), len(scenario.pieces))):
        part = f"{stem}-{number:04}"
        contents = [tables.game_tables(scenario, game) for game, _ in batch]
        for table in tables.GAME_TABLES:
            stage(table, part, pl.concat([content[table] for content in contents]))
        parts[part] = [row for _, row in batch]
    rows = [row for part in parts.values() for row in part]
    written.added = len(rows)
    if not rows:
        if existing:
            return written
        raise FogcastError("no game could be imported, so nothing was written")

    given = {row["id"]: splits[row["id"]] for row in rows if splits and row["id"] in splits}
    written.unlisted = len(rows) - len(given) if splits else 0
    taken = [(row["winner"], row["split"]) for row in known]
    taken += [(row["winner"], given[row["id"]]) for row in rows if row["id"] in given]
    given |= assign_splits({row["id"]: row["winner"] for row in rows if row["id"] not in given}, taken, seed)
    for part, its_rows in parts.items():
        stage("games", part, pl.DataFrame([row | {"split": given[row["id"]]} for row in its_rows], GAME_COLUMNS))

    recorded = {sight: dict(table) for sight, table in (existing.scenario.recorded if existing else {}).items()}
    for sight, seen in scenario.recorded.items():
        merged = recorded.setdefault(sight, {})
        merged |= {observer: masks & merged.get(observer, True) for observer, masks in seen.items()}
    if recorded:
        stage("sight", stem, tables.sight_table(recorded))
    before = existing.manifest if existing else None
    manifest = Manifest(
        written_by=f"fogcast {__version__}",
        sources=list(dict.fromkeys([*(before.sources if before else []), source])),
        scenario=before.scenario if before else scenario_record(scenario),
        recorded_sight=stem if recorded else None,
        parts=[*(before.parts if before else []), *parts],
    )
    for final, hidden in staged.items():
        hidden.replace(final)
    write_text(path / "manifest.json", manifest.model_dump_json(indent=1) + "\n")
    return written


Entry = tuple[Game, dict[str, Any]]  # a game and its row of the `games` table


def _new_games(games: Iterable[Game], known: list[dict[str, Any]], written: Written) -> Iterator[Entry]:
    digests = {row["id"]: row["digest"] for row in known}
    for game in games:
        digest = hashlib.sha256(game.stage.astype("<i2").tobytes() + game.hexes.astype("<i4").tobytes()).hexdigest()[
            :16
        ]
        if game.id not in digests:
            digests[game.id] = digest
            sizes = {"stages": int(game.stage[-1]), "frames": len(game), "shots": len(game.shots), "digest": digest}
            yield game, {"id": game.id} | {name: getattr(game, name) for name in tables.ABOUT} | sizes
        elif digests[game.id] == digest:
            written.doubles += 1
        else:
            written.clashes.append(game.id)


def _batches(entries: Iterable[Entry], pieces: int) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    states = 0
    for entry in entries:
        batch.append(entry)
        states += len(entry[0]) * pieces
        if states >= PART_ROWS:
            yield batch
            batch, states = [], 0
    if batch:
        yield batch
