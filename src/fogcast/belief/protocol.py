"""What every predictor offers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol, runtime_checkable

from ..game import Game, Observation, Side
from .belief import Belief


@runtime_checkable
class Predictor(Protocol):
    """States are never changed in place, so keeping one is all it takes to copy or undo.

    Two more methods are optional: `forecast(state) -> Belief`, and `beliefs(states) -> Iterable[Belief]` for a
    predictor that is faster in batches.
    """

    def start(self, side: Side, sight: str = "game", history: Sequence[Game] = ()) -> Any:
        """The state before any observation. `history` is the opponent's earlier games on its side, oldest first."""

    def update(self, state: Any, observation: Observation) -> Any:
        """The state after one more observation."""

    def belief(self, state: Any) -> Belief:
        """Where the enemy is now."""


def beliefs_at(
    predictor: Predictor, state: Any, observations: Sequence[Observation], wanted: Iterable[int]
) -> Iterator[Belief]:
    """Play `observations` in order, and yield the belief after each of those at the ascending indices `wanted`."""

    def states(state: Any) -> Iterator[Any]:
        done = 0
        for index in wanted:
            for observation in observations[done : index + 1]:
                state = predictor.update(state, observation)
            done = index + 1
            yield state

    batched = getattr(predictor, "beliefs", None)
    yield from batched(states(state)) if batched else map(predictor.belief, states(state))
