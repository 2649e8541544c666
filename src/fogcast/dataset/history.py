"""An opponent's earlier games."""

import os
import unicodedata
from datetime import datetime
from functools import lru_cache

from fogcast.dataset.reader import Dataset
from fogcast.errors import FogcastError
from fogcast.game import Game, Scenario, Side

REMEMBERED = 12  # games; each counts for less than the next, so older ones would add little


def _seat(player: str, side: str) -> tuple[str, str]:
    """Some programs save an accented letter as one character and some as two; it is the same player."""
    return unicodedata.normalize("NFC", player), side


class History:
    def __init__(self, dataset: Dataset | str | os.PathLike[str], scenario: Scenario, split: str = "all") -> None:
        self.dataset = Dataset.of(dataset)
        if self.dataset.scenario.fingerprint != scenario.fingerprint:
            raise FogcastError(f"{self.dataset.path} holds games of another scenario", "history")
        rows = (self.dataset.index[game] for game in self.dataset.ids(split))
        self._played: dict[tuple[str, str], list[tuple[datetime | None, str]]] = {}
        for row in sorted(rows, key=lambda row: row["started"] or datetime.min):
            for side in ("red", "blue"):
                if player := row[f"{side}_player"]:
                    self._played.setdefault(_seat(player, side), []).append((row["started"], row["id"]))
        self._game = lru_cache(512)(self.dataset.game)

    def games(
        self, player: str | None, side: Side, before: datetime | None = None, without: str | None = None
    ) -> list[Game]:
        """The latest games in which `player` had `side`, oldest first; with `before`, those known to be earlier."""
        played = self._played.get(_seat(player, side), []) if player else []
        ids = [game for started, game in played if game != without and (not before or (started and started < before))]
        return [self._game(game) for game in ids[-REMEMBERED:]]

    def before(self, game: Game, side: Side) -> list[Game]:
        """What was known of `side`'s player when `game` began. Without a date there is no telling, so nothing."""
        return self.games(game.player(side), side, game.started, game.id) if game.started else []
