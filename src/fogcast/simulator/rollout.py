"""Playing a world on quickly, with no players and no record."""

from functools import cache

from fogcast.simulator.firing import best_target, is_ready
from fogcast.simulator.turns import act, carrier_at_hand
from fogcast.simulator.world import Command, Unit, World

HOLD = Command(conceal=True)
RIDE_BEYOND = 4  # hexes from its objective


@cache
def _making_for(hex: int) -> Command:
    return Command(hex)


def plain_command(world: World, unit: Unit) -> Command:
    """Stand on an objective, or to fire at a target. Otherwise ride or go to the nearest objective not held."""
    for distance, index, hex in world.tables.nearest_objectives[unit.hex]:
        if distance == 0:
            break
        if world.holders[index] != unit.profile.side:
            if unit.carrier is not None:
                return HOLD if distance > RIDE_BEYOND else _making_for(hex)
            if unit.profile.carriers and distance > RIDE_BEYOND and (lift := carrier_at_hand(world, unit)) is not None:
                return Command(board=lift)
            return HOLD if is_ready(world, unit) and best_target(world, unit) else _making_for(hex)
    return HOLD


def roll_on(world: World, last_stage: int) -> None:
    """Until `last_stage`, or the game, is over."""
    while world.queue and world.stage <= last_stage:
        act(world, plain_command(world, world.units[world.queue[-1]]))
