"""Finding a player by name."""

import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from fogcast.errors import FogcastError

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


def known_player(player: str, recorded: Iterable[str | None]) -> str:
    """As `known_as`, but a stranger is an error."""
    names = {normal(name) for name in recorded if name}
    found = known_as(player, names)
    if found is None:
        raise FogcastError(f"the dataset has no player {player[:80]!r}; {nearest_names(player, names)}", "player")
    return found
