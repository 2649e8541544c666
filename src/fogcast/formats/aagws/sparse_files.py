"""SciPy's sparse `.npz` files, a run of columns at a time.

The published planes unpack to 15 GB, nearly all of it the terrain, repeated in every frame. So each array streams
through a small buffer, which checks its sum, and only the part that is wanted is kept.
"""

import io
import struct
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from zlib_ng import zlib_ng  # four times as fast as zlib on these files

from fogcast.errors import FogcastError
from fogcast.files import open_zip, read_bytes

CHUNK = 2**17  # bytes; it stays in the processor's cache
ZLIB_ERROR: Any = zlib_ng.error  # its stubs call it an instance
LOCAL_HEADER = struct.Struct("<26xHH")  # of a zip's member: it ends with the lengths of the name and of the extras


class Entries(NamedTuple):
    """The values that are not zero."""

    rows: int  # of the matrix
    row: np.ndarray  # [entries]
    column: np.ndarray  # [entries] from the first of the run
    value: np.ndarray  # [entries]


def read_columns(path: Path, width: int, most_rows: int, run: range) -> Entries:
    """The columns in `run` of a matrix that must be `width` wide."""
    content = read_bytes(path)
    try:
        with open_zip(path) as archive:
            return _entries(_Arrays(archive, content), width, most_rows, run)
    except FogcastError:
        raise
    except (ZLIB_ERROR, struct.error) as error:
        raise FogcastError(f"{path}: damaged or cut short ({error})") from None
    except (ValueError, KeyError, TypeError) as error:
        raise FogcastError(f"{path}: not a published feature file: {error}") from None


def _entries(arrays: "_Arrays", width: int, most_rows: int, run: range) -> Entries:
    layout = arrays.read("format").astype(str).item()
    rows, found = arrays.read("shape").tolist()
    if found != width or not 0 < rows <= most_rows:
        raise ValueError(f"{rows} x {found} values, where 1 to {most_rows} rows of {width} were expected")
    if layout not in ("csc", "csr"):
        raise ValueError(f"its layout is {layout!r}, not csc or csr")
    # The entries of line i (a column in csc, a row in csr) are those from bounds[i] to bounds[i + 1].
    lines = run if layout == "csc" else range(rows)
    bounds = arrays.read("indptr", lines.start, lines.stop + 1)
    counts = np.diff(bounds)
    if bounds[0] < 0 or counts.min() < 0:
        raise ValueError("its `indptr` goes back")
    across, value = (arrays.read(name, int(bounds[0]), int(bounds[-1])) for name in ("indices", "data"))
    if across.dtype.kind not in "iu" or ((across < 0) | (across >= (rows if layout == "csc" else width))).any():
        raise ValueError("its `indices` lie outside the matrix")
    used = np.flatnonzero(counts > 0)
    line = used.repeat(counts[used])
    if not np.isfinite(value).all():
        raise ValueError("a value is missing (NaN) or infinite")
    if layout == "csc" and value.all():
        return Entries(int(rows), across, line, value)
    row, column = (across, line) if layout == "csc" else (line, across.astype(np.intp) - run.start)
    kept = (value != 0) & (column >= 0) & (column < len(run))
    return Entries(int(rows), row[kept], column[kept], value[kept])


class _Arrays:
    def __init__(self, archive: zipfile.ZipFile, content: bytes) -> None:
        self.archive, self.content = archive, content

    def read(self, name: str, start: int = 0, stop: int | None = None) -> np.ndarray:
        """A slice of an array, flattened."""
        chunks = self._chunks(self.archive.getinfo(f"{name}.npy"))
        first = next(chunks, b"")
        try:
            dtype, offset = _header(first[: first.find(b"\n", 10) + 1])
        except Exception:
            list(map(len, chunks))  # to the end, since a failed checksum is the better reason
            raise
        begin = offset + start * dtype.itemsize
        end = None if stop is None else offset + stop * dtype.itemsize
        kept, passed = [first[begin:end]], len(first)
        for chunk in chunks:
            if passed + len(chunk) > begin and (end is None or passed < end):
                kept.append(chunk[max(begin - passed, 0) : None if end is None else end - passed])
            passed += len(chunk)
        if end is not None and passed < end:
            raise ValueError(f"its `{name}` is too short")
        return np.frombuffer(b"".join(kept), dtype)

    def _chunks(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        if member.compress_type != zipfile.ZIP_DEFLATED:
            yield self.archive.read(member)
            return
        start = (
            member.header_offset + LOCAL_HEADER.size + sum(LOCAL_HEADER.unpack_from(self.content, member.header_offset))
        )
        packed = io.BytesIO(self.content[start : start + member.compress_size])
        inflater, checksum, size = zlib_ng.decompressobj(-zlib_ng.MAX_WBITS), 0, 0
        while not inflater.eof and size <= member.file_size:
            fed = inflater.unconsumed_tail or packed.read(CHUNK)
            chunk = inflater.decompress(fed, CHUNK)
            if not chunk and not fed:
                break
            checksum, size = zlib_ng.crc32(chunk, checksum), size + len(chunk)
            yield chunk
        if (checksum, size) != (member.CRC, member.file_size):
            raise zipfile.BadZipFile(f"{member.filename} fails its checksum")


@lru_cache(64)
def _header(header: bytes) -> tuple[np.dtype, int]:
    """The type of a `.npy` file's items, and where they begin."""
    file = io.BytesIO(header)
    version = np.lib.format.read_magic(file)
    read = np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    dtype = read(file)[2]
    if dtype.hasobject:
        raise ValueError("it holds a pickle, which is never loaded")
    return dtype, file.tell()
