"""Random maps: hills, a river, woods, towns, and roads between the places that matter."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from fogcast.board import MISSING, TERRAIN_COST, TERRAINS, Board
from fogcast.board.grid import Grid

OPEN, WOODS, TOWN, SOFT, WATER = map(TERRAINS.index, ("open", "woods", "town", "soft", "water"))
WAVES = 24
MOST_LINKED = 30  # villages that get roads
ROADWORKS = np.array([1, 2, 0.8, 3, 9])  # how loath a road is to cross each terrain


def smooth_noise(grid: Grid, wavelength: float, rng: np.random.Generator) -> np.ndarray:
    """[hexes] with a mean near 0 and a deviation near 1, in patches about half of `wavelength` across."""
    waves = rng.standard_normal((2, WAVES)) * 4.5 / wavelength
    phases = grid.centres @ waves + rng.uniform(0, 2 * np.pi, WAVES)
    return np.cos(phases.astype(np.float32)).sum(axis=1) * (2 / WAVES) ** 0.5


def nearest_hex(grid: Grid, point: np.ndarray) -> int:
    """To a point in the coordinates of `Grid.centres`."""
    return int(np.linalg.norm(grid.centres - point, axis=1).argmin())


def _neighbourhood(grid: Grid) -> csr_matrix:
    """[from, to] for neighbouring hexes."""
    origin, direction = np.nonzero(grid.neighbours >= 0)
    return csr_matrix((np.ones(len(origin)), (origin, grid.neighbours[origin, direction])), shape=(grid.size,) * 2)


def _cheapest_line(graph: csr_matrix, cost: np.ndarray, start: int, end: int) -> list[int]:
    """The hexes of the cheapest path, for `cost` [hexes] to enter each."""
    graph.data[:] = cost[graph.indices]
    previous = dijkstra(graph, indices=start, return_predecessors=True)[1]
    line = [end]
    while line[-1] != start:
        line.append(int(previous[line[-1]]))
    return line


def _river(grid: Grid, ground: np.ndarray, rng: np.random.Generator) -> list[int]:
    """From one edge to the opposite one, winding through the low ground."""
    across = rng.integers(2)
    ends = rng.uniform(0.15, 0.85, (2, 2))
    ends[:, across] = 0, 1
    source, mouth = (nearest_hex(grid, end * grid.centres.max(axis=0)) for end in ends)
    return _cheapest_line(_neighbourhood(grid), np.exp(0.7 * ground + smooth_noise(grid, 7, rng)), source, mouth)


def _highest(values: np.ndarray, share: float) -> np.ndarray:
    """[hexes] bool"""
    return values > np.quantile(values, 1 - share)


def _landscape(grid: Grid, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Terrain and height, each [hexes], before anything is built."""
    ground = smooth_noise(grid, rng.uniform(18, 45), rng) + rng.uniform(0.1, 0.6) * smooth_noise(grid, 9, rng)
    terrain = np.full(grid.size, OPEN)
    growth = smooth_noise(grid, rng.uniform(6, 18), rng) + 0.5 * smooth_noise(grid, 4, rng) + 0.2 * ground
    terrain[_highest(growth, rng.uniform(0, 0.55) ** 2)] = WOODS
    for _ in range(rng.choice(3, p=(0.4, 0.45, 0.15))):
        river = _river(grid, ground, rng)
        from_river = grid.distances_from(np.array(river)).min(axis=0)
        ground = ground - (ground - ground.min()) * 0.7 * np.exp(-from_river / 4)
        terrain[(from_river == 1) & (smooth_noise(grid, 9, rng) > 0.6)] = SOFT
        terrain[river] = WATER if rng.random() < 0.65 else SOFT
    if rng.random() < 0.25:
        terrain[_highest(-ground, 0.04)] = SOFT
        terrain[_highest(-ground, 0.02)] = WATER
    steps = rng.choice([0, 0.8, 1.5, 2.5, 4], p=(0.1, 0.2, 0.25, 0.25, 0.2))
    return terrain, np.round((ground - ground.min()) * steps).astype(int)


def _build_roads(
    grid: Grid, terrain: np.ndarray, height: np.ndarray, links: Sequence[tuple[int, int]], rng: np.random.Generator
) -> np.ndarray:
    """[hexes] bool. Later roads join earlier ones where that saves work."""
    slope = np.abs(height[grid.neighbours] - height[:, None]).mean(axis=1, where=grid.neighbours >= 0)
    effort = (ROADWORKS[terrain] + slope) * np.exp(0.35 * smooth_noise(grid, 8, rng))
    road, graph = np.zeros(grid.size, bool), _neighbourhood(grid)
    for start, end in links:
        road[_cheapest_line(graph, np.where(road, 0.65, effort), start, end)] = True
    return road


def random_board(grid: Grid, bases: Sequence[int], objectives: Sequence[int], rng: np.random.Generator) -> Board:
    """A map on which vehicles can get from both `bases` to all the `objectives`, mostly by road."""
    terrain, height = _landscape(grid, rng)
    villages = rng.integers(
        grid.size, size=1 + rng.poisson(grid.size / np.exp(rng.uniform(np.log(70), np.log(600))))
    ).tolist()
    towns = villages + [hex for hex in objectives if rng.random() < 0.6]
    sprawl = 0.7 * smooth_noise(grid, 4, rng)
    for town in towns:
        built_up = grid.distances_from(town) + sprawl < rng.uniform(0.6, 2.6)
        terrain[built_up & (terrain != WATER)] = TOWN

    # Farms and copses, a hex each.
    scattered = (terrain == OPEN) & (rng.random(grid.size) < rng.uniform(0, 0.2) ** 2)
    terrain[scattered] = rng.choice([WOODS, TOWN])

    links = [(bases[0], objectives[0]), (bases[1], objectives[0])]
    links += [(base, rng.choice(objectives)) for base in bases]
    linked = [*bases, objectives[0]]
    meshed = rng.integers(2, 5)  # one more than the most roads that a place adds
    for place in (*objectives[1:], *villages[:MOST_LINKED]):
        nearest = np.argsort(grid.distance(place, linked), kind="stable")
        links += [(place, linked[index]) for index in nearest[: rng.integers(1, meshed)]]
        linked.append(place)
    road = _build_roads(grid, terrain, height, links, rng)
    terrain[road & (terrain != TOWN)] = OPEN  # bridges, causeways and cuttings
    needed = road.copy()
    if rng.random() < 0.08:  # a country with tracks only
        road[:] = False

    costs = np.array(list(TERRAIN_COST.values()))
    if rng.random() < 0.3:
        costs[[WOODS, TOWN, SOFT]] = rng.integers(2, 5), rng.integers(1, 4), rng.integers(2, 5)
    cost = np.where(road, 1, costs[terrain])
    foot_cost = np.where(terrain == WATER, np.inf, np.minimum(cost, 2 if rng.random() < 0.2 else 1))
    if rng.random() < 0.1:
        from_middle = np.abs(grid.centres / grid.centres.max(axis=0) - 0.5)
        outside = np.linalg.norm(from_middle, axis=1) + 0.03 * smooth_noise(grid, 12, rng) > 0.58
        terrain[outside & ~needed] = MISSING
    return Board(
        grid.rows, grid.cols, terrain, height - height.min(), road, cost, foot_cost=foot_cost, layout=grid.layout
    )
