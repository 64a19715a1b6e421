"""How predictions compare with the data, and the data with itself."""

from collections.abc import Sequence

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.report.figures.canvas import Canvas
from weighin.report.figures.shares import signed_texts
from weighin.report.figures.style import BLUE, DIVERGING, INK
from weighin.report.words import Words

_CLASSES = 30


def draw_predictions(canvas: Canvas, observed: Floats, predicted: Floats, score: str, say: Words) -> None:
    axes = canvas.plot(say("column.actual"), say("column.predicted"))
    low, high = min(observed.min(), predicted.min()), max(observed.max(), predicted.max())
    limits = low - 0.04 * (high - low), high + 0.04 * (high - low)
    axes.set(xlim=limits, ylim=limits)
    axes.plot(observed, predicted, "o", color=BLUE, mew=0, alpha=0.4 if len(observed) > 200 else 0.75)
    axes.plot(limits, limits, color=INK, linewidth=0.6, linestyle="--")
    axes.text(0.04, 0.97, f"R² {score}".replace("-", "−"), transform=axes.transAxes, va="top")


def draw_confusion(canvas: Canvas, counts: Ints, labels: Sequence[str], say: Words) -> None:
    """`counts` is actual x predicted. Colour is the part of the row. Rare classes may be left out."""
    shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:_CLASSES])
    parts = (counts / counts.sum(axis=1, keepdims=True).clip(1))[np.ix_(shown, shown)]
    texts = [[str(count or "") for count in row] for row in counts[np.ix_(shown, shown)]]
    names = [labels[at] for at in shown]
    canvas.heat(parts, names, names, (0, 1), texts, titles=(say("column.predicted"), say("column.actual")))


def draw_correlations(canvas: Canvas, matrix: Floats, labels: Sequence[str]) -> None:
    """The lower triangle."""
    lower = np.where(np.tri(len(matrix), k=-1, dtype=bool), matrix, np.nan)[1:, :-1]
    canvas.heat(lower, labels[1:], labels[:-1], (-1.15, 1.15), signed_texts(lower, 0.1), DIVERGING)
