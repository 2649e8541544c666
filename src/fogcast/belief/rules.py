"""The predictor that knows the rules, and nothing of any player."""

from collections.abc import Sequence

from ..game import Game, Side
from .estimate import Estimate, Move
from .filter import Filter
from .knowledge import Knowledge


class Rules(Filter[None, None]):
    def meet(self, side: Side, history: Sequence[Game]) -> None:
        return None

    def advance(self, move: Move, now: Knowledge, opponent: None) -> tuple[Estimate, None]:
        return self.walk.advance(move, now).estimate, None
