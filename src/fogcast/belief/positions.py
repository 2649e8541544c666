"""Where finished games had their pieces: the raw material of every count."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
from scipy.sparse import csr_matrix

from ..game import WAITING, Scenario


class Track(Protocol):
    """The part of a `Game` that is counted."""

    @property
    def stage(self) -> np.ndarray:
        """[frames]"""

    @property
    def hexes(self) -> np.ndarray:
        """[frames, pieces]"""


def stage_starts(scenario: Scenario, game: Track) -> np.ndarray:
    """[stages + 2, pieces] each piece's hex as each stage begins, by stage number; negative if it is not in play."""
    starts = np.full((scenario.stages + 2, game.hexes.shape[1]), WAITING, np.int32)
    last = int(game.stage[-1])
    starts[1 : last + 1] = game.hexes[np.searchsorted(game.stage, np.arange(1, last + 1))]
    starts[last + 1] = game.hexes[-1]
    return starts


def count_positions(scenario: Scenario, games: Iterable[Track]) -> csr_matrix:
    """[(stages + 2) * listed pieces, hexes] how many of `games` had each piece on each hex at each stage."""
    listed = sum(piece.listed for piece in scenario.pieces)  # they come first
    rows = (scenario.stages + 2) * listed
    starts = np.array([stage_starts(scenario, game)[:, :listed] for game in games], np.int32).reshape(-1, rows)
    game, row = np.nonzero(starts >= 0)
    return csr_matrix((np.ones(len(row), np.float32), (row, starts[game, row])), shape=(rows, scenario.board.size))
