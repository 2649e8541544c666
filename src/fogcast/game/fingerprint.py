"""A digest that is equal where counts, and a model tuned on one scenario, fit another."""

import hashlib
import json
from typing import TYPE_CHECKING, Any

import numpy as np

from ..board import TERRAINS, Board
from ..board.terrain import OPTIONAL_ARRAYS
from .pieces import SIDES, Roster

if TYPE_CHECKING:
    from .scenario import Scenario

USUAL_MARCHING = 0.5


def fingerprint(scenario: "Scenario") -> str:
    """Sight, weapons, names, scores and unlisted pieces take no part.

    Saved models hold this digest, so a rule counts in it only where it departs from its default.
    """
    board = scenario.board
    listed = [piece for piece in scenario.pieces if piece.listed]
    rosters = [Roster.of(side, listed, board, scenario.classes) for side in SIDES]
    facts = [
        board.rows,
        board.cols,
        scenario.objective_hexes,
        [_roster_facts(roster) for roster in rosters],
        [[scenario.moves(side, stage) for side in SIDES] for stage in range(1, scenario.stages + 1)],
        scenario.ticks_per_stage,
        scenario.slopes,
    ]
    departures = {
        "layout": board.layout != "odd-r" and board.layout,
        "terrains": list(board.terrains[len(TERRAINS) :]),
        "marching": scenario.marching != USUAL_MARCHING and float(scenario.marching),
        "stacking": scenario.stacking,
        "arrivals": any(piece.arrives > 1 for piece in listed) and [piece.arrives for piece in listed],
        "zones": [zone for roster in rosters for zone in roster.zones if len(zone) > 1],
    }
    facts += [[name, value] for name, value in departures.items() if value]
    return hashlib.sha256(json.dumps(facts).encode() + _board_bytes(board)).hexdigest()[:16]


def _roster_facts(roster: Roster) -> list[Any]:
    abilities = [(piece.travel, float(piece.movement), piece.strength) for piece in roster.pieces]
    return [roster.start.tolist(), roster.kind.tolist(), roster.carriers, *abilities]


def _board_bytes(board: Board) -> bytes:
    arrays = [board.terrain, board.height, board.road, board.cost]
    for name in OPTIONAL_ARRAYS:
        if not np.array_equal(getattr(board, name), board.usual(name)):
            arrays.append(getattr(board, name))
    if board.step_cost is not None:
        arrays.append(board.step_cost)
    return b"".join(array.tobytes() for array in arrays)
