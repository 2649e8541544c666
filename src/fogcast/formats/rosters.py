"""A scenario file's `[[red]]`, `[[blue]]` and `[kinds.NAME]` tables."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from fogcast.errors import FogcastError, fault, unknown
from fogcast.game import SIDES, Side
from fogcast.game.numbering import Numbering, numbered_hex

# What tells one piece from the others of its kind, and so takes no part in a kind's pattern.
PERSONAL = ("name", "start", "arrives")
LEAST_PRINTED = 101  # 0101; no row or column of a printed map is as high

Table = dict[str, Any]


class Entry(NamedTuple):
    place: str  # how to name it in a message
    keys: Table  # of a `Piece`


def read_pieces(content: Table, numbering: Numbering | None) -> list[Entry]:
    """Red's and then blue's, each with its kind's defaults."""
    kinds = content.get("kinds", {})
    if not isinstance(kinds, dict) or not all(isinstance(kind, dict) for kind in kinds.values()):
        raise FogcastError("kinds: expected tables such as [kinds.tank]")
    entries = []
    for side in SIDES:
        roster = content.get(side)
        if not roster or not isinstance(roster, list) or not all(isinstance(piece, dict) for piece in roster):
            raise FogcastError(f"{side}: expected one [[{side}]] table for each piece")
        for number, piece in enumerate(roster, 1):
            place = f"{side} piece {number} ({piece.get('name', 'no name')})"
            try:
                entries.append(Entry(place, _piece(piece, side, kinds, numbering)))
            except FogcastError as error:
                raise FogcastError(f"{place}: {error}") from None
    return entries


def _piece(piece: Table, side: Side, kinds: dict[str, Table], numbering: Numbering | None) -> Table:
    kind = str(piece.get("kind", piece.get("name")))
    if "kind" in piece and kind not in kinds and get_close_matches(kind.lower()[:80], kinds, cutoff=0.7):
        raise FogcastError(f"{unknown('kind', kind, kinds)} If not, add an empty [kinds.{kind[:80]}]")
    keys = kinds.get(kind, {}) | piece | {"side": side, "kind": kind}
    if "listed" in keys:
        raise fault("listed", "unknown key")
    if type(keys.get("name")) is int:
        keys["name"] = str(keys["name"])
    if "start" in keys:
        keys["start"] = _start(keys["start"], numbering)
    return keys


def _start(given: Any, numbering: Numbering | None) -> Any:
    """One hex, or a zone of them in sorted order."""
    if not isinstance(given, list) or _is_row_and_col(given, numbering):
        return written_hex(given, numbering, "start")
    if not given:
        raise fault("start", "the list is empty; leave `start` out where it is not known")
    zone = sorted({written_hex(place, numbering, "start") for place in given})
    return zone[0] if len(zone) == 1 else zone


def _is_row_and_col(given: list[Any], numbering: Numbering | None) -> bool:
    if len(given) != 2 or any(isinstance(part, list) for part in given):
        return False
    return numbering != "printed" or not all(isinstance(part, str) or _is_printed(part) for part in given)


def _is_printed(number: Any) -> bool:
    return isinstance(number, int) and number >= LEAST_PRINTED


def written_hex(given: Any, numbering: Numbering | None, key: str) -> tuple[int, int]:
    """From `[row, col]` or, where the scenario has a numbering, a hex's number, with or without quotes."""
    parts = [str(part).removesuffix(".0") for part in (given if isinstance(given, list) else [given])]
    if all(part.removeprefix("-").isdecimal() and len(part) < 10 for part in parts):
        if len(parts) == 2:
            return int(parts[0]), int(parts[1])
        if not isinstance(given, list):
            if numbering is None:
                raise fault(
                    key, f'{given} is a hex\'s number, which needs numbering = "printed" at the top of the file'
                )
            return numbered_hex(numbering, int(parts[0]))
    raise fault(key, f"expected [row, col]{' or a hex number' if numbering else ''}, not {str(given)[:40]}")


def read_kinds(content: Table, pieces: Sequence[Entry], classes: Sequence[str]) -> list[Entry]:
    """For each `[kinds.NAME]` and side, the pattern of a piece that joins in a game without being in the roster.

    It has the table's keys, and those on which the roster's pieces of that kind agree.
    """
    patterns = []
    for name, table in sorted(content.get("kinds", {}).items()):
        alike = [piece.keys for piece in pieces if piece.keys["kind"] == name]
        for side in SIDES:
            own = [keys for keys in alike if keys["side"] == side]
            usual = {"seen_as": classes[0], "carriers": _all_carriers(own)}
            keys = usual | _agreed(own or alike) | table
            keys = {key: value for key, value in keys.items() if key not in PERSONAL}
            patterns.append(Entry(f"kinds.{name}", keys | {"name": name, "kind": name, "side": side}))
    return patterns


def _agreed(tables: list[Table]) -> Table:
    if not tables:
        return {}
    return {key: value for key, value in tables[0].items() if all(table.get(key) == value for table in tables)}


def _all_carriers(tables: list[Table]) -> list[str]:
    lists = [table["carriers"] for table in tables if isinstance(table.get("carriers"), list)]
    return sorted({str(carrier) for carriers in lists for carrier in carriers})
