"""AAGWS maps, and the scenario of the published games."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fogcast.board import MAX_SIDE, TERRAINS, Board, Hex, Sight
from fogcast.errors import FogcastError
from fogcast.formats.table import read_rows, read_table
from fogcast.game import Objective, Piece, Scenario, Side
from fogcast.game.numbering import numbered_hex

PAPERS_MAP, PAPERS_SIZE = 83, (66, 51)
WOODS = 52  # in GridID
SIGHTS = {
    "game": Sight(outline="brick"),
    "published": Sight(
        outline="brick", halved_by_cover_at="observer", concealment_halves=False, window=(-10, 9), blind_rows=6
    ),
}
# For each kind, in the order tank, ifv, infantry: the two starts, movement points and value.
ROSTER: dict[Side, list[tuple[str, tuple[Hex, Hex], int, int]]] = {
    "red": [
        ("tank", ((17, 7), (19, 7)), 6, 9),
        ("ifv", ((18, 7), (18, 8)), 6, 6),
        ("infantry", ((18, 7), (18, 8)), 3, 4),
    ],
    "blue": [
        ("tank", ((15, 40), (17, 40)), 6, 10),
        ("ifv", ((16, 40), (16, 41)), 7, 8),
        ("infantry", ((16, 40), (16, 41)), 3, 4),
    ],
}
OBJECTIVES = (Objective(hex=(16, 24), value=80), Objective(hex=(21, 24), value=50))


def position_to_hex(position: Any) -> Any:
    """(row, col) of the platform's number, or of an array of them."""
    return numbered_hex("aagws", position)


def read_board(path: Path) -> Board:
    columns = dict.fromkeys(("MapID", "Cond", "ObjStep", "GridID", "GridType", "GroundID"), int)
    table = read_table(path, columns, {"RoomID": int}).unique(list(columns), maintain_order=True)
    if table.is_empty():
        raise FogcastError(f"{path}: the map has no hexes")
    row, col = position_to_hex(table["MapID"].to_numpy())
    if (faulty := (row < 0) | (row >= MAX_SIDE) | (col >= MAX_SIDE) | table["MapID"].is_duplicated().to_numpy()).any():
        raise FogcastError(
            f"{path}, row {table['line'][int(faulty.argmax())]}, MapID: "
            f"listed twice, or past the limit of {MAX_SIDE} x {MAX_SIDE} hexes"
        )
    rows, cols = int(row.max()) + 1, int(col.max()) + 1
    if table["RoomID"][0] == PAPERS_MAP and rows >= PAPERS_SIZE[0] and cols >= PAPERS_SIZE[1]:
        rows, cols = PAPERS_SIZE
    inside = (row < rows) & (col < cols)
    flat, table = (row * cols + col)[inside], table.filter(pl.Series(inside))
    # Odd rows may lack their last hex; any other hole means that the file is incomplete.
    absent = np.setdiff1d(np.arange(rows * cols), flat)
    if len(holes := absent[(absent % cols < cols - 1) | (absent // cols % 2 == 0)]):
        raise FogcastError(f"{path}: no row for hex {divmod(int(holes[0]), cols)}; is the file cut short?")
    cond, cost, grid, kind, ground = (table[name].to_numpy() for name in list(columns)[1:])
    step = max(int(np.gcd.reduce(ground - ground.min())), 1)
    names = np.select(
        [(kind == 3) & (grid == WOODS), (cond == 7) | (kind == 3), kind == 1], ["woods", "town", "soft"], "open"
    )

    def laid_out(values: Any, fill: float) -> np.ndarray:
        result = np.full(rows * cols, float(fill))
        result[flat] = values
        return result

    terrain = laid_out([TERRAINS.index(name) for name in names], TERRAINS.index("water"))
    height = laid_out((ground - ground.min()) // step, 0)
    return Board(rows, cols, terrain, height, laid_out(kind == 2, 0), laid_out(np.maximum(cost, 1), np.inf))


def make_piece(
    side: Side, kind: str, number: int, start: Hex, movement: int, value: float, ifvs: int = 2, strength: int = 3
) -> Piece:
    piece = Piece(
        name=f"{kind}{number}", side=side, kind=kind, start=start, movement=movement, value=value, strength=strength
    )
    if kind != "infantry":
        return piece
    carriers = tuple(f"ifv{n}" for n in sorted(range(1, ifvs + 1), key=lambda n: n != number))
    return replace(piece, seen_as="infantry", travel="foot", carriers=carriers)


def make_scenario(
    board: Board, pieces: Sequence[Piece] | None = None, objectives: Sequence[Objective] = OBJECTIVES
) -> Scenario:
    """With no pieces given, the scenario of the two papers."""
    if pieces is None:
        pieces = [
            make_piece(side, kind, number, start, movement, value)
            for side, kinds in ROSTER.items()
            for kind, starts, movement, value in kinds
            for number, start in enumerate(starts, 1)
        ]
    sights = SIGHTS if (board.rows, board.cols) == PAPERS_SIZE else {"game": SIGHTS["game"]}
    return Scenario(
        name="AAGWS", board=board, pieces=tuple(pieces), objectives=tuple(objectives), sights=sights, warm_up=9,
        numbering="aagws",
    )  # fmt: skip


def read_sight_table(path: Path, board: Board) -> dict[int, np.ndarray]:
    """`LOS.csv` as observer -> [vehicle and infantry, hexes] bool."""
    rows = read_rows(path, {"bop_type": int, "grid_pos": int})
    header = next(rows)[1]
    keys = [header.index("boptype"), header.index("gridpos")]
    flags = slice(max(keys) + 1, max(keys) + 1 + board.size)
    if len(header) < flags.stop:
        raise FogcastError(f"{path}: {len(header) - flags.start} flags a row, but the map has {board.size} hexes")
    masks = {}
    for line, row in rows:
        try:
            kind, place = (int(float(row[key])) for key in keys)
            masks[place, kind] = np.asarray_chkfinite(row[flags], np.float32) > 0
        except (ValueError, OverflowError) as error:
            raise FogcastError(f"{path}, row {line}: expected numbers ({error})") from None
    numbered = any(place >= board.size for place, _ in masks)  # as the platform does, rather than flat
    table = {}
    for place, kind in masks:
        hex = position_to_hex(place) if numbered else board.unflat(place)
        if kind == 2 and (place, 1) in masks and board.contains(hex):
            table[board.flat(hex)] = np.stack([masks[place, 2], masks[place, 1]])
    return table
