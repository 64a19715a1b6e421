"""Predicted against actual, or the confusion matrix."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from weighin.arrays import Ints
from weighin.report.blocks import Block, Cell, Figure, Number, Section, Table
from weighin.report.figures.fit import draw_confusion, draw_predictions
from weighin.report.sections.answer import score_text
from weighin.report.view import View
from weighin.report.words import Words, percent


def fit_section(view: View) -> Section:
    say = view.say
    if not view.tested:
        return Section(say("fit.title"), [])
    known = ~np.isnan(view.observed)
    observed, predicted = view.observed[known], view.predicted[known]
    which = say.sentences(
        say("fit.given" if view.given else "fit.held_out"),
        say("fit.sample", count=len(observed), total=view.target.rows)
        if len(observed) < view.target.rows
        else "",
    )
    if view.classes:
        counts = np.zeros((len(view.classes), len(view.classes)), int)
        np.add.at(counts, (observed.astype(int), predicted.astype(int)), 1)
        labels, name = [*map(str, view.classes)], view.figure_name("fit")
        return Section(say("fit.title"), confusion_blocks(counts, labels, say, name, which, view.titled))
    draw = partial(draw_predictions, observed=observed, predicted=predicted, score=score_text(view), say=say)
    rows = list(
        zip(view.target.row_numbers[known].tolist(), observed.tolist(), predicted.tolist(), strict=True)
    )
    columns = [say(f"column.{key}") for key in ("row", "actual", "predicted")]
    blocks: list[Block] = [
        Figure(view.figure_name("fit"), say.sentences(say("fit.figure", name=view.target.name), which), draw),
        Table(view.titled("fit.title"), columns, rows, which, shown=0),
    ]
    return Section(say("fit.title"), blocks)


def confusion_blocks(
    counts: Ints,
    labels: Sequence[str],
    say: Words,
    figure_name: str,
    which: str = "",
    titled: Callable[[str], str] | None = None,
) -> list[Block]:
    """`counts` is actual x predicted. `which` says what rows were counted; `titled` words a title."""
    titled = titled or say
    rows: list[list[Cell]] = [
        [
            label,
            int(counts[at].sum()),
            rate(counts[at, at], counts[at].sum()),
            rate(counts[at, at], counts[:, at].sum()),
        ]
        for at, label in enumerate(labels)
    ]
    matrix: list[list[Cell]] = [[label, *row] for label, row in zip(labels, counts.tolist(), strict=True)]
    draw = partial(draw_confusion, counts=counts, labels=labels, say=say)
    columns = [say("column.class"), say("fit.rows"), say("fit.recall"), say("fit.precision")]
    return [
        Figure(figure_name, say.sentences(say("fit.confusion_figure"), which), draw),
        Table(titled("fit.title"), columns, rows),
        Table(titled("fit.confusion"), [say("column.actual"), *labels], matrix, which, shown=0),
    ]


def rate(part: int, whole: int) -> Number:
    share = part / whole if whole else np.nan
    return Number(100 * share, percent(share, 1))
