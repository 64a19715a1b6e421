"""A recipe's figures. Arrays are in the order of `names`, the leading input first."""

from collections.abc import Sequence

import numpy as np

from weighin.arrays import Floats
from weighin.report.figures.canvas import Canvas
from weighin.report.figures.labels import fit
from weighin.report.figures.style import BLUE, GREY, INK, ORANGE, PALE, SERIES, SKY
from weighin.report.words import Words

_NAMED_POINTS = 12


def draw_shares(
    canvas: Canvas, names: Sequence[str], mean: Floats, sd: Floats, held_out: Floats, label: str, say: Words
) -> None:
    axes, places = canvas.rows(names, say("recipe.axis.share")), np.arange(len(names))
    axes.barh(places, mean, 0.66, color=SKY, label=label)
    axes.hlines(places, np.maximum(mean - sd, 0), mean + sd, color=INK, linewidth=0.8)
    axes.plot(held_out, places, "D", color=ORANGE, clip_on=False, label=say("recipe.column.held_out_share"))
    axes.set_xlim(left=0)
    canvas.key(axes)


def draw_directions(canvas: Canvas, names: Sequence[str], each: Floats, label: str) -> None:
    """`each` is repeats x inputs."""
    axes, places, mean = canvas.rows(names, label), np.arange(len(names)), each.mean(axis=0)
    axes.barh(places, mean, 0.66, color=[BLUE if value >= 0 else ORANGE for value in mean], alpha=0.75)
    if len(each) > 1:
        axes.plot(each.ravel(), np.tile(places, len(each)), ".", color=INK, markersize=2)
    axes.axvline(0, color=GREY, linewidth=0.6)


def draw_ranks(canvas: Canvas, names: Sequence[str], ranks: Floats, labels: tuple[str, str]) -> None:
    """`ranks` is inputs x 2."""
    axes, last = canvas.plot(*labels, height=3.0), len(names)
    axes.plot([1, last], [1, last], color=PALE, zorder=0)
    axes.plot(*ranks.T, "o", color=BLUE)
    if last <= _NAMED_POINTS:
        for name, (across, up) in zip(fit(names, 1.1), ranks, strict=True):
            side = -1 if across > (last + 1) / 2 else 1
            align = "right" if side < 0 else "left"
            axes.annotate(
                name, (across, up), (4 * side, 0), textcoords="offset points", ha=align, va="center"
            )
    ticks = np.arange(1, last + 1, -(-last // 12) if last <= 12 else -(-last // 6))
    axes.set(xlim=(0.5, last + 0.5), ylim=(0.5, last + 0.5), xticks=ticks, yticks=ticks)


def draw_search(canvas: Canvas, curves: Sequence[Floats], labels: tuple[str, str]) -> None:
    axes = canvas.plot(*labels, height=2.2)
    for curve in curves:
        axes.plot(curve, color=BLUE, linewidth=0.7, alpha=0.7, marker="." if len(curve) == 1 else "")
    if min(curve.min() for curve in curves) > 0:
        axes.set_yscale("log")


def draw_repeats(canvas: Canvas, names: Sequence[str], each: Floats, say: Words) -> None:
    """`each` is repeats x inputs; only as many inputs as there are colours are drawn."""
    axes = canvas.plot(say("recipe.axis.repeat"), say("recipe.axis.share"), height=2.2)
    repeats = np.arange(1, len(each) + 1)
    for name, line, colour in zip(names, each.T, SERIES, strict=False):
        # Matplotlib leaves a label that begins with an underscore out of the key.
        axes.plot(repeats, line, "o-", color=colour, linewidth=0.8, markersize=2, label=f" {name}")
    axes.set(xticks=repeats[:: -(-len(each) // 10)], ylim=(0, None))
    canvas.key(axes)
