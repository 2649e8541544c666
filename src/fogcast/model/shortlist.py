"""A situation once each row's candidate hexes are chosen, and what several of the hints need of them."""

from functools import cached_property, lru_cache

import numpy as np

from ..board import Board
from .situation import Situation


@lru_cache(4)
def _geometry(board: Board) -> tuple[np.ndarray, np.ndarray]:
    """[2, hexes] centres and [6, hexes] neighbours, laid out for taking many hexes at once."""
    return board.centres.T.copy(), board.neighbours.T.astype(np.intp, order="C")


class Shortlist:
    def __init__(self, situation: Situation, hexes: np.ndarray) -> None:
        self.situation, self.hexes, self.board = situation, hexes, situation.board  # [rows, candidates]
        self.cells = hexes + situation.row_offset  # places in an array of [rows, hexes]
        # And in one of [classes, hexes], for each row's class.
        self.class_offset = situation.enemy.sight_class.take(situation.pieces)[:, None] * self.board.size
        self.sight_cells = self.class_offset + hexes
        self._centres, self._neighbours = _geometry(self.board)
        self.x, self.y = self._centres.take(hexes, axis=1)

    def zeros(self) -> np.ndarray:
        return np.zeros(self.hexes.shape, np.float32)

    def distance(self, hexes: list[int], rows: int | slice = slice(None)) -> np.ndarray:
        """[rows, candidates], or [candidates] for one row: to the nearest of `hexes`, as the crow flies."""
        x, y = self.x[rows], self.y[rows]
        if len(hexes) == 1:
            east, south = self._centres[:, hexes[0]]
            return np.sqrt(np.square(x - east) + np.square(y - south))
        east, south = self._centres.take(hexes, axis=1)[:, :, None]
        squares = np.square(x.ravel() - east)  # [hexes given, candidates of all the rows]
        squares += np.square(y.ravel() - south)
        return np.sqrt(squares.min(axis=0)).reshape(x.shape)

    @cached_property
    def around(self) -> np.ndarray:
        """[6, rows, candidates] each candidate's neighbours, or OFF_BOARD."""
        return self._neighbours.take(self.hexes, axis=1)

    @cached_property
    def ground(self) -> np.ndarray:
        """[columns, rows, candidates] of each row's `Ground.table`."""
        rows = [ground.take(hexes, axis=0) for ground, hexes in zip(self.situation.grounds, self.hexes)]
        return np.array(rows).transpose(2, 0, 1)

    @cached_property
    def ours(self) -> dict[str, int]:
        """Our pieces' flat hexes, as the enemy moved."""
        situation = self.situation
        observation = (situation.during if situation.during.observed else situation.now).observation
        return {name: self.board.flat(state.hex) for name, state in observation.own.items()}

    @cached_property
    def to_us(self) -> np.ndarray | None:
        return self.distance(list(set(self.ours.values()))) if self.ours else None

    @cached_property
    def to_known(self) -> np.ndarray | None:
        known = self.situation.known
        return self.distance(list(set(known.values()))) if known else None

    @cached_property
    def threats(self) -> np.ndarray:
        """[classes, hexes] how well all our pieces watch each hex, under the sight that the opponent hides from."""
        own, scenario = self.situation.perspective.own, self.situation.scenario
        total = np.zeros(self.situation.perspective.blind.shape, np.uint8 if len(self.ours) < 128 else np.uint16)
        for name, hex in self.ours.items():
            total += scenario.watched_by(own.pieces[own.index[name]], hex, "game")
        return total

    @cached_property
    def from_origin(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each [rows, candidates]: how far east, south and in all, from the middle of where the piece was."""
        middle = self.situation.sources @ self.board.centres
        east, south = self.x - middle[:, :1], self.y - middle[:, 1:]
        return east, south, np.sqrt(east * east + south * south)

    @cached_property
    def gained(self) -> np.ndarray | None:
        """[goals, rows, candidates] how many moves nearer each goal it would be than it was."""
        to_goals = slice(len(self.situation.design.ground), -1)
        gains = np.subtract(self.situation.mean_ground[to_goals, :, None], self.ground[to_goals], order="C")
        return np.minimum(np.maximum(gains, -1.5), 1.5) if len(gains) else None
