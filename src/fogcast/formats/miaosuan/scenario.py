"""For `detect.py`, until it hands `open_replays` the paths themselves."""

from pathlib import Path
from typing import Any


def read_board(path: Path) -> Any:
    return path


def read_scenario(board: Path, scenario: Path) -> Any:
    return scenario
