"""Reading within limits."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pydantic_core

from fogcast.errors import FogcastError
from fogcast.files.foreign import refuse_foreign
from fogcast.files.text import decode

MAX_BYTES = 256 * 2**20  # for one file, or for all that one archive unpacks to


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    if not path.is_file():
        raise FogcastError(f"{path}: a folder, where a file was expected" if path.is_dir() else f"{path}: no such file")
    if path.stat().st_size > limit:
        raise FogcastError(f"{path}: larger than the limit of {limit // 2**20} MB")
    try:
        return path.read_bytes()
    except OSError as error:
        raise FogcastError(f"{path}: could not be read: {error.strerror}") from None


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    refuse_foreign(path)
    return decode(read_bytes(path, limit), path)


def read_utf8(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The file's text in UTF-8, with no byte order mark."""
    return read_text(path, limit).encode()


def parse_json(text: str, source: object) -> Any:
    """The parser itself refuses nesting past 200 levels."""
    try:
        return pydantic_core.from_json(text)
    except ValueError as error:
        raise FogcastError(f"{source}: not valid JSON: {error}") from None


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


@contextmanager
def open_zip(path: Path, limit: int = MAX_BYTES) -> Iterator[zipfile.ZipFile]:
    """`zipfile` never yields more than a member's declared size, so checking the directory bounds the unpacking."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise FogcastError(f"{path}: unpacks to more than the limit of {limit // 2**20} MB")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise FogcastError(f"{path}: damaged or cut short ({error})") from None
    except OSError as error:
        raise FogcastError(f"{path}: could not be read: {error.strerror or error}") from None


def read_arrays(path: Path, names: Iterable[str]) -> dict[str, np.ndarray]:
    """From an `.npz` file, within the limit and never from a pickle."""
    with open_zip(path) as archive:
        return {name: np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False) for name in names}
