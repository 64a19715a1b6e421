"""The score against the number of inputs, and how often each was chosen."""

from collections.abc import Sequence

import numpy as np

from weighin.arrays import Flags, Floats
from weighin.report.figures.canvas import Canvas
from weighin.report.figures.style import BLUE, GREY, ORANGE
from weighin.report.words import Words
from weighin.selection.findings import Choice


def draw_path(canvas: Canvas, choice: Choice, counted: str, say: Words) -> None:
    """The guess with no input is left out, since it would flatten the rest."""
    steps = [step for step in choice.path if step.members]
    factor = 100 if choice.model.target.classes else 1
    sizes = np.array([len(step.members) for step in steps])
    scores, errors = factor * np.array([(step.score.value, step.score.error) for step in steps]).T
    axes = canvas.plot(counted, say("selection.axis.accuracy" if factor > 1 else "selection.axis.r2"))
    axes.errorbar(sizes, scores, errors, fmt="o-", color=BLUE, elinewidth=0.6)
    kept = sizes == len(choice.chosen)
    if kept.any():
        axes.plot(sizes[kept], scores[kept], "o", ms=8, mfc="none", color=ORANGE, label=say("selection.kept"))
    everything = say("selection.all", count=len(choice.names))
    axes.axhline(
        factor * choice.full_score.value, color=GREY, linestyle="--", linewidth=0.8, label=everything
    )
    axes.set_xticks(sizes[:: 1 + len(sizes) // 12])
    axes.set_xlim(sizes[0] - 0.5, sizes[-1] + 0.5)
    canvas.key(axes)


def draw_frequency(canvas: Canvas, labels: Sequence[str], frequency: Floats, kept: Flags, say: Words) -> None:
    axes = canvas.rows(labels, say("selection.axis.frequency"))
    for flags, colour, key in ((kept, BLUE, "selection.kept"), (~kept, GREY, "selection.not_kept")):
        canvas.bars(axes, np.flatnonzero(flags), 100 * frequency[flags], colour, say(key))
    never = np.flatnonzero(frequency == 0)
    axes.plot(frequency[never], never, "|", ms=9, mew=2, color=BLUE, clip_on=False)
    axes.set_xlim(0, 100)
    canvas.key(axes)
