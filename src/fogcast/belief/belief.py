"""The answer: a probability for each hex, for each living enemy piece."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fogcast.belief.knowledge import Perspective, normalised
from fogcast.board import Board, Hex
from fogcast.errors import FogcastError, unknown
from fogcast.game import Observation, Scenario, Side, other


def _flat(board: Board, hexes: Iterable[Hex]) -> list[int]:
    places = {(row, col) for row, col in hexes}
    for place in places:
        if not board.contains(place):
            raise FogcastError(f"hex {place} is off the {board.rows} x {board.cols} board")
    return [board.flat(place) for place in places]


def rank_of(chances: np.ndarray, hex: int) -> int:
    """From 1, in chances [hexes]. Ties go to the hex that comes first, row by row."""
    return int(np.count_nonzero(chances[:hex] >= chances[hex]) + np.count_nonzero(chances[hex:] > chances[hex])) + 1


@dataclass(frozen=True, eq=False)
class PieceBelief:
    board: Board
    flat: np.ndarray  # [hexes] sums to 1
    seen: bool

    @property
    def grid(self) -> np.ndarray:
        """[rows, cols]"""
        return self.flat.reshape(self.board.rows, self.board.cols)

    def best(self, count: int) -> np.ndarray:
        """[up to count] flat hexes, likeliest first, ties in row-major order. Impossible hexes are left out."""
        flat = self.flat
        if self.seen or count <= 0:
            return flat.argmax(0, keepdims=True)[: max(count, 0)]
        cut = max(len(flat) - count, 0)
        least = np.partition(flat, cut)[cut]
        hexes = (flat >= least if least > 0 else flat > 0).nonzero()[0]
        return hexes[(-flat[hexes]).argsort(kind="stable")[:count]]

    def top(self, count: int = 10) -> list[tuple[int, int, float]]:
        """(row, col, probability) of the likeliest hexes."""
        hexes = self.best(count)
        return list(zip(self.board.row[hexes].tolist(), self.board.col[hexes].tolist(), self.flat[hexes].tolist()))

    def rank(self, place: Hex) -> int:
        """1 for the likeliest hex."""
        return rank_of(self.flat, *_flat(self.board, [place]))

    def region(self, probability: float) -> list[Hex]:
        """The smallest set of hexes that holds `probability`, likeliest first."""
        if not 0 <= probability <= 1:
            raise FogcastError(f"a probability lies between 0 and 1, not {probability}")
        hexes = self.best(self.board.size)
        held = np.concatenate([[0], np.cumsum(self.flat[hexes], dtype=np.float64)])
        enough = probability * held[-1] * (1 if probability == 1 else 1 - 1e-7)  # float32 rounds 0.5 + 0.3 below 0.8
        return [self.board.unflat(index) for index in hexes[: np.searchsorted(held, enough)]]

    def chance_in(self, hexes: Iterable[Hex]) -> float:
        return min(float(self.flat[_flat(self.board, hexes)].sum()), 1.0)


class Belief(Mapping[str, PieceBelief]):
    """By name, each living enemy piece's belief.

    `weights` is [enemy pieces, hexes], in roster order, on any scale. Pieces in sight are put where they are seen,
    unless this is a `forecast`.
    """

    def __init__(
        self, scenario: Scenario, side: Side, observation: Observation, weights: np.ndarray, sight: str = "game",
        forecast: bool = False,
    ) -> None:  # fmt: skip
        self.scenario, self.side, self.observation, self.sight, self.forecast = (
            scenario,
            side,
            observation,
            sight,
            forecast,
        )
        self.roster, board = scenario.rosters[other(side)], scenario.board
        weights = np.asarray(weights, np.float32)
        if weights.shape != (len(self.roster), board.size):
            raise FogcastError(f"a belief needs weights of shape {(len(self.roster), board.size)}, not {weights.shape}")
        totals = weights.sum(axis=1, keepdims=True)
        probabilities = weights / np.maximum(totals, np.float32(1e-30))
        self._pieces = {}
        for name, row, (total,) in zip(self.roster.names, probabilities, totals.tolist()):
            seen = None if forecast else observation.seen.get(name)
            if name in observation.destroyed:
                row[:] = 0
                continue
            if seen:
                row[:] = 0
                row[board.flat(seen.hex)] = 1
            elif not total < np.inf:
                raise FogcastError(f"the predictor gave NaN or infinite weights for {name!r}")
            elif total < 1e-30:  # the evidence contradicts itself: start again from wherever we cannot see
                row[:] = normalised(self._unseen[self.roster.index[name]] + np.float32(1e-12))
            self._pieces[name] = PieceBelief(board, row, seen is not None)
        self.probabilities = probabilities  # [enemy pieces, hexes]; zero for a destroyed piece

    def __getitem__(self, name: str) -> PieceBelief:
        if name not in self._pieces:
            raise KeyError(f"{name!r} is destroyed" if name in self.roster.index else str(unknown("piece", name, self)))
        return self._pieces[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._pieces)

    def __len__(self) -> int:
        return len(self._pieces)

    def __repr__(self) -> str:
        places = ", ".join("{}: ({}, {}) {:.0%}".format(name, *piece.top(1)[0]) for name, piece in self.items())
        return f"Belief(stage {self.observation.stage}; {places})"

    def _repr_png_(self) -> bytes:
        from fogcast.render.pictures import belief_png

        return belief_png(self)

    @cached_property
    def _unseen(self) -> np.ndarray:
        """[enemy pieces, hexes] the chance that we would not see a piece there now."""
        viewer = Perspective(self.scenario, self.side, self.sight)
        seen = {self.roster.index[name]: viewer.board.flat(state.hex) for name, state in self.observation.seen.items()}
        return viewer.miss(viewer.blind if self.forecast else viewer.watched(self.observation), seen)

    def _carrier(self, piece: int, probabilities: np.ndarray) -> int | None:
        """The living carrier that shares the most probability with `piece`."""
        living = [carrier for carrier in self.roster.carriers[piece] if self.roster.names[carrier] in self._pieces]
        return max(
            living, key=lambda carrier: np.minimum(probabilities[piece], probabilities[carrier]).sum(), default=None
        )

    def chance_in(self, hexes: Iterable[Hex]) -> float:
        """The chance that any enemy is on one of `hexes`, under the same assumptions as `sample`."""
        inside = self.probabilities[:, _flat(self.scenario.board, hexes)].astype(np.float64)
        empty = 1 - inside.sum(axis=1)  # [pieces]; for a passenger, given that its carrier is outside
        for piece in range(len(self.roster)):
            if (carrier := self._carrier(piece, self.probabilities)) is not None and empty[carrier] > 0:
                rider, vehicle = self.probabilities[piece], self.probabilities[carrier]
                apart = max(np.maximum(rider - vehicle, 0).sum(), 1e-12)
                alone_inside = np.maximum(inside[piece] - inside[carrier], 0).sum() / apart
                left_outside = apart - np.maximum(inside[carrier] - inside[piece], 0).sum()
                empty[piece] = 1 - alone_inside * left_outside / empty[carrier]
        return float(1 - np.clip(empty, 0, 1).prod())

    def sample(self, count: int, seed: int | np.random.Generator | None = None) -> list[dict[str, Hex]]:
        """Whole worlds: a hex for each living enemy, none of them where we would see it.

        A passenger is with its carrier as often as their two beliefs allow; other pieces are independent.
        """
        if count < 0:
            raise FogcastError(f"cannot draw {count} worlds")
        rng, roster = np.random.default_rng(seed), self.roster
        chances = self.probabilities.astype(np.float64)
        living = [roster.index[name] for name in self]
        for piece, belief in zip(living, self.values()):
            possible = chances[piece] * (self._unseen[piece] > 0)
            chances[piece] = normalised(chances[piece] if belief.seen or not possible.any() else possible)

        def draw(weights: np.ndarray) -> np.ndarray:
            held = np.cumsum(weights)
            return np.searchsorted(held, rng.random(count) * held[-1], side="right")

        places = {piece: draw(chances[piece]) for piece in living}
        for piece in living:
            if (carrier := self._carrier(piece, chances)) is not None:
                at, apart = places[carrier], np.maximum(chances[piece] - chances[carrier], 0)
                aboard = rng.random(count) * chances[carrier, at] < chances[piece, at]
                places[piece] = np.where(aboard, at, draw(apart) if apart.any() else places[piece])
        board = self.scenario.board
        columns = [zip(board.row[places[piece]].tolist(), board.col[places[piece]].tolist()) for piece in living]
        return [dict(zip(self, world)) for world in zip(*columns)] if living else [{} for _ in range(count)]
