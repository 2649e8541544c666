"""Splitting a dataset anew."""

import os
import shutil
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from fogcast.dataset import holdout
from fogcast.dataset.change import Change, changing
from fogcast.dataset.manifest import FORMAT_VERSION
from fogcast.dataset.reader import Dataset
from fogcast.dataset.splits import Dealt, deal, load_split, split_sizes
from fogcast.dataset.tables import PART_TABLES, games_table
from fogcast.errors import FogcastError, fault, unknown
from fogcast.files import atomic, refuse_existing

WAYS = ("player", "date", "winner")


def split_dataset(
    dataset: Dataset | str | os.PathLike[str],
    by: str | None = None,
    *,
    use: Mapping[str, str] | str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    in_place: bool = False,
    val: float = 0.1,
    test: float = 0.15,
    seed: int = 0,
) -> Dealt:
    """Split `by` one of `WAYS`, or `use` a split's name, its file or a mapping of game id to split.

    It is written to a copy at `out`, or `in_place`. With neither, it is only returned.
    """
    if (by is None) == (use is None):
        raise FogcastError(f"give either --by ({', '.join(WAYS)}) or --use (a split's name or file)")
    if out is not None and in_place:
        raise FogcastError("give --out or --in-place, not both")
    if not (min(val, test) >= 0 and val + test < 1):
        raise fault("val and test", "expected shares that leave some games to train, such as 0.1 and 0.15")
    shares = {"train": 1 - val - test, "test": test, "val": val}
    given = load_split(use) if isinstance(use, str | os.PathLike) else use
    dataset = Dataset.of(dataset)
    if in_place:
        with changing(dataset.path) as change:
            latest = Dataset(dataset.path)
            dealt = _dealt(latest, by, given, shares, seed)
            _write(change, latest, dealt.splits)
        dataset.reload()
        return dealt
    dealt = _dealt(dataset, by, given, shares, seed)
    if out is not None:
        refuse_existing(Path(out), "name a new or empty folder")
        with atomic(Path(out)) as scratch:
            for file in dataset.scenario_files():
                copy = scratch / file.relative_to(dataset.path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            _write(Change(scratch), dataset, dealt.splits)
    return dealt


def _dealt(
    dataset: Dataset, by: str | None, given: Mapping[str, str] | None, shares: Mapping[str, float], seed: int
) -> Dealt:
    rows = list(dataset.index.values())
    if by not in (None, *WAYS):
        raise unknown("way to split", by, WAYS, "by")
    if by in (None, "winner"):
        dealt = deal(rows, [], given or {}, seed, shares)
        if given and len(dealt.unmatched) == len(given):
            raise FogcastError(f"{dataset.path}: has none of the split's games, such as {dealt.unmatched[0]!r}")
        return dealt
    splits = holdout.by_date(rows, shares) if by == "date" else holdout.by_player(rows, shares, seed)
    sizes = split_sizes(splits.values())
    if not sizes["train"] or (shares["test"] and not sizes["test"]):
        reason = "too few different dates" if by == "date" else "too few players who never meet each other"
        raise FogcastError(f"{dataset.path}: has {reason} to give both training and test games")
    return Dealt(splits, 0, [])


def _write(change: Change, dataset: Dataset, splits: Mapping[str, str]) -> None:
    """Under new names, since only the manifest can be replaced at one stroke."""
    rows_of = defaultdict(list)
    for row in dataset.index.values():
        rows_of[row["part"]].append(row)
    parts = [f"{change.stem}-{number:04}" for number in range(len(dataset.manifest.parts))]
    for old, new in zip(dataset.manifest.parts, parts):
        for table in PART_TABLES:
            change.stage(
                table, new, games_table(rows_of[old], splits) if table == "games" else dataset.file(table, old)
            )
            change.discard_unless_listed(table, old)
    change.commit(dataset.manifest.model_copy(update={"version": FORMAT_VERSION, "parts": parts}))
