"""Other programs' files that users try, and what to do with each instead."""

import re
from pathlib import Path

from fogcast.errors import FogcastError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
# Within a file's first bytes, whatever it is called: Excel's old container, or the first members of a workbook's zip.
WORKBOOK_START = re.compile(rb"\xd0\xcf\x11\xe0|PK\x03\x04.*(\[Content_Types\]|docProps/|xl/|spreadsheet)", re.DOTALL)
MAP_EDITORS = {
    ".tmx": "Tiled", ".tmj": "Tiled", ".tsx": "Tiled", ".wxx": "Worldographer", ".hxm": "Hexographer",
    ".vmod": "VASSAL", ".vsav": "VASSAL", ".vlog": "VASSAL", ".ldtk": "LDtk", ".board": "MegaMek",
}  # fmt: skip
TILED_KEYS = re.compile(rb'"(tiledversion|staggeraxis|compressionlevel|tilesets)"\s*:|<map\s[^>]*orientation=')
HEAD = 65536  # bytes


def head_of(path: Path, size: int = HEAD) -> bytes:
    """Nothing, if it cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return b""


def foreign(path: Path) -> str | None:
    """Why a spreadsheet's or a map editor's file cannot be read, and the way on; None for any other file."""
    if not path.is_file():
        return None
    suffix, head = path.suffix.lower(), head_of(path)
    if suffix in WORKBOOKS or WORKBOOK_START.match(head[:4096]):
        return f"{path}: a spreadsheet workbook, which Fogcast does not read; save the sheet as CSV, and give that"
    is_tiled = head.lstrip()[:1] in (b"{", b"<") and TILED_KEYS.search(head)
    if editor := "Tiled" if is_tiled else MAP_EDITORS.get(suffix):
        advice = "write a scenario file (TOML) that draws the map or names a CSV of its hexes: see docs/scenarios.md"
        return f"{path}: a map editor's file ({editor}), which Fogcast does not read; {advice}"
    return None


def refuse_foreign(path: Path) -> None:
    if message := foreign(path):
        raise FogcastError(message)
