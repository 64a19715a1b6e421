"""Which typed columns can be inputs, and which are empty, constant, dates or identifiers."""

import operator
import re
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pandas as pd

from weighin.arrays import Floats, Ints
from weighin.tables.records import Kind

_SLAB_CELLS = 500_000
_SAMPLE = (
    "sample|specimen|obs|observation|case|row|record|run|trial|test|exp|experiment|subject|patient|item|serial|"
    "seq|plot|point|entry|line|batch|s|sl|sr"
)
# Such a name marks an identifier whatever its whole numbers are.
_ID_NAME = re.compile(
    r"(?i:(?:^|[^a-z])(?:id|uid|uuid|fid|objectid|rowid|identifier)$|^id[ _]|^unnamed: ?0)|[a-z]I[dD]$|"
    r"编号|編號|序号|序號|编码|学号|工号|番号"
)
# Such a name marks one only when the numbers count the rows: NO is also a gas, and an index may be measured.
_COUNTER_NAME = re.compile(
    rf"(?:{_SAMPLE})?[ ._]*(?:no|nr|num|number|n°|№|#|index|idx|order|id)?\.?|rownames|sequence|"
    r".*号|.*號|样本|样品|序列|序|试验|实验",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(
    r"(?:^|[^a-z])(?:date|datetime|timestamp|time|day|datum)(?:$|[^a-z])|日期|时间|時間", re.I
)
_DAY_NAME = re.compile(r"(?:^|[^a-z])(?:date|datetime|timestamp|datum)(?:$|[^a-z])|日期", re.I)
# Spreadsheets count days from 1900; these are the years 1954 to 2064.
_SERIAL_DAYS = (20_000, 60_000)
_WHOLE_NAMES = re.compile(f"{_ID_NAME.pattern}|(?i:{_DATE_NAME.pattern}|^(?:{_COUNTER_NAME.pattern})$)")


@dataclass(frozen=True, eq=False)
class Extremes:
    """For each column its least and greatest value (of codes, for a category), and its missing cells."""

    low: Floats
    high: Floats
    missing: Ints


def extremes(frame: pd.DataFrame) -> Extremes:
    """Taken a slab of columns at a time, so that a wide table is quick and a tall one is not copied."""
    width = frame.shape[1]
    low, high, missing = np.full(width, np.nan), np.full(width, np.nan), np.zeros(width, int)
    plain = np.array([kind in "fiub" for kind in dtype_kinds(frame)], bool)
    step = max(1, _SLAB_CELLS // max(1, len(frame)))
    numeric = np.flatnonzero(plain)
    slabs = [numeric[start : start + step] for start in range(0, len(numeric), step)]
    for at in [*slabs, *np.flatnonzero(~plain)[:, None]] if len(frame) else []:
        if plain[at[0]]:
            slab = frame.iloc[:, slice(at[0], at[-1] + 1) if at[-1] - at[0] < len(at) else at]
            values = slab.to_numpy(dtype=float)
        else:
            values = _ordinals(frame.iloc[:, at[0]])[:, None]
        low[at], high[at] = values.min(axis=0), values.max(axis=0)
        if np.isnan(low[at]).any():
            low[at], high[at] = np.fmin.reduce(values), np.fmax.reduce(values)
            missing[at] = np.isnan(values).sum(axis=0)
    return Extremes(low, high, missing)


def dtype_kinds(frame: pd.DataFrame) -> list[str]:
    """NumPy's letter for each column's type; "C" for a category and "O" for pandas' other types."""
    dtypes = frame.dtypes.tolist()
    if dtypes and isinstance(dtypes[0], np.dtype) and all(map(operator.is_, dtypes, repeat(dtypes[0]))):
        return [dtypes[0].kind] * len(dtypes)
    return [
        dtype.kind if isinstance(dtype, np.dtype) else "C" if isinstance(dtype, pd.CategoricalDtype) else "O"
        for dtype in dtypes
    ]


def find_kinds(frame: pd.DataFrame, found: Extremes) -> list[Kind]:
    kinds: list[Kind] = []
    spans = zip(
        frame.columns.tolist(), dtype_kinds(frame), found.low.tolist(), found.high.tolist(), strict=True
    )
    for name, letter, low, high in spans:
        if low != low:
            kinds.append("empty")
        elif letter == "M":
            kinds.append("date")
        elif low == high:
            kinds.append("constant")
        elif letter == "C":
            kinds.append("id" if _names_rows(frame[name]) else "category")
        elif _SERIAL_DAYS[0] < low < high < _SERIAL_DAYS[1] and _DAY_NAME.search(name):
            kinds.append("date")
        elif low >= 0 and low.is_integer() and high.is_integer() and _WHOLE_NAMES.search(name):
            kinds.append(_whole_kind(name, frame[name].dropna().to_numpy(dtype=float)))
        else:
            kinds.append("number")
    return kinds


def names_samples(name: str) -> bool:
    """Whether a name is one given to a column that identifies the rows."""
    return bool(name and (_ID_NAME.search(name) or _COUNTER_NAME.fullmatch(name)))


def counts_rows(values: Floats) -> bool:
    """Whether whole numbers are distinct and leave few gaps, as row numbers do after deletions."""
    return bool(
        len(values) > 2 and np.ptp(values) < 2 * len(values) and len(pd.unique(values)) >= 0.95 * len(values)
    )


def _ordinals(column: pd.Series) -> Floats:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return np.where(codes < 0, np.nan, codes)
    if column.dtype.kind == "M":
        return np.where(column.isna(), np.nan, column.to_numpy().view(np.int64))
    return column.to_numpy(dtype=float, na_value=np.nan)


def _names_rows(labels: pd.Series) -> bool:
    """Labels that mostly occur once say nothing about a row that was held out."""
    distinct, count = labels.nunique(), labels.count()
    return bool(distinct == count < len(labels) / 2 or (distinct >= 8 and 2 * distinct > count))


def _whole_kind(name: str, values: Floats) -> Kind:
    if (values != np.floor(values)).any():
        return "number"
    if _DATE_NAME.search(name) and _are_stamps(values):
        return "date"
    if _ID_NAME.search(name):
        distinct = len(pd.unique(values))
        return "id" if distinct > 20 or 2 * distinct > len(values) else "number"
    return "id" if _COUNTER_NAME.fullmatch(name) and counts_rows(values) else "number"


def _are_stamps(values: Floats) -> bool:
    """Dates such as 20240131, with or without a time after them, or seconds or milliseconds since 1970."""
    digits = len(str(int(values.max())))
    if digits in (10, 13) and values.min() >= 10 ** (digits - 1) and values.max() < 2.2 * 10 ** (digits - 1):
        return True
    if digits not in (8, 12, 14):
        return False
    days = values // 10 ** (digits - 8)
    valid = (days > 19e6) & (days < 22e6) & (days // 100 % 100 <= 12) & (days % 100 <= 31) & (days % 100 > 0)
    return bool(valid.all())
