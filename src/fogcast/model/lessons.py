"""What win chance and next action have in common: they follow a trail, and learn from games when first asked."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

import numpy as np

from ..errors import FogcastError
from ..game import Game, Observation, Scenario, Side
from .trail import Trail

Games = Callable[[], Iterable[Game]]
Arrays = dict[str, np.ndarray]
Self = TypeVar("Self", bound="Learner")
Lesson = TypeVar("Lesson")


def spread_over(games: Sequence[Game], cells: int) -> Sequence[Game]:
    """Evenly spaced games, whose frames times pieces come to about `cells` at most."""
    total = sum(game.hexes.size for game in games)
    if total <= cells:
        return games
    count = max(len(games) * cells // total, 1)
    return [games[index * len(games) // count] for index in range(count)]


def in_order(weights: Mapping[str, float], names: Iterable[str]) -> np.ndarray:
    """[names] An input that has no weight counts for nothing."""
    return np.array([weights.get(name, 0.0) for name in names])


def packed(weights: Mapping[str, float], name: str) -> Arrays:
    return {f"{name}_inputs": np.array(list(weights), str), f"{name}_weights": np.array(list(weights.values()))}


def unpacked(arrays: Mapping[str, np.ndarray], name: str) -> dict[str, float]:
    return dict(zip(arrays[f"{name}_inputs"].tolist(), arrays[f"{name}_weights"].tolist()))


class Learner(ABC, Generic[Lesson]):
    """`games` gives the finished games to learn from. It is called once, when the first answer is asked for."""

    def __init__(self, scenario: Scenario, games: Games | None = None) -> None:
        self.scenario, self._taught_on, self._games = scenario, scenario, games
        self._learnt: list[Lesson] = []  # shared with the copies that `on` makes

    @abstractmethod
    def _learn(self, scenario: Scenario, games: Sequence[Game]) -> Lesson: ...

    @abstractmethod
    def arrays(self) -> Arrays:
        """All that was learnt, as plain arrays."""

    @abstractmethod
    def _unpack(self, arrays: Mapping[str, np.ndarray]) -> Lesson: ...

    @property
    def lesson(self) -> Lesson:
        if not self._learnt:
            self._learnt.append(self._learn(self._taught_on, list(self._games()) if self._games else []))
        return self._learnt[0]

    @classmethod
    def from_arrays(cls: type[Self], scenario: Scenario, arrays: Mapping[str, np.ndarray]) -> Self:
        learner = cls(scenario)
        try:
            learner._learnt.append(learner._unpack(arrays))
        except KeyError as missing:
            raise FogcastError(f"the saved {cls.__name__} lacks the array {missing}") from None
        return learner

    def on(self: Self, scenario: Scenario) -> Self:
        """The same for this scenario once it has been joined by more pieces."""
        larger = copy.copy(self)
        larger.scenario = scenario
        return larger

    def start(self, side: Side) -> Trail:
        return Trail.first(side)

    def update(self, state: Trail, observation: Observation) -> Trail:
        return state.then(observation)
