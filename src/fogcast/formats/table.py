"""The one reader of CSV files: named columns, as the types that they should hold."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path

import polars as pl

from fogcast.errors import FogcastError
from fogcast.formats.sheet import Block, Sheet, key, title

FLAGS = dict.fromkeys(("1", "true", "yes", "y", "t", "x", "wahr", "vrai", "是"), True)
FLAGS |= dict.fromkeys(("0", "false", "no", "n", "f", "falsch", "faux", "否"), False)
# How spreadsheets, databases and people write that a value is missing, in lower case.
MISSING_MARKS = ["na", "n/a", "#n/a", "#nv", "<na>", "nan", "nat", "null", "\\n", "none", "-", "\u2013", "\u2014", "?"]
EXPECTED = {int: "a whole number", float: "a number", bool: "yes or no", str: "text", datetime: "a date"}
# A name to int, float, bool, str or datetime. "|" joins other names for it.
Columns = Mapping[str, type]


def read_rows(path: Path, required: Columns) -> Iterator[tuple[int, list[str]]]:
    """The header, in lower case with no spaces or underscores, then each row with content; all with their lines."""
    sheet = Sheet(path, required)
    yield sheet.header_line, sheet.keys
    width = len(sheet.keys)
    for block in sheet.blocks():
        if block.overlong.any():
            raise FogcastError(f"{path}, row {block.lines[block.overlong][0]}{_overlong(sheet, block).drop_nulls()[0]}")
        cells = block.cells.to_list()
        for line, start, length in zip(block.lines.tolist(), block.starts.tolist(), block.widths.tolist()):
            yield line, cells[start : start + min(length, width)] + [""] * (width - length)


def read_table(
    path: Path, required: Columns, optional: Columns | None = None, keep_faults: bool = False
) -> pl.DataFrame:
    """The named columns and `line`, each row's place in the file. Optional ones are null where blank or absent.

    With `keep_faults`, a bad cell raises nothing: it is null, and its row has the message in a column `fault`.
    """
    return whole_table(Sheet(path, required), required, optional or {}, keep_faults)


def whole_table(sheet: Sheet, required: Columns, optional: Columns, keep_faults: bool = False) -> pl.DataFrame:
    wanted = {**required, **optional}
    types = {str: pl.String, datetime: pl.String, int: pl.Int64, float: pl.Float64, bool: pl.Boolean}
    schema = {"line": pl.Int64} | {title(names): types[kind] for names, kind in wanted.items()} | {"fault": pl.String}
    parts = [typed(sheet, block, required, optional) for block in sheet.blocks()]
    table = pl.concat([pl.DataFrame(schema=schema), *parts], how="diagonal", rechunk=True)
    for names, kind in wanted.items():
        if kind is datetime:
            table = _with_dates(table, title(names), sheet.path)
    if keep_faults:
        return table
    for fault in table["fault"].drop_nulls():
        raise FogcastError(fault)
    return table.drop("fault")


def _with_dates(table: pl.DataFrame, name: str, path: Path) -> pl.DataFrame:
    """The whole column is read at once, since one date may tell day from month for the others."""
    from fogcast.formats.dates import read_dates  # most tables have none

    dates, problems = read_dates(table[name].drop_nulls().unique())
    problem = pl.col(name).replace_strict(problems, default=None, return_dtype=pl.String) if problems else pl.lit(None)
    return table.with_columns(
        pl.Series(name, [dates.get(text) for text in table[name]], pl.Datetime("us")),
        fault=pl.coalesce("fault", pl.concat_str(pl.lit(f"{path}, row "), "line", pl.lit(f", {name}: "), problem)),
    )


def typed(sheet: Sheet, block: Block, required: Columns, optional: Columns) -> pl.DataFrame:
    """`line`, the wanted columns that the sheet has (dates still as text), and `fault`: a row's first, or null."""
    lines = pl.Series("line", block.lines)
    columns = [lines]
    problems = [_overlong(sheet, block)] if block.overlong.any() else []
    for names, kind in {**required, **optional}.items():
        if (place := sheet.place(names)) is None:
            continue
        texts = block.column(place).alias(title(names))
        values = convert(texts, kind)
        columns.append(values)
        faulty = values.is_null()
        if faulty.any() and names not in required:
            faulty &= ~is_missing(texts)
        if faulty.any():
            problems.append(complaints(texts, faulty, EXPECTED[kind]))
    return pl.DataFrame([*columns, faults(sheet.path, lines, problems)])


def complaints(texts: pl.Series, faulty: pl.Series, expected: str) -> pl.Series:
    """The end of a message for each `faulty` cell, and null for the others."""
    found = f", {texts.name}: expected {expected}, found '" + texts.str.slice(0, 60) + "'"
    return found.fill_null(f", {texts.name}: the row ends before this column").set(~faulty, None)


def faults(path: Path, lines: pl.Series, problems: list[pl.Series]) -> pl.Series:
    if not problems:
        return pl.repeat(None, len(lines), dtype=pl.String, eager=True).alias("fault")
    return pl.select(fault=pl.concat_str(pl.lit(f"{path}, row "), lines, pl.coalesce(problems))).to_series()


def _overlong(sheet: Sheet, block: Block) -> pl.Series:
    advice = f"put a cell that holds a {sheet.separator!r} in quotes"
    problem = (
        ": " + pl.Series(block.widths).cast(pl.String) + f" fields, but the header has {len(sheet.keys)}; {advice}"
    )
    return problem.set(pl.Series(~block.overlong), None)


def unused_columns(sheet: Sheet, known: Columns) -> list[str]:
    """A sentence for each named column that is not among `known`, with the absent one that it is nearest to."""
    used = {sheet.place(names) for names in known}
    absent = {key(title(names)): title(names) for names in known if sheet.place(names) is None}
    sentences = []
    for place, name in enumerate(sheet.names):
        if name and place not in used:
            close = get_close_matches(key(name)[:80], absent, n=1)
            suggestion = f"; did you mean {absent[close[0]]!r}?" if close else "."
            sentences.append(f"the column {name[:80]!r} was not used{suggestion}")
    return sentences


def is_missing(texts: pl.Series) -> pl.Series:
    return texts.fill_null("").str.to_lowercase().is_in(["", *MISSING_MARKS])


def convert(texts: pl.Series, kind: type) -> pl.Series:
    """Null where the text is not of that kind."""
    if kind is int:
        return _integers(texts)
    if kind is float:
        numbers = texts.str.replace(",", ".").str.replace("\u2212", "-")
        return numbers.cast(pl.Float64, strict=False).fill_nan(None)
    if kind is bool:
        words = texts.str.to_lowercase().str.replace(r"[.,]0+$", "")
        return words.replace_strict(FLAGS, default=None, return_dtype=pl.Boolean)
    return texts.set(is_missing(texts) if kind is datetime else texts.fill_null("") == "", None)


def _integers(texts: pl.Series) -> pl.Series:
    """Ten may be 10.0 or 1.0E+01. Not 10.000, which might be ten thousand, nor a number that has lost digits."""
    values = texts.cast(pl.Int64, strict=False)
    if not (values.is_null() & (texts != "")).any():
        return values
    # A spreadsheet keeps a number's leading zeros as '0203 or ="0203".
    texts = texts.str.normalize("NFKC").str.replace("\u2212", "-").str.replace(r"""^(?:'|=")([0-9]+)"?$""", "${1}")
    values = texts.str.replace(r"[.,](0{1,2}|0{4,})$", "").cast(pl.Int64, strict=False)
    scientific = texts.filter(texts.str.contains(r"^-?[0-9]([.,][0-9]{1,18})?[eE]\+?[01]?[0-9]$")).unique()
    exact = {}
    for text in scientific:
        number = Decimal(text.replace(",", "."))
        if number == int(number) and abs(number) < min(10 ** max(len(number.as_tuple().digits), 3), 2**63):
            exact[text] = int(number)
    return values.fill_null(texts.replace_strict(exact, default=None, return_dtype=pl.Int64)) if exact else values
