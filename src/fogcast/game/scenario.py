"""Everything that is the same in all games of one kind: map, pieces, stages and rules."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, InstanceOf, model_validator

from fogcast.board import Board, Hex, Sight, Travel, Vision
from fogcast.board.sight import Range
from fogcast.errors import unknown

if TYPE_CHECKING:
    from fogcast.board.movement import Movement

Side = Literal["red", "blue"]
SIDES: tuple[Side, Side] = ("red", "blue")
MAX_PIECES = 400
MAX_STAGES = 1000
Name = Annotated[str, Field(min_length=1, max_length=200)]


def other(side: Side) -> Side:
    return "blue" if side == "red" else "red"


class Piece(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Name  # unique within its side
    side: Side
    kind: Name  # pieces of one kind and side are twins: what one does tells of the other
    start: Hex | None = None  # None where the opponent does not know it
    seen_as: str = "vehicle"  # a key of the sight's ranges
    travel: Travel = "vehicle"
    movement: float = Field(6, ge=0, le=40)  # points a stage
    strength: int = Field(3, ge=1, le=100)
    value: float = Field(1, ge=0, allow_inf_nan=False)  # score for each point of strength
    carriers: tuple[str, ...] = ()  # own pieces that can carry it, the usual one first
    ranges: dict[str, Range] = {}  # where its own sight differs from the scenario's


class Objective(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    hex: Hex
    value: float = Field(50, ge=0, allow_inf_nan=False)


@dataclass(frozen=True, eq=False)
class Roster:
    """One side's pieces as arrays."""

    pieces: tuple[Piece, ...]
    names: tuple[str, ...]
    index: dict[str, int]  # name -> place in this roster
    columns: np.ndarray  # [pieces] place in `Scenario.pieces`
    start: np.ndarray  # [pieces] flat hex, -1 if unknown
    sight_class: np.ndarray  # [pieces]
    kind: np.ndarray  # [pieces] numbered in order of first appearance
    carriers: tuple[tuple[int, ...], ...]

    def __len__(self) -> int:
        return len(self.pieces)


class Scenario(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Name
    board: InstanceOf[Board] = Field(exclude=True, repr=False)
    pieces: tuple[Piece, ...] = Field(max_length=MAX_PIECES, repr=False)
    objectives: tuple[Objective, ...] = Field((), max_length=64)
    stages: int = Field(20, ge=1, le=MAX_STAGES)
    turns: tuple[Literal["red", "blue", "both"], ...] = Field(SIDES, min_length=1)  # who moves, repeated
    ticks_per_stage: int | None = Field(None, ge=1)  # real-time games only
    slopes: bool = False  # whether height differences slow vehicles
    sights: dict[str, Sight] = Field({"game": Sight()}, repr=False)
    # sight -> observer's hex -> [classes, hexes] bool, where the platform's own verdicts are known
    recorded: dict[str, InstanceOf[dict]] = Field({}, exclude=True, repr=False)
    warm_up: int = Field(0, ge=0)  # frames at the start of a view that are not scored
    contact: int = Field(7, ge=1)  # the first stage of the contact phase
    numbering: Literal["aagws", "miaosuan"] | None = None  # how the platform numbers its hexes

    @model_validator(mode="after")
    def _check(self) -> Self:
        if "game" not in self.sights or any(tuple(sight.ranges) != self.classes for sight in self.sights.values()):
            raise ValueError("sights: one must be named 'game', and all must list the same classes")
        size = f"{self.board.rows} x {self.board.cols}"
        for number, objective in enumerate(self.objectives, 1):
            if not self.board.contains(objective.hex):
                raise ValueError(f"objective {number}: hex {list(objective.hex)} is off the {size} map")
        names = [(piece.side, piece.name) for piece in self.pieces]
        riders = {(piece.side, piece.name) for piece in self.pieces if piece.carriers}
        for piece in self.pieces:
            place = f"{piece.side} piece {piece.name!r}"
            if names.count((piece.side, piece.name)) > 1:
                raise ValueError(f"{place}: the name is used twice")
            if piece.start and not self.board.contains(piece.start):
                raise ValueError(f"{place}: start {list(piece.start)} is off the {size} map")
            for name in {piece.seen_as, *piece.ranges} - set(self.classes):
                raise ValueError(f"{place}: {unknown('sight class', name, self.classes)}")
            for name in piece.carriers:
                if (piece.side, name) not in names or (piece.side, name) in riders:
                    raise ValueError(f"{place}: carriers: {name!r} must be a piece of its side that rides in nothing")
        return self

    @classmethod
    def from_miaosuan(
        cls, board: str | PathLike[str] | Mapping[str, Any], scenario: str | PathLike[str] | Mapping[str, Any]
    ) -> "Scenario":
        """From the platform's `basic.json` and its scenario (or an observation), as paths or dictionaries."""
        from fogcast.formats.miaosuan.scenario import read_scenario

        return read_scenario(board, scenario)

    def __eq__(self, other: object) -> bool:
        """Only itself; `fingerprint` compares contents."""
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and worker processes get the fields, and build their own caches."""
        return Scenario.model_validate, ({name: getattr(self, name) for name in Scenario.model_fields},)

    def replace(self, **changes: Any) -> "Scenario":
        """A checked copy with some fields changed."""
        return Scenario(**{name: getattr(self, name) for name in Scenario.model_fields} | changes)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.sights["game"].ranges)

    @property
    def benchmark_sight(self) -> str:
        return "published" if "published" in self.recorded else "game"

    def moves(self, side: Side, stage: int) -> bool:
        """Whether `side` may move in `stage`, counted from 1."""
        return self.turns[(stage - 1) % len(self.turns)] in (side, "both")

    def stage_of(self, tick: int) -> int:
        return min(tick // (self.ticks_per_stage or 1) + 1, self.stages)

    def hex_number(self, row: Any, col: Any) -> Any:
        """The platform's own number for a hex (or arrays of them); the flat index where it has none."""
        if self.numbering == "aagws":
            return row // 2 * 10000 + col * 2 + row % 2
        return row * (100 if self.numbering == "miaosuan" else self.board.cols) + col

    @cached_property
    def rosters(self) -> dict[Side, Roster]:
        return {side: self._roster(side) for side in SIDES}

    def _roster(self, side: Side) -> Roster:
        columns = [column for column, piece in enumerate(self.pieces) if piece.side == side]
        pieces = tuple(self.pieces[column] for column in columns)
        index = {piece.name: place for place, piece in enumerate(pieces)}
        kinds = list(dict.fromkeys(piece.kind for piece in pieces))
        return Roster(
            pieces,
            tuple(index),
            index,
            np.array(columns, np.intp),
            np.array([self.board.flat(piece.start) if piece.start else -1 for piece in pieces], np.intp),
            np.array([self.classes.index(piece.seen_as) for piece in pieces], np.intp),
            np.array([kinds.index(piece.kind) for piece in pieces], np.intp),
            tuple(tuple(index[name] for name in piece.carriers) for piece in pieces),
        )

    @cached_property
    def objective_hexes(self) -> list[int]:
        return [self.board.flat(objective.hex) for objective in self.objectives]

    @cached_property
    def movement(self) -> dict[Travel, "Movement"]:
        from fogcast.board.movement import Movement  # SciPy is slow to import, and reading a dataset needs none of it

        travels: set[Travel] = {"vehicle", *(piece.travel for piece in self.pieces)}
        return {travel: Movement(self.board, travel, self.slopes) for travel in travels}

    @cached_property
    def _visions(self) -> dict[str, Vision]:
        return {name: Vision(self.board, sight, self.recorded.get(name)) for name, sight in self.sights.items()}

    def vision(self, sight: str) -> Vision:
        if sight not in self.sights:
            raise unknown("sight", sight, self.sights, "sight")
        return self._visions[sight]

    def watched_by(self, piece: Piece, hex: int, sight: str) -> np.ndarray:
        """[classes, hexes] how well `piece` watches each hex from the flat `hex`."""
        vision = self.vision(sight)
        ranges = tuple((vision.sight.ranges | piece.ranges).values()) if piece.ranges else vision.ranges
        return vision.levels(hex, ranges, piece.travel == "air")

    @cached_property
    def fingerprint(self) -> str:
        """Equal where one trained model fits both. Sight, names and scores take no part."""
        board = self.board
        rosters = [
            [roster.start.tolist(), roster.kind.tolist(), roster.carriers]
            + [(piece.travel, float(piece.movement), piece.strength) for piece in roster.pieces]
            for roster in self.rosters.values()
        ]
        stages = [[self.moves(side, stage) for side in SIDES] for stage in range(1, self.stages + 1)]
        facts = [board.rows, board.cols, self.objective_hexes, rosters, stages, self.ticks_per_stage, self.slopes]
        arrays = b"".join(array.tobytes() for array in (board.terrain, board.height, board.road, board.cost))
        return hashlib.sha256(json.dumps(facts).encode() + arrays).hexdigest()[:16]
