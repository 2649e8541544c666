"""Scenario files that a person can write: TOML, with the map drawn as text or listed in a CSV."""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from fogcast.board import MAX_SIDE, TERRAIN_COST, TERRAINS, Board
from fogcast.errors import FogcastError, unknown
from fogcast.files import read_text
from fogcast.formats.table import read_table
from fogcast.game import SIDES, Scenario
from fogcast.records import SCENARIO_KEYS, scenario_from
from fogcast.validation import invalid

MAX_BYTES = 2 * 2**20
SYMBOLS = {".": "open", "w": "woods", "t": "town", "s": "soft", "~": "water", "=": "open", "#": "town"}
ROAD_SYMBOLS = "=#"
HEIGHTS = "0123456789abcdefghijklmnopqrstuvwxyz"


class MapSpec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    terrain: str | None = None  # drawn
    heights: str | None = None  # drawn
    csv: str | None = None
    costs: dict[str, float] = {}


def read_scenario_file(path: Path) -> Scenario:
    try:
        content = tomllib.loads(read_text(path, MAX_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FogcastError(f"{path}: not valid TOML: {error}") from None
    known = {"map", "sight", "kinds", *SIDES, *SCENARIO_KEYS} - {"pieces", "sights"}
    for key in content.keys() - known:
        raise FogcastError(f"{path}: {unknown('key', key, sorted(known))}")
    if "map" not in content:
        raise FogcastError(f"{path}: no [map] table")
    try:
        board = _board(path, MapSpec.model_validate(content.pop("map")))
    except ValidationError as error:
        raise invalid(error, f"{path}: map") from None
    pieces, places = _pieces(path, content)
    sights = {"game": content.pop("sight", {})}
    try:
        scenario = scenario_from({"name": path.stem, **content, "pieces": pieces, "sights": sights}, board, path)
    except FogcastError as error:
        message = str(error).replace("sights.game", "sight")
        for index, place in enumerate(places):
            message = message.replace(f"pieces.{index}.", f"{place}: ")
        raise FogcastError(message) from None
    for piece, place in zip(scenario.pieces, places):
        if piece.start and piece.travel != "air" and np.isinf(board.cost[board.flat(piece.start)]):
            raise FogcastError(f"{path}: {place}: start {list(piece.start)} is on a hex that it cannot enter")
    return scenario


def _pieces(path: Path, content: dict[str, Any]) -> tuple[list[dict[str, Any]], list[str]]:
    """Take the rosters out of `content`: each piece with its kind's defaults, and how to name it in a message."""
    kinds, pieces, places = content.pop("kinds", {}), [], []
    if not isinstance(kinds, dict) or not all(isinstance(kind, dict) for kind in kinds.values()):
        raise FogcastError(f"{path}: kinds: expected tables such as [kinds.tank]")
    for side in SIDES:
        roster = content.pop(side, None)
        if not roster or not isinstance(roster, list) or not all(isinstance(piece, dict) for piece in roster):
            raise FogcastError(f"{path}: {side}: expected one [[{side}]] table for each piece")
        for number, piece in enumerate(roster, 1):
            places.append(f"{side} piece {number} ({piece.get('name', 'no name')})")
            kind = str(piece.get("kind", piece.get("name")))
            if kinds and "kind" in piece and kind not in kinds:
                raise FogcastError(f"{path}: {places[-1]}: {unknown('kind', kind, kinds)}")
            pieces.append(kinds.get(kind, {}) | piece | {"side": side, "kind": kind})
    return pieces, places


def _drawn(path: Path, key: str, drawing: str, alphabet: str) -> np.ndarray:
    """[rows, cols] of symbols. Spaces are free, so that odd rows can be indented."""
    rows = ["".join(line.lower().split()) for line in drawing.splitlines() if line.strip()]
    if not rows or max(len(rows), len(rows[0])) > MAX_SIDE:
        raise FogcastError(f"{path}: map.{key}: expected 1 to {MAX_SIDE} rows and columns")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise FogcastError(f"{path}: map.{key}, row {number}: {len(row)} hexes, but row 0 has {len(rows[0])}")
        for col, symbol in enumerate(row):
            if symbol not in alphabet:
                raise FogcastError(
                    f"{path}: map.{key}, row {number}, column {col}: unknown symbol {symbol!r}; use one of {alphabet}"
                )
    return np.array([list(row) for row in rows])


def _board(path: Path, spec: MapSpec) -> Board:
    for name, cost in spec.costs.items():
        if name not in TERRAINS:
            raise FogcastError(f"{path}: map.costs: {unknown('terrain', name, TERRAINS)}")
        if not cost >= 0.5:
            raise FogcastError(f"{path}: map.costs.{name}: must be 0.5 or more")
    if spec.csv is not None and spec.terrain is None and spec.heights is None:
        names, height, road = _listed(path.parent / spec.csv)
    elif spec.csv is None and spec.terrain is not None:
        symbols = _drawn(path, "terrain", spec.terrain, "".join(SYMBOLS))
        names, road = np.vectorize(SYMBOLS.get, [object])(symbols), np.isin(symbols, list(ROAD_SYMBOLS))
        height = np.zeros(symbols.shape)
        if spec.heights is not None:
            height = np.vectorize(HEIGHTS.index)(_drawn(path, "heights", spec.heights, HEIGHTS))
            if height.shape != symbols.shape:
                raise FogcastError(
                    "{}: map.heights is {} x {}, but map.terrain is {} x {}".format(path, *height.shape, *symbols.shape)
                )
    else:
        raise FogcastError(f"{path}: map: give either `terrain` (and `heights`) or `csv`")
    costs = np.where(road, 1, np.vectorize((TERRAIN_COST | spec.costs).get, [float])(names))
    return Board(
        names.shape[0], names.shape[1], np.vectorize(TERRAINS.index)(names), height - height.min(), road, costs
    )


def _listed(path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Terrain names, heights and roads, each [rows, cols], from a CSV with one row a hex."""
    table = read_table(path, {"row": int, "col|column": int, "terrain": str}, {"height": int, "road": bool})
    cells: dict[tuple[int, int], tuple[str, int, bool]] = {}
    for line, row, col, terrain, height, road in table.iter_rows():
        if not (0 <= row < MAX_SIDE and 0 <= col < MAX_SIDE) or (row, col) in cells:
            raise FogcastError(
                f"{path}, row {line}, row and col: ({row}, {col}) is listed twice, or outside 0 to {MAX_SIDE - 1}"
            )
        if terrain.lower() not in TERRAINS:
            raise FogcastError(f"{path}, row {line}, terrain: {unknown('terrain', terrain, TERRAINS)}")
        if abs(height or 0) > 10_000:
            raise FogcastError(f"{path}, row {line}, height: expected steps from -10000 to 10000")
        cells[row, col] = terrain.lower(), height or 0, bool(road)
    shape = (max((row for row, _ in cells), default=0) + 1, max((col for _, col in cells), default=0) + 1)
    for place in np.ndindex(shape):
        if place not in cells:
            raise FogcastError(f"{path}: no row for hex {place}; rows and columns count from 0")
    names, heights, roads = (
        np.array(values).reshape(shape) for values in zip(*(cells[place] for place in sorted(cells)))
    )
    return names, heights, roads
