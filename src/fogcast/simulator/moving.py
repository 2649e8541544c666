"""The rules for carrying out one order."""

from collections.abc import Iterator
from operator import attrgetter

from fogcast.simulator.firing import best_target, fire, is_ready, take_opportunity
from fogcast.simulator.paths import VARIANTS, Path
from fogcast.simulator.world import Command, Unit, World

HEX_OF = attrgetter("hex")


def is_pinned(world: World, unit: Unit) -> bool:
    """Suppressed infantry cannot move, nor can a passenger get out where it cannot stand."""
    travel = unit.profile.piece.travel
    if unit.carrier is not None and not world.tables.scenario.movement(travel).passable[unit.hex]:
        return True
    return unit.suppressed and travel == "foot"


def plan_path(world: World, unit: Unit, command: Command) -> Path:
    profile = unit.profile
    routes, variant = profile.routes[command.march], (world.luck >> profile.place % 60) % VARIANTS
    blocked = set(map(HEX_OF, world.sides[1 - profile.side]))
    first_goal = command.to if command.via is None else command.via
    path = routes[first_goal].path(unit.hex, unit.points, variant, blocked, unit.begun)
    if command.via is not None:
        here, points = (path.hexes[-1], path.points[-1]) if path.hexes else (unit.hex, unit.points)
        if here == command.via:
            return path.then(routes[command.to].path(here, points, variant, blocked, None))
    return path


def move(world: World, unit: Unit, command: Command) -> None:
    """By turns, a piece passes through hexes that are full, but does not stop on one."""
    hexes, points, _ = plan_path(world, unit, command)
    while hexes and world.tables.scenario.stacking and not world.has_room(unit, hexes[-1]):
        hexes = hexes[:-1]
    if unit.carrier is not None and (hexes or world.has_room(unit, unit.hex)):
        _dismount(world, unit)
    if hexes:
        _walk(world, unit, hexes, points, command.march)


def move_in_real_time(world: World, unit: Unit, command: Command) -> Iterator[float]:
    """Before each step it yields the share of the stage at which that is due, so that moves can interleave.

    A piece may have to stop anywhere, so it enters no hex that is full. A step may run on into the next stage.
    """
    path, unit.begun = plan_path(world, unit, command), None
    if unit.carrier is not None:
        if not world.has_room(unit, unit.hex):
            return
        _dismount(world, unit)
    for hex, points in zip(path.hexes, path.points):
        yield 1 - points / unit.profile.piece.movement
        if not _may_go_on(world, unit, hex):
            return
        _walk(world, unit, (hex,), (points,), command.march)
    unit.begun = path.unfinished


def _dismount(world: World, unit: Unit) -> None:
    unit.carrier = None
    if world.witness:
        world.witness.changed(unit)


def _walk(world: World, unit: Unit, hexes: tuple[int, ...], points: tuple[float, ...], march: bool) -> None:
    """Step by step, under the enemy's fire, until that stops it."""
    profile, witness, objectives = unit.profile, world.witness, world.tables.objectives
    riders = world.passengers(unit) if profile.riders else ()
    sentries = []
    for enemy in world.sides[1 - profile.side]:
        if is_ready(world, enemy):
            sentries.append((enemy, enemy.profile.views[enemy.hex]))
    unit.moved, unit.concealed, unit.marching = True, False, march
    for hex, unit.points in zip(hexes, points):
        unit.hex = hex
        for rider in riders:
            rider.hex = hex
        if witness:
            witness.changed(unit, *riders)
        if hex in objectives:
            occupy(world, unit)
        cell = profile.seen_at + hex
        for sentry, view in sentries:
            if view[cell]:
                take_opportunity(world, sentry, unit)
        if unit.suppressed and (unit.hex < 0 or (is_pinned(world, unit) and world.has_room(unit, hex))):
            return


def _may_go_on(world: World, unit: Unit, hex: int) -> bool:
    """In real time, others have acted since the path was planned."""
    if unit.hex < 0 or is_pinned(world, unit) or not world.has_room(unit, hex):
        return False
    return all(enemy.hex != hex for enemy in world.sides[1 - unit.profile.side])


def finish(world: World, unit: Unit, command: Command) -> None:
    """After any move: board, or else take an objective and fire, or else hide."""
    if unit.hex < 0 or unit.carrier is not None or (command.board is not None and embark(world, unit, command.board)):
        return
    if unit.hex in world.tables.objectives:
        occupy(world, unit)
    if is_ready(world, unit) and (target := best_target(world, unit)):
        fire(world, unit, target)
    if command.conceal and not (unit.moved or unit.fired or unit.concealed):
        unit.concealed = True
        if world.witness:
            world.witness.changed(unit)


def embark(world: World, unit: Unit, carrier: int) -> bool:
    """Board `carrier`, if it is on the same hex."""
    if world.units[carrier].hex != unit.hex:
        return False
    unit.carrier, unit.concealed, unit.begun = carrier, False, None
    if world.witness:
        world.witness.changed(unit)
    return True


def occupy(world: World, unit: Unit) -> None:
    """A piece on the ground takes the objective that it stands on, unless an enemy is next to it."""
    side, objectives = unit.profile.side, world.tables.objectives[unit.hex]
    if world.holders[objectives[0]] == side or unit.profile.piece.travel == "air":
        return
    distances = world.tables.distances[unit.hex]
    for enemy in world.sides[1 - side]:
        if enemy.hex >= 0 and distances[enemy.hex] <= 1:
            return
    for index in objectives:
        world.holders[index] = side
    if world.witness:
        world.witness.changed()
