"""Writing all of a file or none of it, and saying why it could not be done."""

import errno
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fogcast.errors import FogcastError

FAILED_WRITES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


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
    if isinstance(error, OSError):
        return str(error)
    # A library may stumble as it clears up after the failed write, as matplotlib's PDF writer does.
    earlier = error.__context__
    while earlier is not None:
        if isinstance(earlier, OSError) and earlier.errno in FAILED_WRITES:
            return earlier.strerror
        earlier = earlier.__context__
    return None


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
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise FogcastError(f"{path}: could not be written: it is a device or a pipe; name a file")
    target = Path(os.path.realpath(path))  # a link stays, and what it leads to is replaced
    scratch = target.with_name(f".partial-{uuid.uuid4().hex[:8]}{path.suffix}")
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
