"""How both sides are expected to play on, after an order that a search is trying."""

from functools import lru_cache

import numpy as np

from fogcast.board.reach import ROUNDING
from fogcast.simulator.firing import best_target, is_ready
from fogcast.simulator.rollout import HOLD, plain_command
from fogcast.simulator.tables import Lazy, Profile, Tables
from fogcast.simulator.turns import act
from fogcast.simulator.world import Command, Unit, World

MOST_REMEMBERED = 200_000


def play_on(world: World, ours: int, last_stage: int) -> None:
    """Everybody attacks if they can. Otherwise the enemy makes for objectives, as we do only as the game ends."""
    closing = world.tables.scenario.stages - 1
    while world.queue and world.stage <= last_stage:
        unit = world.acting
        command = _attack(world, unit)
        if command is None:
            waits = unit.profile.side == ours and world.stage < closing
            command = HOLD if waits else plain_command(world, unit)
        act(world, command)


def _attack(world: World, unit: Unit) -> Command | None:
    """Stand to fire, or drive to a line of fire on an enemy that has given itself away."""
    if not is_ready(world, unit):
        return None
    if best_target(world, unit):
        return HOLD
    if unit.profile.piece.travel == "foot":
        return None
    for enemy in world.sides[1 - unit.profile.side]:
        if enemy.hex >= 0 and enemy.carrier is None and not enemy.concealed and _is_spotted(world, enemy):
            command = _firing_moves(world.tables)[unit.profile, unit.hex, enemy.profile, enemy.hex]
            if command:
                return command
    return None


def _is_spotted(world: World, unit: Unit) -> bool:
    if unit.fired:
        return True
    cell = unit.profile.seen_at + unit.hex
    for enemy in world.sides[1 - unit.profile.side]:  # noqa: SIM110 (this is several times as fast as `any`)
        if enemy.hex >= 0 and enemy.profile.views[enemy.hex][cell]:
            return True
    return False


@lru_cache(2)
def _firing_moves(tables: Tables) -> Lazy:
    """(shooter, its hex, target, its hex) -> the shortest move to a line of fire, if there is one."""
    scenario = tables.scenario

    def find(key: tuple[Profile, int, Profile, int]) -> Command | None:
        shooter, here, target, there = key
        odds, points = shooter.odds[target.column], shooter.piece.movement
        if odds is None or tables.distances[here][there] > odds.range + points:
            return None
        costs = scenario.movement(shooter.piece.travel).unhurried.costs_from(here, points + ROUNDING)
        has_shot = scenario.watchers(shooter.piece, target.piece, there) & (
            np.asarray(tables.distances[there]) <= odds.range
        )
        costs = np.where(has_shot, costs, np.inf)
        nearest = int(costs.argmin())
        return Command(nearest) if costs[nearest] < np.inf else None

    return Lazy(find, MOST_REMEMBERED)
