"""Scripted players. A style is a habit kept from game to game; a seed varies one game."""

import random
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fogcast.game import Observation, Scenario, Side
from fogcast.simulator.match import Order

STYLES = 24
WHIM = 0.2  # the chance that a piece leaves its style's plan for another's
POSTS = 14  # around each objective


class Plan(NamedTuple):
    goal: int  # an objective's hex
    via: int  # a hex on the way, to one flank
    post: int  # where to wait, near the goal
    assault: int  # the stage from which to go for the goal
    marches: bool
    caution: float  # the chance of holding still while an enemy is in sight


@lru_cache(64)
def _posts(scenario: Scenario, goal: int, side: Side, near: bool) -> list[int]:
    """Good hexes around `goal`, or on the way to it: covered or high, reachable, and on `side`'s own approach."""
    board, home = scenario.board, int(scenario.rosters[side].start[0])
    from_goal, from_home, gap = board.distances_from(goal), board.distances_from(home), int(board.distance(goal, home))
    fit = (
        -np.abs(from_goal - 4) / 2 - from_home / 8
        if near
        else -np.abs(from_home - gap / 2) / 2 - np.abs(from_goal - gap * 0.65) / 4
    )
    merit = (
        fit + board.cover + board.height / max(board.height.max(), 1) + np.random.default_rng(goal).random(board.size)
    )
    reachable = np.isfinite(scenario.movement("vehicle").unhurried.costs_to(goal))
    return np.argsort(-np.where(reachable, merit, -1e9), kind="stable")[: min(POSTS, reachable.sum())].tolist()


class Scripted:
    def __init__(self, scenario: Scenario, side: Side, style: int = 0, seed: int | str = 0) -> None:
        self.scenario, self.side, self.roster = scenario, side, scenario.rosters[side]
        self.rng = random.Random(f"{side} {seed}")
        board = scenario.board
        self._goals = scenario.objective_hexes or [board.flat((board.rows // 2, board.cols // 2))]
        self._worth = [objective.value + 1 for objective in scenario.objectives] or [1]
        self.plans = {
            name: self._plan(
                random.Random(f"{side} {place} {self.rng.randrange(STYLES) if self.rng.random() < WHIM else style}")
            )
            for place, name in enumerate(self.roster.names)
        }
        self._passed: set[str] = set()

    def _plan(self, rng: random.Random) -> Plan:
        (goal,) = rng.choices(self._goals, self._worth)
        via, post = (rng.choice(_posts(self.scenario, goal, self.side, near)) for near in (False, True))
        assault = rng.randint(self.scenario.stages // 3, self.scenario.stages + 2)
        return Plan(goal, via, post, assault, rng.random() < 0.5, rng.uniform(0.2, 0.8))

    def order(self, observation: Observation, piece: str) -> Order:
        board, plan, state = self.scenario.board, self.plans[piece], observation.own[piece]
        spec, here = self.roster.pieces[self.roster.index[piece]], board.flat(state.hex)
        if state.carrier:
            plan = self.plans[piece] = plan._replace(goal=self.plans[state.carrier].goal, assault=0)
            self._passed.add(piece)
            arrived = here == self.plans[state.carrier].post or board.distance(here, plan.goal) <= 4
            return Order(board.unflat(plan.goal) if arrived else None)
        lifts = [name for name in spec.carriers if name in observation.own and observation.own[name].hex == state.hex]
        if lifts and board.distance(here, plan.goal) > 8:
            return Order(board=lifts[0])
        waiting = [
            name
            for name, rider in observation.own.items()
            if rider.hex == state.hex
            and not rider.carrier
            and self.roster.pieces[self.roster.index[name]].carriers[:1] == (piece,)
        ]
        if (waiting and observation.stage <= len(self.scenario.turns)) or (
            observation.seen and self.rng.random() < plan.caution / 2
        ):
            return Order(conceal=True)
        if (target := self._target(observation, piece, here)) == here:
            return Order(conceal=self.rng.random() < plan.caution)
        return Order(board.unflat(target), march=plan.marches and not observation.seen and piece not in self._passed)

    def _target(self, observation: Observation, piece: str, here: int) -> int:
        plan = self.plans[piece]
        if piece not in self._passed:
            if self.scenario.board.distance(here, plan.via) > 3 and observation.stage < plan.assault:
                return plan.via
            self._passed.add(piece)
        holders = dict(zip(self._goals, observation.objectives or ()))
        if observation.stage >= plan.assault and holders.get(plan.goal) != self.side:
            return plan.goal
        if here in (plan.post, plan.goal) and self.rng.random() < 0.35:
            # Restless: take another post, by an objective that we lack if there is one.
            lacking = [goal for goal in self._goals if holders.get(goal) != self.side]
            goal = (
                self.rng.choice(lacking)
                if lacking and holders.get(plan.goal) == self.side and self.rng.random() < 0.4
                else plan.goal
            )
            plan = self.plans[piece] = plan._replace(
                goal=goal, post=self.rng.choice(_posts(self.scenario, goal, self.side, True))
            )
            return plan.post
        return here if here == plan.goal else plan.post
