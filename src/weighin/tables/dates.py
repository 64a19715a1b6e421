"""Dates and times of day in their common spellings."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Moments = NDArray[np.datetime64]

# For dates with no year, and times with no date. A leap year, so that 29 February is valid.
_SOME_YEAR = 2000
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_ANY_YEAR = r"'?(?P<year>\d{4}|\d\d)"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_CLOCK = (
    r"(?P<half>上午|下午)? ?(?P<hour>\d\d?)[:时時点]"
    r"(?:(?P<minute>\d\d)(?:[:分](?P<second>\d\d(?:[.,]\d+)?)?秒?)?|(?<!:))"
    r" ?(?P<noon>[ap]\.?m\.?)? ?(?:z|utc|gmt)?(?P<zone>[-+]\d\d(?::?\d\d)?)?"
)
_DAYS = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<middle>\d\d?)(?P=mark){_ANY_YEAR}",
    rf"(?:{_ANY_YEAR} ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]?",
    rf"{_YEAR}[-/年](?P<month>0?[1-9]|1[0-2])月?",
    rf"(?P<month>0?[1-9]|1[0-2])/{_YEAR}",
    rf"{_YEAR}[- ]?q(?P<quarter>[1-4])",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=[ t])",
    rf"{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}",
    rf"{_DAY}[-/ ]?{_MONTH}(?:[-/, ]{{0,2}}{_ANY_YEAR})?",
    rf"{_MONTH}[-/ ]{_DAY}[-/, ]{{1,2}}{_ANY_YEAR}",
    rf"{_MONTH}[-/ ]{_ANY_YEAR}",
    rf"{_MONTH} {_DAY}",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_FLAGS = re.IGNORECASE | re.ASCII
_PATTERNS = [re.compile(rf"{_WEEKDAY}{day}(?:[ t,_]{{1,3}}{_CLOCK})?", _FLAGS) for day in _DAYS]
_PATTERNS.append(re.compile(_CLOCK, _FLAGS))
_COULD_BE = re.compile(
    rf"\d.*[-/.: 年月时時点a-z]|{_WEEKDAY}(?:{'|'.join(_MONTHS)}|\d+[-/. ])|[上下]午", _FLAGS
)
_ISO = re.compile(rf"{_YEAR}[-/]\d\d?[-/]\d\d?")


def is_date(text: str) -> bool:
    return _match(text) is not None


def iso_dates(cells: NDArray[Any]) -> Moments | None:
    """A whole column at once, if it holds nothing but year-month-day text and gaps."""
    if not (len(cells) and isinstance(cells[0], str) and _ISO.match(cells[0])):
        return None
    if pd.api.types.infer_dtype(cells) == "string":
        with suppress(ValueError):
            moments = pd.to_datetime(pd.Index(cells), format="ISO8601", utc=True, cache=False)
            return np.array(moments.tz_localize(None).as_unit("us"))
    return None


def read_dates(cells: Sequence[Any], order: NDArray[np.intp]) -> tuple[Moments, str]:
    """The moment of each distinct cell (NaT if it has none), and the order of day and month if it was open.

    `order` lists the cells as the rows hold them. Where every date allows both orders, the one that puts
    neighbouring rows closer together is taken.
    """
    fields = [_match(cell) if isinstance(cell, str) else cell for cell in cells]
    day_first = _moments(fields, day_first=True)
    if not any(isinstance(one, re.Match) and "first" in one.re.groupindex for one in fields):
        return day_first, ""
    month_first = _moments(fields, day_first=False)
    lead = int(np.isnat(month_first).sum() - np.isnat(day_first).sum())
    if lead or np.array_equal(day_first, month_first, equal_nan=True):
        return day_first if lead > 0 else month_first, ""
    if _travel(day_first[order]) <= _travel(month_first[order]):
        return day_first, "day first"
    return month_first, "month first"


def _match(text: str) -> re.Match[str] | None:
    if len(text) < 60 and _COULD_BE.match(text):
        for pattern in _PATTERNS:
            if found := pattern.fullmatch(text):
                return found
    return None


def _travel(moments: Moments) -> float:
    return float(np.abs(np.diff(moments[~np.isnat(moments)]).astype(float)).sum())


def _moments(fields: Sequence[Any], day_first: bool) -> Moments:
    return pd.DatetimeIndex([_moment(one, day_first) for one in fields], dtype="datetime64[us]").to_numpy()


def _moment(cell: Any, day_first: bool) -> dt.datetime | None:
    with suppress(ValueError, OverflowError):
        if isinstance(cell, re.Match):
            return _from_fields({key: text for key, text in cell.groupdict().items() if text}, day_first)
        if isinstance(cell, dt.datetime):
            return cell.astimezone(dt.UTC).replace(tzinfo=None) if cell.tzinfo else cell
        if isinstance(cell, dt.date):
            return dt.datetime.combine(cell, dt.time())
        if isinstance(cell, dt.time):
            return dt.datetime.combine(dt.date(_SOME_YEAR, 1, 1), cell.replace(tzinfo=None))
    return None


def _from_fields(fields: dict[str, str], day_first: bool) -> dt.datetime:
    month, day = (
        fields.get("month", str(3 * int(fields.get("quarter", 1)) - 2)).lower(),
        fields.get("day", "1"),
    )
    if "first" in fields:
        month, day = (fields["middle"], fields["first"]) if day_first else (fields["first"], fields["middle"])
    year = int(fields.get("year", _SOME_YEAR))
    year += 0 if year > 99 else 2000 if year < 69 else 1900
    hour = int(fields.get("hour", 0))
    if half := fields.get("noon") or fields.get("half"):
        hour = hour % 12 + 12 * (half[0] in "pP下")
    zone = fields.get("zone", "+00").replace(":", "")
    return dt.datetime(
        year, int(month) if month.isdigit() else _MONTHS.index(month) + 1, int(day)
    ) + dt.timedelta(
        hours=hour - int(zone[:3]),
        minutes=int(fields.get("minute", 0)) - int(zone[0] + (zone[3:] or "0")),
        seconds=float(fields.get("second", "0").replace(",", ".")),
    )
