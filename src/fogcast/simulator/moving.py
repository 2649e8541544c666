"""The rules for carrying out one order."""

from collections.abc import Iterator

from fogcast.board.reach import ROUNDING
from fogcast.simulator.dice import PATH
from fogcast.simulator.firing import fire_at_will, is_ready, sentries, take_opportunity
from fogcast.simulator.world import Command, Unit, World

Path = list[tuple[int, float]]  # each hex entered, with the movement points that are then left


def is_pinned(unit: Unit) -> bool:
    return unit.suppressed and unit.profile.piece.travel == "foot"


def plan_path(world: World, unit: Unit, command: Command) -> Path:
    """A cheapest way towards the goal and round enemies, as far as the points go.

    In real time, a step that the points do not cover is noted on the unit, to be finished in the next stage.
    """
    profile, here, points = unit.profile, unit.hex, unit.points
    routes = profile.routes[command.march]
    blocked = {enemy.hex for enemy in world.sides[1 - profile.side]}
    luck = world.roll(PATH, unit)
    toward, unit.toward = unit.toward, None
    path: Path = []
    for goal in (command.to,) if command.via is None else (command.via, command.to):
        route = routes[goal]
        while here != goal:
            for steps in route[here]:
                # Any of the cheapest steps will do.
                hex, cost = steps[(luck >> len(path) % 48) % len(steps)]
                if hex in blocked or toward is not None:
                    hex, cost = _other_step(steps, blocked, toward)
                if hex >= 0:
                    break
            else:
                return path
            credit = unit.paid if hex == toward else 0
            if cost > points + credit + ROUNDING:
                if world.tables.real_time:
                    unit.toward, unit.paid = hex, points + credit
                return path
            here, points, toward = hex, points - max(cost - credit, 2 * ROUNDING * bool(credit)), None
            path.append((here, points))
    return path


def _other_step(steps: list[tuple[int, float]], blocked: set[int], begun: int | None) -> tuple[int, float]:
    """The step that was begun, or else the first that is free; hex -1 if none is."""
    free = [step for step in steps if step[0] not in blocked]
    return min(free, key=lambda step: step[0] != begun, default=(-1, 0))


def move(world: World, unit: Unit, command: Command) -> Iterator[float]:
    """Move, dismounting first. Before each step it yields the points to be left, so that moves can interleave."""
    real_time, witness, profile = world.tables.real_time, world.witness, unit.profile
    path = plan_path(world, unit, command)
    # By turns a piece passes through full hexes. In real time it may have to stop anywhere, so it enters none.
    while path and not real_time and not world.has_room(unit, path[-1][0]):
        path.pop()
    if unit.carrier is not None:
        if (real_time or not path) and not world.has_room(unit, unit.hex):
            unit.toward = None
            return
        unit.carrier = None
        if witness:
            witness.changed(unit)
    for step, (hex, points) in enumerate(path):
        yield points
        if real_time and not _may_go_on(world, unit, hex):
            unit.toward = None
            return
        if real_time or step == 0:
            riders, watching = world.passengers(unit), sentries(world, unit)
        unit.hex, unit.points = hex, points
        unit.moved, unit.concealed, unit.marching = True, False, command.march
        for rider in riders:
            rider.hex = hex
        if witness:
            witness.changed(unit, *riders)
        if hex in world.tables.objectives:
            occupy(world, unit)
        for sentry, view in watching:
            if view[profile.seen_at + hex]:
                take_opportunity(world, sentry, unit, step)
        if unit.hex < 0 or (unit.suppressed and is_pinned(unit) and world.has_room(unit, hex)):
            unit.toward = None
            return


def _may_go_on(world: World, unit: Unit, hex: int) -> bool:
    """In real time, others have acted since the path was planned."""
    if unit.hex < 0 or is_pinned(unit) or not world.has_room(unit, hex):
        return False
    return all(enemy.hex != hex for enemy in world.sides[1 - unit.profile.side])


def finish(world: World, unit: Unit, command: Command) -> None:
    """After any move: board, or else take an objective and fire, or else hide."""
    if unit.hex < 0 or unit.carrier is not None or (command.board is not None and embark(world, unit, command.board)):
        return
    if unit.hex in world.tables.objectives:
        occupy(world, unit)
    if is_ready(world, unit):
        fire_at_will(world, unit)
    if command.conceal and not (unit.moved or unit.fired or unit.concealed):
        unit.concealed = True
        if world.witness:
            world.witness.changed(unit)


def embark(world: World, unit: Unit, carrier: int) -> bool:
    """Board `carrier`, if it is on the same hex."""
    if world.units[carrier].hex != unit.hex:
        return False
    unit.carrier, unit.concealed, unit.toward = carrier, False, None
    if world.witness:
        world.witness.changed(unit)
    return True


def occupy(world: World, unit: Unit) -> None:
    """A piece on the ground takes the objective that it stands on, unless an enemy is next to it."""
    side, objectives = unit.profile.side, world.tables.objectives[unit.hex]
    if world.holders[objectives[0]] == side or unit.profile.piece.travel == "air":
        return
    distances = world.tables.distances[unit.hex]
    if any(enemy.hex >= 0 and distances[enemy.hex] <= 1 for enemy in world.sides[1 - side]):
        return
    for index in objectives:
        world.holders[index] = side
    if world.witness:
        world.witness.changed()
