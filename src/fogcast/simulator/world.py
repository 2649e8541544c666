"""One world: everything that is true of a game at one moment. The rules change it in place."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from fogcast.game import ATTRIBUTES, DESTROYED, UNKNOWN, WAITING
from fogcast.game.observe import Row
from fogcast.simulator.dice import PURPOSES, mixed
from fogcast.simulator.paths import Step
from fogcast.simulator.tables import Profile, Tables

OFF_THE_MAP = (UNKNOWN,) * len(ATTRIBUTES)


class Command(NamedTuple):
    """An `Order` that has been checked, with flat hexes and a column in place of a name."""

    to: int | None = None
    march: bool = False
    board: int | None = None
    conceal: bool = False
    via: int | None = None


@dataclass(slots=True, eq=False)
class Unit:
    """A piece in one world."""

    profile: Profile
    hex: int  # flat, DESTROYED or WAITING
    strength: int
    points: float
    marching: bool = False
    concealed: bool = False
    suppressed: bool = False
    moved: bool = False
    fired: bool = False
    carrier: int | None = None  # a column
    last_shot: int = 0  # the stage in which it last fired
    recovering: bool = False  # it began this stage suppressed
    begun: Step | None = None  # in real time, a step that the last stage left unfinished, with the points paid

    @property
    def left(self) -> int:
        """Its strength, which is 0 once it is destroyed."""
        return 0 if self.hex == DESTROYED else self.strength

    def copy(self) -> "Unit":
        return Unit(
            self.profile, self.hex, self.strength, self.points, self.marching, self.concealed, self.suppressed,
            self.moved, self.fired, self.carrier, self.last_shot, self.recovering, self.begun,
        )  # fmt: skip


class Witness(Protocol):
    """Is told of each change to a world. It cannot affect the game."""

    def opened(self, units: list[Unit]) -> None:
        """A stage has begun, which may have changed these units."""

    def changed(self, *units: Unit, scored: bool = True) -> None:
        """These units, or the objectives, are not as they were."""


@dataclass(slots=True, eq=False)
class World:
    tables: Tables
    seed: int
    units: list[Unit]  # in the order of `Scenario.pieces`
    holders: list[int]  # for each objective, an index into SIDES, or UNKNOWN
    stage: int = 0
    luck: int = 0  # 64 bits, from the seed and the stage
    queue: list[int] = field(default_factory=list)  # columns yet to get an order in this stage, the next one last
    given: list[tuple[int, Command]] = field(default_factory=list)  # in real time, this stage's orders so far
    shots: list[tuple[int, int, int]] = field(default_factory=list)  # this stage's: shooter, target, strength lost
    awaits_pieces: bool = True  # false once it is known that none is WAITING
    elapsed: float = 0  # in real time, the share of the stage that has passed
    witness: Witness | None = None
    sides: tuple[list[Unit], list[Unit]] = field(init=False)  # each side's units

    def __post_init__(self) -> None:
        self.sides = [], []
        for unit in self.units:
            self.sides[unit.profile.side].append(unit)

    @classmethod
    def empty(cls, tables: Tables, seed: int) -> "World":
        """Before the first stage, with no piece placed."""
        units = [Unit(each, WAITING, each.piece.strength, each.piece.movement) for each in tables.profiles]
        return cls(tables, seed, units, [UNKNOWN] * len(tables.scenario.objectives))

    def copy(self) -> "World":
        """Without the witness."""
        units = [unit.copy() for unit in self.units]
        holders, queue, given, shots = self.holders[:], self.queue[:], self.given[:], self.shots[:]
        return World(
            self.tables, self.seed, units, holders, self.stage, self.luck, queue, given, shots, self.awaits_pieces
        )

    def set_stage(self, stage: int) -> None:
        self.stage, self.luck = stage, mixed(self.seed, stage)

    @property
    def over(self) -> bool:
        return not self.queue

    @property
    def acting(self) -> Unit:
        """The unit that gets the next order."""
        return self.units[self.queue[-1]]

    @property
    def tick(self) -> int | None:
        span = self.tables.scenario.ticks_per_stage
        return span and (self.stage - 1) * span + min(int(self.elapsed * span), span - 1)

    def row(self, unit: Unit) -> Row:
        """Its hex and ATTRIBUTES, as a `Game` has them. Nobody tires."""
        if unit.hex < 0:
            return unit.hex, *OFF_THE_MAP
        carrier = UNKNOWN if unit.carrier is None else self.units[unit.carrier].profile.place
        return (
            unit.hex, unit.strength, int(unit.points), unit.marching, unit.concealed, unit.suppressed, 0, unit.moved,
            unit.fired, carrier,
        )  # fmt: skip

    def roll(self, purpose: int, unit: Unit, occasion: int = 0) -> int:
        """64 random bits, which are the same whenever this stage asks the same of them."""
        return mixed(self.luck, (occasion << 10 | unit.profile.column) * len(PURPOSES) + purpose)

    def passengers(self, carrier: Unit) -> list[Unit]:
        units, column = self.units, carrier.profile.column
        return [units[rider] for rider in carrier.profile.riders if units[rider].carrier == column]

    def has_room(self, unit: Unit, hex: int) -> bool:
        """Whether the limit on stacking lets `unit` stop on `hex`."""
        limit = self.tables.scenario.stacking
        if limit is None:
            return True
        friends = self.sides[unit.profile.side]
        return sum(each.hex == hex and each.carrier is None and each is not unit for each in friends) < limit

    def margin(self, side: int, objectives: float = 1) -> float:
        """The side's points less the enemy's: for strength kept, strength destroyed, and (so weighted) objectives."""
        margin = 0.0
        for unit in self.units:
            piece = unit.profile.piece
            kept_less_lost = piece.value * (2 * unit.left - piece.strength)
            margin += kept_less_lost if unit.profile.side == side else -kept_less_lost
        for objective, holder in zip(self.tables.scenario.objectives, self.holders):
            if holder != UNKNOWN:
                margin += objectives * (objective.value if holder == side else -objective.value)
        return round(margin, 9)  # so that fractional values can draw
