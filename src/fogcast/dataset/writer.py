"""Writing a dataset. Until the manifest is replaced, readers see nothing of an import."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fogcast import __version__
from fogcast.dataset import boards, tables
from fogcast.dataset.change import Change, changing
from fogcast.dataset.intake import Entry, Intake, Offered, Written, same_scenario
from fogcast.dataset.manifest import Manifest
from fogcast.dataset.reader import Dataset
from fogcast.dataset.splits import deal
from fogcast.errors import FogcastError
from fogcast.files import atomic, refuse_existing
from fogcast.game import Scenario
from fogcast.records import scenario_record

PART_ROWS = 300_000  # states held in memory before a part is written


def is_appended_to(path: Path, append: bool) -> bool:
    """Whether games would join a dataset at `path`, or else begin one. Anything else there is refused."""
    if (path / "manifest.json").is_file():
        if not append:
            refuse_existing(path, "choose another name, or pass --append to add games to this dataset")
        return True
    problem = "it is no dataset (it has no manifest.json), so --append cannot add to it; " if append else ""
    refuse_existing(path, f"{problem}name {'a dataset, or ' * append}a new or empty folder with --out")
    return False


def write_dataset(
    path: str | os.PathLike[str],
    scenario: Scenario,
    games: Iterable[Offered],
    source: str,
    splits: Mapping[str, str] | None = None,
    seed: int = 0,
    append: bool = False,
) -> Written:
    """A game that brings unlisted pieces is given as `(game, its own scenario)`."""
    path = Path(path)
    if is_appended_to(path, append):
        Dataset(path)  # before a lock is left in what may be something else's folder
        with changing(path) as change:
            existing = Dataset(path)
            if not same_scenario(existing.scenario, scenario):
                raise FogcastError(f"{path} holds games of another scenario (map, objectives, roster or stages differ)")
            return _write(change, existing, scenario, games, source, splits or {}, seed)
    with atomic(path) as scratch:
        scratch.mkdir()
        boards.board_table(scenario.board).write_parquet(scratch / "board.parquet")
        return _write(Change(scratch), None, scenario, games, source, splits or {}, seed)


def _write(
    change: Change,
    existing: Dataset | None,
    scenario: Scenario,
    games: Iterable[Offered],
    source: str,
    splits: Mapping[str, str],
    seed: int,
) -> Written:
    known = {} if existing is None else existing.index
    intake = Intake(scenario if existing is None else existing.scenario, known)
    parts: dict[str, list[dict[str, Any]]] = {}
    for batch in _batches(intake.accept(games, scenario)):
        part = f"{change.stem}-{len(parts):04}"
        for table, content in tables.game_tables(intake.scenario, [game for game, _ in batch]).items():
            change.stage(table, part, content)
        parts[part] = [row for _, row in batch]

    dealt = deal([row for rows in parts.values() for row in rows], known.values(), splits, seed)
    intake.written.unlisted, intake.written.unmatched = dealt.unlisted, dealt.unmatched
    if not parts:
        if existing is None:
            reasons = ["no game could be imported, so nothing was written", *intake.written.refused[:10]]
            raise FogcastError("\n  ".join(reasons))
        return intake.written
    for part, rows in parts.items():
        change.stage("games", part, tables.games_table(rows, dealt.splits))

    before = None if existing is None else existing.manifest
    manifest = Manifest(
        written_by=f"fogcast {__version__}",
        sources=list(dict.fromkeys([*(before.sources if before else []), source])),
        scenario=scenario_record(intake.scenario),
        board=boards.board_facts(intake.scenario.board),
        parts=[*(before.parts if before else []), *parts],
    )
    _keep_sight(change, manifest, before, boards.merged_sight(intake.scenario.recorded, scenario.recorded), scenario)
    change.commit(manifest)
    return intake.written


def _keep_sight(
    change: Change, manifest: Manifest, before: Manifest | None, recorded: boards.Recorded, scenario: Scenario
) -> None:
    """Recorded masks are merged with the earlier ones. The first table of lines stays."""
    if recorded:
        sight = boards.sight_table(recorded)
        change.stage("sight", change.stem, sight)
        manifest.recorded_sight, manifest.recorded_rows = change.stem, len(sight)
    if before and before.recorded_sight:
        change.discard_unless_listed("sight", before.recorded_sight)
    manifest.sight_table = before.sight_table if before else None
    if manifest.sight_table is None and scenario.sight_table is not None:
        manifest.sight_table = f"{change.stem}-0"
        change.stage("lines", manifest.sight_table, boards.lines_table(scenario.sight_table))


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    states = 0
    for game, row in entries:
        batch.append((game, row))
        states += game.hexes.size
        if states >= PART_ROWS:
            yield batch
            batch, states = [], 0
    if batch:
        yield batch
