"""A scenario's map and pieces, as the pages' scripts take them."""

from typing import Any

import numpy as np

from fogcast.board import MISSING
from fogcast.game import Scenario
from fogcast.render import names, style


def _ground(scenario: Scenario) -> dict[str, Any]:
    board = scenario.board
    red, green, blue = np.rint(style.ground_colours(board) * 255).clip(0, 255).astype(int).T
    palette, colour = np.unique(red << 16 | green << 8 | blue, return_inverse=True)
    return {
        "terrains": board.terrains,
        "terrain": board.terrain.tolist(),
        "height": board.height.tolist(),
        "road": board.road.astype(int).tolist(),
        "roads": style.road_links(board).tolist(),
        "palette": [f"#{each:06x}" for each in palette.tolist()],
        "colour": np.where(board.exists, colour, MISSING).tolist(),
        "terrainKey": style.terrain_key(board),
    }


def _geometry(scenario: Scenario) -> dict[str, Any]:
    board = scenario.board
    x, y = board.centres.astype(np.float64).round(3).T.tolist()
    columns, rows = (places.astype(np.float64).round(3).tolist() for places in style.rulers(board))
    # As differences, which repeat and so pack well; 0 where there is no neighbour.
    steps = np.where(board.neighbours >= 0, board.neighbours - np.arange(board.size)[:, None], 0)
    return {
        "rows": board.rows,
        "cols": board.cols,
        "x": x,
        "y": y,
        "corners": style.corners(board).round(4).tolist(),
        "steps": steps.ravel().tolist(),
        "columnRuler": [[place, names.ruler_name(scenario, line)] for line, place in enumerate(columns)],
        "rowRuler": [[place, names.ruler_name(scenario, line)] for line, place in enumerate(rows)],
    }


def _zones(scenario: Scenario) -> list[dict[str, Any]]:
    """Each distinct start zone, and the stage at which its pieces are placed."""
    zones = {
        (side, piece.arrives, zone)
        for side, roster in scenario.rosters.items()
        for piece, zone in zip(roster.pieces, roster.zones)
        if len(zone) > 1
    }
    return [{"side": side, "arrives": arrives, "hexes": zone} for side, arrives, zone in sorted(zones)]


def board_data(scenario: Scenario) -> dict[str, Any]:
    board, is_printed = scenario.board, scenario.numbering == "printed"
    has_numbers = scenario.numbering and not is_printed
    objectives = zip(scenario.objective_hexes, scenario.objectives)
    return {
        **_geometry(scenario),
        **_ground(scenario),
        "names": [names.place_name(scenario, hex) for hex in range(board.size)],
        "printed": is_printed,
        "numbers": scenario.hex_number(board.row, board.col).tolist() if has_numbers else None,
        "objectives": [{"hex": hex, "value": goal.value} for hex, goal in objectives],
        "zones": _zones(scenario),
        "style": {
            "heat": style.HEAT,
            "faintest": style.FAINTEST,
            "sides": style.SIDE_COLOURS,
            "road": style.ROAD,
            "ink": style.INK,
            "truth": style.TRUTH,
        },
    }


def pieces_data(scenario: Scenario) -> list[dict[str, Any]]:
    carriers = {(piece.side, name) for piece in scenario.pieces if piece.listed for name in piece.carriers}
    carrying_kinds = {piece.kind for piece in scenario.pieces if (piece.side, piece.name) in carriers}
    return [
        {
            "column": column,
            "title": names.piece_title(piece),
            "label": label,
            "side": piece.side,
            "kind": piece.kind,
            "travel": piece.travel if piece.movement else "fixed",
            "strength": piece.strength,
            "carries": piece.kind in carrying_kinds,
            "sightClass": scenario.classes.index(piece.seen_as),
            "listed": piece.listed,
            "arrives": piece.arrives,
        }
        for column, (piece, label) in enumerate(zip(scenario.pieces, names.counter_labels(scenario)))
    ]
