"""What can be said of a network from its weights alone."""

from functools import partial

import numpy as np

from weighin.measures.table import available, measure, pool_outputs
from weighin.model.model import Model
from weighin.report.blocks import Block, Cell, Figure, Number, Section, Table, Text
from weighin.report.figures.shares import draw_share_grid
from weighin.report.words import Words, percent

_LISTED = ("garson_direction", "olden")
_DRAWN = 20


def weights_section(model: Model, say: Words) -> Section:
    by_output = measure("garson", model)
    garson = pool_outputs("garson", by_output)
    order, names = np.argsort(-garson, kind="stable"), model.encoding.names
    listed = [name for name in _LISTED if name in available(model, values=False, observed=False)]
    others = {name: measure(name, model) for name in listed}
    outputs = [*map(str, model.target.outputs)]
    rows: list[list[Cell]] = [
        [
            names[at],
            *[label] * (len(outputs) > 1),
            Number(
                by_output[at, output], percent(by_output[at, output] / 100, 1), by_output[at, output] / 100
            ),
            *(float(scores[at, output]) for scores in others.values()),
        ]
        for at in order
        for output, label in enumerate(outputs)
    ]
    columns = [
        say("column.input"),
        *[say("column.target")] * (len(outputs) > 1),
        *(say(f"agreement.{name}") for name in ("garson", *listed)),
    ]
    drawn = order[:_DRAWN]
    draw = partial(
        draw_share_grid, shares=by_output[drawn], rows=[names[at] for at in drawn], columns=outputs
    )
    blocks: list[Block] = [
        Text(say("weights.most", name=names[order[0]]), "headline"),
        Text(say("weights.no_rows"), "warning"),
        Table(say("weights.title"), columns, rows, say("weights.caption")),
        Figure("importance", say.sentences(say("weights.figure"), say.first_of(_DRAWN, len(names))), draw),
    ]
    return Section("", blocks)
