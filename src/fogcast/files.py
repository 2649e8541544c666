"""Bounded reading and atomic writing."""

import codecs
import io
import os
import re
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import pydantic_core

from fogcast.errors import FogcastError

MAX_BYTES = 256 * 2**20  # for one file, or for all that one archive unpacks to
GUESSED = {"gb18030": "GBK", "cp1252": "Windows-1252"}
MARKED = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
# The encoding that the user named, and the list that gathers (file, encoding) for files that were not UTF-8.
_decoding: ContextVar[tuple[str | None, list[tuple[str, str]]] | None] = ContextVar("decoding", default=None)


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    if not path.is_file():
        raise FogcastError(f"{path}: no such file")
    if path.stat().st_size > limit:
        raise FogcastError(f"{path}: larger than the limit of {limit // 2**20} MB")
    return path.read_bytes()


@contextmanager
def decoding(encoding: str | None = None) -> Iterator[list[str]]:
    """Read text as `encoding` within the block. After it, the list says which others were taken."""
    try:
        b"0000".decode(encoding or "utf-8", "replace")
    except (LookupError, ValueError):
        advice = "name one such as utf-8, gbk, cp1251 or shift_jis"
        raise FogcastError(f"unknown encoding {encoding!r}; {advice}", "encoding") from None
    notes: list[str] = []
    taken: list[tuple[str, str]] = []
    token = _decoding.set((encoding, taken))
    try:
        yield notes
    finally:
        _decoding.reset(token)
        for name in dict.fromkeys(name for _, name in taken):
            files = list(dict.fromkeys(file for file, its_name in taken if its_name == name))
            others = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
            advice = "; if names look wrong, pass --encoding" if name in GUESSED.values() else ""
            notes.append(f"{files[0]}{others}: not UTF-8, so read as {name}{advice}.")


def decode(data: bytes, source: object) -> str:
    """By its byte order mark, or else the encoding that the user named, or else as UTF-8, or else by a guess."""
    named, taken = _decoding.get() or (None, [])
    marked = next((name for mark, name in MARKED.items() if data.startswith(mark)), None)
    if named and not (marked == "utf-8-sig" or (marked and "32" not in named)):
        marked = named
    try:
        text = data.decode(marked or "utf-8")
    except UnicodeError as error:
        if marked:
            raise FogcastError(f"{source}: not text in {marked.removesuffix('-sig')} ({error})") from None
        text, name = _guess(data, source)
        taken.append((str(source), name))
        return text
    if marked == "utf-16" and not named:
        taken.append((str(source), "UTF-16"))
    if "\0" in text[:1000]:
        raise FogcastError(f"{source}: not text; if it is UTF-16 with no byte order mark, pass --encoding utf-16-le")
    return text


def _guess(data: bytes, source: object) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    import charset_normalizer  # slow to import, and seldom needed

    # The library's scores are made for prose, not for a few names among numbers, so language is left out of them.
    best = charset_normalizer.from_bytes(data, cp_isolation=[*GUESSED], threshold=1.0, language_threshold=1.1).best()
    if best is None or b"\0" in data[:1000]:
        raise FogcastError(f"{source}: not text in UTF-8, UTF-16, GBK or Windows-1252; name another with --encoding")
    return str(best), GUESSED[best.encoding]


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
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


def read_arrays(path: Path, names: Iterable[str]) -> dict[str, np.ndarray]:
    """From an `.npz` file, within the limit and never from a pickle."""
    with open_zip(path) as archive:
        return {name: np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False) for name in names}


def refuse_existing(path: Path, advice: str = "choose another name, or pass --force") -> None:
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise FogcastError(f"{path} already exists; {advice}")


def system_failure(error: BaseException) -> str | None:
    """The system's reason, if `error` reports a failed read or write. Rust libraries wrap it in their own types."""
    if isinstance(error, FogcastError):
        return None
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if code := re.search(r"\(os error (\d+)\)|Os \{ code: (\d+)", str(error)):
        return os.strerror(int(code[1] or code[2]))
    return str(error) if isinstance(error, OSError) else None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """A failed write within the block becomes an error that names `path`, whichever library was writing."""
    try:
        yield
    except (BrokenPipeError, TimeoutError):  # a closed terminal or a held lock, which callers deal with
        raise
    except Exception as error:
        if (reason := system_failure(error)) is None:
            raise
        raise FogcastError(f"{path}: could not be written: {reason}") from None


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`. The file or folder made there replaces `path` only if the block ends well."""
    target = path.absolute()
    scratch = target.with_name(f".partial-{uuid.uuid4().hex[:8]}{target.suffix}")
    try:
        with writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            if scratch.is_dir() and target.is_dir():
                target.rmdir()  # Windows cannot rename onto a folder, even an empty one
            scratch.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
