"""Dot charts that set measures, or networks, beside one another."""

from collections.abc import Mapping, Sequence

import numpy as np

from weighin.arrays import Floats
from weighin.report.figures.canvas import Canvas
from weighin.report.figures.labels import fit, text_width
from weighin.report.figures.style import BLUE, INK, MARKERS, PALE, SERIES
from weighin.report.words import Words

_NAMED = 8

# Left, right and height, in inches.
Spot = tuple[float, float, float]


def draw_measures(canvas: Canvas, labels: Sequence[str], series: Mapping[str, Floats], xlabel: str) -> None:
    axes, rows = canvas.rows(labels, xlabel), np.arange(len(labels))
    shown = np.array([one[: len(labels)] for one in series.values()])
    canvas.spans(axes, rows, np.zeros(len(rows)), np.nanmax(shown, axis=0), color=PALE)
    for at, name in enumerate(series):
        face = SERIES[at] if at == 0 else "none"
        axes.plot(shown[at], rows, MARKERS[at], color=SERIES[at], mfc=face, ms=4.5, mew=0.9, label=name)
    canvas.key(axes)


def draw_repeats(canvas: Canvas, labels: Sequence[str], shares: Floats, say: Words) -> None:
    """`shares` is networks x labels."""
    axes, rows = canvas.rows(labels, say("agreement.perturbation_axis")), np.arange(len(labels))
    canvas.spans(axes, rows, np.zeros(len(rows)), shares.max(axis=0), color=PALE)
    heights = rows + np.linspace(-0.2, 0.2, len(shares))[:, None]
    axes.plot(
        shares.ravel(), heights.ravel(), "o", color=BLUE, alpha=0.55, mew=0, label=say("stability.each")
    )
    axes.plot(np.median(shares, axis=0), rows, "|", color=INK, ms=9, label=say("stability.median"))
    canvas.key(axes)


def draw_against(
    canvas: Canvas, x: Floats, y: Floats, labels: Sequence[str], titles: tuple[str, str]
) -> None:
    """One measure against another. The largest points are named, where a name has room."""
    axes, reach = canvas.plot(*titles), 1.15 * max(x.max(), y.max()) or 1
    axes.set(xlim=(-0.03 * reach, reach), ylim=(-0.03 * reach, reach))
    axes.plot([0, reach], [0, reach], color=PALE, linewidth=1.5)
    axes.plot(x, y, "o", color=BLUE, ms=4, alpha=0.8, mew=0)
    width, height = canvas.inches(axes)
    across, up = (x / reach + 0.03) * width / 1.03, (y / reach + 0.03) * height / 1.03
    taken = [(a - 0.03, a + 0.03, b) for a, b in zip(across, up, strict=True)]
    largest = np.argsort(-np.maximum(x, y), kind="stable")[:_NAMED]
    for at, label in zip(largest, fit([labels[at] for at in largest], 1.1), strict=True):
        spot = _free_spot(across[at], up[at], text_width(label), taken, width)
        if spot and max(x[at], y[at]) >= 1:
            axes.text(
                spot[0] / width, spot[2] / height, label, transform=axes.transAxes, va="center_baseline"
            )
            taken.append(spot)


def _free_spot(x: float, y: float, length: float, taken: Sequence[Spot], width: float) -> Spot | None:
    """Room for a label beside, above or below a point."""
    middle = min(max(x - length / 2, 0.03), width - length)
    for left, level in ((x + 0.06, y), (x - 0.06 - length, y), (middle, y + 0.11), (middle, y - 0.11)):
        crowded = any(a < left + length and left < b and abs(other - level) < 0.1 for a, b, other in taken)
        if left > 0.02 and left + length < width + 0.1 and level > 0.04 and not crowded:
            return left, left + length, level
    return None
