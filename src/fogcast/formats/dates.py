"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

SERIAL_EPOCH = datetime(1899, 12, 30)  # a spreadsheet counts days from here
LONGEST = 80
ADVICE = "write it as 2024-12-31"
# Hours ahead of UTC. Other names are refused, since many are shared: CST is China's and Chicago's.
ZONES = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9, "KST": 9}


class UnclearZoneError(Exception):
    """Its argument is the zone's name."""


def read_dates(texts: Iterable[str]) -> tuple[dict[str, datetime], dict[str, str]]:
    """Each text's date, and what is wrong with each of the others. A time with an offset is given in UTC.

    01/02/2024 is read as the other dates are, if they show which of day and month comes first.
    """
    readings, problems = {}, {}
    for text in texts:
        try:
            readings[text] = _readings(text)
        except UnclearZoneError as zone:
            problems[text] = f"cannot tell which time zone {zone} is in {text!r}; write its offset, such as +08:00"
    orders = {order for found in readings.values() if len(found) == 1 for order in found} - {"any"}
    dates = {}
    for text, found in readings.items():
        if len(set(found.values())) == 1:
            dates[text] = next(iter(found.values()))
        elif found and len(orders) == 1:
            dates[text] = found[next(iter(orders))]
        elif found:
            problems[text] = f"cannot tell day from month in {text!r}; {ADVICE}"
        else:
            problems[text] = f"expected a date, found {text[:60]!r}; {ADVICE}"
    return dates, problems


def _readings(text: str) -> dict[str, datetime]:
    """The dates that `text` may mean, by the order that each takes it in: "day first", "month first" or "any"."""
    if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", text):
        seconds = round(float(text.replace(",", ".")) * 24 * 3600)
        return {"any": SERIAL_EPOCH + timedelta(seconds=seconds)}
    if re.match(r"[1-9]\d{3}-\d\d-", text):
        with suppress(ValueError, OverflowError):  # the usual spelling, which Python reads much faster
            return {"any": _in_utc(datetime.fromisoformat(text))}
    # Any other run of digits could be parted in several ways, unless it begins with its year.
    if len(text) > LONGEST or (text.isdecimal() and not re.fullmatch(r"(19|20)\d{6}(\d{4}|\d{6})?", text)):
        return {}
    text = re.sub(r"(\d+)\s*年\s*(\d+)\s*月\s*(\d+)\s*日?", r"\1-\2-\3 ", text).strip()
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)", "", text)  # the parser would reverse the sign, as POSIX does

    figures = re.search(r"(?<![\d:./-])(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)(?![\d:])", text)
    if not figures or int(figures[1]) > 31:
        date = _parse(text, day_first=False)
        return {"any": date} if date else {}
    found = {}
    for order, day in (("day first", figures[1]), ("month first", figures[2])):
        # The parser takes an order as a hint, and falls back on the other one unasked.
        month = figures[2] if order == "day first" else figures[1]
        if int(month) <= 12 and int(day) and (date := _parse(text, day_first=order == "day first")):
            found[order] = date
    return found


def _parse(text: str, day_first: bool) -> datetime | None:
    """None unless the text gives a year, a month and a day."""
    with suppress(ValueError, OverflowError):
        # The parser fills what is missing from `default`, so two of those show whether anything was.
        first, second = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
        if first == second and first.year >= 1000:
            return _in_utc(first)
    return None


def _offset(zone: str | None, given: int | None) -> int | None:
    """Seconds ahead of UTC, or None for a time with neither a zone nor an offset."""
    if zone is None or given is not None:
        return given
    if zone not in ZONES:
        raise UnclearZoneError(zone)
    return ZONES[zone] * 3600


def _in_utc(date: datetime) -> datetime:
    return date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
