"""A replay's frames, one at a time: a zip unpacks to hundreds of megabytes, and ten times that as dictionaries."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from fogcast.errors import FogcastError
from fogcast.files import open_zip
from fogcast.game.miaosuan.fields import Record, as_record
from fogcast.game.miaosuan.files import encoding_of, naming, parsing

MAX_REPLAY_BYTES = 2 * 2**30
MAX_FRAME_CHARACTERS = 16 * 2**20
MAX_FRAMES = 100_000
CHUNK = 2**20
SEPARATORS = re.compile(r"[\s,]*")


def frames_in(path: Path) -> Iterator[tuple[str, Record]]:
    """Each frame, and where it lies for messages. The zip holds one list of frames, or one file a frame."""
    count = 0
    with open_zip(path, MAX_REPLAY_BYTES) as archive:
        for member in _members(archive):
            place = f"{path}: {member}"
            with archive.open(member) as file, naming(place):
                for number, frame in enumerate(_values(file)):
                    count += 1
                    if count > MAX_FRAMES:
                        raise FogcastError(f"more than the limit of {MAX_FRAMES:,} frames")
                    yield f"{place}, frame {number}" if number else place, as_record(frame)


def _members(archive: zipfile.ZipFile) -> list[str]:
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", name)]
    if len(names) > 1:
        names = [name for name in names if Path(name).suffix.lower() in (".json", "")]
    # Frame 10 comes after frame 9.
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))


def _values(file: IO[bytes]) -> Iterator[Any]:
    """The entries of a JSON list, or else the values that the file holds."""
    buffered = io.BufferedReader(file, CHUNK)  # type: ignore[type-var]
    stream = io.TextIOWrapper(buffered, encoding_of(buffered.peek(CHUNK)), "replace", newline="")
    text = stream.read(CHUNK).lstrip()
    is_list = text.startswith("[")
    start, decoder = int(is_list), json.JSONDecoder()
    while True:
        first = SEPARATORS.match(text, start).end()  # type: ignore[union-attr]
        if is_list and text.startswith("]", first):
            return
        with parsing():
            try:
                value, start = decoder.raw_decode(text, first)
            except json.JSONDecodeError as error:
                # Most likely the frame runs on past what has been read.
                if len(text) - start > MAX_FRAME_CHARACTERS:
                    limit = MAX_FRAME_CHARACTERS // 2**20
                    problem = f"a frame is not valid JSON ({error.msg}), or unpacks to more than {limit} MB"
                    raise FogcastError(problem) from None
                more = stream.read(max(CHUNK, len(text) - start))
                if more:
                    text, start = text[start:] + more, 0
                    continue
                if first < len(text) or is_list:
                    near = text[max(error.pos - 20, 0) : error.pos + 20]
                    raise FogcastError(f"not valid JSON, or cut short: {error.msg} near {near!r}") from None
                return
        yield value
