"""Scenario files that a person can write, in TOML."""

import logging
import re
import tomllib
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from fogcast.board import TRAVELS, Sight
from fogcast.errors import FogcastError, unknown
from fogcast.files import read_text
from fogcast.formats.legend import TerrainTable, read_legend
from fogcast.formats.map_file import MapTable, read_map
from fogcast.formats.rosters import Entry, Table, read_kinds, read_pieces, written_hex
from fogcast.formats.words import fold
from fogcast.game import SIDES, Scenario
from fogcast.game.numbering import Numbering
from fogcast.records import SCENARIO_KEYS, scenario_from
from fogcast.validation import invalid

MAX_BYTES = 2 * 2**20
# The keys that go into the `Scenario` as they are written.
RULES = tuple(key for key in SCENARIO_KEYS if key not in ("pieces", "kinds", "sights"))
KEYS = sorted({"map", "terrain", "sight", "kinds", *SIDES, *RULES})
KEYWORDS = ("layout", "numbering", "turns", "travel", "halved_by_cover_at", "outline")


class _Ground(BaseModel):
    """The keys that make the board."""

    map: MapTable
    terrain: dict[str, TerrainTable] = {}
    numbering: Numbering | None = None
    sight: Table = {}


def read_scenario_file(path: Path) -> Scenario:
    """How a map was read, where that may surprise, is logged as a warning."""
    content = _parse(path)
    notes: list[str] = []
    try:
        scenario = _scenario(content, path, notes)
    except ValidationError as error:
        raise invalid(error, path) from None
    except FogcastError as error:
        raise FogcastError(f"{path}: {error}", error.field) from None
    for note in notes:
        logging.getLogger("fogcast").warning("Note: %s: %s", path, note)
    return scenario


def _parse(path: Path) -> Table:
    text = unicodedata.normalize("NFC", read_text(path, MAX_BYTES)).replace("\xa0", " ")
    text = re.sub(r"\r\n?", "\n", text)
    try:
        return _with_keywords_folded(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise FogcastError(f"{path}: not valid TOML: {error}{_advice(text, str(error))}") from None


def _with_keywords_folded(value: Any, key: str = "") -> Any:
    """Values that choose among Fogcast's own words may be in any letter case."""
    if isinstance(value, dict):
        return {inner: _with_keywords_folded(each, inner) for inner, each in value.items()}
    if isinstance(value, list):
        return [_with_keywords_folded(each, key) for each in value]
    return fold(value).replace("_", "-") if isinstance(value, str) and key in KEYWORDS else value


def _advice(text: str, complaint: str) -> str:
    """For the slips whose cause the parser's own message does not show."""
    number = re.search(r"at line (\d+)", complaint)
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    if printed := re.search(r"[=\[,]\s*(0\d{3})\b", line):
        return f'; put a number that begins with 0 in quotes, as "{printed[1]}"'
    if re.search("[\u201c\u201d\u2018\u2019]", line):
        return '; use straight quotes ("), not curly ones'
    if "\\" in line:
        return "; write / in a path, or put text that has a \\ in single quotes"
    return ""


def _scenario(content: Table, path: Path, notes: list[str]) -> Scenario:
    _check_keys(content)
    ground = _Ground.model_validate(content)
    legend = read_legend(ground.terrain, ground.map.costs)
    board = read_map(ground.map, legend, path.parent, ground.numbering, notes)
    sight = _sight(ground.sight)
    pieces = read_pieces(content, ground.numbering)
    kinds = read_kinds(content, pieces, list(sight["ranges"]))

    record = {"name": path.stem} | {key: content[key] for key in RULES if key in content}
    record["sights"] = {"game": sight}
    record["pieces"] = [piece.keys for piece in pieces]
    record["kinds"] = [kind.keys for kind in kinds]
    record["objectives"] = _objectives(content.get("objectives", []), ground.numbering)
    try:
        scenario = scenario_from(record, board, None)
    except FogcastError as error:
        raise FogcastError(_as_written(str(error), {"pieces": pieces, "kinds": kinds})) from None
    _check_pieces(scenario, pieces)
    _check_weapons(scenario)
    return scenario


def _check_keys(content: Table) -> None:
    for key in content:
        if key in MapTable.model_fields and not (key == "terrain" and isinstance(content[key], dict)):
            raise FogcastError(f"`{key}` belongs under [map]")
        if key not in KEYS:
            raise unknown("key", key, KEYS)
    if "map" not in content:
        raise FogcastError("no [map] table")
    for table in ("map", "sight"):
        for key in RULES:
            if isinstance(content.get(table), dict) and key in content[table]:
                raise FogcastError(f"{table}.{key}: `{key}` belongs at the top of the file, above every [table]")


def _sight(table: Table) -> Table:
    """With its classes in one order, whatever the file's: the usual ones, then the others by name."""
    usual = Sight().ranges
    ranges = table.get("ranges", usual)
    if not isinstance(ranges, dict) or not ranges:
        raise FogcastError("sight.ranges: expected a range for each class, such as { vehicle = 12, infantry = 6 }")
    classes = [name for name in usual if name in ranges] + sorted(ranges.keys() - usual.keys())
    return table | {"ranges": {name: ranges[name] for name in classes}}


def _objectives(given: Any, numbering: Numbering | None) -> list[Table]:
    if not isinstance(given, list) or not all(isinstance(goal, dict) for goal in given):
        raise FogcastError("objectives: expected a list such as [{ hex = [2, 4], value = 50 }]")
    objectives = []
    for number, goal in enumerate(given, 1):
        if "hex" in goal:
            goal = goal | {"hex": written_hex(goal["hex"], numbering, f"objective {number}: hex")}
        objectives.append(goal)
    return objectives


def _as_written(message: str, entries: dict[str, list[Entry]]) -> str:
    """Name the place of a fault as the file does, not as the `Scenario` does."""
    message = re.sub(r"^(pieces|kinds)\.(\d+)\.?", lambda at: f"{entries[at[1]][int(at[2])].place}: ", message)
    message = re.sub(r"^(weapon|objective)s\.(\d+)\.?", lambda at: f"{at[1]} {int(at[2]) + 1}: ", message)
    return message.replace("sights.game", "sight")


def _check_pieces(scenario: Scenario, entries: list[Entry]) -> None:
    board = scenario.board
    for piece, entry in zip(scenario.pieces, entries):
        if piece.arrives > scenario.stages:
            raise FogcastError(f"{entry.place}: arrives: {piece.arrives} is after the last stage, {scenario.stages}")
        # A piece that cannot stand on its start may still begin there aboard a carrier.
        roster = scenario.rosters[piece.side]
        aboard = {start for name in piece.carriers for start in roster.pieces[roster.index[name]].starts}
        for start in set(piece.starts) - aboard:
            if not board.passable(piece.travel)[board.flat(start)]:
                raise FogcastError(f"{entry.place}: start {list(start)} is on a hex that it cannot enter")


def _check_weapons(scenario: Scenario) -> None:
    labels = [*TRAVELS, *sorted({piece.kind for piece in (*scenario.pieces, *scenario.kinds)})]
    pairs: Counter[tuple[str, str]] = Counter()
    for number, weapon in enumerate(scenario.weapons or (), 1):
        for key, label in (("shooter", weapon.shooter), ("target", weapon.target)):
            if label not in labels:
                raise FogcastError(f"weapon {number}: {key}: {unknown('kind or way of travelling', label, labels)}")
        pairs[weapon.shooter, weapon.target] += 1
        if pairs[weapon.shooter, weapon.target] > 1:
            raise FogcastError(f"weapon {number}: an earlier one has the same shooter and target")
