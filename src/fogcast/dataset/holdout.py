"""Splits that hold out whole players, or the latest games."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from fogcast.dataset.players import normal
from fogcast.dataset.splits import SPARE, shuffled
from fogcast.errors import FogcastError
from fogcast.game import SIDES

Rows = Sequence[Mapping[str, Any]]  # of the `games` table
TRIES = 8  # seeded orders of the players, of which the best is kept


def by_date(rows: Rows, shares: Mapping[str, float]) -> dict[str, str]:
    """The earliest games train and the latest test. Games of one date and time stay together."""
    dates = Counter(row["started"] for row in rows if row["started"])
    if not dates:
        raise FogcastError("no game has a date, so the dataset cannot be split by date")
    split_at, earlier = {}, 0
    for date, count in sorted(dates.items()):
        middle = (earlier + count / 2) / dates.total()
        split_at[date] = "train" if middle <= shares["train"] else "val" if middle <= 1 - shares["test"] else "test"
        earlier += count
    return {row["id"]: split_at.get(row["started"], SPARE) for row in rows}


def by_player(rows: Rows, shares: Mapping[str, float], seed: int) -> dict[str, str]:
    """No named player is in two splits. A game between players of different splits is spare, so few should be."""
    seats = {row["id"]: {normal(name) for side in SIDES if (name := row[f"{side}_player"])} for row in rows}
    if not any(seats.values()):
        raise FogcastError("no game names its players, so the dataset cannot be split by player")

    def misplaced(splits: dict[str, str]) -> tuple[int, float]:
        """The splits that are wanted but empty; then the games that are spare, or beyond their split's share."""
        sizes = Counter(splits.values())
        kept = len(splits) - sizes[SPARE]
        empty = sum(share > 0 and not sizes[split] for split, share in shares.items())
        return empty, sizes[SPARE] + sum(abs(sizes[split] - share * kept) for split, share in shares.items())

    return min((_grouped(seats, shares, seed * TRIES + attempt) for attempt in range(TRIES)), key=misplaced)


def _grouped(seats: Mapping[str, set[str]], shares: Mapping[str, float], seed: int) -> dict[str, str]:
    """`seats` is each game's players."""
    games_of = defaultdict(list)
    for game, players in seats.items():
        for player in players:
            games_of[player].append(game)
    free = dict.fromkeys(shuffled(games_of, seed))  # as an ordered set
    splits = {game: "train" if players else SPARE for game, players in seats.items()}
    for split in ("test", "val"):
        _hold_out(split, shares[split], seats, games_of, free, splits)
    return splits


def _hold_out(
    split: str,
    share: float,
    seats: Mapping[str, set[str]],
    games_of: Mapping[str, list[str]],
    free: dict[str, None],
    splits: dict[str, str],
) -> None:
    """Move players from `free` to `split` until it has its share, each time the one who plays most within it."""
    sizes = Counter(splits.values())
    group: set[str] = set()
    ties: Counter[str] = Counter()  # free player -> their games against the group
    while free and sizes[split] < share * (len(splits) - sizes[SPARE]):
        player = max(ties, key=lambda each: ties[each] / len(games_of[each]), default=next(iter(free)))
        del free[player], ties[player]
        group.add(player)
        for game in games_of[player]:
            sizes[splits[game]] -= 1
            splits[game] = split if seats[game] <= group else SPARE
            sizes[splits[game]] += 1
            ties.update(other for other in seats[game] if other in free)
