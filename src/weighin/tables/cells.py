"""What one cell says: nothing, a missing value, a number, a date or a word."""

import datetime as dt
import re
from collections.abc import Iterable
from decimal import Decimal
from enum import IntEnum
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weighin.tables.dates import is_date

Cells = NDArray[Any]


class Mark(IntEnum):
    EMPTY = 0
    MISSING = 1
    NUMBER = 2
    DATE = 3
    WORD = 4


# These are missing in any column. Case counts, since Na is sodium.
MISSING = frozenset(
    {"NA", "N/A", "n/a", "N.A.", "n.a.", "na", "NaN", "nan", "NAN", "-nan", "NaT", "<NA>", "NULL", "null"}
    | {"?", "??", "/", "\\", "\\N", "-", "--", "---", "—", "——", ".", "..", "...", "…", "(blank)", "(null)"}
)
# These are missing among numbers, but "none" is an ordinary label among words.
_NO_NUMBER = frozenset(
    {"na", "n/a", "nan", "null", "none", "nil", "missing", "unknown", "nd", "n.d.", "n/d", "k.a.", "*", "_"}
    | {"无", "無", "空", "缺", "缺失", "缺测", "未测", "未知", "暂无", "欠測"}
)
_SHEET_ERROR = re.compile(r"#(N/A|NV|NA|DIV/0!|[A-Z]+[!?]|#+)")
TRUTH = {"true": True, "false": False}

# Not NFKC, which would turn 10² into 102.
_NARROW = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), ord(" "))
    | dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
    | dict.fromkeys(map(ord, "−–‐‑"), ord("-"))
    | {ord("’"): ord("'")}
)
PLAIN = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_INFINITY = re.compile(r"([-+]?)(?:inf|infinity|∞)", re.IGNORECASE)
_CURRENCY = re.compile(r"^([-+(]?) ?[$€£¥￥₹] ?| ?[$€£¥￥₹元]$")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two are India's lakh and crore.
    whole = rf"[1-9][0-9]{{0,2}}(?:[{thousands} '][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}|[0-9]+"
    return re.compile(
        rf"([-+]?) ?(?=[{decimal}]?[0-9])({whole})?(?:[{decimal}]([0-9]*))?"
        r"(?:(?:[eE]|[dD](?=[-+])|[x×*]10\^)([-+]?[0-9]{1,4}))? ?([%‰]?)"
    )


_NUMBERS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_SHIFTS = {"": 0, "%": -2, "‰": -3}


def tidy(text: str) -> str:
    """Text without stray spaces, in ASCII digits and signs."""
    return (text if text.isascii() else text.translate(_NARROW)).strip()


def is_missing(text: str) -> bool:
    return not text or text in MISSING or (text[0] == "#" and bool(_SHEET_ERROR.fullmatch(text)))


def is_missing_number(text: str) -> bool:
    return is_missing(text) or text.lower() in _NO_NUMBER


def read_number(text: str, decimal: str) -> float | None:
    """The number that tidy text spells with this decimal mark. As in Excel, 12% is 0.12 and (12) is -12."""
    if decimal == "." and PLAIN.fullmatch(text):
        return float(text)
    text = _CURRENCY.sub(r"\1", text.removeprefix("'").removeprefix("=").strip('"'))
    if text[:1] == "(" and text[-1:] == ")":
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    if found := _NUMBERS[decimal].fullmatch(text):
        sign, whole, fraction, exponent, share = found.groups("")
        digits = whole if whole.isdigit() else re.sub("[^0-9]", "", whole)
        return float(f"{sign}0{digits}.{fraction}e{int(exponent or 0) + _SHIFTS[share]}")
    if found := _INFINITY.fullmatch(text):
        return float(found[1] + "inf")
    return None


def any_number(cell: object, decimal: str = ".") -> float | None:
    """A cell's number, by this decimal mark or else by the other."""
    if isinstance(cell, str):
        text = tidy(cell)
        number = read_number(text, decimal)
        return read_number(text, "," if decimal == "." else ".") if number is None else number
    return float(cell) if isinstance(cell, float | Real | Decimal | np.bool_) else None


def decimal_mark(cells: Iterable[object]) -> str:
    """The decimal mark that most cells demand, or "" when none does, as 12 and 1,234 do not."""
    votes = 0
    for cell in cells:
        if isinstance(cell, str) and not cell.isdigit():
            text = tidy(cell)
            if "." in text or "," in text:
                votes += (read_number(text, ".") is not None) - (read_number(text, ",") is not None)
    return "" if votes == 0 else "." if votes > 0 else ","


def mark_of(cell: object) -> Mark:
    if isinstance(cell, str):
        return Mark.NUMBER if PLAIN.fullmatch(cell) else _mark_of_text(tidy(cell))
    if isinstance(cell, float):
        return Mark.NUMBER if cell == cell else Mark.EMPTY
    if isinstance(cell, dt.date | dt.time):
        return Mark.DATE
    return Mark.EMPTY if cell is None else Mark.NUMBER


def _mark_of_text(text: str) -> Mark:
    if is_missing(text):
        return Mark.MISSING if text else Mark.EMPTY
    if is_date(text):
        return Mark.DATE
    return Mark.NUMBER if text.lower() in TRUTH or any_number(text) is not None else Mark.WORD


def text_of(cell: object) -> str:
    """A cell as a name or a label: 900.0 is 900, and line breaks are spaces."""
    if isinstance(cell, str):
        return " ".join(cell.replace("\ufeff", "").replace("\u200b", "").split())
    if isinstance(cell, float | np.floating):
        return (
            ""
            if cell != cell
            else str(int(cell))
            if cell.is_integer() and abs(float(cell)) < 1e18
            else str(cell)
        )
    if isinstance(cell, dt.time) and not cell.second:
        return cell.strftime("%H:%M")
    if isinstance(cell, dt.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)
