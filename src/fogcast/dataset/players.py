"""Finding a player by name."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from fogcast.errors import FogcastError
from fogcast.game import SIDES

NEAREST = 3


def normal(player: str) -> str:
    """Some programs save an accented letter as one character and some as two; it is the same player."""
    return unicodedata.normalize("NFC", player).strip()


def known_as(player: str, names: Collection[str]) -> str | None:
    """`player` as `names` have it. Another letter case will do, unless that could be two players."""
    name = normal(player)
    if name in names:
        return name
    alike = [each for each in names if each.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def nearest_names(player: str, names: Iterable[str]) -> str:
    """The end of a message about a `player` who is not among `names`."""
    folded = {name.casefold(): name for name in sorted(names)}
    if not folded:
        return "its games name no players"
    nearest = get_close_matches(normal(player).casefold()[:200], folded, n=NEAREST, cutoff=0)
    return f"the nearest names are {', '.join(repr(folded[name]) for name in nearest)}"


def games_of(player: str, rows: Iterable[Mapping[str, Any]]) -> list[str]:
    """The ids, among these rows of the `games` table, of the games that `player` played."""
    played: dict[str, list[str]] = {}
    for row in rows:
        for name in {normal(row[f"{side}_player"] or "") for side in SIDES} - {""}:
            played.setdefault(name, []).append(row["id"])
    found = known_as(player, played)
    if found is None:
        raise FogcastError(f"the dataset has no player {player[:80]!r}; {nearest_names(player, played)}", "player")
    return played[found]
