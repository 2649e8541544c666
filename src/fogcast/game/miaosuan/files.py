"""The platform's files. Its `cost.pickle` is never opened: the costs are worked out from the map."""

import codecs
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...board import Board, SightTable
from ...board.sight_table import MODES, check_table
from ...errors import FogcastError
from .fields import Record, as_record

Given = str | PathLike[str] | Mapping[str, Any]
MAX_JSON_BYTES = 32 * 2**20  # for a map, a scenario or one frame


def encoding_of(start: bytes) -> str:
    """Of a JSON file that begins so. The platform writes GBK as well as what JSON allows."""
    encoding = json.detect_encoding(start)
    try:
        codecs.getincrementaldecoder(encoding)().decode(start)
    except UnicodeDecodeError:
        return "gb18030"
    return encoding


@contextmanager
def parsing() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise FogcastError("not valid JSON: it is nested past the recursion limit") from None
    except FogcastError:
        raise
    except ValueError as error:
        raise FogcastError(f"not valid JSON: {error}") from None


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the file, or what a dictionary is, before any fault."""
    try:
        yield
    except OSError as error:
        raise FogcastError(f"{source}: {error.strerror or error}") from None
    except FogcastError as error:
        raise FogcastError(f"{source}: {error}", error.field) from None


@contextmanager
def opened(given: Given, what: str) -> Iterator[Record]:
    """The dictionary itself, or the content of its file."""
    if not isinstance(given, str | PathLike):
        with naming(what):
            yield as_record(given)
        return
    with naming(given):
        path = Path(given)
        if not path.is_file():
            raise FogcastError("no such file")
        if path.stat().st_size > MAX_JSON_BYTES:
            raise FogcastError(f"larger than the limit of {MAX_JSON_BYTES // 2**20} MB")
        data = path.read_bytes()
        with parsing():
            content = json.loads(data.decode(encoding_of(data), "replace"))
        yield as_record(content)


def table_beside(map_path: Path) -> Path | None:
    """`83see.npz` beside `basic.json`. Where maps share a folder, `83_see.npz` goes with `83_basic.json`."""
    tables = sorted(path for path in map_path.parent.iterdir() if path.name.lower().endswith("see.npz"))
    tables = [path for path in tables if not path.name.startswith(".")]
    prefix = map_path.stem.lower().partition("basic")[0].strip("_")
    if prefix.isdecimal():
        tables = [path for path in tables if path.stem.lower().removesuffix("see").strip("_") in (prefix, "")]
    if len(tables) > 1:
        names = ", ".join(path.name for path in tables[:3])
        raise FogcastError(f"{map_path}: several sight tables lie beside it ({names}); leave only its own there")
    return tables[0] if tables else None


def read_table(path: Path, board: Board) -> SightTable:
    """A row at a time, packed as it comes, since a table unpacks to as much as 600 MB."""
    with naming(path):
        try:
            with zipfile.ZipFile(path) as archive, archive.open("data.npy") as file:
                is_first_version = np.lib.format.read_magic(file) == (1, 0)
                header = (
                    np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
                )
                shape, by_columns, dtype = header(file)
                check_table(shape, dtype, board)
                if by_columns:
                    raise FogcastError("it is stored in Fortran order; save `numpy.ascontiguousarray(data)`")
                bits = np.empty((MODES, board.size, (board.size + 7) // 8), np.uint8)
                for block in bits.reshape(MODES * board.rows, board.cols, -1):
                    data = file.read(board.cols * board.size * dtype.itemsize)
                    block[:] = np.packbits(np.frombuffer(data, dtype).reshape(board.cols, board.size) != 0, axis=1)
        except FogcastError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
            raise FogcastError(f"not a sight table, or damaged ({error})") from None
    return SightTable.from_packed(bits, board)
