"""Putting a page together: one file that asks for nothing from the network."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any

from fogcast.render.packing import packed

PAGE = Path(__file__).parent / "page"
MAP_SCRIPTS = (
    "basics.js", "board.js", "camera.js", "ground.js", "marks.js", "counters.js", "gestures.js", "mapview.js",
    "lists.js",
)  # fmt: skip


def _read(*files: str) -> str:
    return "\n".join((PAGE / name).read_text(encoding="utf-8") for name in files)


def assemble(name: str, title: str, scripts: Sequence[str], data: dict[str, Any]) -> str:
    """The page `name`, with the map's scripts and then its own `scripts`."""
    script = f'"use strict";\n{_read(*MAP_SCRIPTS, *scripts)}'
    return Template(_read("frame.html")).substitute(
        title=html.escape(title),
        style=_read("shared.css", f"{name}.css"),
        body=Template(_read(f"{name}.html")).substitute(map=_read("map.html")),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=packed(json.dumps(data, separators=(",", ":"), allow_nan=False).encode()),
    )
