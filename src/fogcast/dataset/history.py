"""An opponent's earlier games."""

import os
from datetime import datetime
from functools import lru_cache

from fogcast.dataset.players import known_as, nearest_names, normal
from fogcast.dataset.reader import Dataset
from fogcast.errors import FogcastError
from fogcast.game import SIDES, Game, Scenario, Side

REMEMBERED = 12  # games; each counts for less than the next, so older ones would add little


class History:
    def __init__(self, dataset: Dataset | str | os.PathLike[str], scenario: Scenario, split: str = "all") -> None:
        self.dataset = Dataset.of(dataset, "history")
        if self.dataset.scenario.fingerprint != scenario.fingerprint:
            raise FogcastError(f"{self.dataset.path} holds games of another scenario", "history")
        rows = (self.dataset.index[game] for game in self.dataset.ids(split))
        self._played: dict[tuple[str, Side], list[tuple[datetime | None, str]]] = {}
        for row in sorted(rows, key=lambda row: row["started"] or datetime.min):
            for side in SIDES:
                if player := row[f"{side}_player"]:
                    self._played.setdefault((normal(player), side), []).append((row["started"], row["id"]))
        self.players = {player for player, _ in self._played}
        self._game = lru_cache(512)(self.dataset.game)

    def stranger(self, player: str, side: Side | None = None) -> str | None:
        """Why the history has no games of `player` (as `side`), with the nearest names; None if it has some."""
        name = known_as(player, self.players)
        if name is None:
            return f"the history has no player {player[:80]!r}; {nearest_names(player, self.players)}"
        if side and (name, side) not in self._played:
            return f"the history has no game in which {name!r} played {side}"
        return None

    def games(
        self, player: str | None, side: Side, before: datetime | None = None, without: str | None = None
    ) -> list[Game]:
        """The latest games in which `player` had `side`, oldest first; with `before`, those known to be earlier."""
        name = known_as(player, self.players) if player else None
        ids = []
        for started, game in self._played.get((name, side), []) if name else []:
            is_earlier = before is None or (started is not None and started < before)
            if is_earlier and game != without:
                ids.append(game)
        return [self._game(game) for game in ids[-REMEMBERED:]]

    def before(self, game: Game, side: Side) -> list[Game]:
        """What was known of `side`'s player when `game` began. Without a date there is no telling, so nothing."""
        return self.games(game.player(side), side, game.started, game.id) if game.started else []
