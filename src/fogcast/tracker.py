"""A tracker from datasets, scenario files and models by name. The core's tracker does the rest."""

import os
from typing import Any, Self

from fogcast.belief import Predictor
from fogcast.dataset import Dataset
from fogcast.dataset.history import History
from fogcast.errors import FogcastError, fault
from fogcast.game import Game, Side, other
from fogcast.live.tracker import LiveTracker, log
from fogcast.live.values import amount, label
from fogcast.model.actions import NextActions
from fogcast.model.win import WinChance
from fogcast.registry import Model, load_model
from fogcast.sources import ScenarioSource, open_scenario

ModelSource = str | os.PathLike[str] | Predictor | None
DatasetSource = Dataset | str | os.PathLike[str]
MAX_COUNTED = 10**9


class Tracker(LiveTracker):
    """Follows one game from one side.

    `scenario` is a `Scenario`, a dataset or a scenario file, and the built-in one when left out. The model counts the
    games of that dataset, or else of `replays`: all of them, or `counted` of them. With `opponent` and a dataset as
    `history`, it also uses that player's games there. `trust_code` lets a saved model import the module that it names.
    """

    model: Model

    def __init__(
        self,
        scenario: ScenarioSource = None,
        side: Side = "red",
        model: ModelSource = None,
        sight: str = "game",
        opponent: str | None = None,
        history: DatasetSource | None = None,
        *,
        counted: int | None = None,
        replays: DatasetSource | None = None,
        trust_code: bool = False,
    ) -> None:
        found, dataset = open_scenario(scenario)
        found.vision(sight)  # before the slow part
        if replays is not None:
            dataset = Dataset.of(replays, "replays")
            if dataset.scenario.fingerprint != found.fingerprint:
                raise fault("replays", f"{dataset.path} holds games of another scenario")
        if counted is not None:
            counted = amount(counted, "counted", MAX_COUNTED)
        # No game in a dataset can be the one that is being played, so none is held out.
        among = None if dataset is None else dataset.ids("all")
        loaded = load_model(model, found, dataset, counted, among, trust_code)
        self._dataset = dataset
        self._options: dict[str, Any] = {"model": model, "sight": sight, "counted": counted, "trust_code": trust_code}
        self._history = None if history is None else History(history, found)
        if self._history and not loaded.remembers:
            raise fault("history", f"{loaded.name} cannot use a history; `belief` can")
        self.note: str | None = None  # why no game of the opponent's is in use, where one was named
        taught_on = found if dataset is None else dataset.scenario  # a dataset's roster may have more pieces
        wins, actions = WinChance(taught_on, loaded.games), NextActions(taught_on, loaded.games)
        super().__init__(found, loaded, side, sight, wins, actions)
        if opponent is not None:
            self._begin(side, self._earlier_games(side, opponent))

    def new_game(self, side: Side, opponent: str | None = None) -> Self:
        """A tracker at the start of another game, without loading the model again."""
        fresh = self.copy()
        fresh._begin(side, fresh._earlier_games(side, opponent))
        return fresh

    def on(self, scenario: ScenarioSource) -> Self:
        """A tracker with these options on another scenario. Our replays and history serve it too, where they fit."""
        if isinstance(self._options["model"], Predictor):
            raise FogcastError(f"scenario: {self.model.name} was made for {self.scenario.name} alone", "scenario")
        found, dataset = open_scenario(scenario)
        fits = found.fingerprint == self.scenario.fingerprint
        replays = dataset or (self._dataset if fits else None)
        history = self._history.dataset if self._history and fits else None
        return type(self)(found, history=history, replays=replays, **self._options)

    def _earlier_games(self, side: Side, opponent: str | None) -> list[Game]:
        """A stranger is no error, since a bot must play whoever comes; but a misspelt name should not pass unseen."""
        self.note = None
        if opponent is None or not label(opponent, "opponent"):
            return []
        if self._history is None:
            self.note = f"No game of {opponent!r} is remembered: no history of this scenario was given."
        elif reason := self._history.stranger(opponent, other(side)):
            self.note = f"No game is remembered: {reason}"
        else:
            return self._history.games(opponent, other(side))
        log.warning(self.note)
        return []
