"""What a piece chooses in one move, knowing only the map: whether to stay, and which hex in reach to go to."""

from functools import lru_cache
from typing import Any

import numpy as np

from ..board.reach import BLOCK, ROUNDING, Moves, Reach
from ..game import Piece, Scenario
from .arrays import sigmoid
from .spreading import Block, MoveTable

# The weight of each trait, in log-odds. Fitted to the AAGWS training games' moves by `scripts/fit_rules.py`.
GOING = {
    "distance": -1.55, "one step": -0.6, "marched": -3.6, "spent from afar": 1.12, "spent nearby": -1.15,
    "all spent": 0.65, "progress from afar": 2.34, "closer nearby": 1.94, "central from afar": 3.7, "road": 0.55,
    "cover": 0.67, "cover nearby": 0.93, "beside cover": 0.69, "nearness": -0.31, "objective": -0.2,
}  # fmt: skip
STAYING = {
    "always": -0.55, "on foot": 0.96, "nearness": 0.21, "cover": 0.7, "objective": 0.19, "rest": 0.62,
    "moving from afar": -0.15, "opening": -4.3,
}  # fmt: skip
AIMLESS = 0.08  # the share of moves that heed none of the traits, since players on other maps have other aims
NEAR = 4  # hexes over which an objective's nearness falls off
# Moves are told apart by the share of its points that a piece spends. Band 0 is staying put; the last, marching.
BAND_EDGES = np.array([0, 0.35, 0.6, 0.84, 1.5], np.float32)
BANDS = len(BAND_EDGES) + 1


def objective_nearness(scenario: Scenario) -> np.ndarray:
    """[hexes] 1 on an objective, and falling to 0 with the distance from the nearest."""
    board, goals = scenario.board, scenario.objective_hexes
    if not goals:
        return np.zeros(board.size, np.float32)
    return np.exp(-board.distances_from(goals).min(axis=0) / NEAR).astype(np.float32)


def _weighed(weights: dict[str, float], traits: dict[str, Any]) -> np.ndarray:
    total: Any = 0
    for name, trait in traits.items():
        total = total + np.float32(weights[name]) * trait
    return np.asarray(total, np.float32)


class Choices:
    """For all pieces that travel as `piece` does, on as many points."""

    def __init__(self, scenario: Scenario, piece: Piece) -> None:
        self.board, self.reach = scenario.board, scenario.reach(piece)
        self.movement, self.points = self.reach.movement, max(piece.movement, ROUNDING)
        # Marching has its price in a fight, so players mostly reckon their moves without it.
        unhurried = self.movement.unhurried
        self.unhurried = None if unhurried is self.movement else Reach(unhurried, piece.movement, self.reach.real_time)
        self.nearness = objective_nearness(scenario)
        goals, size = scenario.objective_hexes, self.board.size
        cost = unhurried.costs_to(*goals) if goals else np.full(size, np.inf)
        distance = self.board.distances_from(goals) if goals else np.zeros((1, size))
        # Each [hexes], in moves: to the nearest objective by path and as the crow flies, and to all of them.
        self.to_goal = np.where(np.isfinite(cost), cost / self.points, 0).astype(np.float32)
        self.to_nearest = (distance.min(axis=0) / self.points).astype(np.float32)
        self.to_all = (distance.mean(axis=0) / self.points).astype(np.float32)
        # [hexes] how much a piece there is still on its way; undecided where it has nowhere to go.
        on_its_way = np.tanh(distance.min(axis=0) / (1.5 * max(self.points, 3))) ** 2
        self.afar = np.where(np.isfinite(cost), on_its_way, 0.3).astype(np.float32)
        self.beside_cover = np.append(self.board.cover, False)[self.board.neighbours].any(axis=1) & ~self.board.cover
        self.onward = lru_cache(256)(self._onward)
        self.table = MoveTable(size, BANDS * size, self._block)  # for a piece that sets out, to cells of [BANDS, hexes]
        self._inertia = _weighed(STAYING, self._traits_of_place(np.arange(size)))  # [hexes]

    def _shares(self, moves: Moves, spent: float) -> np.ndarray:
        """[moves] the share of its points that a piece has spent at the end, without marching; inf if it must march."""
        cost = moves.cost
        if self.unhurried is not None:
            plain, size = self.unhurried.block(int(moves.origins[0]) // BLOCK), np.int64(self.board.size)
            keys, wanted = plain.origins * size + plain.hexes, moves.origins.astype(np.int64) * size + moves.hexes
            place = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
            cost = np.where(keys[place] == wanted, plain.cost[place], np.float32(np.inf))
        share = (spent + cost) / np.float32(self.points)
        return np.where(
            share <= (np.finfo(np.float32).max if self.reach.real_time else 1 + ROUNDING), np.minimum(share, 1), np.inf
        )

    def going_traits(self, moves: Moves, shares: np.ndarray | None = None) -> dict[str, np.ndarray]:
        """Each [moves], for moves from one block. `shares` are for a piece that has already spent some points."""
        origins, hexes, board = moves.origins.astype(np.intp), moves.hexes.astype(np.intp), self.board
        distance, afar, nearness = board.distance(origins, hexes), self.afar[origins], self.nearness[hexes]
        shares = self._shares(moves, 0.0) if shares is None else shares
        marched, share = np.isinf(shares), np.minimum(shares, 1)

        def gain(moves_left: np.ndarray) -> np.ndarray:
            return np.clip(moves_left[origins] - moves_left[hexes], -1, 1)

        return {
            "distance": np.log(np.maximum(distance, 1), dtype=np.float32),
            "one step": distance == 1,
            "marched": marched,
            "spent from afar": share * afar,
            "spent nearby": share * (1 - afar),
            "all spent": (share > BAND_EDGES[-2]) * afar,
            "progress from afar": gain(self.to_goal) * afar,
            "closer nearby": gain(self.to_nearest) * (1 - afar),
            "central from afar": gain(self.to_all) * afar,
            "road": board.road[hexes],
            "cover": board.cover[hexes],
            "cover nearby": board.cover[hexes] * nearness,
            "beside cover": self.beside_cover[hexes],
            "nearness": nearness,
            "objective": nearness == 1,
        }

    def _traits_of_place(self, hexes: np.ndarray) -> dict[str, Any]:
        nearness = self.nearness[hexes]
        return {
            "always": 1,
            "on foot": self.movement.travel == "foot",
            "nearness": nearness,
            "cover": self.board.cover[hexes],
            "objective": nearness == 1,
        }

    def _traits_of_time(self, hexes: np.ndarray, rest: np.ndarray, number: int) -> dict[str, Any]:
        return {
            "opening": 0.5 ** (number - 1),
            "rest": np.log1p(rest),
            "moving from afar": self.afar[hexes] / (1 + 4 * rest),
        }

    def staying_traits(self, hexes: np.ndarray, rest: np.ndarray, number: int) -> dict[str, Any]:
        """Broadcast, for a piece on `hexes` that has stayed put for `rest` moves, in its side's move of `number`."""
        return self._traits_of_place(hexes) | self._traits_of_time(hexes, rest, number)

    def staying(self, hexes: np.ndarray, rest: np.ndarray, number: int) -> np.ndarray:
        """The chance that such a piece does not set out."""
        return sigmoid(self._inertia[hexes] + _weighed(STAYING, self._traits_of_time(hexes, rest, number)))

    def _going(self, moves: Moves, allowed: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """[moves] the chance of each, among those from its origin, in proportion to how far it is `allowed`."""
        traits = self.going_traits(moves, shares)
        aimed = np.exp(_weighed(GOING, traits))
        aimless = np.exp(-traits["distance"])
        row, chances = (moves.origins - moves.origins[0]).astype(np.intp), np.zeros(len(allowed))
        for share, weights in ((1 - AIMLESS, aimed * allowed), (AIMLESS, aimless * allowed)):
            chances += share * weights / np.maximum(np.bincount(row, weights), 1e-30)[row]
        chances *= moves.in_time
        # One that has nowhere to go, or is still on its first step, is where it was.
        chances[moves.hexes == moves.origins] += np.maximum(1 - np.bincount(row, chances), 0)
        return chances.astype(np.float32)

    def _cells(self, moves: Moves, shares: np.ndarray) -> np.ndarray:
        """[moves] each one's place in an array of [BANDS, hexes]."""
        band = BAND_EDGES.searchsorted(shares) * (moves.hexes != moves.origins)
        return (band * self.board.size + moves.hexes).astype(np.int32)

    def _block(self, number: int) -> Block:
        moves = self.reach.block(number)
        starts = moves.origins.searchsorted(np.arange(moves.origins[0], moves.origins[-1] + 2))
        shares = self._shares(moves, 0.0)
        chances = self._going(moves, moves.hexes != moves.origins, shares)
        return Block(starts.tolist(), self._cells(moves, shares), chances)

    def _onward(self, hex: int, spent: float, likely_left: float, halts: float) -> tuple[np.ndarray, np.ndarray]:
        """Cells of [BANDS, hexes] and their chances, for a piece that was seen on `hex` part of the way through.

        It has `spent` at least so many points, and probably has no more than `likely_left`.
        """
        moves = self.reach.of(hex)
        allowed = np.exp(-2 * np.maximum(moves.cost - likely_left, 0)) * (moves.hexes != hex)
        if not self.reach.real_time:
            allowed *= moves.cost <= self.points - spent + ROUNDING
        shares = self._shares(moves, spent)
        chances = (1 - halts) * self._going(moves, allowed, shares) + halts * (moves.hexes == hex)
        return self._cells(moves, shares), chances.astype(np.float32)
