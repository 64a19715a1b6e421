"""Tighten or relax: which inputs repay closer control, and which can be left to move."""

from collections.abc import Iterator

import numpy as np

from weighin.measures.control import Leeway
from weighin.report.blocks import Block, Cell, Number, Section, Table, Text
from weighin.report.control import Control, controls
from weighin.report.factors import Factor
from weighin.report.view import View
from weighin.report.words import number_within, percent

_MEMBERS = 5


def control_section(view: View, tolerance: float | None) -> Section:
    say = view.say
    if view.classes or not view.ranked:
        why = Text(say("control.classes" if view.classes else "control.unranked"), "aside")
        return Section(say("control.title"), [] if tolerance is None else [why])
    each = controls(view, tolerance)
    columns, caption = (
        [say("column.input"), say("control.setting"), say("control.removed")],
        say("control.caption"),
    )
    if tolerance is not None:
        columns.append(say("control.range", tolerance=f"{tolerance:g}"))
        caption = say.sentences(caption, say("control.range_caption", tolerance=f"{tolerance:g}"))
    rows = [_row(view, control, with_range=tolerance is not None) for control in each]
    table = Table(view.titled("control.title"), [*columns, say("control.advice")], rows, caption, view.shown)
    return Section(say("control.title"), [*_summary(view, each[0], tolerance), table])


def _summary(view: View, best: Control, tolerance: float | None) -> Iterator[Block]:
    key, subject = "control.best" if best.repays else "control.none", view.subject(view.outputs[0])
    yield Text(view.say(key, name=best.factor.name, subject=subject, share=percent(best.removed)))
    if tolerance is not None and view.error > tolerance:
        yield Text(view.say("control.too_fine", error=view.error), "warning")


def _row(view: View, control: Control, with_range: bool) -> list[Cell]:
    factor, removed = control.factor, control.removed
    settings = [_value(view, *pair) for pair in zip(factor.members, control.setting, strict=True)]
    ranges = [_range(view, *pair) for pair in zip(factor.members, control.leeways, strict=False)]
    return [
        factor.name,
        _each(view, factor, settings),
        Number(100 * removed, percent(removed), max(removed, 0)),
        *[_each(view, factor, ranges) if ranges else ""] * with_range,
        view.say(f"advice.{control.advice}"),
    ]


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
