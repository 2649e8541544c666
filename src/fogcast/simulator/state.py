"""The game as a state and a step, for search."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fogcast.belief import Belief
from fogcast.board import Hex
from fogcast.errors import FogcastError, fault, unknown
from fogcast.game import SIDES, Observation, Piece, Scenario, Side
from fogcast.game.observe import Observer
from fogcast.simulator.dice import mixed, seed_from
from fogcast.simulator.orders import Order, command_for, legal_orders
from fogcast.simulator.resuming import guessed_world, known_world
from fogcast.simulator.rollout import roll_on
from fogcast.simulator.turns import act, go_on, new_world, next_stage
from fogcast.simulator.world import World


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """Any number of worlds of one scenario. It never changes, and each world's luck is fixed by its seed."""

    scenario: Scenario
    _worlds: tuple[World, ...]

    @classmethod
    def start(cls, scenario: Scenario, seeds: Iterable[int | str] = (0,)) -> "State":
        """A new game for each seed, as `play` would begin it."""
        worlds = tuple(new_world(scenario, seed) for seed in seeds)
        for world in worlds:
            next_stage(world)
        return cls(scenario, worlds)

    @classmethod
    def from_observation(
        cls,
        scenario: Scenario,
        side: Side,
        observation: Observation,
        worlds: Iterable[Mapping[str, Hex]],
        pieces: Sequence[str] | None = None,
        seed: int | str = 0,
        strength: Mapping[str, float] | None = None,
    ) -> "State":
        """What `side` observes, completed by each of `worlds`, as `Belief.sample` gives them.

        `pieces` are the side's that have yet to get an order in this stage, the next one first; if left out, those
        that have neither moved nor fired. `strength` is what hidden enemies have left, where it is not whole.
        """
        known, luck = known_world(scenario, side, observation, strength or {}), seed_from(seed)
        next_up = [pieces] if isinstance(pieces, str) else pieces
        guessed = [guessed_world(known, side, each, mixed(luck, index), next_up) for index, each in enumerate(worlds)]
        for world in guessed:
            go_on(world)
        return cls(scenario, tuple(guessed))

    @classmethod
    def from_belief(cls, belief: Belief, count: int, pieces: Sequence[str] | None = None, seed: int = 0) -> "State":
        """`from_observation`, with `count` worlds drawn from `belief`, and the damage that it has added up."""
        strength = {name: piece.strength for name, piece in belief.items()}
        worlds = belief.sample(count, seed)
        return cls.from_observation(belief.scenario, belief.side, belief.observation, worlds, pieces, seed, strength)

    def __len__(self) -> int:
        return len(self._worlds)

    def __getitem__(self, index: int | slice) -> "State":
        """Some of the worlds."""
        return State(self.scenario, self._worlds[index] if isinstance(index, slice) else (self._worlds[index],))

    def __repr__(self) -> str:
        return f"State({len(self)} worlds of {self.scenario.name})"

    @property
    def stage(self) -> np.ndarray:
        """[worlds]"""
        return np.array([world.stage for world in self._worlds], int)

    @property
    def over(self) -> np.ndarray:
        """[worlds] bool"""
        return np.array([world.over for world in self._worlds], bool)

    @property
    def acting(self) -> list[Piece | None]:
        """For each world, the piece that gets the next order; None where the game is over."""
        return [None if world.over else world.acting.profile.piece for world in self._worlds]

    @property
    def hexes(self) -> np.ndarray:
        """[worlds, pieces] flat hex, DESTROYED or WAITING, in the order of `Scenario.pieces`."""
        return self._table([[unit.hex for unit in world.units] for world in self._worlds], self.scenario.pieces)

    @property
    def strength(self) -> np.ndarray:
        """[worlds, pieces] 0 for a destroyed piece."""
        return self._table([[unit.left for unit in world.units] for world in self._worlds], self.scenario.pieces)

    @property
    def holders(self) -> np.ndarray:
        """[worlds, objectives] 0 for red, 1 for blue, -1 for nobody."""
        return self._table([world.holders for world in self._worlds], self.scenario.objectives)

    def _table(self, rows: list[list[int]], columns: Sequence[object]) -> np.ndarray:
        return np.array(rows, int).reshape(len(self), len(columns))

    def legal_orders(self, world: int = 0) -> list[Order]:
        """One order for each thing that the acting piece can do. They depend on nothing that is hidden from it."""
        return [] if self._worlds[world].over else legal_orders(self._worlds[world])

    def observe(self, side: Side, world: int = 0) -> Observation:
        now = self._worlds[world]
        rows = [now.row(unit) for unit in now.units]
        return Observer(self.scenario, _checked(side)).observe(now.stage, rows, now.holders, now.shots, now.tick)

    def step(self, orders: Order | Sequence[Order | None]) -> "State":
        """After the acting piece's order: one for all worlds, or one for each. A game that is over stays as it is."""
        given = orders if isinstance(orders, Sequence) else [orders] * len(self)
        if len(given) != len(self):
            raise FogcastError(f"{len(self)} worlds need one order or {len(self)}, not {len(given)}")
        worlds = tuple(world.copy() for world in self._worlds)
        for world, order in zip(worlds, given):
            if not world.over:
                act(world, command_for(world, world.acting, order))
        return State(self.scenario, worlds)

    def rollout(self, until: int | None = None) -> "State":
        """After plain play by both sides, up to the end of stage `until` or of the game.

        A piece stands if it has a target or an objective under it. Any other makes for the nearest objective not held.
        """
        if until is not None and until < 0:
            raise fault("until", f"expected a stage, not {until}")
        worlds = tuple(world.copy() for world in self._worlds)
        for world in worlds:
            roll_on(world, self.scenario.stages if until is None else until)
        return State(self.scenario, worlds)

    def score(self, side: Side) -> np.ndarray:
        """[worlds] the side's points less the enemy's, if the game ended now."""
        ours = SIDES.index(_checked(side))
        return np.array([world.margin(ours) for world in self._worlds], float)


def _checked(side: Side) -> Side:
    if side not in SIDES:
        raise unknown("side", side, SIDES, "side")
    return side
