"""What one side knows at one moment."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from fogcast.board import Hex
from fogcast.game.scenario import Side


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


class Shot(NamedTuple):
    """An enemy's shot at an own piece. It says who fired, not from where."""

    shooter: str
    target: str


@dataclass(frozen=True, slots=True)
class Observation:
    stage: int  # from 1
    own: Mapping[str, PieceState]  # every living own piece
    seen: Mapping[str, PieceState] = field(default_factory=dict)  # enemy pieces in sight now
    destroyed: Collection[str] = ()  # enemy pieces known to be destroyed so far
    objectives: Sequence[Side | None] | None = None  # who holds each
    visible: Mapping[str, Sequence[int] | np.ndarray] | None = None  # class -> flat hexes; else from the scenario
    shots: Sequence[Shot] = ()  # fired at us so far in this stage
    tick: int | None = None

    def bare(self) -> "Observation":
        """Without optional attributes, objectives and shots: what the simplest client sends."""
        own, seen = (
            {name: PieceState(piece.hex) for name, piece in pieces.items()} for pieces in (self.own, self.seen)
        )
        return replace(self, own=own, seen=seen, objectives=None, shots=())
