"""The one reader of CSV files, as people save them."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import polars as pl

from fogcast.errors import FogcastError
from fogcast.files import read_text

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # lines
FLAGS = {"1": True, "true": True, "yes": True, "y": True, "0": False, "false": False, "no": False, "n": False}
BLANKS = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-"]
# A name to int, float, bool, str or datetime. "|" joins other names for it; a final "?" lets a required one be blank.
Columns = Mapping[str, type]


def _key(name: str) -> str:
    return re.sub(r"[\s_?-]", "", name).lower()


def _title(names: str) -> str:
    return re.split(r"[|?]", names)[0]


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader)


def _find_header(path: Path, text: str, required: Columns) -> tuple[str, int, list[str]]:
    """The separator, line and names of the row that has the most of the required columns."""

    def missing(header: list[str]) -> list[str]:
        return [name for name in required if not {*map(_key, name.split("|"))} & {*header}]

    choices = [
        (separator, line, [_key(cell) for cell in row])
        for separator in SEPARATORS
        for line, row in itertools.islice(_rows(text[:100_000], separator), HEADER_WITHIN)
    ]
    if not choices:
        raise FogcastError(f"{path}: the file is empty")
    best = min(choices, key=lambda choice: len(missing(choice[2])))
    if lacking := missing(best[2]):
        raise FogcastError(f"{path}, row {best[1]}: no column {', '.join(map(_title, lacking))}")
    return best


def read_rows(path: Path, required: Columns) -> Iterator[tuple[int, list[str]]]:
    """The header, in lower case with no spaces or underscores, then each row with content; all with their lines."""
    text = read_text(path).replace("\xa0", " ")
    try:
        separator, header_line, header = _find_header(path, text, required)
        yield header_line, header
        for line, row in _rows(text, separator):
            if line <= header_line or not "".join(row).strip():
                continue
            if "".join(row[len(header) :]).strip():
                raise FogcastError(f"{path}, row {line}: {len(row)} fields, but the header has {len(header)}")
            if _key(row[0]) != header[0] or [*map(_key, row)] != header:  # files joined end to end repeat the header
                yield line, row + [""] * (len(header) - len(row))
    except csv.Error as error:
        raise FogcastError(f"{path}: not a readable CSV file: {error}") from None


def read_table(path: Path, required: Columns, optional: Columns | None = None) -> pl.DataFrame:
    """The named columns and `line`, each row's place in the file. Optional ones are null where blank or absent."""
    rows, wanted = read_rows(path, required), {**required, **(optional or {})}
    (header_line, header), places = next(rows), {}
    for names in wanted:
        if found := [key for key in map(_key, names.split("|")) if key in header]:
            if header.count(found[0]) > 1:
                raise FogcastError(f"{path}, row {header_line}: two columns are named {found[0]}")
            places[names] = header.index(found[0])
    lines, cells = [], []
    for line, row in rows:
        lines.append(line)
        cells.append([row[place] for place in places.values()])
    texts = dict(zip(places, zip(*cells)))
    columns = [pl.Series("line", lines, pl.Int64)]
    for names, kind in wanted.items():
        raw = pl.Series(_title(names), texts.get(names, [""] * len(lines)), pl.String).str.strip_chars()
        values = _convert(raw, kind, path)
        blank = raw == "" if kind is str else raw.str.to_lowercase().is_in(BLANKS)
        faulty = values.is_null() & (~blank | (names in required and not names.endswith("?")))
        if faulty.any():
            at = faulty.arg_true()[0]
            expected = {int: "a whole number", float: "a number", bool: "yes or no", str: "text"}.get(kind, "a date")
            raise FogcastError(f"{path}, row {lines[at]}, {raw.name}: expected {expected}, found {raw[at][:60]!r}")
        columns.append(values)
    return pl.DataFrame(columns)


def _convert(raw: pl.Series, kind: type, path: Path) -> pl.Series:
    """Null where the text is not of that kind."""
    if kind is str:
        return raw.replace("", None)
    if kind is bool:
        return (
            raw.str.to_lowercase()
            .str.replace(r"[.,]0+$", "")
            .replace_strict(FLAGS, default=None, return_dtype=pl.Boolean)
        )
    if kind is float:
        return raw.str.replace(",", ".").cast(pl.Float64, strict=False).fill_nan(None)
    if kind is int:
        return _integers(raw.str.replace("\u2212", "-"))
    return _dates(raw, path)


def _integers(raw: pl.Series) -> pl.Series:
    """Ten may be 10.0 or 1.0E+01. Not 10.000, which might be ten thousand, nor a number that has lost digits."""
    values = raw.str.replace(r"[.,]0{1,2}$", "").cast(pl.Int64, strict=False)
    for at in (values.is_null() & raw.str.contains(r"^-?[0-9]([.,][0-9]{1,15})?[eE]\+?[01]?[0-9]$")).arg_true():
        number = Decimal(raw[at].replace(",", "."))
        if number == int(number) and abs(number) < min(10 ** max(len(number.as_tuple().digits), 3), 2**63):
            values[at] = int(number)
    return values


_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAMED_MONTH = re.compile(
    rf"(?:(\d\d?)[- ])?({'|'.join(_MONTHS)})[a-z]*\.?[- ](?:(\d\d?),? )?(\d{{4}}),?", re.IGNORECASE
)
_DATE = re.compile(
    r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:[ T]+(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*([ap]m)?Z?)?",
    re.IGNORECASE,
)


def _dates(raw: pl.Series, path: Path) -> pl.Series:
    def in_figures(date: re.Match[str]) -> str:
        return f"{date[4]}-{_MONTHS.index(date[2].lower()) + 1}-{date[1] or date[3]}"

    matches = [_DATE.fullmatch(_NAMED_MONTH.sub(in_figures, text)) for text in raw]
    year_last = [(int(match[1]), int(match[2])) for match in matches if match and len(match[1]) < 4]
    day_first = any(first > 12 for first, _ in year_last)
    if not day_first and not any(second > 12 for _, second in year_last) and any(a != b for a, b in year_last):
        raise FogcastError(f"{path}, {raw.name}: cannot tell day from month; write dates as 2024-12-31")

    def parse(match: re.Match[str]) -> datetime | None:
        a, b, c, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        year, month, day = (a, b, c) if len(match[1]) == 4 else (c, b, a) if day_first else (c, a, b)
        if match[7]:
            hour = hour % 12 + 12 * (match[7].lower() == "pm")
        try:
            return datetime(year, month, day, hour, minute, second) if year >= 1000 else None
        except ValueError:
            return None

    return pl.Series(raw.name, [match and parse(match) for match in matches], pl.Datetime("us"))
