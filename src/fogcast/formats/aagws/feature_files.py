"""Reading one view from the published sparse files. Only the planes and bits that are right are kept."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from fogcast.errors import FogcastError
from fogcast.files import read_arrays

PLANES, VALUES, PIECES, PIECE_BITS, STAGES = 31, 289, 6, 22, 20
MAX_FRAMES = 5000


@dataclass(frozen=True)
class PublishedView:
    stage: np.ndarray  # [frames] from 1
    hexes: np.ndarray  # [frames, 6] own pieces; -1 when destroyed
    bits: np.ndarray  # [frames, 6, 22] own pieces
    holders: np.ndarray  # [frames, 2] 0 red, 1 blue, -1 nobody
    masks: np.ndarray  # [frames, 2, hexes] bool: where a vehicle, or infantry, would be seen
    result: int  # 1 red, 0 draw, -1 blue


def read_matrix(path: Path, width: int) -> sparse.csc_array:
    if not path.is_file():
        raise FogcastError(f"{path}: missing; a game needs both sides' @S and @G files")
    try:
        parts = read_arrays(path, ("format", "shape", "data", "indices", "indptr"))
        frames, found = parts["shape"]
        if found != width or not 0 < frames <= MAX_FRAMES:
            raise ValueError(f"{frames} x {found} values, where 1 to {MAX_FRAMES} rows of {width} were expected")
        layout = {"csc": sparse.csc_array, "csr": sparse.csr_array}[parts["format"].astype(str).item()]
        matrix = layout((parts["data"], parts["indices"], parts["indptr"]), shape=(frames, found))
        matrix.check_format()
    except FogcastError:
        raise
    except (ValueError, KeyError, TypeError, MemoryError) as error:
        raise FogcastError(f"{path}: not a published feature file: {error}") from None
    return matrix.tocsc()


def read_view(planes_path: Path, values_path: Path, size: int) -> PublishedView:
    planes, values = read_matrix(planes_path, PLANES * size), read_matrix(values_path, VALUES).toarray()
    frames = len(values)
    if planes.shape[0] != frames:
        raise FogcastError(f"{planes_path}: {planes.shape[0]} frames, but its @G file has {frames}")
    stage = values[:, :STAGES].argmax(axis=1) + 1
    if (np.diff(stage) < 0).any():
        raise FogcastError(f"{values_path}, row {np.argmax(np.diff(stage) < 0) + 2}, stage: goes back")
    own = planes[:, size : (1 + PIECES) * size].tocoo()
    hexes = np.full((frames, PIECES), -1)
    hexes[own.row, own.col // size] = own.col % size
    held = values[:, 20:24].reshape(frames, 2, 2)
    return PublishedView(
        stage,
        hexes,
        values[:, 24 : 24 + PIECES * PIECE_BITS].reshape(frames, PIECES, PIECE_BITS).astype(np.int8),
        np.where(held.any(axis=2), held.argmax(axis=2), -1),
        planes[:, 19 * size : 21 * size].astype(bool).toarray(order="C").reshape(frames, 2, size),
        int(np.sign(values[0, -1])),
    )
