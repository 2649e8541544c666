"""A belief's answers in a platform's own form: hexes as its numbers, and pieces by their integer ids."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import fault
from ..game import Scenario
from ..game.names import piece_id

if TYPE_CHECKING:
    from .belief import Belief, PieceBelief

PieceId = int | str  # a name that is not a number stays as it is


def require_numbers(scenario: Scenario) -> None:
    if scenario.numbering is None:
        raise fault("numbered", f"the hexes of {scenario.name} have no numbers, only rows and columns")


def numbered_hexes(scenario: Scenario, hexes: Iterable[Sequence[int]]) -> list[int]:
    return [scenario.hex_number(row, col) for row, col in hexes]


def numbered_values(scenario: Scenario, valued: Iterable[tuple[int, int, float]]) -> list[tuple[int, float]]:
    """(number, value) for each (row, col, value)."""
    return [(scenario.hex_number(row, col), value) for row, col, value in valued]


class NumberedPiece:
    """All that names no hex, such as `grid`, `alive` and `chance_in`, is the plain belief's."""

    def __init__(self, scenario: Scenario, plain: "PieceBelief") -> None:
        self.scenario, self.plain = scenario, plain

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "plain"), name)

    def top(self, count: int = 10) -> list[tuple[int, float]]:
        return numbered_values(self.scenario, self.plain.top(count))

    def region(self, probability: float) -> list[int]:
        return numbered_hexes(self.scenario, self.plain.region(probability))


class NumberedBelief(Mapping[PieceId, NumberedPiece]):
    """All that names no hex, such as `exposure`, `danger` and `chance_in`, is the plain belief's."""

    def __init__(self, plain: "Belief") -> None:
        require_numbers(plain.scenario)
        self.scenario, self.plain = plain.scenario, plain

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "plain"), name)

    def __getitem__(self, piece: PieceId) -> NumberedPiece:
        return NumberedPiece(self.scenario, self.plain[piece])

    def __iter__(self) -> Iterator[PieceId]:
        return map(piece_id, self.plain)

    def __len__(self) -> int:
        return len(self.plain)

    def sample(self, count: int, seed: int | np.random.Generator | None = None) -> list[dict[PieceId, int]]:
        return [
            dict(zip(map(piece_id, world), numbered_hexes(self.scenario, world.values())))
            for world in self.plain.sample(count, seed)
        ]

    def targets(self, count: int = 5, radius: int = 0) -> list[tuple[int, float]]:
        return numbered_values(self.scenario, self.plain.targets(count, radius))

    def scouting(self, piece: PieceId, count: int = 5) -> list[tuple[int, float]]:
        return numbered_values(self.scenario, self.plain.scouting(piece, count))

    def route(self, piece: PieceId, to: Any, caution: float = 1) -> Any:
        """The plain belief's `Route`, with numbers in its `path`."""
        route: Any = self.plain.route(piece, to, caution)
        return route._replace(path=numbered_hexes(self.scenario, route.path))
