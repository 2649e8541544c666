"""What a piece can be told to do."""

from dataclasses import dataclass

from fogcast.board import Hex
from fogcast.errors import FogcastError
from fogcast.simulator.world import Command, Unit, World


@dataclass(frozen=True)
class Order:
    to: Hex | None = None  # by a cheapest path, as far as movement points go; a passenger dismounts to obey it
    march: bool = False  # a vehicle pays less from road to road, and cannot fire until its next stage
    board: str | None = None  # a carrier on the hex where the move ends
    conceal: bool = False  # if the piece neither moves nor fires
    via: Hex | None = None  # a hex to pass on the way; with `to` where it stands, the piece peeks and goes back


def command_for(world: World, unit: Unit, order: Order) -> Command:
    scenario, piece = world.tables.scenario, unit.profile.piece
    if not isinstance(order, Order):
        raise FogcastError(f"{piece.side}'s {piece.name!r} needs an Order, not {type(order).__name__}")
    flat: list[int | None] = []
    for place in (order.to, order.via):
        if place is not None and not scenario.board.contains(place):
            raise FogcastError(f"{piece.side}'s {piece.name!r} was ordered to {place}, off the map")
        flat.append(None if place is None else scenario.board.flat(place))
    carrier = unit.profile.carriers[piece.carriers.index(order.board)] if order.board in piece.carriers else None
    return Command(flat[0], bool(order.march) and piece.travel == "vehicle", carrier, bool(order.conceal), flat[1])
