"""A scenario file's terrains: the built-in ones, changed and added to by `[terrain.NAME]` and `costs`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from fogcast.board import TERRAIN_COST, TERRAINS, TRAVELS
from fogcast.board.terrain import COVERING
from fogcast.errors import FogcastError, unknown
from fogcast.formats.words import fold

SYMBOLS = {".": "open", "w": "woods", "t": "town", "s": "soft", "~": "water"}
ROAD_SYMBOLS = {"=": "open", "#": "town"}
MAX_TERRAINS = 100
LEAST_COST = 0.5
MOST_COST = 10**9  # any more is as good as closed, and might overflow


class TerrainTable(BaseModel):
    model_config = ConfigDict(extra="forbid")

    symbol: str | None = None
    cost: Any = None  # a number, or a table by way of travelling
    cover: bool | None = None


@dataclass(frozen=True)
class Terrain:
    costs: dict[str, float]  # by way of travelling
    cover: bool = False


@dataclass(frozen=True)
class Legend:
    terrains: dict[str, Terrain]  # the built-in ones, then the map's own by name, whatever their order in the file
    symbols: dict[str, tuple[str, bool]]  # the terrain, and whether it has a road


class Cell(NamedTuple):
    """One hex of a map."""

    terrain: str
    road: bool = False
    height: int = 0


def read_legend(tables: Mapping[str, TerrainTable], costs: Mapping[str, Any]) -> Legend:
    """Names are kept in lower case."""
    terrains = {name: _built_in(name) for name in TERRAINS}
    for name in sorted({fold(name) for name in (*tables, *costs)} - set(TERRAINS)):
        terrains[name] = Terrain(dict.fromkeys(TRAVELS, 1.0))
    if len(terrains) > MAX_TERRAINS:
        raise FogcastError(f"terrain: more than the limit of {MAX_TERRAINS} terrains")

    prices = [(f"map.costs.{name}", fold(name), cost) for name, cost in costs.items()]
    for name, table in tables.items():
        if table.cost is not None:
            prices.append((f"terrain.{name}.cost", fold(name), table.cost))
        if table.cover is not None:
            terrains[fold(name)] = replace(terrains[fold(name)], cover=table.cover)
    priced: dict[str, str] = {}
    for key, name, cost in prices:
        if priced.setdefault(name, key) != key:
            raise FogcastError(f"{key}: {priced[name]} gives this cost already")
        terrains[name] = replace(terrains[name], costs=terrains[name].costs | _costs(key, name, cost))
    return Legend(terrains, _symbols(tables))


def _built_in(name: str) -> Terrain:
    cost = TERRAIN_COST[name]
    return Terrain({"vehicle": cost, "foot": inf if cost == inf else 1.0, "air": 1.0}, name in COVERING)


def _costs(key: str, name: str, given: Any) -> dict[str, float]:
    """One number is for everything on the ground, but infantry pays 1 on any built-in terrain that it can enter."""
    if isinstance(given, dict):
        for travel in sorted(given.keys() - set(TRAVELS)):
            raise FogcastError(f"{key}: {unknown('way of travelling', travel, TRAVELS)}")
        return {travel: _points(f"{key}.{travel}", cost) for travel, cost in given.items()}
    points = _points(key, given)
    return {"vehicle": points, "foot": 1.0 if name in TERRAINS and points != inf else points}


def _points(key: str, given: Any) -> float:
    try:
        points = float(str(given))
    except ValueError:
        points = 0
    if not points >= LEAST_COST:
        raise FogcastError(f"{key}: must be {LEAST_COST} or more, or inf where it cannot be entered")
    return points if points < MOST_COST else inf


def _symbols(tables: Mapping[str, TerrainTable]) -> dict[str, tuple[str, bool]]:
    """A terrain may take over a built-in symbol."""
    own: dict[str, tuple[str, bool]] = {}
    for name, table in tables.items():
        if table.symbol is None:
            continue
        if len(table.symbol) != 1 or table.symbol.isspace():
            raise FogcastError(f"terrain.{name}.symbol: expected one character, not {table.symbol[:20]!r}")
        if table.symbol in own:
            raise FogcastError(f"terrain.{name}.symbol: {own[table.symbol][0]} has {table.symbol!r} too")
        own[table.symbol] = fold(name), False
    plain = {symbol: (name, False) for symbol, name in SYMBOLS.items()}
    roads = {symbol: (name, True) for symbol, name in ROAD_SYMBOLS.items()}
    return plain | roads | own
