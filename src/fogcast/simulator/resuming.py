"""A world in mid-game, from what one side knows and a guess at the rest."""

from collections.abc import Mapping, Sequence

from fogcast.board import Hex
from fogcast.errors import FogcastError, fault, require_within, unknown
from fogcast.game import DESTROYED, SIDES, UNKNOWN, WAITING, Observation, PieceState, Scenario, Side
from fogcast.simulator.turns import carrier_at_hand, line_up, movers, new_world
from fogcast.simulator.world import Unit, World


def known_world(scenario: Scenario, side: Side, observation: Observation, strength: Mapping[str, float]) -> World:
    """All that `observation` tells. Hidden enemies are left WAITING, with their `strength` where that is given."""
    if side not in SIDES:
        raise unknown("side", side, SIDES, "side")
    require_within("stage", observation.stage, 1, scenario.stages)
    world = new_world(scenario, 0)
    world.stage = observation.stage
    if observation.objectives is not None:
        world.holders = [UNKNOWN if holder is None else SIDES.index(holder) for holder in observation.objectives]
    own, enemy = _by_name(world, SIDES.index(side)), _by_name(world, 1 - SIDES.index(side))
    for name, unit in own.items():
        if name not in observation.own and _is_due(world, unit):
            unit.hex = DESTROYED
    for name in observation.destroyed:
        _named(enemy, name).hex = DESTROYED
    for name, left in strength.items():
        _named(enemy, name).strength = max(round(left), 1)
    for units, states in ((own, observation.own), (enemy, observation.seen)):
        for name, state in states.items():
            _describe(scenario, _named(units, name), state, units)
    shots = [(_named(own, hit.shooter), _named(enemy, hit.target), hit.loss) for hit in observation.hits]
    shots += [(_named(enemy, shot.shooter), _named(own, shot.target), 0) for shot in observation.shots]
    for shooter, target, loss in shots:
        shooter.last_shot = world.stage
        target.suppressed |= loss > 0
        world.shots.append((shooter.profile.column, target.profile.column, loss))
    return world


def guessed_world(
    known: World, side: Side, places: Mapping[str, Hex], seed: int, next_up: Sequence[str] | None
) -> World:
    """`known`, with the hidden enemies at `places`. `next_up` are the own pieces yet to get an order, in turn."""
    world, ours = known.copy(), SIDES.index(side)
    world.seed, scenario = seed, world.tables.scenario
    world.set_stage(known.stage)
    enemy = _by_name(world, 1 - ours)
    hidden = [unit for unit in enemy.values() if unit.hex == WAITING]
    for name, place in places.items():
        if _named(enemy, name).hex == WAITING:
            enemy[name].hex = scenario.board.flat(scenario.hex_of(place, name))
    hides_passengers = scenario.vision("game").sight.hides_passengers
    watching = [unit for unit in world.sides[ours] if unit.hex >= 0 and (unit.carrier is None or not hides_passengers)]
    views = [unit.profile.views[unit.hex] for unit in watching]
    for unit in hidden:
        if unit.hex >= 0:
            # Where we watch and yet see nothing, it has concealed itself, unless a carrier can hide it.
            watched = any(view[unit.profile.seen_at + unit.hex] for view in views)
            unit.carrier = carrier_at_hand(world, unit) if hides_passengers or not watched else None
            unit.concealed = watched and unit.carrier is None
        elif _is_due(world, unit):
            unit.hex = DESTROYED
    _line_up_the_rest(world, ours, next_up)
    return world


def _line_up_the_rest(world: World, ours: int, next_up: Sequence[str] | None) -> None:
    acting = movers(world)
    for unit in acting:
        unit.recovering = unit.suppressed
    fresh = [unit for unit in acting if not (unit.moved or unit.fired)]
    line_up(world, [unit for unit in fresh if next_up is None or unit.profile.side != ours])
    own = _by_name(world, ours)
    for name in reversed(dict.fromkeys(next_up or ())):
        if _named(own, name) not in acting:
            raise fault("piece", f"{name!r} cannot act in stage {world.stage}")
        world.queue.append(own[name].profile.column)


def _is_due(world: World, unit: Unit) -> bool:
    """Whether it would be in play, had nothing destroyed it."""
    return unit.profile.piece.listed and unit.profile.piece.arrives <= world.stage


def _by_name(world: World, side: int) -> dict[str, Unit]:
    return {unit.profile.piece.name: unit for unit in world.sides[side]}


def _named(units: dict[str, Unit], name: str) -> Unit:
    if name not in units:
        raise unknown("piece", name, units, "piece")
    return units[name]


def _describe(scenario: Scenario, unit: Unit, state: PieceState, friends: dict[str, Unit]) -> None:
    """What is not known is as for a fresh piece."""
    unit.hex = scenario.board.flat(scenario.hex_of(state.hex, unit.profile.piece.name))
    unit.strength = state.strength or unit.strength
    unit.marching, unit.concealed, unit.suppressed = bool(state.marching), bool(state.concealed), bool(state.suppressed)
    unit.moved, unit.fired = bool(state.moved), bool(state.fired)
    if state.moved and state.points is not None:
        unit.points = state.points
    if state.carrier is not None:
        unit.carrier = _named(friends, state.carrier).profile.column
        if unit.carrier not in unit.profile.carriers:
            raise FogcastError(f"{unit.profile.piece.name!r} cannot ride in {state.carrier!r}", "carrier")
