"""What one piece sees, pays and reaches from one hex: the scenario's rules, by name and in rows and columns."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..board import UNWATCHED
from ..errors import fault, unknown
from ..game import SIDES, Piece, PieceState, Scenario, Side
from ..game.names import named_piece


class Placed(NamedTuple):
    scenario: Scenario
    piece: Piece
    hex: int  # flat

    def in_sight(self, sight: str) -> dict[str, np.ndarray]:
        watched = self.scenario.watched_by(self.piece, self.hex, sight) != UNWATCHED
        return {name: self._grid(hexes) for name, hexes in zip(self.scenario.classes, watched)}

    def path_costs(self) -> np.ndarray:
        costs = self.scenario.movement(self.piece.travel).costs_from(self.hex)
        if self.piece.movement == 0:
            return self._grid(np.where(costs == 0, costs, np.inf))
        return self._grid(costs.copy())  # the original is a cache's

    def reach(self) -> list[tuple[int, int, float]]:
        board, destinations = self.scenario.board, self.scenario.reach(self.piece).of(self.hex)
        cheapest_first = destinations.cost.argsort(kind="stable")
        hexes, costs = destinations.hexes[cheapest_first], destinations.cost[cheapest_first]
        return list(zip(board.row[hexes].tolist(), board.col[hexes].tolist(), costs.tolist()))

    def _grid(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self.scenario.board.rows, self.scenario.board.cols)


def placed(scenario: Scenario, side: Side, name: Any, hex: Any, known: Mapping[str, PieceState]) -> Placed:
    """One of `side`'s pieces on `hex` or, for None, where it is `known` to be."""
    if side not in SIDES:
        raise unknown("side", side, SIDES, "side")
    piece = named_piece(scenario.rosters[side], name)
    if hex is None and piece.name not in known:
        raise fault("hex", f"it is required, since {piece.name!r} is not in the latest observation")
    place = known[piece.name].hex if hex is None else scenario.hex_of(hex)
    return Placed(scenario, piece, scenario.board.flat(place))
