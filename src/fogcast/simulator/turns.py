"""The rules of the sequence of play: stages, arrivals, and whose order is next."""

import heapq
from collections.abc import Iterator

import numpy as np

from fogcast.errors import FogcastError
from fogcast.game import DESTROYED, WAITING, Scenario
from fogcast.simulator.dice import PLACE, TURN, seed_from
from fogcast.simulator.moving import embark, finish, is_pinned, move, move_in_real_time
from fogcast.simulator.tables import tables_of
from fogcast.simulator.world import Command, Unit, World


def new_world(scenario: Scenario, seed: int | str) -> World:
    """A world for `next_stage` to begin."""
    if not all(map(len, scenario.rosters.values())):
        raise FogcastError("to be simulated, a scenario needs pieces on both sides")
    return World.empty(tables_of(scenario), seed_from(seed))


def act(world: World, command: Command) -> None:
    """Give the acting unit its order, and go on until another is needed or the game is over."""
    units, queue = world.units, world.queue
    unit = units[queue.pop()]
    if world.tables.real_time:
        world.given.append((unit.profile.column, command))
    else:
        if command.to is not None and not is_pinned(world, unit):
            move(world, unit, command)
        finish(world, unit, command)
    if not queue or units[queue[-1]].hex < 0:
        go_on(world)


def go_on(world: World) -> None:
    """Pass over pieces that were destroyed while they waited, and end the stage if none is left."""
    while world.queue and world.acting.hex < 0:
        world.queue.pop()
    if not world.queue:
        _end_stage(world)
        next_stage(world)


def next_stage(world: World) -> None:
    """Open stages until one has a piece to order. The queue stays empty if the game is over."""
    scenario = world.tables.scenario
    while world.stage < scenario.stages and all(map(_has_pieces, world.sides)):
        world.set_stage(world.stage + 1)
        world.shots, world.elapsed = [], 0
        if arriving := world.awaits_pieces:
            _place_arrivals(world)
        acting = movers(world)
        for unit in acting:
            unit.points, unit.recovering = unit.profile.piece.movement, unit.suppressed
            unit.moved = unit.fired = unit.marching = False
        line_up(world, acting)
        if world.witness:
            world.witness.opened(world.units if arriving else acting)
        if world.queue:
            return


def _has_pieces(units: list[Unit]) -> bool:
    for unit in units:  # noqa: SIM110 (this is several times as fast as `any`)
        if unit.hex != DESTROYED:
            return True
    return False


def movers(world: World) -> list[Unit]:
    """The units in play whose side may move in this stage."""
    acting = []
    for moves, units in zip(world.tables.movers[world.stage], world.sides):
        if moves:
            acting += [unit for unit in units if unit.hex >= 0]
    return acting


def line_up(world: World, acting: list[Unit]) -> None:
    """In random order; but those that can board act before their carriers leave, and passengers after they stop."""
    boarding, riding = [], []
    others: list[int] = []
    luck = world.luck
    for unit in acting:
        if unit.carrier is not None:
            riding.append(unit.profile.column)
        elif unit.profile.carriers and carrier_at_hand(world, unit) is not None:
            boarding.append(unit.profile.column)
        else:
            if luck < 2**24:
                luck = world.roll(TURN, unit)
            luck, place = divmod(luck, len(others) + 1)
            others.insert(place, unit.profile.column)
    world.queue = riding[::-1] + others + boarding[::-1]


def carrier_at_hand(world: World, unit: Unit) -> int | None:
    """The first of its carriers that is on its hex."""
    for carrier in unit.profile.carriers:
        if world.units[carrier].hex == unit.hex:
            return carrier
    return None


def _end_stage(world: World) -> None:
    if world.given:
        _carry_out_together(world)
    recovered = [unit for unit in world.units if unit.recovering]
    for unit in recovered:
        unit.suppressed = unit.recovering = False
    if world.witness:
        world.witness.changed(*recovered, scored=False)


def _carry_out_together(world: World) -> None:
    """In real time every step happens at its own moment, as the piece's points are spent evenly over the stage."""
    timelines = [_timeline(world, world.units[column], command) for column, command in world.given]
    world.given = []
    due = [(0.0, index) for index in range(len(timelines))]
    while due:
        world.elapsed, index = heapq.heappop(due)
        if (moment := next(timelines[index], None)) is not None:
            heapq.heappush(due, (moment, index))


def _timeline(world: World, unit: Unit, command: Command) -> Iterator[float]:
    """Carry out one order, yielding the share of the stage at which each part of it is due."""
    if command.to is None or is_pinned(world, unit):
        unit.begun = None
        if unit.carrier is None and command.board is not None and embark(world, unit, command.board):
            return
    else:
        yield from move_in_real_time(world, unit, command)
    yield 1.0
    finish(world, unit, command)


def _place_arrivals(world: World) -> None:
    due = [unit for unit in world.units if unit.hex == WAITING and unit.profile.piece.arrives <= world.stage]
    for unit in sorted(due, key=_placing_order):
        _place(world, unit)
    world.awaits_pieces = any(unit.hex == WAITING for unit in world.units)


def _placing_order(unit: Unit) -> tuple[bool, bool]:
    """Carriers go before their passengers, and pieces with one start before those with a choice."""
    return bool(unit.profile.carriers), len(unit.profile.piece.starts) != 1


def _place(world: World, unit: Unit) -> None:
    """On a hex of its zone that has room and no enemy. If there is none, it waits for the next stage."""
    scenario, profile = world.tables.scenario, unit.profile
    zone = scenario.rosters[profile.piece.side].zones[profile.place]
    if len(zone) != 1:
        passable = scenario.board.passable(profile.piece.travel)
        if zone:
            zone = tuple(hex for hex in zone if passable[hex])
        elif profile.piece.listed:
            zone = tuple(np.flatnonzero(passable).tolist())
    for carrier in profile.carriers:
        hex = world.units[carrier].hex
        if hex in zone and (len(zone) > 1 or not world.has_room(unit, hex)):
            unit.hex, unit.carrier = hex, carrier
            return
    if len(zone) == 1 and world.stage == 1:  # the scenario's own set-up stands, however crowded
        unit.hex = zone[0]
        return
    enemies = {enemy.hex for enemy in world.sides[1 - profile.side]}
    free = [hex for hex in zone if hex not in enemies and world.has_room(unit, hex)]
    if free:
        unit.hex = free[world.roll(PLACE, unit) % len(free)]
