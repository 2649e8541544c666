"""Telling formats apart by their files."""

import codecs
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fogcast.errors import FogcastError
from fogcast.files.foreign import foreign, head_of
from fogcast.formats.aagws.published import FILE_NAME, open_published
from fogcast.formats.aagws.raw import Filters, open_raw
from fogcast.formats.aagws.tables import FILE_NAMES, Tables
from fogcast.formats.miaosuan.replay import maps_for, open_replays
from fogcast.formats.plain import is_positions, open_plain
from fogcast.formats.source import Source
from fogcast.game import Scenario

MAX_FILES = 200_000
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_AAGWS_MAP = re.compile(r"map\d*\.csv", re.IGNORECASE)
_TICK = re.compile(rb'"cur_step"\s*:\s*([0-9]+)')
_SNIFFED = 2**20  # bytes; a frame of the largest roster is smaller
Opener = Callable[[], Source]


@dataclass
class Found:
    openers: list[Opener] = field(default_factory=list)  # each may fail alone
    unread: list[str] = field(default_factory=list)  # why a file that may hold games is not read


def _files(paths: Sequence[Path]) -> list[Path]:
    """Each once, however it was reached; within folders, less hidden files and Office's locks."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise FogcastError(f"{path}: no such file or folder")
        found = list(itertools.islice(path.rglob("*"), MAX_FILES + 1)) if path.is_dir() else [path]
        if len(found) > MAX_FILES:
            raise FogcastError(f"{path}: more than the limit of {MAX_FILES:,} files")
        for file in sorted(found):
            is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in file.parts[len(path.parts) :])
            if file.is_file() and not is_hidden:
                files.setdefault(file.absolute(), file)
    return list(files.values())


def _only(found: list[Path], wanted: str, paths: Sequence[Path]) -> Path:
    """The map. Copies of one file count as one."""
    if len(found) > 1 and len({head_of(file, 2**26) for file in found}) == 1:
        return found[0]
    if len(found) != 1:
        problem = f"several maps ({', '.join(map(str, found[:3]))})" if found else f"the map ({wanted}) is missing"
        raise FogcastError(f"{paths[0]}: {problem}; name the one to use with --board")
    return found[0]


def find_sources(
    paths: Sequence[Path],
    board: Path | None = None,
    scenario: Scenario | Path | None = None,
    filters: Filters | None = None,
) -> Found:
    """The games under `paths`. `scenario` is a `Scenario`, or the path of Miaosuan's own scenario file."""
    files = [file for file in _files(paths) if file not in (board, scenario)]
    named = set(paths)  # one by one, as against found in a folder
    folders = defaultdict(list)
    for file in files:
        if file.name.lower() in FILE_NAMES:
            folders[file.parent].append(file)
    exports = [Tables(its) for its in folders.values()]
    if openers := _aagws(paths, files, exports, board, filters):
        others = [file for file in files if file in named and not _is_aagws(file)]
        return Found(openers, [f"{file}: not one of AAGWS's files, which the others are" for file in others])

    found = Found(unread=_unzipped(files))
    zips, tables = [], []
    for file in files:
        suffix = file.suffix.lower()
        if message := foreign(file):
            found.unread.append(message)
        elif suffix == ".zip":
            zips.append(file)
        elif suffix in TABLE_SUFFIXES or (file in named and suffix not in (".json", ".toml", ".npz")):
            tables.append(file)
    maps = [board] if board else [file for file in files if file.name.lower() == "basic.json"]
    has_positions = isinstance(scenario, Scenario) and any(map(is_positions, tables))
    if zips and (maps or not has_positions):
        found.openers.append(partial(open_replays, zips, _only(maps_for(zips, maps), "basic.json", paths), scenario))
    elif zips:
        found.unread += [f"{file}: a zip, and a Miaosuan replay needs its map (--board basic.json)" for file in zips]
    if isinstance(scenario, Scenario) and (has_positions or not zips):
        found.openers += [partial(open_plain, table, scenario) for table in tables]
    if not found.openers:
        raise FogcastError(_why_none(paths, found.unread, list(folders), tables))
    return found


def _is_aagws(file: Path) -> bool:
    name = file.name.lower()
    return bool(name in (*FILE_NAMES, "los.csv") or FILE_NAME.fullmatch(file.name) or _AAGWS_MAP.fullmatch(name))


def _aagws(
    paths: Sequence[Path], files: list[Path], exports: list[Tables], board: Path | None, filters: Filters | None
) -> list[Opener]:
    """Feature files if there are any, or else each folder with an action log."""
    maps = [board] if board else [file for file in files if _AAGWS_MAP.fullmatch(file.name)]
    if any(FILE_NAME.fullmatch(file.name) for file in files):
        maps = [file for file in maps if file.name.lower() == "map83.csv"] or maps
        return [partial(open_published, files, exports, _only(maps, "map83.csv", paths))]
    sight = next((file for file in files if file.name.lower() == "los.csv"), None)
    logged = [export for export in exports if "log" in export.paths]
    return [partial(open_raw, export, _only(maps, "such as map83.csv", paths), sight, filters) for export in logged]


def _unzipped(files: list[Path]) -> list[str]:
    """A message for each of Miaosuan's replays that is not in its zip: one list of frames, or a folder of frames."""
    zipped = {file.parent / file.stem for file in files if file.suffix.lower() == ".zip"}
    replays = []
    frames: Counter[Path] = Counter()  # by folder
    for file in files:
        if file.suffix.lower() not in (".json", "") or frames[file.parent] > 1:
            continue
        head = head_of(file, _SNIFFED).removeprefix(codecs.BOM_UTF8).lstrip()
        tick = _TICK.search(head) if b'"operators"' in head else None
        if tick and head.startswith(b"["):
            replays.append(file)
        elif tick and (tick[1] != b"0" or not zipped):  # the scenarios that lie beside zips look like frames at tick 0
            frames[file.parent] += 1
    replays += [folder for folder, count in frames.items() if count > 1]
    advice = "give the zip that it came in, or zip it again"
    unread = [path for path in replays if path.parent / path.stem not in zipped]
    return [f"{path}: an unzipped Miaosuan replay; {advice}" for path in unread]


def _why_none(paths: Sequence[Path], unread: list[str], aagws_folders: list[Path], tables: list[Path]) -> str:
    if aagws_folders:
        missing = "no action log (actionrecord.csv or RoomRecord.csv) and no feature files"
        return f"{aagws_folders[0]}: AAGWS tables, but {missing}"
    if unread:
        return "\n  ".join(unread[:10])
    if tables:
        return f"{tables[0]}: a CSV of positions needs --scenario, a TOML file or a dataset"
    if (paths[0] / "manifest.json").is_file():
        return f"{paths[0]}: already a dataset, which every command takes as it is"
    return f"{paths[0]}: no games found (AAGWS feature files or tables, Miaosuan zips, or a CSV of positions)"
