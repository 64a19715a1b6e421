"""From a column of cells to numbers, dates, booleans or labels."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from weighin.arrays import Flags, Floats, Ints
from weighin.errors import InputError
from weighin.tables.cells import (
    TRUTH,
    Cells,
    any_number,
    decimal_mark,
    is_missing,
    is_missing_number,
    read_number,
    text_of,
    tidy,
)
from weighin.tables.dates import is_date, iso_dates, read_dates
from weighin.tables.names import fold
from weighin.tables.units import without_unit

Wanted = Literal["number", "category"] | None

_FEW_VALUES = 10
_VOTERS = 2_000


@dataclass(frozen=True, eq=False)
class Typed:
    """A column's values. `strays` are the positions of cells that were read as missing for not fitting."""

    values: Any
    strays: Ints = field(default_factory=lambda: np.empty(0, int))
    merged: tuple[tuple[str, str], ...] = ()
    date_order: str = ""


@dataclass(frozen=True, eq=False)
class _Distinct:
    """A column's distinct cells, as given and with text tidied; `codes` is -1 where a row has none."""

    given: list[Any]
    cells: list[Any]
    codes: Ints
    counts: Ints

    def where(self, test: Any) -> Flags:
        return np.array([isinstance(cell, str) and test(cell) for cell in self.cells], bool)

    def spread(self, values: Cells, blank: object) -> Cells:
        """One value a row from one a distinct cell."""
        return np.append(values, np.array([blank], values.dtype))[self.codes]

    def rows(self, chosen: Flags) -> Ints:
        return np.flatnonzero(self.spread(chosen, False))


def type_column(name: str, cells: Cells, wanted: Wanted = None, decimal: str = "") -> Typed:
    """`decimal` is the mark used elsewhere in the table, for a column that does not show its own."""
    if cells.dtype != object:
        return Typed(number_labels(cells) if wanted == "category" else cells)
    if wanted != "category" and (moments := iso_dates(cells)) is not None:
        return Typed(moments)
    column = _distinct(name, cells)
    absent = column.where(is_missing_number)
    present = [cell for cell, gone in zip(column.cells, absent, strict=True) if not gone]
    if present and all(_truth(cell) is not None for cell in present):
        return Typed(_booleans(column, absent))
    numbers = _numbers(name, column, decimal)
    words = np.isnan(numbers) & ~absent
    if wanted == "category":
        exact = not words.any() and np.abs(numbers[~absent]).max(initial=0) < 2**53
        return Typed(number_labels(column.spread(numbers, np.nan))) if exact else _labels(column)
    dated = words & np.array([_is_moment(cell) for cell in column.cells], bool) if words.any() else words
    if 2 * column.counts[dated].sum() > column.counts[~absent].sum() and (dates := _dates(column, absent)):
        return dates
    if wanted == "number" or _mostly_numbers(column.counts, ~np.isnan(numbers), words):
        return Typed(column.spread(numbers, np.nan), column.rows(words))
    return _labels(column)


def number_labels(numbers: Any) -> pd.Categorical:
    """Numbers as categories, with whole numbers as integers."""
    labels = pd.Categorical(numbers)
    found = labels.categories.to_numpy()
    return labels.rename_categories(int) if is_whole(found) else labels


def is_whole(numbers: Cells) -> bool:
    """Whether floats would lose nothing as integers."""
    return numbers.dtype.kind == "f" and all(
        bool(((part == np.floor(part)) & (np.abs(part) < 2.0**53)).all()) for part in (numbers[:20], numbers)
    )


def _distinct(name: str, cells: Cells) -> _Distinct:
    try:
        codes, found = pd.factorize(cells)
    except TypeError:
        raise InputError(
            f"Column '{name}' holds lists or arrays. Give each value a column of its own."
        ) from None
    given = found.tolist()
    if any(isinstance(cell, complex | np.complexfloating) for cell in given):
        raise complex_refusal(name)
    tidied = [tidy(cell) if isinstance(cell, str) else cell for cell in given]
    return _Distinct(given, tidied, codes, np.bincount(codes[codes >= 0], minlength=len(given)))


def complex_refusal(name: str) -> InputError:
    return InputError(
        f"Column '{name}' holds complex numbers. Give their real and imaginary parts as two columns."
    )


def _truth(cell: object) -> bool | None:
    if isinstance(cell, str):
        return TRUTH.get(cell.lower())
    return bool(cell) if isinstance(cell, bool | np.bool_) else None


def _booleans(column: _Distinct, absent: Flags) -> Any:
    values = column.spread(np.array([bool(_truth(cell)) for cell in column.cells]), False)
    missing = column.spread(absent, True)
    return pd.arrays.BooleanArray(values, missing) if missing.any() else values


def _numbers(name: str, column: _Distinct, decimal: str) -> Floats:
    """The number in each distinct cell, or NaN."""
    at = np.flatnonzero(column.where(bool))
    numbers = np.array([None if isinstance(cell, str) else _number(cell) for cell in column.cells], float)
    texts = [column.cells[position] for position in at]
    commas = [text for text in texts if "," in text]
    mark = "."
    if commas or decimal == ",":
        mark = decimal_mark(texts[:_VOTERS] + commas[:_VOTERS]) or decimal or _open_mark(name, texts, commas)
    numbers[at] = np.array([any_number(text, mark) for text in texts], float)
    if np.isnan(numbers[at]).any() and (bare := without_unit(texts)) is not texts:
        mark = decimal_mark(bare[:_VOTERS]) or mark
        numbers[at] = np.array([any_number(text, mark) for text in bare], float)
    return _one_scale(numbers, column.where(lambda text: text.endswith("%")))


def _number(cell: object) -> float | None:
    return cell.total_seconds() if isinstance(cell, dt.timedelta) else any_number(cell)


def _open_mark(name: str, texts: list[str], commas: list[str]) -> str:
    """The decimal mark when nothing demands one. 1,234 beside 987 is a thousand; on its own it may not be."""
    doubtful = [text for text in commas if read_number(text, ",") is not None]
    if 2 * len(doubtful) > len(texts) and not any(
        text.lstrip("-").isdigit() and text != "0" for text in texts
    ):
        raise InputError(
            f"In column '{name}', '{doubtful[0]}' could have a decimal comma or a thousands separator. "
            "Use --decimal , for the first or --decimal . for the second."
        )
    return "."


def _one_scale(numbers: Floats, percent: Flags) -> Floats:
    """Where only some cells carry the sign, 12% among 11 and 13 is 12, but among 0.11 and 0.13 is 0.12."""
    sized = np.isfinite(numbers) & (numbers != 0)
    if (sized & percent).any() and (sized & ~percent).any():
        signed, bare = (np.median(np.abs(numbers[sized & part])) for part in (percent, ~percent))
        if bare > 10 * signed:
            numbers[percent] = [float(f"{100 * number:.15g}") for number in numbers[percent]]
    return numbers


def _mostly_numbers(counts: Ints, numbers: Flags, words: Flags) -> bool:
    """Words are strays when rare, or among many numbers. In 1, 2, 3 and a frequent "4+", all are labels."""
    number_cells, word_cells = counts[numbers].sum(), counts[words].sum()
    if word_cells <= max(2, number_cells / 9):
        return bool(number_cells >= word_cells)
    return bool(numbers.sum() > max(_FEW_VALUES, words.sum()))


def _is_moment(cell: object) -> bool:
    return is_date(cell) if isinstance(cell, str) else isinstance(cell, dt.date | dt.time)


def _dates(column: _Distinct, absent: Flags) -> Typed | None:
    """None when the cells only look like dates, as the mixes 40-30-30 and 50-25-25 do."""
    kept = np.flatnonzero(~absent)
    order = np.searchsorted(kept, column.codes[column.spread(~absent, False)])
    moments = np.full(len(absent), np.datetime64("NaT", "us"))
    moments[kept], date_order = read_dates([column.cells[position] for position in kept], order)
    strays = np.isnat(moments) & ~absent
    if 2 * column.counts[strays].sum() >= column.counts[kept].sum():
        return None
    return Typed(column.spread(moments, "NaT"), column.rows(strays), date_order=date_order)


def _labels(column: _Distinct) -> Typed:
    """Categories of text, where spellings that differ in case or spaces take the most frequent one."""
    absent = column.where(is_missing)
    if "+" in column.cells:
        absent &= ~column.where(lambda text: text in ("-", "--"))
    spellings = [text_of(cell) for cell in column.given]
    keys = [fold(text) for text in spellings]
    uses: Counter[tuple[str, str]] = Counter()
    for position in np.flatnonzero(~absent).tolist():
        uses[keys[position], spellings[position]] += int(column.counts[position])
    labels: dict[str, str] = {}
    for (key, spelling), _ in uses.most_common():
        labels.setdefault(key, spelling)
    places = {key: place for place, key in enumerate(sorted(labels))}
    codes = np.array([-1 if gone else places[key] for key, gone in zip(keys, absent, strict=True)], np.int32)
    levels = pd.Index([labels[key] for key in places], dtype="str")
    return Typed(
        pd.Categorical.from_codes(column.spread(codes, -1), levels),
        merged=tuple((spelling, labels[key]) for key, spelling in uses if spelling != labels[key]),
    )
