"""Which games train, validate and test."""

import hashlib
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fogcast.errors import FogcastError, unknown
from fogcast.files import read_json

SHARES = {"train": 0.75, "test": 0.15, "val": 0.10}
SPLITS = ("train", "val", "test")
SPARE = "spare"  # in no split: nothing learns from the game or is scored on it, unless that is asked for
NAMED_SPLITS = ("benchmark", "authors")
BENCHMARK_FILE = Path(__file__).with_name("aagws-split.json")


class NamedSplit(dict[str, str]):
    """Game id to split. Unlike a user's file, it also settles where all other games go."""

    def __init__(self, listed: Mapping[str, str], others: str) -> None:
        super().__init__(listed)
        self.others = others


def load_split(name: str | os.PathLike[str]) -> dict[str, str]:
    """Game id to split, from a file or by one of `NAMED_SPLITS`."""
    if Path(name).is_file():
        return read_split_file(Path(name))
    if str(name) not in NAMED_SPLITS:
        raise FogcastError(f"{name}: no such file, nor a split that Fogcast ships ({', '.join(NAMED_SPLITS)})")
    ours = read_split_file(BENCHMARK_FILE)
    if str(name) == "benchmark":
        return NamedSplit(ours, SPARE)
    # Our three splits are together the authors' 462 training games, and all of their other games test.
    return NamedSplit({game: "val" if split == "val" else "train" for game, split in ours.items()}, "test")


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
        if split not in (*SPLITS, SPARE):
            raise FogcastError(f"{path}: {unknown('split', key, SPLITS)}")
        if not isinstance(ids, list) or not all(type(game) in (str, int) for game in ids):
            raise FogcastError(f"{path}, {key}: expected a list of game ids")
        for game in (split_key(str(game)) for game in ids):
            if assigned.setdefault(game, split) != split:
                raise FogcastError(f"{path}, {key}: game {game!r} is also in {assigned[game]}")
    return assigned


def split_sizes(splits: Iterable[str]) -> dict[str, int]:
    """From each game's split. `spare` is there only if a game is."""
    return dict.fromkeys(SPLITS, 0) | Counter(splits)


def shuffled(names: Iterable[str], seed: int) -> list[str]:
    """In an order that depends on the seed alone, not on the order given."""
    return sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest())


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
    for game in shuffled(winners, seed):
        winner = winners[game]
        total = 1 + sum(counts[winner, split] for split in shares)
        assigned[game] = max(shares, key=lambda split: shares[split] * total - counts[winner, split])
        counts[winner, assigned[game]] += 1
    return assigned


@dataclass
class Dealt:
    splits: dict[str, str]  # by game id, in the dataset's order
    unlisted: int  # games that the given split does not name
    unmatched: list[str]  # ids in the given split that no game has


def deal(
    rows: Sequence[Mapping[str, Any]],
    placed: Iterable[Mapping[str, Any]],
    given: Mapping[str, str],
    seed: int,
    shares: Mapping[str, float] = SHARES,
) -> Dealt:
    """A split for each of `rows` of the `games` table: the `given` one, or else by the seeded deal.

    `placed` are the dataset's other rows, which keep theirs.
    """
    if strangers := set(given.values()) - {*SPLITS, SPARE}:
        raise unknown("split", min(strangers), SPLITS)
    listed = {split_key(game): split for game, split in given.items()}
    splits = {row["id"]: listed[key] for row in rows if (key := split_key(row["id"])) in listed}
    unlisted = {row["id"]: row["winner"] for row in rows if row["id"] not in splits}
    present = {split_key(row["id"]) for row in rows}
    taken = [(row["winner"], splits[row["id"]]) for row in rows if row["id"] in splits]
    for row in placed:
        present.add(split_key(row["id"]))
        taken.append((row["winner"], row["split"]))
    if isinstance(given, NamedSplit):
        splits |= dict.fromkeys(unlisted, given.others)
    else:
        splits |= assign_splits(unlisted, taken, seed, shares)
    unmatched = [game for game in given if split_key(game) not in present]
    return Dealt({row["id"]: splits[row["id"]] for row in rows}, len(unlisted) if given else 0, unmatched)
