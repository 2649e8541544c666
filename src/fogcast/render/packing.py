"""Making a page's data small."""

import base64
import itertools
import zlib

import numpy as np


def packed(data: bytes) -> str:
    """Deflated, in base64, so that no name in it can close a tag."""
    return base64.b64encode(zlib.compress(data, 3)).decode()


def tracks(*fields: np.ndarray) -> list[list[list[int]]]:
    """From whole numbers [stops, pieces]: for each piece, rows of a stop and the fields' values, as they change."""
    changed = np.zeros(fields[0].shape, bool)
    changed[0] = True
    for field in fields:
        changed[1:] |= field[1:] != field[:-1]
    pieces, stops = np.nonzero(changed.T)
    rows = np.column_stack([stops, *(field[stops, pieces] for field in fields)]).tolist()
    ends = np.searchsorted(pieces, np.arange(len(changed.T) + 1)).tolist()
    return [rows[first:last] for first, last in itertools.pairwise(ends)]


class Blocks:
    """Runs of 16-bit words, each distinct one kept once."""

    def __init__(self) -> None:
        self._offsets: dict[bytes, int] = {}
        self._size = 0

    def add(self, block: bytes) -> int:
        """Returns its offset, in bytes."""
        block += b"\0" * (len(block) % 2)
        if block not in self._offsets:
            self._offsets[block] = self._size
            self._size += len(block)
        return self._offsets[block]

    def add_values(self, hexes: np.ndarray, *values: np.ndarray) -> int:
        """The last place in `hexes`, which ascend; the gaps between them; and each array of `values` for them."""
        gaps = hexes.copy()
        gaps[1:] -= hexes[:-1]
        return self.add(np.concatenate([[len(hexes) - 1], gaps, *values]).astype("<u2").tobytes())

    def packed(self) -> str:
        return packed(b"".join(self._offsets))
