"""Where finished games had their pieces: the raw material of every count."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from fogcast.game import DESTROYED, Game, Scenario


def stage_starts(scenario: Scenario, game: Game) -> np.ndarray:
    """[stages + 2, pieces] each piece's hex as each stage begins, by stage number; DESTROYED after the game's end."""
    starts = np.full((scenario.stages + 2, game.hexes.shape[1]), DESTROYED, np.int32)
    last = int(game.stage[-1])
    starts[1 : last + 1] = game.hexes[np.searchsorted(game.stage, np.arange(1, last + 1))]
    starts[last + 1] = game.hexes[-1]
    return starts


def count_positions(scenario: Scenario, games: Iterable[Game]) -> csr_array:
    """[(stages + 2) * pieces, hexes] how many of `games` had each piece on each hex at each stage."""
    rows = (scenario.stages + 2) * len(scenario.pieces)
    starts = np.array([stage_starts(scenario, game) for game in games], np.int32).reshape(-1, rows)
    game, row = np.nonzero(starts != DESTROYED)
    return csr_array((np.ones(len(row), np.float32), (row, starts[game, row])), shape=(rows, scenario.board.size))
