"""Which games train, validate and test."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from fogcast.errors import FogcastError, unknown
from fogcast.files import read_json

SHARES = {"train": 0.75, "test": 0.15, "val": 0.10}
SPLITS = ("train", "val", "test")


def split_key(game: str) -> str:
    """An id as it is matched with a split file's, whatever an editor did to its spaces and accents."""
    return " ".join(unicodedata.normalize("NFC", game).split())


def read_split_file(path: Path) -> dict[str, str]:
    """Game id to split, from `{"train": [ids], "val": [ids], "test": [ids]}`."""
    content = read_json(path)
    if not isinstance(content, dict):
        raise FogcastError(f'{path}: expected {{"train": [...], "val": [...], "test": [...]}}')
    assigned: dict[str, str] = {}
    for key, ids in content.items():
        split = key.strip().lower()
        if split not in SPLITS:
            raise FogcastError(f"{path}: {unknown('split', key, SPLITS)}")
        if not isinstance(ids, list) or not all(isinstance(game, str | int) for game in ids):
            raise FogcastError(f"{path}, {key}: expected a list of game ids")
        for game in (split_key(str(game)) for game in ids):
            if assigned.setdefault(game, split) != split:
                raise FogcastError(f"{path}, {key}: game {game!r} is also in {assigned[game]}")
    return assigned


def assign_splits(
    winners: Mapping[str, str | None],
    taken: Iterable[tuple[str | None, str]] = (),
    seed: int = 0,
    shares: Mapping[str, float] = SHARES,
) -> dict[str, str]:
    """Deal games, in a seeded order, each to the split that is furthest below its share of games with that winner.

    `taken` lists the (winner, split) of games that are already placed; they count, and never move.
    """
    counts = Counter(taken)
    assigned = {}
    for game in sorted(winners, key=lambda game: hashlib.sha256(f"{seed} {game}".encode()).digest()):
        winner = winners[game]
        total = 1 + sum(counts[winner, split] for split in shares)
        assigned[game] = max(shares, key=lambda split: shares[split] * total - counts[winner, split])
        counts[winner, assigned[game]] += 1
    return assigned
