"""The two sides and their pieces."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, cast

import numpy as np

from ..board import Board, Hex, Travel
from ..board.sight import check_ranges
from ..errors import require_length, require_within

Side = Literal["red", "blue"]
SIDES: tuple[Side, Side] = ("red", "blue")
MAX_NAME = 200
MAX_MOVEMENT = 40
MAX_STRENGTH = 100
MAX_VALUE = 10**9
MAX_STAGES = 1000
NO_SINGLE_START = -1


def other(side: Side) -> Side:
    return "blue" if side == "red" else "red"


@dataclass(frozen=True)
class Piece:
    name: str  # unique within its side
    side: Side
    kind: str  # pieces of one kind and side are twins: what one does tells of the other
    start: Hex | tuple[Hex, ...] | None = None  # a hex, or a zone; None where the opponent has no idea
    seen_as: str = "vehicle"  # a key of the sight's ranges
    travel: Travel = "vehicle"
    movement: float = 6  # points a stage
    strength: int = 3
    value: float = 1  # score for each point of strength
    carriers: tuple[str, ...] = ()  # own pieces that can carry it, the usual one first
    ranges: dict[str, int] = field(default_factory=dict)  # where its own sight differs from the scenario's
    arrives: int = 1  # the stage at whose beginning it is placed
    listed: bool = True  # false for one that turned up in a game; the opponent knows nothing of it until it is seen

    def __post_init__(self) -> None:
        require_length("name", self.name, 1, MAX_NAME)
        require_length("kind", self.kind, 1, MAX_NAME)
        require_within("movement", self.movement, 0, MAX_MOVEMENT)
        require_within("strength", self.strength, 1, MAX_STRENGTH)
        require_within("value", self.value, 0, MAX_VALUE)
        require_within("arrives", self.arrives, 1, MAX_STAGES)
        check_ranges(self.ranges)

    @property
    def starts(self) -> tuple[Hex, ...]:
        """The hexes on which it may be placed; none if that is not known."""
        if not self.start:
            return ()
        is_zone = isinstance(self.start[0], Sequence)
        return cast("tuple[Hex, ...]", self.start if is_zone else (self.start,))


@dataclass(frozen=True, eq=False)
class Roster:
    """One side's pieces as arrays."""

    pieces: tuple[Piece, ...]
    names: tuple[str, ...]
    index: dict[str, int]  # name -> place in this roster
    columns: np.ndarray  # [pieces] place in `Scenario.pieces`
    zones: tuple[tuple[int, ...], ...]  # for each piece, the flat hexes on which it may be placed
    start: np.ndarray  # [pieces] flat hex, or NO_SINGLE_START
    sight_class: np.ndarray  # [pieces]
    kind: np.ndarray  # [pieces] numbered in order of first appearance
    carriers: tuple[tuple[int, ...], ...]

    @classmethod
    def of(cls, side: Side, everyone: Sequence[Piece], board: Board, classes: Sequence[str]) -> "Roster":
        columns = [column for column, piece in enumerate(everyone) if piece.side == side]
        pieces = tuple(everyone[column] for column in columns)
        index = {piece.name: place for place, piece in enumerate(pieces)}
        kinds = list(dict.fromkeys(piece.kind for piece in pieces))
        zones = tuple(tuple(sorted({board.flat(place) for place in piece.starts})) for piece in pieces)
        return cls(
            pieces=pieces,
            names=tuple(index),
            index=index,
            columns=np.array(columns, np.intp),
            zones=zones,
            start=np.array([zone[0] if len(zone) == 1 else NO_SINGLE_START for zone in zones], np.intp),
            sight_class=np.array([classes.index(piece.seen_as) for piece in pieces], np.intp),
            kind=np.array([kinds.index(piece.kind) for piece in pieces], np.intp),
            carriers=tuple(tuple(index[name] for name in piece.carriers) for piece in pieces),
        )

    def __len__(self) -> int:
        return len(self.pieces)
