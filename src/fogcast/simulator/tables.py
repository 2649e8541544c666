"""A scenario's rules as look-up tables of plain numbers, which Python reads ten times as fast as NumPy's.

No rule is stated here: each entry is asked of the scenario, the first time that it is needed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from fogcast.board.movement import Movement
from fogcast.game import SIDES, Piece, Scenario, Weapon
from fogcast.simulator.paths import Route

CACHE_BYTES = 24 * 2**20  # for each table


class Lazy(dict):
    """A dictionary that makes what it lacks, and starts afresh when it holds `most`."""

    def __init__(self, make: Callable[[Any], Any], most: int) -> None:
        self.make, self.most = make, most

    def __missing__(self, key: Any) -> Any:
        if len(self) >= self.most:
            self.clear()
        value = self[key] = self.make(key)
        return value


class Odds(NamedTuple):
    """One weapon against one kind of target."""

    range: int
    hit: list[list[float]]  # [whether in cover][distance]
    losses: list[float]  # the chances that a hit takes at most 1, 2, ... strength

    @classmethod
    def of(cls, weapon: Weapon) -> "Odds":
        hit = weapon.chance(np.arange(weapon.range + 1), np.array([[0], [1]]))
        total = sum(weapon.losses)
        return cls(weapon.range, hit.tolist(), [share / total for share in accumulate(weapon.losses)])


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    """What never changes about a piece."""

    piece: Piece
    column: int  # in `Scenario.pieces`
    place: int  # in its side's roster
    side: int  # index into SIDES
    carriers: tuple[int, ...]  # columns
    riders: tuple[int, ...]  # columns of the pieces that it can carry
    seen_at: int  # where its class begins in a view
    views: Lazy  # its hex -> [classes * hexes] how well it watches each
    routes: tuple[Lazy, Lazy]  # by whether it marches: goal -> Route
    odds: list[Odds | None]  # by the target's column


class Tables:
    def __init__(self, scenario: Scenario) -> None:
        board = scenario.board
        self.scenario = scenario
        self.real_time = scenario.ticks_per_stage is not None
        self.cover: list[bool] = board.cover.tolist()
        self.distances = Lazy(lambda hex: board.distances_from(hex).data, CACHE_BYTES // (4 * board.size))
        self.objectives: dict[int, list[int]] = {}  # hex -> the objectives on it
        for index, hex in enumerate(scenario.objective_hexes):
            self.objectives.setdefault(hex, []).append(index)
        self.nearest_objectives = Lazy(self._nearest_objectives, board.size)
        self.movers = [[scenario.moves(side, stage) for side in SIDES] for stage in range(scenario.stages + 1)]
        self._shared: dict[tuple[Any, ...], Any] = {}
        self.profiles = [self._profile(column) for column in range(len(scenario.pieces))]

    def _nearest_objectives(self, here: int) -> list[tuple[int, int, int]]:
        """Each objective's distance, index and hex, nearest first."""
        distances = self.distances[here]
        return sorted((distances[hex], index, hex) for index, hex in enumerate(self.scenario.objective_hexes))

    def _once(self, make: Callable[[], Any], *key: Any) -> Any:
        """Pieces that are alike share their tables."""
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]

    def _profile(self, column: int) -> Profile:
        scenario, piece = self.scenario, self.scenario.pieces[column]
        roster = scenario.rosters[piece.side]
        place, columns = roster.index[piece.name], roster.columns.tolist()
        return Profile(
            piece=piece,
            column=column,
            place=place,
            side=SIDES.index(piece.side),
            carriers=tuple(columns[carrier] for carrier in roster.carriers[place]),
            riders=tuple(rider for rider, carriers in zip(columns, roster.carriers) if place in carriers),
            seen_at=scenario.classes.index(piece.seen_as) * scenario.board.size,
            views=self._once(partial(self._views, piece), "views", piece.travel == "air", *piece.ranges.items()),
            routes=(
                self._routes(scenario.movement(piece.travel).unhurried),
                self._routes(scenario.movement(piece.travel)),
            ),
            odds=self._once(partial(self._odds, piece), "odds", piece.kind, piece.travel),
        )

    def _views(self, piece: Piece) -> Lazy:
        scenario = self.scenario
        most = 4 * CACHE_BYTES // (len(scenario.classes) * scenario.board.size)
        return Lazy(lambda hex: scenario.watched_by(piece, hex, "game").ravel().data, most)

    def _routes(self, movement: Movement) -> Lazy:
        most = CACHE_BYTES // (4 * movement.board.size)
        return self._once(lambda: Lazy(partial(Route, movement), most), "routes", movement)

    def _odds(self, shooter: Piece) -> list[Odds | None]:
        weapons = [self.scenario.weapon(shooter, target) for target in self.scenario.pieces]
        return [self._once(partial(Odds.of, weapon), "weapon", weapon) if weapon else None for weapon in weapons]


@lru_cache(2)
def tables_of(scenario: Scenario) -> Tables:
    return Tables(scenario)
