"""The questions that a belief answers, as users ask them. Each is a method of `Belief`."""

from collections.abc import Callable
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..board import Hex
from ..errors import fault, require_within
from ..game import Piece
from ..game.names import named_piece
from ..game.numbering import whole
from . import finding, routes
from .threats import Threats

if TYPE_CHECKING:
    from .belief import Belief

MOST_CAUTION = 1e9
PieceName = str | int  # platforms number their pieces


def exposure(
    belief: "Belief",
    piece: PieceName,
    hexes: ArrayLike | None = None,
    hidden_only: bool = False,
    independent: bool = False,
) -> np.ndarray:
    """[rows, cols] the chance that some enemy would see our `piece` there; or for each of the flat `hexes`.

    `hidden_only` leaves out the enemies in sight, and `independent` ignores that passengers ride with carriers.
    """
    threats = Threats(belief, _own(belief, piece))
    return _on_hexes(belief, lambda flat: threats.exposure(flat, hidden_only, independent), hexes)


def danger(belief: "Belief", piece: PieceName, hexes: ArrayLike | None = None) -> np.ndarray:
    """[rows, cols] the strength that our `piece` would expect to lose there; or for each of the flat `hexes`.

    Each enemy that would see it, and have it in range, fires once.
    """
    return _on_hexes(belief, Threats(belief, _own(belief, piece)).danger, hexes)


def targets(belief: "Belief", count: int = 5, radius: int = 0) -> list[tuple[int, int, float]]:
    """(row, col, chance) of the hexes that are likeliest to have a hidden enemy within `radius`."""
    return finding.targets(belief, _not_negative(count, "count"), _not_negative(radius, "radius"))


def scouting(belief: "Belief", piece: PieceName, count: int = 5) -> list[tuple[int, int, float]]:
    """(row, col, enemies) of the hexes in our `piece`'s reach from which it expects to find most hidden enemies."""
    return finding.scouting(belief, _own(belief, piece, on_map=True), _not_negative(count, "count"))


def route(belief: "Belief", piece: PieceName, to: Hex, caution: float = 1) -> routes.Route:
    """A legal path for our `piece`: the cheapest at a `caution` of 0, and better hidden the higher that is."""
    if isinstance(caution, bool) or not isinstance(caution, Real):
        raise fault("caution", f"expected a number, not {str(caution)[:40]!r}")
    require_within("caution", caution, 0, MOST_CAUTION)
    goal = belief.scenario.board.flat(belief.scenario.hex_of(to, "to"))
    return routes.route(belief, _own(belief, piece, on_map=True), goal, float(caution))


def _own(belief: "Belief", given: PieceName, on_map: bool = False) -> Piece:
    piece = named_piece(belief.scenario.rosters[belief.side], given)
    if on_map and piece.name not in belief.observation.own:
        raise fault("piece", f"our {piece.name!r} is not on the map")
    return piece


def _on_hexes(
    belief: "Belief", answer: Callable[[np.ndarray | None], np.ndarray], hexes: ArrayLike | None
) -> np.ndarray:
    board = belief.scenario.board
    if hexes is None:
        return (answer(None) * board.exists).astype(np.float32).reshape(board.rows, board.cols)
    flat = np.asarray(hexes)
    are_hexes = flat.ndim == 1 and (not len(flat) or flat.dtype.kind in "iu")
    if not are_hexes or not ((flat >= 0) & (flat < board.size)).all():
        raise fault("hexes", f"expected a list of flat hexes, row * {board.cols} + col, below {board.size}")
    flat = flat.astype(np.intp)
    return (answer(flat) * board.exists[flat]).astype(np.float32)


def _not_negative(given: int, field: str) -> int:
    if (number := whole(given, field)) < 0:
        raise fault(field, f"{number} is below 0")
    return number
