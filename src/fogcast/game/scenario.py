"""Everything that is the same in all games of one kind: map, pieces, stages and rules."""

from collections import Counter
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..board import Board, Hex, Sight, Travel, Vision
from ..board.sight import CACHE_BYTES
from ..errors import FogcastError, fault, require_length, require_within, unknown
from .fingerprint import USUAL_MARCHING, fingerprint
from .numbering import MOST_PRINTED, Numbering, given_hex, hex_number
from .pieces import MAX_NAME, MAX_STAGES, MAX_VALUE, SIDES, Piece, Roster, Side, other
from .weapons import MAX_WEAPONS, USUAL_WEAPONS, Weapon, weapon_for

if TYPE_CHECKING:
    from ..board.movement import Movement
    from ..board.reach import Reach
    from .miaosuan.files import Given

MAX_PIECES = 400
MAX_ROSTER = 4000  # with the pieces that turn up in games
MAX_OBJECTIVES = 64
MAX_TICKS = 10**6  # in a stage


@dataclass(frozen=True)
class Objective:
    hex: Hex
    value: float = 50

    def __post_init__(self) -> None:
        require_within("value", self.value, 0, MAX_VALUE)


@dataclass(frozen=True, eq=False)
class Scenario:
    """It equals only itself; `fingerprint` compares contents."""

    name: str
    board: Board = field(repr=False)
    pieces: tuple[Piece, ...] = field(repr=False)
    objectives: tuple[Objective, ...] = ()
    stages: int = 20
    turns: tuple[Literal["red", "blue", "both"], ...] = SIDES  # who moves, repeated
    ticks_per_stage: int | None = None  # real-time games only
    slopes: bool = False  # whether height differences slow vehicles
    marching: float = USUAL_MARCHING  # the share of its cost that a vehicle pays for a step from road to road
    stacking: int | None = None  # how many of a side's pieces may end a move on one hex; passengers do not count
    weapons: tuple[Weapon, ...] | None = field(default=None, repr=False)  # None for USUAL_WEAPONS
    kinds: tuple[Piece, ...] = field(default=(), repr=False)  # patterns for kinds that the roster may lack
    sights: dict[str, Sight] = field(default_factory=lambda: {"game": Sight()}, repr=False)
    # sight -> observer's hex -> [classes, hexes] bool, where the platform's own verdicts are known
    recorded: dict[str, Any] = field(default_factory=dict, repr=False)
    warm_up: int = 0  # frames at the start of a view that are not scored
    contact: int = 7  # the first stage of the contact phase
    numbering: Numbering | None = None
    roadblocks: tuple[Hex, ...] = field(default=(), repr=False)  # closed to vehicles; they may change during a game
    splitting: tuple[str, ...] = field(default=(), repr=False)  # kinds that split and merge, under new names
    tethered: tuple[str, ...] = field(default=(), repr=False)  # kinds that die with their usual carrier, aboard or not
    shelters: dict[str, tuple[str, ...]] = field(default_factory=dict, repr=False)  # a fort's kind -> those it hides
    # In live play, an unlisted piece that stands for what has split off unseen -> the piece that it split from.
    offshoots: dict[str, str] = field(default_factory=dict, repr=False)
    sight_table: Any = field(default=None, repr=False)  # a `SightTable`: the platform's own lines, for `game` sight

    def __post_init__(self) -> None:
        require_length("name", self.name, 1, MAX_NAME)
        require_length("pieces", [piece for piece in self.pieces if piece.listed], 0, MAX_PIECES)
        require_length("pieces", self.pieces, 0, MAX_ROSTER)
        require_length("kinds", self.kinds, 0, MAX_PIECES)
        require_length("objectives", self.objectives, 0, MAX_OBJECTIVES)
        require_length("turns", self.turns, 1, MAX_STAGES)
        require_length("weapons", self.weapons or (), 0, MAX_WEAPONS)
        require_within("stages", self.stages, 1, MAX_STAGES)
        require_within("marching", self.marching, 0.1, 1)
        require_within("warm_up", self.warm_up, 0, 10**6)
        require_within("contact", self.contact, 1, 10**6)
        if self.ticks_per_stage is not None:
            require_within("ticks_per_stage", self.ticks_per_stage, 1, MAX_TICKS)
        if self.stacking is not None:
            require_within("stacking", self.stacking, 1, MAX_PIECES)
        if "game" not in self.sights or any(tuple(sight.ranges) != self.classes for sight in self.sights.values()):
            raise fault("sights", "one must be named 'game', and all must list the same classes")
        if self.numbering == "printed" and max(self.board.rows, self.board.cols) > MOST_PRINTED:
            raise fault("numbering", f"printed numbers reach only {MOST_PRINTED} rows and columns")
        for number, objective in enumerate(self.objectives, 1):
            self._require_on_map(objective.hex, f"objective {number}: hex")
        for place in self.roadblocks:
            self._require_on_map(place, "the roadblock at")
        self._check_pieces()
        for pair in self.offshoots.items():
            if not any(roster.index.keys() >= set(pair) for roster in self.rosters.values()):
                raise fault("offshoots", f"{pair[0]!r} and {pair[1]!r} must be pieces of one side")

    def _require_on_map(self, place: Hex, what: str) -> None:
        if not self.board.contains(place):
            raise FogcastError(f"{what} {list(place)} is off the {self.board.rows} x {self.board.cols} map")

    def _check_pieces(self) -> None:
        uses = Counter((piece.side, piece.name) for piece in self.pieces)
        riders = {(piece.side, piece.name) for piece in self.pieces if piece.carriers}
        for number, piece in enumerate((*self.pieces, *self.kinds)):
            for name in {piece.seen_as, *piece.ranges} - set(self.classes):
                what = f"{piece.side} piece" if number < len(self.pieces) else "kind"
                raise FogcastError(f"{what} {piece.name!r}: {unknown('sight class', name, self.classes)}")
        for piece in self.pieces:
            place = f"{piece.side} piece {piece.name!r}"
            if uses[piece.side, piece.name] > 1:
                raise FogcastError(f"{place}: the name is used twice")
            for start in piece.starts:
                self._require_on_map(start, f"{place}: start")
            for name in piece.carriers:
                if (piece.side, name) not in uses or (piece.side, name) in riders:
                    raise FogcastError(f"{place}: carriers: {name!r} must be a piece of its side that rides in nothing")

    @classmethod
    def from_miaosuan(cls, board: "Given", scenario: "Given", see_data: Any = None) -> "Scenario":
        """From the platform's `basic.json` and its scenario (or a first observation), as paths or dictionaries.

        `see_data` is its sight table, as an array or a path. Left out, it is the one beside the map's file, if any.
        """
        from .miaosuan.scenario import read_scenario

        return read_scenario(board, scenario, see_data)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and worker processes get the fields, and build their own caches."""
        return Scenario, tuple(getattr(self, each.name) for each in fields(self))

    def replace(self, **changes: Any) -> "Scenario":
        """A checked copy with some fields changed."""
        return replace(self, **changes)

    def joined_by(self, *newcomers: Piece) -> "Scenario":
        """With unlisted pieces at the end of the roster. It has this scenario's fingerprint, and shares its caches."""
        return self._with_unlisted((*self.pieces, *(replace(piece, listed=False) for piece in newcomers)))

    def recast(self, successor: Piece) -> "Scenario":
        """The same, with `successor` in the place of the unlisted piece whose name it has taken."""
        pieces = list(self.pieces)
        roster = self.rosters[successor.side]
        for piece, column in zip(roster.pieces, roster.columns):
            carriers = tuple(name for name in piece.carriers if name != successor.name)
            pieces[column] = replace(piece, carriers=carriers)
        pieces[roster.columns[roster.index[successor.name]]] = replace(successor, listed=False)
        return self._with_unlisted(tuple(pieces))

    def with_offshoot(self, parent: Piece) -> "Scenario":
        """The same, with a stand-in for what has split from `parent` unseen. No real piece has a negative id."""
        taken = self.rosters[parent.side].index
        name = next(str(number) for number in count(-1, -1) if str(number) not in taken)
        offshoot = replace(parent, name=name, start=None, listed=False)
        return self._with_unlisted((*self.pieces, offshoot), offshoots=self.offshoots | {name: parent.name})

    def _with_unlisted(self, pieces: tuple[Piece, ...], **changes: Any) -> "Scenario":
        changed = self.replace(pieces=pieces, **changes)
        for cache in ("_movements", "_reaches", "_visions", "fingerprint"):
            vars(changed)[cache] = getattr(self, cache)
        return changed

    def blocked_at(self, roadblocks: tuple[Hex, ...]) -> "Scenario":
        """With other roadblocks. It has this scenario's fingerprint, and shares its caches of sight."""
        changed = self.replace(roadblocks=roadblocks)
        for cache in ("_visions", "fingerprint"):
            vars(changed)[cache] = getattr(self, cache)
        return changed

    def newcomer(self, side: Side, name: str, kind: str) -> Piece:
        """A piece that the roster lacks, made like the others of its `kind`: its own side's, where it has some."""
        by_name = sorted(self.pieces, key=lambda piece: piece.name)  # so that the roster's order chooses nothing
        patterns = sorted((*self.kinds, *by_name), key=lambda piece: piece.side != side)
        for pattern in patterns:
            if pattern.kind == kind:
                carriers = pattern.carriers if pattern.side == side else ()
                carriers = tuple(each for each in carriers if each in self.rosters[side].index)
                return replace(pattern, name=name, side=side, start=None, carriers=carriers, arrives=1, listed=False)
        raise unknown("kind", kind, dict.fromkeys(piece.kind for piece in patterns), "kind")

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.sights["game"].ranges)

    @property
    def benchmark_sight(self) -> str:
        return "published" if "published" in self.recorded else "game"

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self)

    @cached_property
    def rosters(self) -> dict[Side, Roster]:
        return {side: Roster.of(side, self.pieces, self.board, self.classes) for side in SIDES}

    @cached_property
    def objective_hexes(self) -> list[int]:
        return [self.board.flat(objective.hex) for objective in self.objectives]

    @cached_property
    def hideouts(self) -> dict[Side, tuple[tuple[int, int], ...]]:
        """For each side, pairs of a place in its roster and a flat hex on which a fort can hide that piece."""
        found: dict[Side, tuple[tuple[int, int], ...]] = {}
        for side, roster in self.rosters.items():
            pairs = []
            for fort, hex in zip(roster.pieces, roster.start.tolist()):
                if fort.kind in self.shelters and hex >= 0:
                    hidden = self.shelters[fort.kind]
                    pairs += [(place, hex) for place, piece in enumerate(roster.pieces) if piece.kind in hidden]
            found[side] = tuple(pairs)
        return found

    @cached_property
    def _fort_hexes(self) -> dict[Side, tuple[int, ...]]:
        return {side: tuple(sorted({hex for _, hex in pairs})) for side, pairs in self.hideouts.items()}

    def moves(self, side: Side, stage: int) -> bool:
        """Whether `side` may move in `stage`, counted from 1."""
        return self.turns[(stage - 1) % len(self.turns)] in (side, "both")

    def stage_of(self, tick: int) -> int:
        return min(tick // (self.ticks_per_stage or 1) + 1, self.stages)

    def hex_number(self, row: Any, col: Any) -> Any:
        """The platform's own number for a hex (or arrays of them); the flat index where it has none."""
        return hex_number(self.numbering, self.board.cols, row, col)

    def hex_of(self, given: Any, field: str = "hex") -> Hex:
        """A hex on the map, from (row, col) in any type of number, or from the platform's own number."""
        return given_hex(self.board, self.numbering, given, field)

    def weapon(self, shooter: Piece, target: Piece) -> Weapon | None:
        return weapon_for(USUAL_WEAPONS if self.weapons is None else self.weapons, shooter, target)

    @cached_property
    def _movements(self) -> dict[Travel, "Movement"]:
        return {}

    def movement(self, travel: Travel) -> "Movement":
        """The cheapest costs, so with marching."""
        if travel not in self._movements:
            from ..board.movement import Movement  # SciPy is slow to import, and reading a dataset needs none of it

            board = self.board
            if self.roadblocks and travel == "vehicle":
                board = replace(board)
                board.cost[[board.flat(place) for place in self.roadblocks]] = np.inf
            self._movements[travel] = Movement(board, travel, self.slopes, self.marching)
        return self._movements[travel]

    @cached_property
    def _reaches(self) -> dict[tuple[Travel, float], "Reach"]:
        return {}

    def reach(self, piece: Piece) -> "Reach":
        """Where `piece` can get to in one stage, on its own movement points."""
        key = piece.travel, piece.movement
        if key not in self._reaches:
            from ..board.reach import Reach

            self._reaches[key] = Reach(self.movement(piece.travel), piece.movement, self.ticks_per_stage is not None)
        return self._reaches[key]

    @cached_property
    def _visions(self) -> dict[str, Vision]:
        # A real-time bot has little memory, and its pieces seldom come back to a hex.
        cache_bytes = CACHE_BYTES // 4 if self.ticks_per_stage else CACHE_BYTES
        tables = {"game": self.sight_table}
        return {
            name: Vision(self.board, sight, self.recorded.get(name), tables.get(name), cache_bytes)
            for name, sight in self.sights.items()
        }

    def vision(self, sight: str) -> Vision:
        if sight not in self.sights:
            raise unknown("sight", sight, self.sights, "sight")
        return self._visions[sight]

    def watched_by(self, piece: Piece, hex: int, sight: str) -> np.ndarray:
        """[classes, hexes] how well `piece` watches each hex from the flat `hex`."""
        vision = self.vision(sight)
        ranges = tuple((vision.sight.ranges | piece.ranges).values()) if piece.ranges else vision.ranges
        return vision.levels(hex, ranges, piece.travel == "air", self._fort_hexes[other(piece.side)])

    def watchers(self, observer: Piece, target: Piece, hex: int) -> np.ndarray:
        """[hexes] bool: where `observer` would see `target`, unconcealed, on the flat `hex`, under `game` sight."""
        vision = self.vision("game")
        full_range = observer.ranges.get(target.seen_as, vision.sight.ranges[target.seen_as])
        return vision.watchers(hex, full_range, observer.travel == "air", target.seen_as in vision.sight.flying)
