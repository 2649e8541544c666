"""Reading one view from the published sparse files. Only the planes and bits that are right are kept."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fogcast.errors import FogcastError
from fogcast.formats.aagws.sparse_files import Entries, read_columns
from fogcast.game import DESTROYED

PLANES, VALUES, PIECES, PIECE_BITS, STAGES = 31, 289, 6, 22, 20
OWN_PLANES, MASK_PLANES = range(1, 7), range(19, 21)
OBJECTIVE_VALUES, OWN_VALUES = slice(20, 24), slice(24, 24 + PIECES * PIECE_BITS)
ALIVE_BIT = 0
MAX_FRAMES = 5000


@dataclass(frozen=True)
class PublishedView:
    stage: np.ndarray  # [frames] from 1
    hexes: np.ndarray  # [frames, 6] own pieces, or DESTROYED
    bits: np.ndarray  # [frames, 6, 22] own pieces
    holders: np.ndarray  # [frames, 2] 0 red, 1 blue, -1 nobody
    masks: np.ndarray  # [frames, 2, hexes] bool: where a vehicle, or infantry, would be seen
    result: int  # 1 red, 0 draw, -1 blue


def read_view(planes_path: Path, values_path: Path, size: int) -> PublishedView:
    """`size` is the number of hexes."""
    for path in (planes_path, values_path):
        if not path.is_file():
            raise FogcastError(f"{path}: missing; a game needs both sides' @S and @G files")
    run = range(OWN_PLANES.start * size, MASK_PLANES.stop * size)
    planes = read_columns(planes_path, PLANES * size, MAX_FRAMES, run)
    entries = read_columns(values_path, VALUES, MAX_FRAMES, range(VALUES))
    frames = entries.rows
    if planes.rows != frames:
        raise FogcastError(f"{planes_path}: {planes.rows} frames, but its @G file has {frames}")
    values = np.zeros((frames, VALUES), np.int8)
    values[entries.row, entries.column] = np.sign(entries.value)

    stage = _stages(values_path, values[:, :STAGES])
    bits = values[:, OWN_VALUES].reshape(frames, PIECES, PIECE_BITS)
    hexes = _own_hexes(planes_path, planes, size, bits[..., ALIVE_BIT] != 0)
    held = values[:, OBJECTIVE_VALUES].reshape(frames, 2, 2)
    holders = np.where(held.any(axis=2), held.argmax(axis=2), -1)
    return PublishedView(stage, hexes, bits, holders, _masks(planes, size), int(values[0, -1]))


def _masks(planes: Entries, size: int) -> np.ndarray:
    """[frames, 2, hexes]"""
    first, width = (MASK_PLANES.start - OWN_PLANES.start) * size, len(MASK_PLANES) * size
    places = planes.row.astype(np.intp) * width + (planes.column - first)
    masks = np.zeros(planes.rows * width, bool)
    masks[places[planes.column >= first]] = True
    return masks.reshape(planes.rows, len(MASK_PLANES), size)


def _stages(path: Path, flags: np.ndarray) -> np.ndarray:
    """[frames] from [frames, STAGES]."""
    if (unclear := np.count_nonzero(flags, axis=1) != 1).any():
        raise FogcastError(f"{path}, row {unclear.argmax() + 1}, stage: expected one; are the file's values missing?")
    stage = flags.argmax(axis=1) + 1
    if (goes_back := np.diff(stage) < 0).any():
        raise FogcastError(f"{path}, row {goes_back.argmax() + 2}, stage: goes back")
    return stage


def _own_hexes(path: Path, planes: Entries, size: int, alive: np.ndarray) -> np.ndarray:
    """[frames, 6]. An empty plane is a death only where the @G file's `alive` [frames, 6] says so too."""
    own = planes.column < PIECES * size
    frame, (piece, hex) = planes.row[own].astype(np.intp), np.divmod(planes.column[own], size)
    marked = np.bincount(frame * PIECES + piece, minlength=alive.size).reshape(alive.shape)
    if (faulty := marked != alive).any():
        row, which = np.argwhere(faulty)[0]
        raise FogcastError(
            f"{path}, row {row + 1}, plane {which + 1}: the piece is on {marked[row, which]} hexes, but the @G file "
            f"has it {'alive' if alive[row, which] else 'destroyed'}; are the file's values missing?"
        )
    if not alive[0].any():
        raise FogcastError(f"{path}, row 1: the side begins with no piece; are the file's values missing?")
    hexes = np.full(alive.shape, DESTROYED)
    hexes[frame, piece] = hex
    return hexes
