"""Telling formats apart by their files."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from fogcast.errors import FogcastError
from fogcast.formats.aagws.published import FILE_NAME, open_published
from fogcast.formats.aagws.raw import Filters, open_raw
from fogcast.formats.aagws.tables import FILE_NAMES, Tables
from fogcast.formats.miaosuan import replay
from fogcast.formats.miaosuan import scenario as miaosuan
from fogcast.formats.plain import open_plain
from fogcast.formats.source import Source
from fogcast.game import Scenario

MAX_FILES = 200_000
_AAGWS_MAP = re.compile(r"map\d*\.csv", re.IGNORECASE)


def _files(paths: Sequence[Path]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise FogcastError(f"{path}: no such file or folder")
        found = list(itertools.islice(path.rglob("*"), MAX_FILES + 1)) if path.is_dir() else [path]
        if len(found) > MAX_FILES:
            raise FogcastError(f"{path}: more than the limit of {MAX_FILES:,} files")
        files += sorted(
            file
            for file in found
            if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        )
    return list(dict.fromkeys(files))


def _only(found: list[Path], wanted: str, paths: Sequence[Path]) -> Path:
    if len(found) != 1:
        problem = f"several maps ({', '.join(map(str, found[:3]))})" if found else f"the map ({wanted}) is missing"
        raise FogcastError(f"{paths[0]}: {problem}; name the one to use with --board")
    return found[0]


def open_sources(
    paths: Sequence[Path],
    board: Path | None = None,
    scenario: Scenario | Path | None = None,
    filters: Filters | None = None,
) -> Iterator[Source]:
    """The games under `paths`. `scenario` is a `Scenario`, or the path of Miaosuan's own scenario file."""
    files = _files(paths)
    maps = [board] if board else [file for file in files if _AAGWS_MAP.fullmatch(file.name)]
    folders = defaultdict(list)
    for file in files:
        if file.name.lower() in FILE_NAMES:
            folders[file.parent].append(file)
    exports = [Tables(its) for its in folders.values()]
    zips = [file for file in files if file.suffix.lower() == ".zip"]
    tables = [
        file
        for file in files
        if file.suffix.lower() in (".csv", ".tsv", ".txt") or (file in paths and file not in zips)
    ]

    if any(FILE_NAME.fullmatch(file.name) for file in files):
        maps = [file for file in maps if file.name.lower() == "map83.csv"] or maps
        largest = max(exports, key=lambda each: len(each.paths), default=Tables([]))
        yield open_published(files, largest, _only(maps, "map83.csv", paths))
    elif logged := [export for export in exports if "log" in export.paths]:
        sight = next((file for file in files if file.name.lower() == "los.csv"), None)
        for export in logged:
            yield open_raw(export, _only(maps, "such as map83.csv", paths), sight, filters)
    elif zips:
        map_path = _only(
            [board] if board else [file for file in files if file.name.lower() == "basic.json"], "basic.json", paths
        )
        given = miaosuan.read_scenario(map_path, scenario) if isinstance(scenario, Path) else scenario
        yield replay.open_replays(zips, miaosuan.read_board(map_path), given)
    elif tables and isinstance(scenario, Scenario):
        for table in tables:
            yield open_plain(table, scenario)
    elif exports:
        raise FogcastError(
            f"{next(iter(folders))}: AAGWS tables, but no action log (actionrecord.csv or RoomRecord.csv) "
            "and no feature files"
        )
    elif tables:
        raise FogcastError(f"{tables[0]}: a CSV of positions needs --scenario, a TOML file or a dataset")
    else:
        raise FogcastError(
            f"{paths[0]}: no games found (AAGWS feature files or tables, Miaosuan zips, or a CSV of positions)"
        )
