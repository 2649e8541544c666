"""Tables and messages. Users' text is never read as markup or as terminal codes."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rich.cells import cell_len


def plain(value: object) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", str(value))


def say(message: object) -> None:
    print(plain(message))


def note(message: object) -> None:
    if message:
        print(plain(message), file=sys.stderr)


def print_json(content: Any) -> None:
    text = json.dumps(content, ensure_ascii=False, indent=1, default=str, allow_nan=False)
    # JSON itself escapes only the controls below the space; terminals and line splitters obey these too.
    print(re.sub(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Never wrapped or cut, so that an id can be copied whole."""
    cells = [["" if cell is None else plain(cell).replace("\n", " ") for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    if title:
        say(f"\n{title}")
    for row in cells:
        print("  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths)).rstrip())


def show_file(path: Path, no_open: bool) -> None:
    say(f"\nWrote {path}")
    if not no_open:
        import webbrowser

        webbrowser.open(path.absolute().as_uri())
