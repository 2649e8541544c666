"""The rules of fire."""

from bisect import bisect_right

from fogcast.game import DESTROYED
from fogcast.simulator.dice import OPPORTUNITY, SHOT, SPAN
from fogcast.simulator.world import Unit, World

OPPORTUNITY_CHANCE = 0.3  # that a piece fires at an enemy which takes a step in its sight


def is_ready(world: World, unit: Unit) -> bool:
    """Whether it may fire, which it does once a stage."""
    return (
        unit.hex >= 0
        and unit.carrier is None
        and unit.last_shot != world.stage
        and not (unit.marching or unit.suppressed)
    )


def can_hit(world: World, shooter: Unit, target: Unit) -> bool:
    """Whether the shooter itself sees the target, within its weapon's range."""
    odds = shooter.profile.odds[target.profile.column]
    return (
        odds is not None
        and target.hex >= 0
        and target.carrier is None
        and world.tables.distances[shooter.hex][target.hex] <= odds.range
        and shooter.profile.views[shooter.hex][target.profile.seen_at + target.hex] > target.concealed
    )


def best_target(world: World, shooter: Unit) -> Unit | None:
    """The weakest enemy that it can hit, and of those the nearest."""
    view, best = shooter.profile.views[shooter.hex], None
    for enemy in world.sides[1 - shooter.profile.side]:
        # Most enemies are out of sight, which is the quickest thing to check.
        if enemy.hex >= 0 and view[enemy.profile.seen_at + enemy.hex] and can_hit(world, shooter, enemy):
            distances = world.tables.distances[shooter.hex]
            if best is None or (enemy.strength, distances[enemy.hex]) < (best.strength, distances[best.hex]):
                best = enemy
    return best


def take_opportunity(world: World, sentry: Unit, mover: Unit) -> None:
    """Perhaps fire at an enemy that has just taken a step."""
    if is_ready(world, sentry) and can_hit(world, sentry, mover):
        roll = world.roll(OPPORTUNITY, sentry, round(20 * mover.points) << 10 | mover.profile.column)
        if roll < OPPORTUNITY_CHANCE * SPAN:
            fire(world, sentry, mover)


def fire(world: World, shooter: Unit, target: Unit) -> None:
    tables, odds = world.tables, shooter.profile.odds[target.profile.column]
    assert odds is not None
    chance = odds.hit[tables.cover[target.hex]][tables.distances[shooter.hex][target.hex]]
    roll = world.roll(SHOT, shooter) / SPAN
    # Given a hit, the roll is spread evenly below the chance, so it settles the loss too.
    loss = min(bisect_right(odds.losses, roll / chance) + 1, target.strength) if roll < chance else 0
    shooter.last_shot, shooter.fired, shooter.concealed = world.stage, True, False
    world.shots.append((shooter.profile.column, target.profile.column, loss))
    riders = world.passengers(target) if loss else []
    if loss:
        _wound(target, riders, loss)
    if world.witness:
        world.witness.changed(shooter, target, *riders, scored=False)


def _wound(target: Unit, riders: list[Unit], loss: int) -> None:
    """Passengers share the loss, but live as long as their carrier does."""
    target.strength -= loss
    target.suppressed = True
    for rider in riders:
        rider.strength = max(rider.strength - loss, 1)
    if target.strength == 0:
        for unit in (target, *riders):
            unit.hex, unit.strength, unit.carrier = DESTROYED, 0, None
