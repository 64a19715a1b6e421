"""Plain correlations among the numeric inputs, and with the target."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from weighin.report.blocks import Block, Cell, Figure, Section, Table, Text
from weighin.report.figures.fit import draw_correlations
from weighin.report.view import View

_DRAWN = 14
_LISTED = 60


def correlations_section(views: Sequence[View]) -> Section:
    view, say = views[0], views[0].say
    order = np.argsort(-view.findings.overall.share, kind="stable")
    numeric = [at for at in order if not view.is_category(at)]
    names, cells = [view.names[at] for at in numeric[:_LISTED]], view.target.values[:, numeric[:_LISTED]]
    drawn = list(range(min(len(names), _DRAWN)))
    inputs = len(names)
    if len(views) == 1 and view.tested and not view.classes:
        names, cells, drawn = (
            [*names, view.target.name],
            np.column_stack([cells, view.observed]),
            [*drawn, inputs],
        )
    if inputs < 2:
        return Section(say("correlations.title"), [])
    matrix = pd.DataFrame(cells).corr().to_numpy()
    sizes = np.triu(np.nan_to_num(np.abs(matrix[:inputs, :inputs])), 1)
    first, second = divmod(int(sizes.argmax()), inputs)
    key = "correlations.strongest" if sizes.max() >= 0.3 else "correlations.weak"
    draw = partial(draw_correlations, matrix=matrix[np.ix_(drawn, drawn)], labels=[names[at] for at in drawn])
    rows: list[list[Cell]] = [[name, *row] for name, row in zip(names, matrix.tolist(), strict=True)]
    strongest = say(key, first=names[first], second=names[second], r=f"{matrix[first, second]:.2f}")
    blocks: list[Block] = [
        Text(
            say.sentences(say("correlations.among", count=inputs) if len(numeric) > inputs else "", strongest)
        ),
        Figure(
            "correlations",
            say.sentences(say("correlations.figure"), say.first_of(_DRAWN, len(numeric))),
            draw,
        ),
        Table(say("correlations.title"), ["", *names], rows, shown=0),
    ]
    return Section(say("correlations.title"), blocks)
