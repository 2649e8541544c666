"""Two players against each other, on paired seeds from both sides."""

import inspect
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from fogcast.belief import Predictor
from fogcast.errors import FogcastError, unknown
from fogcast.game import SIDES, Scenario, Side
from fogcast.plugins import import_plugin
from fogcast.simulator.batch import require_counts, spread
from fogcast.simulator.bots.greedy import Greedy
from fogcast.simulator.bots.knowledge import KNOWINGS, Seen, Truth
from fogcast.simulator.bots.results import Result
from fogcast.simulator.bots.search import Search
from fogcast.simulator.crowd import crowd_of
from fogcast.simulator.match import Match, Player
from fogcast.simulator.scenarios import random_scenario
from fogcast.simulator.scripted import Scripted
from fogcast.simulator.styles import KINDS
from fogcast.simulator.turns import new_world
from fogcast.simulator.world import World

# Datasets and models are imported where they are used, so that a process which only simulates starts quickly.
if TYPE_CHECKING:
    from fogcast.sources import ScenarioSource

Maker = Callable[..., Player]  # takes any of `scenario`, `side`, `seed` and `predictor`, by name
RANDOM_BOUNDS: dict[str, Any] = {"size": (20, 40), "pieces": (4, 8), "stages": (10, 24)}  # so that bots play quickly
WORTH_WORKERS = 4  # games


def _scripted(kind: str | None, scenario: Scenario, side: Side, seed: int) -> Scripted:
    style = crowd_of(scenario).draw_style(random.Random(f"{side} {seed}"))
    return Scripted(scenario, side, style, seed, kind)


PLAYERS: dict[str, Maker] = {"scripted": partial(_scripted, None), "greedy": Greedy, "search": Search}
PLAYERS |= {kind: partial(_scripted, kind) for kind in KINDS}


def _maker(player: str | Maker) -> Maker:
    if isinstance(player, str) and ":" not in player and player not in PLAYERS:
        raise unknown("player", player, [*PLAYERS, "module:name"], "player")
    maker = player if not isinstance(player, str) else PLAYERS.get(player) or import_plugin(player)
    try:
        inspect.signature(maker).bind(**dict.fromkeys(_wanted(maker)))
    except (TypeError, ValueError):
        raise FogcastError(
            f"{player} must be a class or function that needs no arguments but scenario, side, seed and predictor"
        ) from None
    return maker


def _wanted(maker: Maker) -> list[str]:
    parameters = inspect.signature(maker).parameters
    return [name for name in ("scenario", "side", "seed", "predictor") if name in parameters]


@dataclass
class Series:
    """Calling it plays one game, and gives the first player's margin. That player is red in even games."""

    scenario: Scenario | None  # None for a random one in each pair
    players: tuple[str | Maker, str | Maker]
    knows: tuple[str, str]
    seed: int
    model: str | None
    dataset: str | None  # the folder whose games the model counts
    counted: int | None
    trust_code: bool
    _random: tuple[int, Scenario] | None = None  # the latest random scenario, with its seed
    _predictors: dict[str, Predictor] = field(default_factory=dict)

    def __call__(self, number: int) -> float:
        seed = self.seed * 1_000_000 + number // 2
        world = new_world(self._scenario(seed), seed)
        sides = SIDES[::-1] if number % 2 else SIDES
        players = {}
        for side, player, knows in zip(sides, self.players, self.knows):
            players[side] = self._player(player, knows, world, side, seed)
        Match(world, players).run()
        return world.margin(number % 2)

    def _scenario(self, seed: int) -> Scenario:
        if self.scenario is not None:
            return self.scenario
        if self._random is None or self._random[0] != seed:
            self._random, self._predictors = (seed, random_scenario(f"arena {seed}", **RANDOM_BOUNDS)), {}
        return self._random[1]

    def _player(self, player: str | Maker, knows: str, world: World, side: Side, seed: int) -> Player:
        maker = _maker(player)
        offered: dict[str, Any] = {"scenario": world.tables.scenario, "side": side, "seed": seed}
        if "predictor" in _wanted(maker):
            offered["predictor"] = self._predictor(knows, world)
        made = maker(**{name: offered[name] for name in _wanted(maker)})
        if not hasattr(made, "order"):
            raise FogcastError(f"{player} gave {type(made).__name__}, which has no `order` method")
        return made

    def _predictor(self, knows: str, world: World) -> Predictor:
        from fogcast.dataset import Dataset
        from fogcast.registry import load_model

        scenario = world.tables.scenario
        if knows in ("seen", "truth"):
            return Seen(scenario) if knows == "seen" else Truth(world)
        if knows not in self._predictors:
            dataset = None if self.dataset is None else Dataset(self.dataset)
            name = self.model if knows == "belief" else knows
            ids = None if dataset is None else dataset.ids("all")
            model = load_model(name, scenario, dataset, self.counted, ids, self.trust_code)
            self._predictors[knows] = model.predictor
        return self._predictors[knows]


def arena(
    scenario: "ScenarioSource" = None,
    red: str | Maker = "search",
    blue: str | Maker = "scripted",
    games: int = 100,
    *,
    seed: int = 0,
    red_knows: str = "belief",
    blue_knows: str = "belief",
    random_maps: bool = False,
    model: str | None = None,
    counted: int | None = None,
    trust_code: bool = False,
    workers: int | None = None,
    progress: Callable[[Iterator[float]], Any] = iter,
) -> Result:
    """The result for the player called `red`, though the two take each colour in turn.

    With `random_maps`, each pair of games has a random scenario of its own. `model` stands in for `belief`.
    """
    from fogcast.sources import open_scenario

    require_counts(games, workers)
    for player, knows in ((red, red_knows), (blue, blue_knows)):
        if knows not in KNOWINGS:
            raise unknown("knowledge", knows, KNOWINGS, "knows")
        if "predictor" not in _wanted(_maker(player)) and knows != "belief":
            raise FogcastError(f"{player} takes no predictor, so it cannot be given {knows!r}")
    if random_maps and scenario is not None:
        raise FogcastError("give a scenario or ask for random maps, not both")
    found, dataset = (None, None) if random_maps else open_scenario(scenario)
    folder = None if dataset is None else str(dataset.path)
    series = Series(found, (red, blue), (red_knows, blue_knows), seed, model, folder, counted, trust_code)
    if workers is None and games <= WORTH_WORKERS:
        workers = 1
    return Result.of(list(progress(spread(series, games, 2, workers))))
