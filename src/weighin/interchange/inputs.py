"""Which of the user's columns another tool's model takes, and whether they look like its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from weighin.arrays import Flags, Floats
from weighin.errors import InputError
from weighin.interchange.chain import Imported
from weighin.model.encoding import Encoding, Input
from weighin.tables.names import listed, unique_names
from weighin.tables.records import Table

_NEVER_INPUTS = ("id", "date", "empty")


def input_columns(
    table: Table, unused: Sequence[str], known: Sequence[str], count: int | None
) -> tuple[Table, list[str]]:
    """The names of the model's `count` inputs: the `known` ones that it was trained with, or by position.

    A table with no names of its own is given back with the model's.
    """
    free = [name for name in table.frame.columns if name not in unused]
    if not known:
        return table, _by_position(table, free, count or len(free))
    if taken := [name for name in known if name in unused]:
        raise InputError(f"The model needs {listed(taken)}, which cannot be dropped or be a target.")
    if set(free) <= set(unique_names([""] * table.frame.shape[1])) and not set(known) <= set(free):
        names = dict(zip(_by_position(table, free, len(known)), known, strict=True))
        columns = tuple(replace(one, name=names.get(one.name, one.name)) for one in table.reading.columns)
        reading = replace(table.reading, columns=columns)
        table = replace(table, frame=table.frame.rename(columns=names), reading=reading)
    return table, list(known)


def _by_position(table: Table, free: Sequence[str], count: int) -> list[str]:
    """The `free` columns, less any row numbers and dates if that is what it takes to have `count`."""
    if not free:
        raise InputError("No column is left as an input.")
    kinds = {column.name: column.kind for column in table.reading.columns}
    for names in (list(free), [name for name in free if kinds[name] not in _NEVER_INPUTS]):
        if len(names) == count:
            return names
    if len(free) < count:
        advice = "The columns must be those it was trained on, in the same order."
    else:
        advice = "Name its targets with -t, and any other extra columns with --drop."
    if len(table.frame) == count:
        advice = "If the variables are in rows, transpose the data or use --transpose."
    raise InputError(
        f"The model takes {count} inputs, and the data have {len(free)}: {listed(free)}. {advice}"
    )


def network_encoding(imported: Imported, names: Sequence[str], values: Floats | None = None) -> Encoding:
    """A missing cell is filled with its column's median, or without rows with the middle of its scale."""
    fills = [scale.centre for scale in imported.input_scales]
    if values is not None:
        if empty := [name for name, cells in zip(names, values.T, strict=True) if np.isnan(cells).all()]:
            raise InputError(f"The model needs values in {listed(empty)}, and there are none.")
        fills = np.nanmedian(values, axis=0).tolist()
    return Encoding(tuple(map(Input, names, imported.input_scales, fills)))


def check_ranges(imported: Imported, names: Sequence[str], values: Floats) -> None:
    """Refuse rows that are plainly not what the network was trained on.

    Fed with unscaled or misordered columns, a network still answers, and every measure of it is nonsense.
    """
    if imported.ranges is None or not (varying := np.ptp(imported.ranges, axis=1) > 0).any():
        return
    ranges = imported.ranges[varying]
    fault = _forgotten_scaling(imported, values, ranges, varying) or _stray_columns(
        np.array(names)[varying].tolist(), values[:, varying], ranges
    )
    if fault:
        raise InputError(f"{fault} If the data are right as they are, pass --scaling none none.")


def _forgotten_scaling(imported: Imported, values: Floats, ranges: Floats, varying: Flags) -> str:
    ends = np.column_stack([np.nanmin(values, axis=0), np.nanmax(values, axis=0)])
    for name, scales in imported.rescalings:
        if len(scales) == len(ends):
            rescaled = np.array([scale.forward(pair) for scale, pair in zip(scales, ends, strict=True)])
            if _misfit(rescaled[varying], ranges) < _misfit(ends[varying], ranges) / 2:
                others = [other for other, _ in imported.rescalings if other != name]
                return (
                    f"The network was trained on inputs scaled by {name}, and these are not. Pass --scaling "
                    f"{name} {others[0] if len(others) == 1 else 'OUT'}, where the second is the targets' "
                    "scaling."
                )
    return ""


def _stray_columns(names: list[str], values: Floats, ranges: Floats) -> str:
    """One median a whole range beyond the range trained on, or most of them beyond it at all."""
    middles = np.nanmedian(values, axis=0)
    beyond = np.abs(middles - ranges.mean(axis=1)) / np.ptp(ranges, axis=1) - 0.5
    if beyond.max() <= 1 and np.mean(beyond > 0.01) <= 0.5:
        return ""
    worst = int(beyond.argmax())
    return (
        f"The data lie outside what the network was trained on: '{names[worst]}' is near "
        f"{middles[worst]:.4g}, against {ranges[worst, 0]:.4g} to {ranges[worst, 1]:.4g}. Check the columns' "
        "order and units, and whether the script scaled them first."
    )


def _misfit(ends: Floats, ranges: Floats) -> float:
    """From 0, when each column spans just the range trained on, to 1."""
    return float(np.minimum(np.abs(ends - ranges).sum(axis=1) / np.ptp(ranges, axis=1), 1).mean())
