"""Tighten or relax: which inputs repay closer control, and which can be left to move."""

from collections.abc import Iterator

import numpy as np

from weighin.measures.control import Leeway, held_steady, tolerance_range
from weighin.report.blocks import Block, Cell, Number, Section, Table, Text
from weighin.report.factors import Factor
from weighin.report.view import View
from weighin.report.words import number_within, percent

# Closer control is advised for an input whose steadying removes this part of the target's spread.
_WORTH = 0.05
_MEMBERS = 5


def control_section(view: View, tolerance: float | None) -> Section:
    say = view.say
    if view.classes or not view.ranked:
        unused = tolerance is not None and view.classes
        return Section(say("control.title"), [Text(say("control.classes"), "aside")] if unused else [])
    steadied = {factor: _steady(view, factor) for factor in view.factors}
    order = sorted(view.factors, key=lambda factor: (not factor.counts, -steadied[factor][1]))
    rows = [_row(view, factor, *steadied[factor], tolerance) for factor in order]
    columns = [say("column.input"), say("control.setting"), say("control.removed")]
    if tolerance is not None:
        columns.append(say("control.range", tolerance=f"{tolerance:g}"))
    caption = say.sentences(
        say("control.caption", worth=percent(_WORTH)),
        "" if tolerance is None else say("control.range_caption", tolerance=f"{tolerance:g}"),
    )
    table = Table(view.titled("control.title"), [*columns, say("control.advice")], rows, caption, shown=12)
    return Section(say("control.title"), [*_summary(view, order[0], steadied[order[0]][1], tolerance), table])


def _steady(view: View, factor: Factor) -> tuple[tuple[float, ...], float]:
    """The usual setting, and the part of the target's spread that holding it removes."""
    model, values = view.target.model, view.target.values
    steady = held_steady(model, values, factor.members, output=view.outputs[0], unexplained=view.error**2)
    return steady.setting, steady.share


def _summary(view: View, best: Factor, removed: float, tolerance: float | None) -> Iterator[Block]:
    key = "control.best" if removed >= _WORTH else "control.none"
    yield Text(view.say(key, name=best.name, target=view.target.name, share=percent(removed)))
    if tolerance is not None and view.error > tolerance:
        yield Text(view.say("control.too_fine", error=view.error), "warning")


def _row(
    view: View, factor: Factor, setting: tuple[float, ...], removed: float, tolerance: float | None
) -> list[Cell]:
    settings = [_value(view, at, value) for at, value in zip(factor.members, setting, strict=True)]
    row: list[Cell] = [
        factor.name,
        _each(view, factor, settings)
        if factor.is_group or view.is_category(factor.members[0])
        else Number(setting[0], settings[0]),
        Number(100 * removed, percent(removed), max(removed, 0)),
    ]
    if tolerance is None:
        advice = _advice(view, factor, removed)
    elif not factor.counts and view.tested and not 2 * factor.high <= tolerance:
        # The model ignores this input, but an effect that breaks the tolerance has not been ruled out.
        row, advice = [*row, ""], "undecided"
    else:
        model, values = view.target.model, view.target.values
        leeways = tolerance_range(model, values, factor.members, tolerance, output=view.outputs[0])
        ranges = [_range(view, at, leeway) for at, leeway in zip(factor.members, leeways, strict=True)]
        free = all(leeway.low_is_edge and leeway.high_is_edge for leeway in leeways)
        row, advice = (
            [*row, _each(view, factor, ranges)],
            "relax" if free else "tighten" if removed >= _WORTH else "within",
        )
    return [*row, view.say(f"advice.{advice}")]


def _advice(view: View, factor: Factor, removed: float) -> str:
    if factor.counts:
        return "tighten" if removed >= _WORTH else "keep"
    return "relax" if view.is_negligible(factor) or not view.tested else "undecided"


def _each(view: View, factor: Factor, texts: list[str]) -> str:
    if not factor.is_group:
        return texts[0]
    pairs = zip(view.member_names(factor), texts, strict=True)
    return view.say.join((view.say("list.titled", title=name, name=text) for name, text in pairs), _MEMBERS)


def _value(view: View, position: int, value: float) -> str:
    if levels := view.target.model.encoding.inputs[position].levels:
        return levels[int(value)]
    return number_within(value, float(np.ptp(view.findings.ranges[position])))


def _range(view: View, position: int, leeway: Leeway) -> str:
    if leeway.levels:
        return view.say.join(leeway.levels)
    low = _value(view, position, leeway.low) + "*" * leeway.low_is_edge
    return view.say(
        "list.range", low=low, high=_value(view, position, leeway.high) + "*" * leeway.high_is_edge
    )
