"""The answer: a probability for each hex, for each enemy piece that may be in play."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..board import Hex
from ..errors import FogcastError, unknown
from ..game import Observation, Scenario, Side, other
from ..game.names import piece_name
from . import questions
from .arrays import TINY, row_sums
from .knowledge import Perspective
from .numbered import NumberedBelief
from .piece import PieceBelief, flat_hexes
from .presence import Claims, Presence
from .worlds import Sampler, Worlds

NO_WEIGHT = 1e-30  # a piece's weights must add up to more than this


class Belief(Mapping[str, PieceBelief]):
    """By name, the belief of each enemy piece that may be in play, or has yet to arrive.

    Arrays are in the order of the enemy's roster. Pieces in sight are put where they are seen, unless this is a
    `forecast`.

    weights: [pieces, hexes] where each piece is, given that it is in play, on any scale.
    alive: [pieces] the chance that it is in play. By default all are that have arrived, and that we know of.
    strength: [pieces] what each is thought to have left. By default it is whole, or as we see it.
    claims: which pieces the observation's contacts may be. `weights` and `alive` already include them.
    floor: [pieces, hexes] a small share for the unforeseen, which `probabilities` holds and `sample` never draws.
    """

    def __init__(
        self,
        scenario: Scenario,
        side: Side,
        observation: Observation,
        weights: np.ndarray,
        sight: str = "game",
        forecast: bool = False,
        *,
        alive: ArrayLike | None = None,
        strength: ArrayLike | None = None,
        claims: Claims | None = None,
        floor: np.ndarray | None = None,
    ) -> None:
        self.scenario, self.side, self.observation = scenario, side, observation
        self.sight, self.forecast, self.claims = sight, forecast, claims
        self.roster = roster = scenario.rosters[other(side)]
        in_sight = {} if forecast else observation.seen
        self.seen = {roster.index[name]: scenario.board.flat(state.hex) for name, state in in_sight.items()}
        self.destroyed = [roster.index[name] for name in observation.destroyed if name in roster.index]
        self._alive = self._chances_alive(alive)
        self._strength = self._strengths(strength)
        self._named = self._names()
        self._take_in(weights, floor)

    def _take_in(self, weights: np.ndarray, floor: np.ndarray | None) -> None:
        # [pieces, hexes] each row sums to 1, but for a destroyed piece, whose row is zero
        self.foreseen = self._normalised(weights)
        self.probabilities = self.foreseen if floor is None else self._with_floor(self.foreseen, floor)

    def _per_piece(self, values: Any, name: str, most: float) -> list[float]:
        numbers = np.asarray(values, np.float64).ravel().tolist()
        lowest, highest = min(numbers, default=0), max(numbers, default=0)
        if len(numbers) != len(self.roster) or lowest < -1e-4 or highest > most + 1e-4 or math.isnan(sum(numbers)):
            raise FogcastError(f"a belief needs `{name}` as {len(self.roster)} numbers from 0 to {most}")
        return [min(max(number, 0.0), most) for number in numbers] if lowest < 0 or highest > most else numbers

    def _chances_alive(self, given: ArrayLike | None) -> list[float]:
        if given is None:
            stage, seen = self.observation.stage, self.observation.seen
            pieces = self.roster.pieces
            chances = [float(piece.name in seen or (piece.listed and piece.arrives <= stage)) for piece in pieces]
        else:
            chances = self._per_piece(given, "alive", 1.0)
        for piece in self.seen:
            chances[piece] = 1.0
        for piece in self.destroyed:
            chances[piece] = 0.0
        return chances

    def _strengths(self, given: ArrayLike | None) -> list[float]:
        if given is None:
            strengths = [float(piece.strength) for piece in self.roster.pieces]
        else:
            strengths = self._per_piece(given, "strength", np.inf)
        for name, state in self.observation.seen.items():
            if state.strength is not None:
                strengths[self.roster.index[name]] = float(state.strength)
        for piece in self.destroyed:
            strengths[piece] = 0.0
        return strengths

    def _names(self) -> dict[str, int]:
        """name -> place in the roster, of the pieces that may be in play or have yet to arrive."""
        named, stage = {}, self.observation.stage
        for index, (piece, alive) in enumerate(zip(self.roster.pieces, self._alive)):
            if alive > 0 or (piece.listed and piece.arrives > stage and index not in self.destroyed):
                named[piece.name] = index
        return named

    def _normalised(self, given: np.ndarray) -> np.ndarray:
        weights, shape = np.asarray(given), (len(self.roster), self.scenario.board.size)
        if weights.shape != shape:
            raise FogcastError(f"a belief needs weights of shape {shape}, not {weights.shape}")
        if weights.dtype != np.float32:
            weights = weights.astype(np.float64, copy=False)
        least_total = NO_WEIGHT if weights.dtype == np.float32 else 1e-300
        is_sound = weights.min(initial=0) >= 0  # one quick look, so that rows are searched only if it fails
        rows = np.zeros(shape, np.float32)
        for piece, total in enumerate(row_sums(weights).tolist()):
            if piece in self.destroyed:
                continue
            if piece in self.seen:
                rows[piece, self.seen[piece]] = 1
            elif not math.isfinite(total):
                raise FogcastError(f"the predictor gave NaN or infinite weights for {self.roster.names[piece]!r}")
            elif not is_sound and weights[piece].min() < 0:
                raise FogcastError(f"the predictor gave negative weights for {self.roster.names[piece]!r}")
            elif total < least_total:  # the evidence contradicts itself
                rows[piece] = self.anywhere(piece)
            else:
                np.divide(weights[piece], total, out=rows[piece])
        return rows

    def _with_floor(self, foreseen: np.ndarray, floor: np.ndarray) -> np.ndarray:
        rows = np.add(foreseen, floor, dtype=np.float32)
        return self._settled(rows, np.maximum(row_sums(rows), TINY))

    def _settled(self, rows: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """`rows` [pieces, hexes], changed in place: divided by their `totals`, or certain, or empty."""
        rows /= totals[:, None]
        for piece, hex in self.seen.items():
            rows[piece] = 0
            rows[piece, hex] = 1
        for piece in self.destroyed:
            rows[piece] = 0
        return rows

    def __getitem__(self, name: str | int) -> PieceBelief:
        try:
            name = name if type(name) is str else piece_name(name)
        except FogcastError as error:
            raise KeyError(str(error)) from None
        if (piece := self._named.get(name)) is None:
            raise KeyError(self._why_missing(name))
        row, seen = self.probabilities[piece], piece in self.seen
        return PieceBelief(self.scenario, row, seen, self._alive[piece], self._strength[piece])

    def _why_missing(self, name: str) -> str:
        if name in self.observation.destroyed:
            return f"{name!r} is destroyed"
        if name in self.roster.index and self.roster.pieces[self.roster.index[name]].listed:
            return f"{name!r} is not in play"
        return str(unknown("piece", name, self))

    def __iter__(self) -> Iterator[str]:
        return iter(self._named)

    def __len__(self) -> int:
        return len(self._named)

    def __repr__(self) -> str:
        places = ", ".join("{}: ({}, {}) {:.0%}".format(name, *piece.top(1)[0]) for name, piece in self.items())
        return f"Belief(stage {self.observation.stage}; {places})"

    def _repr_png_(self) -> bytes | None:
        try:
            from ..render.pictures import belief_png
        except ImportError:  # a bot's bundle has no renderer
            return None
        return belief_png(self)

    def numbered(self) -> NumberedBelief:
        """The same answers with the platform's hex numbers and integer ids."""
        return NumberedBelief(self)

    @cached_property
    def alive(self) -> np.ndarray:
        """[pieces] the chance that each is in play."""
        return np.array(self._alive)

    @cached_property
    def strength(self) -> np.ndarray:
        """[pieces] what each is thought to have left."""
        return np.array(self._strength)

    @cached_property
    def unseen(self) -> np.ndarray:
        """[pieces, hexes] the chance that we would not see a piece there now. A forecast looks past our sight."""
        viewer = Perspective(self.scenario, self.side, self.sight)
        return viewer.miss(viewer.blind if self.forecast else viewer.watched(self.observation), self.seen)

    def anywhere(self, piece: int) -> np.ndarray:
        """[hexes] for a piece of which nothing is known: wherever it can stand, and out of our sight if possible."""
        board = self.scenario.board
        can_stand = self.scenario.movement(self.roster.pieces[piece].travel).passable
        choices = self.unseen[piece] * can_stand, can_stand, board.exists
        weights = next(choice for choice in choices if choice.any())
        return weights / weights.sum()

    def seen_aboard(self, piece: int) -> bool:
        return piece in self.seen and self.observation.seen[self.roster.names[piece]].carrier is not None

    def occupied(self) -> list[int]:
        """The flat hexes on which there is sure to be an enemy."""
        contacts = () if self.forecast else self.observation.contacts
        return [*self.seen.values(), *(self.scenario.board.flat(contact.hex) for contact in contacts)]

    @cached_property
    def presence(self) -> Presence:
        """The pieces taken together, for questions about all of them."""
        return Presence(self, self.probabilities)

    def chance_in(self, hexes: Iterable[Hex]) -> float:
        """The chance that any enemy is on one of `hexes`."""
        return self.presence.chance_in(flat_hexes(self.scenario, hexes))

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self)

    def draw(self, count: int, seed: int | np.random.Generator | None = None) -> Worlds:
        """What `sample` gives, as arrays."""
        return self._sampler.draw(count, seed)

    def sample(self, count: int, seed: int | np.random.Generator | None = None) -> list[dict[str, Hex]]:
        """Whole worlds that break no rule: in each, a hex for each enemy that is in play there."""
        return self.draw(count, seed).named(self.roster, self.scenario.board)

    exposure = questions.exposure
    danger = questions.danger
    targets = questions.targets
    scouting = questions.scouting
    route = questions.route
