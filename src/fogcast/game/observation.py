"""What one side knows at one moment."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..board import Hex
from .pieces import Side


class PieceState(NamedTuple):
    """A piece that we own or see. Only `hex` is needed; None means "not known"."""

    hex: Hex
    strength: int | None = None
    points: float | None = None  # movement points left
    marching: bool | None = None
    concealed: bool | None = None
    suppressed: bool | None = None
    fatigue: int | None = None
    moved: bool | None = None
    fired: bool | None = None
    carrier: str | None = None  # the piece that it rides in
    kind: str | None = None  # needed only of a piece that the roster lacks


class Shot(NamedTuple):
    """An enemy's shot at an own piece. It says who fired, not from where."""

    shooter: str
    target: str


class Hit(NamedTuple):
    """An own piece's shot at an enemy."""

    shooter: str
    target: str
    loss: int  # the strength that it took; 0 for a miss


class Wound(NamedTuple):
    """An enemy's loss to anything but our direct fire, such as a mine or a shell."""

    target: str
    loss: int


class Contact(NamedTuple):
    """An enemy that we see or are told of, but cannot name."""

    hex: Hex
    kind: str | None = None


@dataclass(frozen=True, slots=True)
class Observation:
    stage: int  # from 1
    own: Mapping[str, PieceState]  # every own piece in play
    seen: Mapping[str, PieceState] = field(default_factory=dict)  # enemy pieces in sight now
    destroyed: Collection[str] = ()  # enemy pieces known to be destroyed so far
    objectives: Sequence[Side | None] | None = None  # who holds each
    visible: Mapping[str, Sequence[int] | np.ndarray] | None = None  # class -> flat hexes; else from the scenario
    shots: Sequence[Shot] = ()  # fired at us so far in this stage
    tick: int | None = None
    contacts: Sequence[Contact] = ()
    hits: Sequence[Hit] = ()  # fired by us so far in this stage
    wounds: Sequence[Wound] = ()  # so far in this stage
    remaining: float | None = None  # the enemy's value times strength, summed, where the score is public

    def bare(self) -> "Observation":
        """Without optional attributes, objectives and shots: what the simplest client sends."""
        own = {name: PieceState(piece.hex, kind=piece.kind) for name, piece in self.own.items()}
        seen = {name: PieceState(piece.hex, kind=piece.kind) for name, piece in self.seen.items()}
        return replace(self, own=own, seen=seen, objectives=None, shots=(), hits=(), wounds=(), remaining=None)
