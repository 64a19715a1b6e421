"""Findings as pandas tables. They are worked out as the report's are, so that the two agree."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from weighin.api.prediction import Predicted
from weighin.measures.curves import curve
from weighin.measures.interactions import interactions, pad2
from weighin.model.model import Model
from weighin.pipeline.findings import Verdicts
from weighin.report.control import controls
from weighin.report.group_curve import group_curve
from weighin.report.view import View

_COLUMNS = ("verdict", "effect", "effect_low", "effect_high", "share", "direction", "p_value", "group")


def verdict_table(inputs: list[str], verdicts: Verdicts) -> pd.DataFrame:
    table = pd.DataFrame({name: getattr(verdicts, name) for name in _COLUMNS}, pd.Index(inputs, name="input"))
    return table.sort_values("share", ascending=False, kind="stable")


def curve_tables(view: View, position: int, kind: str) -> Iterator[pd.DataFrame]:
    """One table for each output in view."""
    model, values = view.target.model, view.target.values
    factor = next(one for one in view.factors if position in one.members)
    if factor.is_group and kind == "ale":
        found = group_curve(model, values, factor.members, position)
    else:
        found = curve(model, values, position, kind)
    points = [found.levels[int(at)] for at in found.grid] if found.levels else found.grid
    for output in view.outputs:
        columns = {name: getattr(found, name)[:, output] for name in ("mean", "low", "high")}
        yield pd.DataFrame(columns, pd.Index(points, name=view.names[position]))


def interaction_tables(view: View) -> Iterator[pd.DataFrame]:
    """One table for each output in view. Pairs that do nothing together are left out."""
    model, values = view.target.model, view.target.values
    strengths = interactions(model, values)
    bends = pad2(model, values) if isinstance(model, Model) else np.nan * strengths
    names = np.array(view.names, dtype=object)
    for output in view.outputs:
        strength, bend = strengths[..., output], bends[..., output]
        pairs = np.nonzero(np.triu((strength > 0) | (bend > 0), 1))
        index = pd.MultiIndex.from_arrays([names[side] for side in pairs], names=["first", "second"])
        table = pd.DataFrame({"strength": strength[pairs], "pad2": bend[pairs]}, index)
        yield table.sort_values("strength", ascending=False, kind="stable")


def control_table(view: View, tolerance: float | None) -> pd.DataFrame:
    rows = {}
    for control in controls(view, tolerance):
        for at, position in enumerate(control.factor.members):
            levels = view.target.model.encoding.inputs[position].levels
            row: dict[str, object] = {
                "advice": control.advice,
                "spread_removed": 100 * control.removed,
                "setting": levels[int(control.setting[at])] if levels else control.setting[at],
            }
            if control.leeways:
                leeway = control.leeways[at]
                row.update(low=leeway.low, high=leeway.high, levels=leeway.levels)
            elif tolerance is not None:
                row.update(low=np.nan, high=np.nan, levels=())
            rows[view.names[position]] = row
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("input")


def held_out_table(view: View) -> pd.DataFrame:
    classes, target = view.classes, view.target
    outputs = target.predicted if classes else view.predicted[:, None]
    table = pd.DataFrame({"predicted": Predicted(target.name, outputs, classes).series()})
    if view.tested:
        table.insert(0, "actual", [classes[int(at)] for at in view.observed] if classes else view.observed)
    for at, label in enumerate(classes):
        table[f"P({label})"] = outputs[:, at]
    return table.set_axis(pd.Index(target.row_numbers, name="row"))


def stacked(tables: Mapping[Any, pd.DataFrame], level: str) -> pd.DataFrame:
    """The only table, or all of them under an outer index."""
    return pd.concat(tables, names=[level]) if len(tables) > 1 else next(iter(tables.values()))


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """A table's rows for JSON, each led by its index."""
    return table.reset_index().to_dict("records")
