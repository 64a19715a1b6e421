"""Lays a figure out in inches from measured labels, with no layout pass.

A drawing function takes a `Canvas`, calls one of `plot`, `rows`, `panels` or `heat` (or `size` and `axes` for
a layout of its own) and draws on the axes that it gets. No text is ever parsed as mathematics.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.report.figures.labels import fit, shorten, text_width, tick_label, widest, wrap
from weighin.report.figures.style import COLUMN, INK, PAGE, SEQUENTIAL

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.collections import QuadMesh
    from matplotlib.figure import Figure

EDGE = 0.08
LINE = 0.14  # a line of text
ROW = 0.19  # a labelled row
TWO_ROWS = 0.27  # a row whose label has two lines
LEFT = 0.62  # tick labels and an axis label
BOTTOM = 0.38
RIGHT = 0.18  # half a tick label

_PRUNE = {(True, True): "both", (True, False): "lower", (False, True): "upper"}


class Canvas:
    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.width = self.height = 0.0
        self._key: list[tuple[Any, str]] = []

    def size(self, width: float, height: float) -> None:
        """Sets the size, before any axes are placed."""
        self.width, self.height = width, height
        self.figure.set_size_inches(width, height)

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        """Axes placed from the top left corner."""
        bottom = self.height - top - height
        box = (left / self.width, bottom / self.height, width / self.width, height / self.height)
        return self.figure.add_axes(box)

    def plot(self, xlabel: str, ylabel: str, width: float = COLUMN, height: float = 2.6) -> Axes:
        """One pair of axes that fills the figure."""
        self.size(width, height)
        axes = self.axes(LEFT, 0.12, width - LEFT - RIGHT, height - 0.12 - BOTTOM)
        self.label(axes, xlabel, ylabel)
        return axes

    def rows(self, labels: Sequence[str], xlabel: str, width: float = COLUMN, row: float = ROW) -> Axes:
        """Axes with a labelled row at y = 0, 1, ... from the top."""
        labels = wrap(labels, 0.46 * width)
        row = max(row, row_height(labels))
        left, height = widest(labels) + EDGE + 0.06, row * max(len(labels), 2)
        self.size(width, EDGE + height + BOTTOM)
        axes = self.axes(left, EDGE, width - left - RIGHT, height)
        self.name_rows(axes, labels)
        axes.spines["left"].set_visible(False)
        self.label(axes, xlabel)
        return axes

    def panels(
        self, count: int, height: float = 1.35, title: bool = False, shared: bool = False
    ) -> list[Axes]:
        """A grid of axes, `height` high each. One panel is a column wide, and more are a page wide.

        With `shared`, only the first of each row has a y axis, and the caller gives all the same limits.
        """
        across = count if count < 4 else 4 if shared and count in (4, 7, 8) else 2 if count == 4 else 3
        top = EDGE + LINE * (1.2 if title else 0.3)
        step = top + height + BOTTOM
        self.size(COLUMN if count == 1 else PAGE, step * -(-count // across))
        gap = 0.3 if shared else LEFT + RIGHT
        pitch = (self.width - LEFT - RIGHT + gap) / across
        grid = [
            self.axes(LEFT + pitch * (at % across), top + step * (at // across), pitch - gap, height)
            for at in range(count)
        ]
        for at, axes in enumerate(grid):
            axes.yaxis.set_visible(not shared or at % across == 0)
        return grid

    def heat(
        self,
        matrix: Floats,
        rows: Sequence[str],
        columns: Sequence[str],
        limits: tuple[float, float],
        texts: Sequence[Sequence[str]] = (),
        colours: str = SEQUENTIAL,
        titles: tuple[str, str] = ("", ""),
    ) -> Axes:
        """A labelled grid of coloured cells, with `texts` in them. `titles` are for columns and rows."""
        need = max(0.24, max((widest(line) for line in texts), default=0) + 0.07)
        side = EDGE + (1.4 * LINE if titles[1] else 0)
        fits = side + widest(wrap(rows, 1.3)) + need * len(columns) + 2 * EDGE < COLUMN
        width = COLUMN if fits else PAGE
        rows = wrap(rows, 1.3 if fits else 2.2)
        left = side + widest(rows) + 0.06
        cell = min(max(0.6, min(widest(columns) + 0.06, 1.2)), (width - left - EDGE) / len(columns))
        upright = widest(columns) > cell - 0.05
        columns = wrap(columns, 1.6) if cell >= TWO_ROWS else fit(columns, 1.6)
        bottom = (widest(columns) if upright else LINE) + 0.06
        height = max(min(cell, 0.24), row_height(rows)) * len(rows)
        self.size(width, 2 * EDGE + height + bottom + (1.3 * LINE if titles[0] else 0))
        left += (width - left - EDGE - cell * len(columns)) / 2
        axes = self.axes(left, EDGE, cell * len(columns), height)
        edges = [[at - 0.5 for at in range(len(labels) + 1)] for labels in (columns, rows)]
        mesh = axes.pcolormesh(*edges, matrix, cmap=colours, clim=limits, edgecolors="white", linewidth=0.6)
        self.name_rows(axes, rows)
        self.name_columns(axes, columns, upright)
        axes.set_axis_off()
        if cell >= need:
            _write_cells(axes, mesh, matrix, texts)
        middle = axes.get_position()
        self.figure.text(middle.x0 + middle.width / 2, EDGE / self.height, titles[0], ha="center")
        at = (left - widest(rows) - 0.12) / width
        self.figure.text(at, middle.y0 + middle.height / 2, titles[1], ha="right", va="center", rotation=90)
        return axes

    @staticmethod
    def bars(axes: Axes, rows: Ints, lengths: Floats, colour: str, label: str = "") -> None:
        """Horizontal bars from 0, as one artist: `barh` makes one for each, at many times the cost."""
        from matplotlib.collections import PolyCollection

        corners = [
            [(0, row - 0.34), (length, row - 0.34), (length, row + 0.34), (0, row + 0.34)]
            for row, length in zip(rows, lengths, strict=True)
        ]
        if corners:
            axes.add_collection(PolyCollection(corners, facecolor=colour, linewidth=0, label=label))

    @staticmethod
    def spans(axes: Axes, rows: Ints, lows: Floats, highs: Floats, **style: Any) -> None:
        """A thin horizontal line in each row, as one artist."""
        ends = np.column_stack([lows, highs, np.full(len(rows), np.nan)])
        axes.plot(ends.ravel(), np.repeat(rows, 3), linewidth=0.8, **style)

    def name_rows(self, axes: Axes, labels: Sequence[str]) -> None:
        """Labels, already fitted, to the left of y = 0, 1, ... from the top."""
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.yaxis.set_visible(False)
        gap, place = -0.05 / self.inches(axes)[0], axes.get_yaxis_transform()
        for at, label in enumerate(labels):
            axes.text(gap, at, label, transform=place, ha="right", va=centred(label))

    def name_columns(self, axes: Axes, labels: Sequence[str], upright: bool = False) -> None:
        """Labels, already fitted, below x = 0, 1, ..."""
        axes.set_xlim(-0.5, len(labels) - 0.5)
        axes.set_xticks([])
        gap, place = -0.05 / self.inches(axes)[1], axes.get_xaxis_transform()
        for at, label in enumerate(labels):
            axes.text(at, gap, label, transform=place, ha="center", va="top", rotation=90 * upright)

    def label(self, axes: Axes, xlabel: str = "", ylabel: str = "", title: str = "") -> None:
        """Axis labels and a title, shortened to fit."""
        width, height = self.inches(axes)
        axes.set_xlabel(wrap([xlabel], width + 0.2)[0])
        axes.set_ylabel(wrap([ylabel], height + 0.14)[0])
        if title:
            axes.set_title(shorten(title, width + RIGHT - 0.04))

    def key(self, axes: Axes) -> None:
        """A legend of the labelled artists of `axes`, on a strip that is added above the figure."""
        self._key = list(zip(*axes.get_legend_handles_labels(), strict=True))

    def inches(self, axes: Axes) -> tuple[float, float]:
        box = axes.get_position(original=True)
        return box.width * self.width, box.height * self.height

    def finish(self) -> None:
        """Chooses ticks that do not collide, and places the axis labels clear of them and of the edges."""
        framed = [axes for axes in self.figure.axes if axes.axison]
        second_line = 0.12 * any("\n" in axes.get_xlabel() for axes in framed)
        for axes in framed:
            self._inset(axes, bottom=second_line)
            self._place_y(axes)
            width, height = self.inches(axes)
            _choose_ticks(axes.xaxis, width, upright=False)
            axes.xaxis.set_label_coords(0.5, -0.2 / height)
        if self._key:
            self._add_key()

    def _place_y(self, axes: Axes) -> None:
        reach = widest(_choose_ticks(axes.yaxis, self.inches(axes)[1], upright=True)) + 0.1
        if str(axes.yaxis.get_label_position()) == "right":
            axes.yaxis.set_label_coords(1 + reach / self.inches(axes)[0], 0.5)
        elif axes.yaxis.get_visible():
            self._inset(axes, left=max(0, reach + 0.125 * len(axes.get_ylabel().splitlines()) + 0.02 - LEFT))
            axes.yaxis.set_label_coords(-reach / self.inches(axes)[0], 0.5)

    def _inset(self, axes: Axes, left: float = 0, bottom: float = 0) -> None:
        box, across, up = axes.get_position(original=True), left / self.width, bottom / self.height
        axes.set_position((box.x0 + across, box.y0 + up, box.width - across, box.height - up))

    def _add_key(self) -> None:
        labels = fit([label for _, label in self._key], self.width / 2 - 0.5)
        across = next(
            (count for count in range(len(labels), 1, -1) if _key_width(labels, count) < self.width - EDGE), 1
        )
        across = -(-len(labels) // -(-len(labels) // across))
        squeeze = self.height / (self.height + 0.15 * -(-len(labels) // across) + EDGE)
        for axes in self.figure.axes:
            box = axes.get_position(original=True)
            axes.set_position((box.x0, box.y0 * squeeze, box.width, box.height * squeeze))
        self.size(self.width, self.height / squeeze)
        handles = [handle for handle, _ in self._key]
        self.figure.legend(
            handles,
            labels,
            loc="upper center",
            ncols=across,
            borderpad=0,
            handlelength=1.4,
            handletextpad=0.5,
            columnspacing=1.3,
        )


def row_height(labels: Sequence[str]) -> float:
    return TWO_ROWS if any("\n" in label for label in labels) else 0.15


def centred(label: str) -> Literal["center", "center_baseline"]:
    """The vertical alignment that puts a label's middle on a point."""
    return "center" if "\n" in label else "center_baseline"


def _key_width(labels: Sequence[str], columns: int) -> float:
    return sum(widest(column.tolist()) + 0.34 for column in np.array_split(labels, columns))


def _choose_ticks(axis: Axis, length: float, upright: bool) -> list[str]:
    """Gives an axis as many round ticks as fit in `length` inches, and returns their labels."""
    from matplotlib import ticker

    if not axis.get_visible():
        return []
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "log":
        # The usual labels of a logarithmic axis are mathematics, which is never parsed here.
        axis.set_major_formatter(ticker.FuncFormatter(tick_label))
        axis.set_minor_locator(ticker.NullLocator())
        if high < 100 * low:
            axis.set_major_locator(
                ticker.LogLocator(subs=(1, 2, 5)) if high > 5 * low else ticker.AutoLocator()
            )
    if isinstance(axis.get_major_locator(), ticker.AutoLocator):
        axis.set_major_formatter(ticker.FuncFormatter(tick_label))
        for bins in range(5, 1, -1):
            locator = ticker.MaxNLocator(bins, steps=[1, 2, 5, 10])
            ticks = locator.tick_values(low, high)
            need = 0.25 if upright else max(text_width(tick_label(tick)) for tick in ticks) + 0.1
            if (ticks[1] - ticks[0]) / (high - low) * length >= need:
                break
        # A tick beyond the limits is not drawn, but costs as much to make as one that is.
        slack = 1e-6 * (ticks[1] - ticks[0])
        beyond = bool(ticks[0] < low - slack), bool(ticks[-1] > high + slack)
        locator.set_params(prune=_PRUNE.get(beyond))
        axis.set_major_locator(locator)
    shown = [tick for tick in axis.get_majorticklocs() if low <= tick <= high]
    return axis.get_major_formatter().format_ticks(shown)


def _write_cells(axes: Axes, mesh: QuadMesh, matrix: Floats, texts: Sequence[Sequence[str]]) -> None:
    lightness = mesh.to_rgba(matrix)[..., :3] @ (0.3, 0.59, 0.11)
    for row, line in enumerate(texts):
        for column, text in enumerate(line):
            if text:
                colour = "white" if lightness[row, column] < 0.5 else INK
                axes.text(column, row, text, ha="center", va="center_baseline", color=colour)
