"""Finding hidden enemies: where to fire blind, and where to go and look."""

from typing import TYPE_CHECKING

import numpy as np

from ..board import ALWAYS, UNLESS_CONCEALED, Board
from ..board.reach import ROUNDING
from ..game import Piece
from .knowledge import MISS
from .lookouts import CERTAIN, lines_from
from .piece import likeliest, listed
from .presence import TINY

if TYPE_CHECKING:
    from .belief import Belief


def sums_within(board: Board, values: np.ndarray, radius: int) -> np.ndarray:
    """[hexes] the sum of `values` [hexes] over the hexes within `radius` of each."""
    if radius == 0:
        return values
    # In axial coordinates a disc is one run of hexes on each line, and a run is a difference of running totals.
    lines, q = int(board.line[-1]) + 1, board.q - board.q.min()
    radius, width = min(radius, board.rows + board.cols), int(q.max()) + 1
    held = np.zeros((lines, width + 2 * radius + 1))
    held[board.line, q + radius + 1] = values
    np.cumsum(held, axis=1, out=held)
    sums = np.zeros((lines, width))
    for offset in range(-min(radius, lines - 1), min(radius, lines - 1) + 1):
        first, stop = max(0, -offset), 2 * radius + 1 - max(0, offset)  # the run on the line `offset` further on
        source = held[max(offset, 0) : lines + min(offset, 0)]
        run = source[:, stop : stop + width] - source[:, first : first + width]
        sums[max(-offset, 0) : lines - max(offset, 0)] += run
    return sums[board.line, q]


def targets(belief: "Belief", count: int, radius: int) -> list[tuple[int, int, float]]:
    board = belief.scenario.board
    hidden = [piece for piece in belief.presence.in_play if piece not in belief.seen]
    chances = belief.presence.chance_within(hidden, lambda values: sums_within(board, values, radius))
    chances = (chances * board.exists).astype(np.float32)  # rounded, so that equal chances tie
    hexes = likeliest(chances, count)
    return listed(board, hexes, chances[hexes])


def scouting(belief: "Belief", scout: Piece, count: int) -> list[tuple[int, int, float]]:
    scenario = belief.scenario
    hexes, costs = _destinations(belief, scout)
    found = np.zeros(len(hexes))
    for seen_as, finds in _findable(belief).items():
        lines = lines_from(scenario, belief.sight, scout, seen_as, hexes)
        found += lines.totals(finds.ravel().take(2 * lines.ends + (lines.codes & CERTAIN)))
    found = np.where(found > TINY, found, 0).astype(np.float32)
    best = np.lexsort((costs, -found))[: max(count, 0)]  # among equals, the nearer
    return listed(scenario.board, hexes[best], found[best])


def _destinations(belief: "Belief", scout: Piece) -> tuple[np.ndarray, np.ndarray]:
    """The flat hexes on which `scout` could end its move, and the cost of each."""
    scenario, observation = belief.scenario, belief.observation
    state = observation.own[scout.name]
    here = scenario.board.flat(state.hex)
    reach = scenario.reach(scout).of(here)
    closed = belief.occupied()
    if scenario.stacking is not None:
        others = [each.hex for name, each in observation.own.items() if name != scout.name and each.carrier is None]
        closed += [scenario.board.flat(place) for place in others if others.count(place) >= scenario.stacking]
    can_end = ~np.isin(reach.hexes, closed) | (reach.hexes == here)
    is_moving_now = not belief.forecast and scenario.moves(belief.side, observation.stage)
    if is_moving_now and state.points is not None and scenario.ticks_per_stage is None:
        can_end &= reach.cost <= state.points + ROUNDING
    return reach.hexes[can_end], reach.cost[can_end]


def _findable(belief: "Belief") -> dict[str, np.ndarray]:
    """Sight class -> [hexes, 2] the hidden enemies on each hex that a fair look, or a certain one, would find."""
    presence = belief.presence
    hides_passengers = belief.scenario.vision(belief.sight).sight.hides_passengers
    still_missed = MISS[[UNLESS_CONCEALED, ALWAYS], None]
    finds: dict[str, np.ndarray] = {}
    for piece in presence.in_play:
        if piece not in belief.seen:
            there = (presence.alone(piece) if hides_passengers else presence.free[piece]) * presence.unclaimed[piece]
            # A piece on a hex that we watch already is concealed there, and only a better look finds it.
            missed = np.where(belief.unseen[piece] > 0, belief.unseen[piece], 1)
            seen_as = belief.roster.pieces[piece].seen_as
            finds[seen_as] = finds.get(seen_as, 0) + (there * np.maximum(1 - still_missed / missed, 0)).T
    return finds
