"""The pairs of inputs that act together most strongly."""

from functools import partial
from itertools import combinations

import pandas as pd

from weighin.measures.interactions import interactions, surface
from weighin.report.blocks import Block, Cell, Figure, Section, Table, Text
from weighin.report.figures.surfaces import Tile, draw_surfaces
from weighin.report.view import View

# A pair is shown when what it does only together reaches this part of the target's spread.
_NOTICEABLE = 0.1
_CORRELATED = 0.8
_DRAWN = 3


def interactions_section(view: View) -> Section:
    """A member of a group is not paired, as moving it alone leaves the data."""
    say, model, values = view.say, view.target.model, view.target.values
    alone = [factor.members[0] for factor in view.ranked if not factor.is_group]
    if len(alone) < 2:
        return Section(say("interactions.title"), [])
    by_output = interactions(model, values, most=10, seed=view.findings.settings.seed)[..., view.outputs]
    strengths = (by_output**2).sum(axis=2) ** 0.5
    pairs = [pair for pair in combinations(alone, 2) if strengths[pair] >= _NOTICEABLE * view.spread]
    pairs = [pair for pair in pairs if not _move_together(view, pair)]
    pairs.sort(key=lambda pair: -strengths[pair])
    if not pairs:
        return Section(say("interactions.title"), [Text(say("interactions.none"))])
    tiles = []
    for pair in pairs[:_DRAWN]:
        output = view.outputs[-1 if len(view.outputs) == 2 else int(by_output[pair].argmax())]
        across, up = sorted(pair, key=view.is_category)  # names of levels have more room on the side
        first, second = model.encoding.inputs[across], model.encoding.inputs[up]
        title = str(view.classes[output]) if view.classes else ""
        tiles.append(Tile(first, second, surface(model, values, across, up), output, title))
    draw = partial(
        draw_surfaces, tiles=tiles, label=say("curves.probability") if view.classes else view.target.name
    )
    rows: list[list[Cell]] = [[*(view.names[at] for at in pair), float(strengths[pair])] for pair in pairs]
    columns = [say("column.input"), say("interactions.partner"), say("interactions.strength")]
    blocks: list[Block] = [
        Text(say("interactions.strongest", first=rows[0][0], second=rows[0][1])),
        Figure(view.figure_name("interactions"), say("interactions.figure"), draw),
        Table(view.titled("interactions.title"), columns, rows, say("interactions.caption"), shown=5),
    ]
    return Section(say("interactions.title"), blocks)


def _move_together(view: View, pair: tuple[int, int]) -> bool:
    """Redrawing closely correlated inputs apart asks the model about rows unlike any that it saw."""
    correlation = pd.DataFrame(view.target.values[:, pair]).corr().to_numpy()[0, 1]
    return not any(map(view.is_category, pair)) and bool(abs(correlation) > _CORRELATED)
