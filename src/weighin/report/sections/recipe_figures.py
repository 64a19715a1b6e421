"""Which figures a recipe's report has."""

from collections.abc import Callable, Iterator
from functools import partial

from weighin.report.blocks import Figure
from weighin.report.figures import recipe as drawing
from weighin.report.figures.canvas import Canvas
from weighin.report.sections.recipe_view import View

_MOST_INPUTS = 25


def figures(view: View) -> Iterator[Figure]:
    suffix = f"-{(view.position or 0) + 1}" if len(view.found.targets) > 1 else ""
    for name, draw in _drawings(view):
        caption = view.say(f"recipe.figure.{name}", measure=view.measure)
        yield Figure(f"recipe-{name}{suffix}", caption, draw)


def _drawings(view: View) -> Iterator[tuple[str, Callable[[Canvas], None]]]:
    say, recipe, target = view.say, view.recipe, view.target
    table = view.table.head(_MOST_INPUTS)
    names = table.index.tolist()
    mean, sd, held_out = table[["share", "share_sd", "held_out"]].to_numpy().T
    shares = partial(drawing.draw_shares, names=names, mean=mean, sd=sd, held_out=held_out)
    yield "importance", partial(shares, label=view.measure, say=say)
    directions = target.measured(recipe.direction)
    if directions is not None and not view.classes:
        each = view.ranked(directions[..., 0])[:, :_MOST_INPUTS]
        yield (
            "direction",
            partial(drawing.draw_directions, names=names, each=each, label=view.named(recipe.direction)),
        )
    if recipe.check in view.table:
        ranks = view.table[["share", recipe.check]].dropna().abs().rank(ascending=False)
        across, up = (
            say("recipe.axis.rank", measure=view.named(one)) for one in (recipe.measure, recipe.check)
        )
        if len(ranks) > 1:
            draw = partial(drawing.draw_ranks, names=ranks.index.tolist(), ranks=ranks.to_numpy())
            yield "ranks", partial(draw, labels=(across, up))
    if recipe.repeats > 1:
        yield (
            "repeats",
            partial(drawing.draw_repeats, names=names, each=view.ranked(target.full.shares), say=say),
        )
    if target.curves:
        error = say("recipe.axis.log_loss" if view.classes else "recipe.axis.squared_error")
        yield (
            "search",
            partial(drawing.draw_search, curves=target.curves, labels=(say("recipe.axis.generation"), error)),
        )
