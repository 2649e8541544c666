"""Following one game from one side, given a scenario and a model."""

import inspect
import logging
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from ..belief import Belief, Predictor
from ..belief.filter import Filter
from ..belief.pacing import MOST_AT_ONCE
from ..belief.rules import Rules
from ..errors import FogcastError, fault, unknown
from ..game import SIDES, Game, Observation, Scenario, Side, other
from ..game.pieces import MAX_STAGES
from ..model.actions import Action, NextActions
from ..model.trail import Trail
from ..model.win import WinChance
from .checks import MAX_TICK, checked
from .ground import Placed, placed
from .miaosuan import Memory, read_observation, read_setup
from .values import amount

log = logging.getLogger("fogcast")
Self = TypeVar("Self", bound="LiveTracker")
Horizon = tuple[int, int | None]  # stages, ticks
NEXT_STAGE: Horizon = (1, None)
WARMED_STAGES = 5


class NamedPredictor(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def predictor(self) -> Predictor: ...


class LiveTracker:
    """All of a tracker but the opening of files. No state is changed in place, so a copy shares every array."""

    def __init__(
        self,
        scenario: Scenario,
        model: NamedPredictor,
        side: Side = "red",
        sight: str = "game",
        wins: WinChance | None = None,
        actions: NextActions | None = None,
    ) -> None:
        """`wins` and `actions` are needed only if they are to have learnt from replays."""
        scenario.vision(sight)
        self._first_scenario, self.model, self.sight = scenario, model, sight
        self._wins, self._actions = wins or WinChance(scenario), actions or NextActions(scenario)
        self._begin(side, ())

    @classmethod
    def from_miaosuan(cls: type[Self], setup_info: Mapping[str, Any], **options: Any) -> Self:
        """From the dictionary that a Miaosuan bot's `setup` receives. `options` are the constructor's."""
        scenario, side = read_setup(setup_info)
        tracker = cls(scenario, side=side, **options)
        tracker.warm_up()
        return tracker

    def warm_up(self) -> None:
        """Fill the scenario's caches for a large roster's first moves, while the platform's clock is not running."""
        enemies = len(self.scenario.rosters[other(self.side)])
        if enemies > MOST_AT_ONCE and isinstance(self._predictor, Filter):
            self._predictor.forecast(self._state, stages=WARMED_STAGES)

    def _begin(self, side: Side, earlier: Sequence[Game]) -> None:
        """`earlier` are the opponent's games, oldest first."""
        if not isinstance(side, str) or side not in SIDES:
            raise unknown("side", side, SIDES, "side")
        self.side = side
        self.scenario = self._first_scenario  # it grows when a piece joins
        self.observation: Observation | None = None
        self.remembered = len(earlier)
        self._predictor = self.model.predictor
        self._state = self._predictor.start(side, sight=self.sight, history=earlier)
        self._trail = Trail.first(side)
        self._belief: Belief | None = None
        self._forecast: tuple[Horizon, Belief] | None = None  # the latest, since several questions may be put to it
        self._platform_memory: Memory | None = None

    def copy(self: Self) -> Self:
        """An independent tracker at the same point of the game. No array is copied."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def new_game(self: Self, side: Side) -> Self:
        """A tracker at the start of another game, without loading the model again."""
        fresh = self.copy()
        fresh._begin(side, ())
        return fresh

    def update(self, observation: Observation | Mapping[str, Any]) -> Belief:
        """Take in an `Observation`, a dictionary of its fields, or Miaosuan's own dictionary.

        A bad one raises `FogcastError` and changes nothing.
        """
        scenario, memory = self.scenario, self._platform_memory
        if type(observation) is not Observation and isinstance(observation, Mapping) and "operators" in observation:
            scenario, observation, memory = read_observation(scenario, self.side, observation, memory)
        scenario, observation = checked(scenario, self.side, observation, self.observation)
        predictor, state = (self._predictor, self._state) if scenario is self.scenario else self._adopted(scenario)
        state = predictor.update(state, observation)
        belief, trail = predictor.belief(state), self._trail.then(observation)

        self.scenario, self.observation, self._trail, self._platform_memory = scenario, observation, trail, memory
        self._predictor, self._state, self._belief, self._forecast = predictor, state, belief, None
        return belief

    def _adopted(self, larger: Scenario) -> tuple[Predictor, Any]:
        """The predictor and its state, for a roster that new pieces have joined."""
        if hasattr(self._predictor, "adopt"):
            return self._predictor.adopt(larger, self._state)
        log.warning("Using `rules` from here on: a piece has joined, and %s has no `adopt`.", self.model.name)
        rules = Rules(larger)
        return rules, rules.start(self.side, self.sight)

    @property
    def belief(self) -> Belief:
        """The latest."""
        if self._belief is None:
            self._belief = self._predictor.belief(self._state)
        return self._belief

    def drop_answers(self) -> None:
        """Free the belief and the forecast, with all that questions have cached in them. They are remade on demand."""
        self._belief = self._forecast = None

    def forecast(self, stages: int = 1, ticks: int | None = None) -> Belief:
        """Where each enemy will be when it has ended `stages` moves, the one under way included; or after `ticks`."""
        horizon = self._horizon(stages, ticks)
        if self._forecast is None or self._forecast[0] != horizon:
            self._forecast = horizon, self._look_ahead(horizon)
        return self._forecast[1]

    def _horizon(self, stages: Any, ticks: Any) -> Horizon:
        stages = amount(stages, "stages", MAX_STAGES, least=1)
        if ticks is None:
            return stages, None
        if self.scenario.ticks_per_stage is None:
            raise fault("ticks", f"{self.scenario.name} is played in turns; give `stages`")
        if stages != 1:
            raise fault("ticks", "give `stages` or `ticks`, not both")
        return stages, amount(ticks, "ticks", MAX_TICK)

    def _look_ahead(self, horizon: Horizon) -> Belief:
        forecast = getattr(self._predictor, "forecast", None)
        if forecast is None:
            raise FogcastError(f"{self.model.name} cannot forecast; `belief` and `rules` can", "op")
        if horizon == NEXT_STAGE:
            return forecast(self._state)
        stages, ticks = horizon
        try:
            inspect.signature(forecast).bind(self._state, stages=stages, ticks=ticks)
        except TypeError:
            field = "stages" if ticks is None else "ticks"
            raise fault(field, f"{self.model.name} forecasts only to the end of the enemy's next stage") from None
        return forecast(self._state, stages=stages, ticks=ticks)

    def win_chance(self) -> float:
        """That this side wins, with a draw as half."""
        if self._wins.scenario is not self.scenario:
            self._wins = self._wins.on(self.scenario)
        return self._wins.chance(self._trail)

    def next_actions(self, count: int = 3) -> list[Action]:
        """(piece, action, probability) of what players did next in such a position, the likeliest first."""
        return self._actions.on(self.scenario).top(self._trail, count)

    def in_sight(self, piece: str | int, hex: Any = None, side: Side | None = None) -> dict[str, np.ndarray]:
        """By sight class, [rows, cols] bool: where `piece`, on `hex`, would see an unconcealed piece."""
        return self._placed(piece, hex, side).in_sight(self.sight)

    def path_costs(self, piece: str | int, hex: Any = None, side: Side | None = None) -> np.ndarray:
        """[rows, cols] the movement points of the cheapest path from `hex`; inf where there is none."""
        return self._placed(piece, hex, side).path_costs()

    def reach(self, piece: str | int, hex: Any = None, side: Side | None = None) -> list[tuple[int, int, float]]:
        """(row, col, cost) of each hex that `piece` can get to from `hex` in one stage, the cheapest first."""
        return self._placed(piece, hex, side).reach()

    def _placed(self, piece: Any, hex: Any, side: Side | None) -> Placed:
        """`piece` is ours unless `side` says otherwise, and stands where we last had it unless `hex` does."""
        observation = self.observation or Observation(1, {})
        if side is None or side == self.side:
            return placed(self.scenario, self.side, piece, hex, observation.own)
        return placed(self.scenario, side, piece, hex, observation.seen)
