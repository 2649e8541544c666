"""Beliefs for a game in progress."""

import copy
import logging
import os
from collections.abc import Mapping
from typing import Any, Self

from pydantic import ValidationError

from fogcast.belief import Belief, Predictor
from fogcast.belief.filter import FilterState
from fogcast.belief.rules import Rules
from fogcast.dataset import Dataset
from fogcast.dataset.history import History
from fogcast.engine.protocol import ObservationMessage
from fogcast.errors import FogcastError, unknown
from fogcast.game import SIDES, Observation, Scenario, Side, other
from fogcast.live.checks import checked
from fogcast.registry import load_model
from fogcast.sources import ScenarioSource, open_scenario
from fogcast.validation import invalid

log = logging.getLogger("fogcast")


class Tracker:
    """Follows one game from one side.

    `scenario` is a `Scenario`, a dataset or a scenario file, and the built-in one when left out. With `opponent` and a
    dataset as `history`, the model also uses that player's games in it.
    """

    def __init__(
        self,
        scenario: ScenarioSource = None,
        side: Side = "red",
        model: str | os.PathLike[str] | Predictor | None = None,
        sight: str = "game",
        opponent: str | None = None,
        history: Dataset | str | os.PathLike[str] | None = None,
    ) -> None:
        self._scenario, dataset = open_scenario(scenario)
        self._scenario.vision(sight)
        self.model, self.sight = load_model(model, self._scenario, dataset), sight
        if self.model.note:
            log.warning(self.model.note)
        self._history = None if history is None else History(history, self._scenario)
        if self._history and not self.model.remembers:
            raise FogcastError(
                f"{self.model.name} cannot use a history; a `belief` model trained on named players can", "history"
            )
        self._begin(side, opponent)

    def _begin(self, side: Side, opponent: str | None) -> None:
        if side not in SIDES:
            raise unknown("side", side, SIDES, "side")
        self.scenario: Scenario = self._scenario  # grows if Miaosuan shows a piece that it lacks
        self.side, self._predictor = side, self.model.predictor
        self.observation: Observation | None = None
        earlier = self._history.games(opponent, other(side)) if self._history else []
        self.remembered = len(earlier)  # how many of the opponent's games are in use
        self._state = self._predictor.start(side, sight=self.sight, history=earlier)
        self._belief: Belief | None = None

    def copy(self) -> Self:
        """An independent tracker at the same point of the game. No array is copied."""
        return copy.copy(self)

    def new_game(self, side: Side, opponent: str | None = None) -> Self:
        """A tracker at the start of another game, without loading the model again."""
        fresh = self.copy()
        fresh._begin(side, opponent)
        return fresh

    def update(self, observation: Observation | Mapping[str, Any]) -> Belief:
        """Take in an `Observation`, a dictionary of the engine's fields, or Miaosuan's own dictionary.

        A bad one raises `FogcastError` and changes nothing.
        """
        scenario, predictor, state = self.scenario, self._predictor, self._state
        if not isinstance(observation, Observation):
            if isinstance(observation, Mapping) and "operators" in observation:
                from fogcast.formats.miaosuan.observation import read_observation

                scenario, observation = read_observation(scenario, self.side, observation, self.observation)
            else:
                try:
                    observation = ObservationMessage.model_validate(observation).observation()
                except ValidationError as error:
                    raise invalid(error) from None
        observation = checked(scenario, self.side, observation, self.observation)
        if scenario is not self.scenario:
            if not isinstance(predictor, Rules):
                log.warning(
                    "Using `rules` from here on: the game has a piece that %s was not made for.", self.model.name
                )
            predictor = Rules(scenario)
            state = predictor.adopt(state) if isinstance(state, FilterState) else predictor.start(self.side, self.sight)
        state = predictor.update(state, observation)
        self._belief = predictor.belief(state)
        self.scenario, self._predictor, self._state, self.observation = scenario, predictor, state, observation
        return self._belief

    @property
    def belief(self) -> Belief:
        """The latest."""
        if self._belief is None:
            self._belief = self._predictor.belief(self._state)
        return self._belief

    def forecast(self) -> Belief:
        """Where each enemy will be when its present or next stage ends."""
        forecast = getattr(self._predictor, "forecast", None)
        if forecast is None:
            raise FogcastError(f"{self.model.name} cannot forecast; `belief` and `rules` can", "op")
        return forecast(self._state)
