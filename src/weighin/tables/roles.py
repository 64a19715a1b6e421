"""Giving a table's columns their roles: for an analysis, or as new rows for a fitted model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from weighin.arrays import Ints
from weighin.errors import InputError
from weighin.tables import checks
from weighin.tables.assemble import days
from weighin.tables.cells import any_number, text_of
from weighin.tables.columns import number_labels, type_column
from weighin.tables.kinds import dtype_kinds, extremes
from weighin.tables.names import Parts, find_columns, fold, listed, same_name, suggest
from weighin.tables.records import Column, Dataset, Kind, Reading, Table

Wanted = Sequence[str | int]

_TASKS = {"classes": True, "classification": True, "regression": False}


def assign_roles(
    table: Table,
    *,
    targets: Wanted,
    drop: Wanted = (),
    task: str | None = None,
    group_by: str | int | None = None,
    time: str | int | None = None,
    groups: Mapping[str, Wanted] | None = None,
) -> Dataset:
    """Every column that is not a target, and not dropped or unfit, is an input."""
    target_names = columns_named(table, targets)
    if not target_names:
        raise InputError(
            f"Name the column to explain with -t. The columns are {listed(table.frame.columns, 12)}."
        )
    grouping, clock = _one_column(table, group_by, "--group-by"), _one_column(table, time, "--time")
    aside = dict.fromkeys(columns_named(table, drop), "dropped")
    aside |= {name: role for name, role in ((grouping, "group_by"), (clock, "time")) if name is not None}
    if both := [name for name in target_names if name in aside]:
        option = {"dropped": "--drop", "group_by": "--group-by", "time": "--time"}[aside[both[0]]]
        raise InputError(f"'{both[0]}' is a target, so it cannot also be given to {option}.")

    frame = table.frame.copy(deep=False)
    frame.attrs = {}
    observed = pd.DataFrame({name: _target(frame[name], task) for name in target_names}, copy=False)
    labelled = observed.notna().to_numpy().any(axis=1)
    rows: Any = slice(None) if labelled.all() else labelled
    row_numbers = table.row_numbers[rows]
    observed = observed.iloc[rows].reset_index(drop=True)
    checks.check_targets(observed, row_numbers, table.reading)

    columns = [column for column in table.reading.columns if column.name not in target_names]
    aside |= {
        one.name: one.kind
        for one in columns
        if one.kind not in ("number", "category") and one.name not in aside
    }
    candidates = _as_inputs(frame.drop(columns=[*target_names, *aside]))
    inputs = candidates.iloc[rows].reset_index(drop=True)
    unfit = _unfit(inputs, columns, row_numbers)
    aside |= unfit
    inputs = _used_levels(inputs.drop(columns=list(unfit)) if unfit else inputs)
    checks.check_inputs(inputs, observed, aside, table.reading)

    def beside(name: str) -> pd.Series:
        return pd.Series(frame[name].array[rows], name=name)

    dates = {
        name: beside(name) for name, why in aside.items() if why == "date" and frame[name].dtype.kind == "M"
    }
    spare = np.flatnonzero(~labelled)
    return Dataset(
        inputs=inputs,
        targets=observed,
        row_numbers=row_numbers,
        reading=_with_targets(table.reading, observed),
        unlabelled=candidates.take(spare).drop(columns=list(unfit)).set_axis(table.row_numbers[spare]),
        dates=pd.DataFrame(dates, index=inputs.index),
        set_aside=tuple((one.name, aside[one.name]) for one in columns if one.name in aside),
        group_by=None if grouping is None else checks.checked_groups(beside(grouping), row_numbers),
        time=None if clock is None else checks.checked_time(beside(clock), row_numbers, table.reading),
        groups=_groups(table, groups or {}, inputs.columns, target_names),
    )


def columns_named(table: Table, wanted: Wanted) -> list[str]:
    """`find_columns` with both header rows, and with advice when the table may have been read wrongly."""
    if isinstance(wanted, list | tuple) and not wanted:
        return []
    try:
        return find_columns(table.frame.columns.tolist(), wanted, _parts(table.reading))
    except InputError as error:
        advice = checks.reading_advice(table, wanted) if str(error).startswith("There is no") else ""
        raise InputError(f"{error} {advice}".strip()) from None


def align(table: Table, numbers: Sequence[str], levels: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """The columns that a fitted model needs, under its names: floats, and text spelt as its `levels` are.

    A label that the model never saw is kept as it is.
    """
    sources = _sources(table, [*numbers, *levels])
    frame = table.frame[list(sources.values())].set_axis(list(sources), axis=1)
    frame.attrs = {}
    for name, letter in zip(numbers, dtype_kinds(frame), strict=False):
        if letter != "f":
            frame[name] = _new_numbers(frame[name], table.row_numbers)
    checks.check_finite(frame, extremes(frame), table.row_numbers)
    for name, known in levels.items():
        frame[name] = _new_labels(frame[name], known)
    return frame


def _parts(reading: Reading) -> Parts:
    return {column.name: column.parts for column in reading.columns if column.parts}


def _one_column(table: Table, wanted: str | int | None, option: str) -> str | None:
    if wanted is None:
        return None
    found = columns_named(table, [wanted])
    if len(found) > 1:
        raise InputError(f"{option} takes one column, but '{wanted}' means {listed(found)}.")
    return found[0]


def _target(column: pd.Series, task: str | None) -> pd.Series:
    if task is not None and task not in _TASKS:
        raise InputError(f"There is no task '{task}'. Use 'classes' or 'regression'.")
    if column.dtype.kind == "M":
        raise InputError(
            f"The target '{column.name}' holds dates. To explain it as a count of days, use --numeric."
        )
    is_labels = isinstance(column.dtype, pd.CategoricalDtype)
    if is_labels or column.dtype.kind == "b" if task is None else _TASKS[task]:
        if column.dtype.kind == "b":
            codes = column.to_numpy(dtype=np.int8, na_value=-1)
            column = pd.Series(
                pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype([False, True])), name=column.name
            )
        return pd.Series(number_labels(column).remove_unused_categories(), name=column.name)
    if not is_labels:
        return column.astype(float)
    if words := [label for label in column.cat.categories if any_number(label) is None]:
        raise InputError(
            f"The target '{column.name}' holds words such as {listed(words[:3])}, not numbers. "
            "Leave out --task, or use --numeric to read the words as missing."
        )
    return column.astype(object).map(any_number).astype(float)


def _as_inputs(frame: pd.DataFrame) -> pd.DataFrame:
    """Floats, and categories of text."""
    letters = dtype_kinds(frame)
    if set(letters) <= set("fiub"):
        return frame if set(letters) <= {"f"} else frame.astype(float)
    for name, letter in zip(frame.columns.tolist(), letters, strict=True):
        if letter == "C":
            frame[name] = _relabel(frame[name], [_label(one) for one in frame[name].cat.categories.tolist()])
        elif letter != "f":
            frame[name] = frame[name].to_numpy(dtype=float, na_value=np.nan)
    return frame


def _label(value: object) -> str:
    return value if isinstance(value, str) else text_of(value)


def _relabel(column: pd.Series, labels: list[str]) -> pd.Categorical:
    """The column with a new label for each of its categories; several may get the same one."""
    places, distinct = pd.factorize(pd.Index(labels, dtype="str"))
    codes = np.append(places, -1)[column.cat.codes.to_numpy()]
    return pd.Categorical.from_codes(codes, distinct, ordered=bool(column.cat.ordered))


def _used_levels(inputs: pd.DataFrame) -> pd.DataFrame:
    for name, letter in zip(inputs.columns.tolist(), dtype_kinds(inputs), strict=True):
        if letter == "C":
            inputs[name] = inputs[name].cat.remove_unused_categories()
    return inputs


def _unfit(inputs: pd.DataFrame, columns: Sequence[Column], row_numbers: Ints) -> dict[str, str]:
    """Inputs that are empty or constant in the rows that have a target."""
    found = extremes(inputs)
    checks.check_finite(inputs, found, row_numbers)
    kept = {column.name for column in columns if column.declared and column.kind == "category"}
    constant = [name for name in inputs.columns[found.low == found.high] if name not in kept]
    return dict.fromkeys(inputs.columns[np.isnan(found.low)], "empty") | dict.fromkeys(constant, "constant")


def _with_targets(reading: Reading, observed: pd.DataFrame) -> Reading:
    """The reading with each target's kind as it is analysed, whatever the column looked like."""
    letters = zip(observed.columns, dtype_kinds(observed), strict=True)
    kinds: dict[str, Kind] = {name: "category" if letter == "C" else "number" for name, letter in letters}
    columns = (replace(one, kind=kinds[one.name]) if one.name in kinds else one for one in reading.columns)
    return replace(reading, columns=tuple(columns))


def _groups(
    table: Table, groups: Mapping[str, Wanted], inputs: pd.Index, targets: Sequence[str]
) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """Members that were set aside leave their group, as a dead band leaves a range of bands."""
    owners: dict[str, str] = {}
    result = []
    for group, wanted in groups.items():
        named = columns_named(table, wanted)
        for name in named:
            if name in targets:
                raise InputError(f"'{name}' is a target, so it cannot be in the group '{group}'.")
            if owners.setdefault(name, group) != group:
                raise InputError(f"'{name}' is in two groups, '{owners[name]}' and '{group}'.")
        members = tuple(name for name in named if name in inputs)
        if not members:
            raise InputError(f"The group '{group}' has no column that is an input.")
        if group in inputs and group not in members:
            raise InputError(f"The group '{group}' has the name of another input. Give it a name of its own.")
        result.append((str(group), members))
    return tuple(result)


def _sources(table: Table, needed: Sequence[str]) -> dict[str, str]:
    """The table's column for each needed name. A beginning is not enough: it could be another quantity."""
    parts, present, asked = _parts(table.reading), set(table.frame.columns), set(needed)
    free = [name for name in table.frame.columns if name not in asked]
    sources = {}
    for name in needed:
        matches = [name] if name in present else same_name(free, name, parts)
        if len(matches) > 1:
            raise InputError(
                f"The model's input '{name}' could be {listed(matches)}. Give one its exact name."
            )
        if matches:
            sources[name] = matches[0]
            free = free if name in present else [other for other in free if other != matches[0]]
    if absent := [name for name in needed if name not in sources]:
        hint = suggest(free, absent[0], parts).replace("The columns", "The other columns") if free else ""
        raise InputError(f"The table lacks {listed(absent)}, which the model needs. {hint}".strip())
    return sources


def _new_numbers(column: pd.Series, row_numbers: Ints) -> np.ndarray:
    if column.dtype.kind == "M":
        return days(column)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.to_numpy(dtype=float, na_value=np.nan)
    typed = type_column(str(column.name), column.to_numpy(dtype=object), "number")
    if len(typed.strays):
        first = typed.strays[0]
        raise InputError(
            f"'{column.name}' needs numbers, but row {row_numbers[first]} has '{column.iloc[first]}'."
        )
    return _new_numbers(pd.Series(typed.values), row_numbers)


def _new_labels(column: pd.Series, known: Sequence[str]) -> pd.Categorical:
    """Labels matched exactly, or else but for case and spaces, or else as numbers: 7 is the level 007."""
    spellings: dict[object, str] = {any_number(level): level for level in known}
    spellings |= {fold(level): level for level in known}
    spellings.pop(None, None)
    exact = set(known)
    column = column.astype("category")
    labels = [_label(one) for one in column.cat.categories.tolist()]
    return _relabel(
        column,
        [
            one if one in exact else spellings.get(fold(one)) or spellings.get(any_number(one), one)
            for one in labels
        ],
    )
