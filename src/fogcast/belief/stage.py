"""The filter's state: what has been seen, and how the present stage began."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from .estimate import Estimate, Move
from .knowledge import Knowledge
from .ledger import Ledger
from .pacing import Progress

Opponent = TypeVar("Opponent")  # what a subclass learns of the opponent from move to move
Inputs = TypeVar("Inputs")  # what it reads to cross one


@dataclass(frozen=True, eq=False)
class Stage(Generic[Opponent, Inputs]):
    """How a stage began."""

    start: Estimate  # before this stage's evidence
    before: Knowledge  # the stage before
    opponent: Opponent
    passed: Mapping[int, int] = field(default_factory=dict)  # piece -> hex, seen during the enemy's latest move
    move: Move | None = None  # the stage before, if the enemy could move in it
    inputs: Inputs | None = None  # from which that move's end was worked out
    # Where this stage's move would end if nothing were seen. It is worked out when first asked for, and kept.
    ahead: Callable[[], tuple[Estimate, Inputs | None]] | None = None
    glance: Callable[[], Estimate] | None = None  # the same by the walk alone, for beliefs while we cannot move
    progress: Progress | None = None  # in place of `ahead`, where the work is spread over ticks

    def expected_end(self, is_forecast: bool) -> Estimate:
        """Of the enemy's move in this stage."""
        if self.progress:
            return self.progress.end
        if self.glance and not is_forecast:
            return self.glance()
        return self.ahead()[0] if self.ahead else self.start


class FilterState(NamedTuple):
    now: Knowledge
    stage: Stage
    ledger: Ledger | None = None  # kept only where pieces split, or the score or wounds are told
