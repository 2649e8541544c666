"""Bounded reading and atomic writing."""

import io
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pydantic_core

from fogcast.errors import FogcastError

MAX_BYTES = 256 * 2**20  # for one file, or for all that one archive unpacks to
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    if not path.is_file():
        raise FogcastError(f"{path}: no such file")
    if path.stat().st_size > limit:
        raise FogcastError(f"{path}: larger than the limit of {limit // 2**20} MB")
    return path.read_bytes()


def decode(data: bytes, source: object) -> str:
    # The library's scores are made for prose, not for a few names among numbers. So language is left out of them,
    # and they never outvote valid UTF-8.
    matches = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1.0, language_threshold=1.1)
    if not matches:
        raise FogcastError(f"{source}: not text in UTF-8, UTF-16, GBK or Windows-1252")
    return str(min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset))


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def parse_json(text: str, source: object) -> Any:
    """The parser itself refuses nesting past 200 levels."""
    try:
        return pydantic_core.from_json(text)
    except ValueError as error:
        raise FogcastError(f"{source}: not valid JSON: {error}") from None


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """`zipfile` never yields more than a member's declared size, so checking the directory bounds the unpacking."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise FogcastError(f"{path}: unpacks to more than the limit of {MAX_BYTES // 2**20} MB")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise FogcastError(f"{path}: damaged or cut short ({error})") from None


def read_arrays(path: Path, names: Iterable[str]) -> dict[str, np.ndarray]:
    """From an `.npz` file, within the limit and never from a pickle."""
    with open_zip(path) as archive:
        return {name: np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False) for name in names}


def refuse_existing(path: Path, advice: str = "choose another name, or pass --force") -> None:
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise FogcastError(f"{path} already exists; {advice}")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`. The file or folder made there replaces `path` only if the block ends well."""
    path = path.absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield scratch
        if scratch.is_dir() and path.is_dir():
            path.rmdir()  # Windows cannot rename onto a folder, even an empty one
        scratch.replace(path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
