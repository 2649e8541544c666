"""From bytes to text, and the record of which encodings were taken."""

import codecs
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from fogcast.errors import FogcastError

GUESSED = {"gb18030": "GBK", "cp1252": "Windows-1252"}
MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, which it begins with
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@dataclass
class _Choice:
    named: str | None = None  # by the user
    taken: dict[str, str] | None = None  # file -> what to tell the user about it; None outside `decoding`

    def tell(self, source: object, remark: str) -> None:
        if self.taken is None:
            logging.getLogger("fogcast").warning("%s: %s", source, remark)
        else:
            self.taken[str(source)] = remark


_choice: ContextVar[_Choice] = ContextVar("choice")


@contextmanager
def decoding(encoding: str | None = None) -> Iterator[list[str]]:
    """Read text as `encoding` within the block. After it, the list says which others were taken."""
    try:
        b"0000".decode(encoding or "utf-8", "replace")
    except (LookupError, ValueError):
        advice = "name one such as utf-8, gbk, cp1251 or shift_jis"
        raise FogcastError(f"unknown encoding {encoding!r}; {advice}", "encoding") from None
    taken: dict[str, str] = {}
    token = _choice.set(_Choice(encoding or _choice.get(_Choice()).named, taken))
    notes: list[str] = []
    try:
        yield notes
    finally:
        _choice.reset(token)
        for remark in dict.fromkeys(taken.values()):
            files = [file for file, its_remark in taken.items() if its_remark == remark]
            others = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
            notes.append(f"{files[0]}{others}: {remark}")


def decode(data: bytes, source: object) -> str:
    """By its byte order mark, or else as the user said, or else as UTF-8, or else by a guess."""
    choice = _choice.get(_Choice())
    marked = next((name for mark, name in MARKS.items() if data.startswith(mark)), None)
    if encoding := marked or (None if _is_standard(data, source) else choice.named):
        try:
            text = data.decode(encoding)
        except UnicodeError as error:
            raise FogcastError(f"{source}: not text in {encoding.removesuffix('-sig')} ({error})") from None
        if marked in ("utf-16", "utf-32"):
            choice.tell(source, f"read as {marked.upper()}.")
        elif not marked and _as_utf8(data) not in (None, text) and b"\0" not in data:
            choice.tell(source, f"read as {encoding}, as --encoding says, though it looks like UTF-8.")
        return text
    if b"\0" in data[:1000]:
        raise FogcastError(f"{source}: not text; if it is UTF-16 with no byte order mark, pass --encoding utf-16-le")
    if (plain := _as_utf8(data)) is not None:
        return plain
    text, name = _guess(data, source)
    choice.tell(source, f"not UTF-8, so read as {name}; if names look wrong, pass --encoding, or save it as UTF-8.")
    return text


def _is_standard(data: bytes, source: object) -> bool:
    """TOML and JSON are UTF-8 by their own rules, whatever the tables beside them are, unless they cannot be."""
    return str(source).lower().endswith((".toml", ".json")) and b"\0" not in data and _as_utf8(data) is not None


def _as_utf8(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeError:
        return None


def _guess(data: bytes, source: object) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    import charset_normalizer  # slow to import, and seldom needed

    # The library's scores are made for prose, not for a few names among numbers, so language is left out of them.
    best = charset_normalizer.from_bytes(data, cp_isolation=[*GUESSED], threshold=1.0, language_threshold=1.1).best()
    if best is None:
        raise FogcastError(f"{source}: not text in UTF-8, UTF-16, GBK or Windows-1252; name another with --encoding")
    return str(best), GUESSED[best.encoding]
