"""An effect curve for each input that matters."""

from dataclasses import replace
from functools import partial

import numpy as np

from weighin.measures.curves import Curve
from weighin.report.blocks import Block, Cell, Figure, Section, Table, Text
from weighin.report.factors import Factor
from weighin.report.figures.curves import MOST_LEVELS, Panel, draw_curves
from weighin.report.sections.shares import curve_label
from weighin.report.view import View

# Panels in a figure that fits a printed page, and the figures' names.
_PANELS = 12
_FIGURES = ("curves", "more-curves", "last-curves")
_LINES = 6


def curves_section(view: View) -> Section:
    say = view.say
    panels = [
        Panel(curve_label(view, factor), _curve(view, factor), view.target.values[:, view.leader(factor)])
        for factor in view.ranked[: _PANELS * len(_FIGURES)]
    ]
    if not panels:
        return Section(say("curves.title"), [])
    lines = {
        output: str(view.classes[output]) if view.classes else "" for output in _most_moved(view, panels)
    }
    ylabel = say("column.change") if view.classes else view.target.name
    caption = say.sentences(
        say("curves.figure_given" if view.given else "curves.figure"),
        say("curves.groups") if any(factor.is_group for factor in view.ranked) else "",
        say("curves.some_levels", count=MOST_LEVELS)
        if any(len(panel.curve.levels) > MOST_LEVELS for panel in panels)
        else "",
        say("curves.some_classes", count=_LINES) if len(view.outputs) > _LINES else "",
    )
    blocks: list[Block] = [
        Figure(view.figure_name(name), caption, partial(draw_curves, panels=some, lines=lines, ylabel=ylabel))
        for at, name in enumerate(_FIGURES)
        if (some := panels[at * _PANELS : (at + 1) * _PANELS])
    ]
    if len(view.ranked) > len(panels):
        blocks.append(Text(say.first_of(len(panels), len(view.ranked)), "aside"))
    return Section(say("curves.title"), [*blocks, _points(view, panels)])


def _curve(view: View, factor: Factor) -> Curve:
    """Local effects add up to changes in probability, which around a class's mean could pass 0 or 1."""
    curve = view.curve(factor)
    level = view.target.predicted.mean(axis=0) if view.classes else 0
    return replace(curve, mean=curve.mean - level, low=curve.low - level, high=curve.high - level)


def _most_moved(view: View, panels: list[Panel]) -> list[int]:
    """The outputs to draw. Of two classes, one mirrors the other."""
    if len(view.outputs) <= 2:
        return view.outputs[-1:]
    heights = np.sum([np.ptp(panel.curve.mean, axis=0) for panel in panels], axis=0)
    return sorted(np.argsort(-heights)[:_LINES].tolist())


def _points(view: View, panels: list[Panel]) -> Table:
    say, outputs = view.say, view.target.model.target.outputs
    rows: list[list[Cell]] = [
        [
            panel.label,
            panel.curve.levels[int(place)] if panel.curve.levels else place,
            str(outputs[output]),
            *(float(line[at, output]) for line in (panel.curve.mean, panel.curve.low, panel.curve.high)),
        ]
        for panel in panels
        for output in view.outputs
        for at, place in enumerate(panel.curve.grid.tolist())
    ]
    keys = (
        "input",
        "value",
        *(("class", "change") if view.classes else ("target", "predicted")),
        "low",
        "high",
    )
    return Table(view.titled("curves.title"), [say(f"column.{key}") for key in keys], rows, shown=0)
