"""Small charts of the prediction along one input each, on a shared scale."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from weighin.arrays import Floats
from weighin.measures.curves import Curve
from weighin.model.sampling import even_sample
from weighin.report.figures.canvas import Canvas
from weighin.report.figures.labels import fit, widest, wrap
from weighin.report.figures.style import DASHES, GREY, MARKERS, SERIES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LEVELS = 10
_MARKED = 8


@dataclass(frozen=True, eq=False)
class Panel:
    """`cells` are the input's values, whose spread is drawn along the bottom."""

    label: str
    curve: Curve
    cells: Floats


def draw_curves(canvas: Canvas, panels: Sequence[Panel], lines: Mapping[int, str], ylabel: str) -> None:
    """`lines` maps each output to be drawn to its name in the key."""
    low = min(panel.curve.low[:, list(lines)].min() for panel in panels)
    high = max(panel.curve.high[:, list(lines)].max() for panel in panels)
    span = high - low or 1
    grid = canvas.panels(len(panels), shared=True)
    labels = wrap([panel.label for panel in panels], canvas.inches(grid[0])[0] + 0.2)
    for axes, panel, label in zip(grid, panels, labels, strict=True):
        axes.set_ylim(low - 0.13 * span, high + 0.04 * span)
        canvas.label(axes, ylabel=ylabel)
        axes.set_xlabel(label)
        if panel.curve.levels:
            _draw_levels(canvas, axes, panel, lines)
        else:
            _draw_line(axes, panel, lines)
    if any(lines.values()):
        canvas.key(min(zip(grid, panels, strict=True), key=lambda pair: bool(pair[1].curve.levels))[0])


def _draw_line(axes: Axes, panel: Panel, lines: Mapping[int, str]) -> None:
    curve = panel.curve
    margin = 0.03 * np.ptp(curve.grid) or 1
    axes.set_xlim(curve.grid[0] - margin, curve.grid[-1] + margin)
    outline = np.concatenate([curve.grid, curve.grid[::-1]])
    for at, (output, name) in enumerate(lines.items()):
        band = np.concatenate([curve.low[:, output], curve.high[::-1, output]])
        axes.fill(outline, band, color=SERIES[at], alpha=0.2, linewidth=0)
        marker = "o" if len(curve.grid) <= _MARKED else ""
        axes.plot(
            curve.grid,
            curve.mean[:, output],
            marker=marker,
            color=SERIES[at],
            linestyle=DASHES[at],
            label=name,
        )
    cells = even_sample(panel.cells, 200)
    place = axes.get_xaxis_transform()
    axes.plot(cells, np.full(len(cells), 0.035), "|", color=GREY, alpha=0.5, ms=5, mew=0.5, transform=place)


def _draw_levels(canvas: Canvas, axes: Axes, panel: Panel, lines: Mapping[int, str]) -> None:
    """The commonest levels, each over a bar that shows how many rows have it."""
    curve = panel.curve
    counts = np.equal(curve.grid[:, None], panel.cells).sum(axis=1)
    shown = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
    places = np.arange(len(shown))
    for at, (output, name) in enumerate(lines.items()):
        x = places + 0.5 * (at - (len(lines) - 1) / 2) / len(lines)
        low, high = curve.low[shown, output], curve.high[shown, output]
        axes.vlines(x, low, high, SERIES[at], alpha=0.3, linewidth=4)
        axes.plot(x, curve.mean[shown, output], MARKERS[at], color=SERIES[at], label=name)
    heights = 0.07 * counts[shown] / counts.max()
    axes.vlines(places, 0, heights, GREY, alpha=0.5, linewidth=6, transform=axes.get_xaxis_transform())
    names = [curve.levels[int(level)] for level in curve.grid[shown]]
    _name_levels(canvas, axes, names, curve.mean[shown][:, list(lines)].mean(axis=1))


def _name_levels(canvas: Canvas, axes: Axes, names: Sequence[str], heights: Floats) -> None:
    """Below the axis where they fit. Otherwise upright inside it, on the roomier side of each point."""
    width, height = canvas.inches(axes)
    if widest(names) <= width / len(names) - 0.03:
        canvas.name_columns(axes, fit(names, width))
        return
    canvas.name_columns(axes, [""] * len(names))
    levels = np.interp(heights, axes.get_ylim(), (0, 1))
    room = height * np.maximum(levels - 0.1, 1 - levels).min() - 0.06
    for at, (name, level) in enumerate(zip(fit(names, room), levels, strict=True)):
        y, side = (level - 0.04, "top") if level > 0.55 else (level + 0.04, "bottom")
        axes.text(at, y, name, transform=axes.get_xaxis_transform(), rotation=90, ha="center", va=side)
