"""The platform's `basic.json`: terrain, what each step costs, and how lines of sight are drawn on it."""

from typing import Any, NamedTuple

import numpy as np

from ...board import MAX_SIDE, TERRAINS, Board, Sight
from ...board.grid import Grid
from ...board.movement import STEEPEST
from ...errors import FogcastError, fault
from .fields import Record, as_integer, as_list, as_record, each, integer, optional, within
from .kinds import FLYING, USUAL_RANGES

MAX_COLS = 100  # a hex's number has two digits for its column
# By `cond`: open, woods, town, soft ground, large river, roadblock. A cost is the rule book's divisor of speed.
TERRAIN = ("open", "woods", "town", "soft", "water", "soft")
COST = np.array([1, 2, 3, 4, 4, np.inf])
SMALL_RIVER_COST = 2
# By the kind of road: what a marching vehicle pays, at 40, 60 or 90 km/h in place of 36.
MARCHING = (1.0, 0.9, 0.6, 0.4)
FLIGHT_METRES = 200
AAGWS_COLS = 51


class Map(NamedTuple):
    board: Board
    sight: Sight
    marching: float  # on the map's fastest kind of road


def read_map(content: Record) -> Map:
    if "map_data" not in content and "operators" in content:
        raise FogcastError("this is a scenario, where the map (basic.json) belongs")
    metres_a_step = integer(content, "ele_grade", 1, 10_000)
    with within("map_data"):
        rows = as_list(content.get("map_data"), lambda row: as_list(row, _cell, MAX_COLS), MAX_SIDE)
    if not rows or not rows[0]:
        raise fault("map_data", "it has no hexes")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise fault(f"map_data.{number}", f"{len(row)} hexes, but row 0 has {len(rows[0])}")
    grid = Grid(len(rows), len(rows[0]))
    cells = np.array(rows).reshape(grid.size, -1)
    metres, cond, roads, rivers = cells[:, 0], cells[:, 1], cells[:, 2:8], cells[:, 8:]
    height = (metres - metres.min()) // metres_a_step
    on_road = roads.max(axis=1) > 0
    board = Board(
        grid.rows,
        grid.cols,
        terrain=np.array([TERRAINS.index(name) for name in TERRAIN])[cond],
        height=height,
        road=on_road,
        cost=np.where(on_road & np.isfinite(COST[cond]), 1, COST[cond]),
        foot_cost=np.ones(grid.size),
        step_cost=_step_costs(grid, height, cond, roads > 0, rivers > 0),
    )
    return Map(board, _sight(content, grid, metres_a_step), MARCHING[roads.max()])


def _cell(given: Any) -> list[int]:
    """Elevation, `cond`, six roads and six rivers. Some maps have short keys, and leave out what is all zeros."""
    cell = as_record(given)
    is_short = "elev" not in cell and "e" in cell
    elevation, cond, roads, rivers = ("e", "cd", "rd", "rv") if is_short else ("elev", "cond", "roads", "rivers")
    read_cond = optional if is_short else integer
    return [
        integer(cell, elevation, -10_000, 10_000),
        read_cond(cell, cond, 0, len(COST) - 1) or 0,
        *_sides(cell, roads),
        *_sides(cell, rivers),
    ]


def _sides(cell: Record, key: str) -> list[int]:
    """[6] in the order of the grid's neighbours."""
    given = cell.get(key)
    if given is None or (type(given) is list and given == [0] * 6):
        return [0] * 6
    sides = each(cell, key, lambda side: as_integer(side, 0, len(MARCHING) - 1))
    if len(sides) != 6:
        raise fault(key, f"expected one entry for each of six sides, not {len(sides)}")
    return sides


def _step_costs(grid: Grid, height: np.ndarray, cond: np.ndarray, roads: np.ndarray, rivers: np.ndarray) -> np.ndarray:
    """[hexes, 6] for a vehicle. `roads` and `rivers` are [hexes, 6] bool: on each side of each hex."""
    to = grid.neighbours
    climb = np.abs(height[to] - height[:, None])
    slope = np.where(climb > STEEPEST, np.inf, np.maximum(climb, 1))
    ground = np.maximum(COST[cond[to]], np.where(rivers, SMALL_RIVER_COST, 1))
    return np.where(roads, 1, ground * slope)


def _sight(content: Record, grid: Grid, metres_a_step: int) -> Sight:
    """Maps that name their coordinate system are of a newer make, whose tables follow a line that we draw exactly."""
    is_newer = "coordinate_system" in content
    return Sight(
        ranges=dict(USUAL_RANGES),
        outline="narrow" if is_newer else "slab",
        hides_passengers=True,
        altitude=FLIGHT_METRES / metres_a_step,
        flying=FLYING,
        doubtful_lines=not is_newer,
        # A table of a map that came from AAGWS is blank around the edge.
        blind_rim=(1, 2) if grid.cols == AAGWS_COLS and not is_newer else (0, 0),
    )
