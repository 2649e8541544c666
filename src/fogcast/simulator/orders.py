"""What a piece can be told to do."""

from dataclasses import dataclass

from fogcast.board import Hex
from fogcast.board.reach import ROUNDING
from fogcast.errors import FogcastError
from fogcast.game import Piece, Scenario
from fogcast.game.observe import Observer
from fogcast.simulator.moving import is_pinned
from fogcast.simulator.world import Command, Unit, World


@dataclass(frozen=True)
class Order:
    to: Hex | None = None  # by a cheapest path, as far as movement points go; a passenger dismounts to obey it
    march: bool = False  # a vehicle pays less from road to road, and cannot fire until its next stage
    board: str | None = None  # a carrier on the hex where the move ends
    conceal: bool = False  # if the piece neither moves nor fires
    via: Hex | None = None  # a hex to pass on the way; with `to` where it stands, the piece peeks and goes back


def command_for(world: World, unit: Unit, order: Order | None) -> Command:
    scenario, piece = world.tables.scenario, unit.profile.piece
    if not isinstance(order, Order):
        raise FogcastError(f"{piece.side}'s {piece.name!r} needs an Order, not {type(order).__name__}")
    to = None if order.to is None else _flat(scenario, piece, order.to)
    via = None if order.via is None else _flat(scenario, piece, order.via)
    carrier = unit.profile.carriers[piece.carriers.index(order.board)] if order.board in piece.carriers else None
    return Command(to, bool(order.march) and piece.travel == "vehicle", carrier, bool(order.conceal), via)


def _flat(scenario: Scenario, piece: Piece, place: Hex) -> int:
    board = scenario.board
    if type(place) is tuple and len(place) == 2 and type(place[0]) is type(place[1]) is int:  # the usual case, quickly
        if not board.contains(place):
            raise FogcastError(f"{piece.side}'s {piece.name!r} was ordered to {place}, off the map")
        return place[0] * board.cols + place[1]
    return board.flat(scenario.hex_of(place, f"{piece.side}'s {piece.name!r}"))


def legal_orders(world: World) -> list[Order]:
    """For the acting unit: to stay, hide, board, or go to each hex in reach that has room and no enemy in sight."""
    scenario, unit = world.tables.scenario, world.acting
    piece, board = unit.profile.piece, scenario.board
    orders = [Order()] if unit.carrier is not None else [Order(), Order(conceal=True)]
    lifts = {name: world.units[column].hex for name, column in zip(piece.carriers, unit.profile.carriers)}
    if unit.carrier is None:
        orders += [Order(board=name) for name, hex in lifts.items() if hex == unit.hex]
    if is_pinned(world, unit):
        return orders
    rows = [world.row(each) for each in world.units]
    seen = Observer(scenario, piece.side).observe(world.stage, rows, world.holders, (), None).seen
    taken = {board.flat(enemy.hex) for enemy in seen.values()}
    marched = scenario.reach(piece).of(unit.hex)
    walked = scenario.movement(piece.travel).unhurried.costs_from(unit.hex, scenario.reach(piece).dearest)
    for hex, cost in zip(marched.hexes.tolist(), marched.cost.tolist()):
        if hex in taken or (hex == unit.hex and unit.carrier is None) or not world.has_room(unit, hex):
            continue
        # Marching gives up a shot, so it is offered only where it is needed.
        march = bool(walked[hex] > max(piece.movement, cost) + ROUNDING)
        orders.append(Order(board.unflat(hex), march))
        orders += [Order(board.unflat(hex), march, name) for name, at in lifts.items() if at == hex != unit.hex]
    return orders
