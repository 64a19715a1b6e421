"""Heat maps of the prediction over two inputs, on one colour scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weighin.arrays import Floats
from weighin.measures.interactions import Surface
from weighin.model.encoding import Input
from weighin.report.figures.canvas import BOTTOM, EDGE, LEFT, LINE, Canvas
from weighin.report.figures.labels import fit
from weighin.report.figures.style import COLUMN, PAGE

_COLOURS = "viridis"
_SCALE = 0.95  # inches for the colour scale and its labels
_LEVELS = 6


@dataclass(frozen=True, eq=False)
class Tile:
    first: Input
    second: Input
    surface: Surface
    output: int
    title: str

    @property
    def heights(self) -> Floats:
        """Second x first, NaN where the data have no row near."""
        return np.where(self.surface.seen, self.surface.mean[..., self.output], np.nan).T


def draw_surfaces(canvas: Canvas, tiles: Sequence[Tile], label: str) -> None:
    width = COLUMN if len(tiles) == 1 else PAGE
    cell, top = (width - _SCALE) / len(tiles), EDGE + (LINE if tiles[0].title else 0)
    side = cell - LEFT - EDGE
    height = min(side, 1.9)
    canvas.size(width, top + height + BOTTOM)
    limits = min(np.nanmin(tile.heights) for tile in tiles), max(np.nanmax(tile.heights) for tile in tiles)
    for at, tile in enumerate(tiles):
        axes = canvas.axes(at * cell + LEFT, top, side, height)
        across, up = _edges(tile.first, tile.surface.first), _edges(tile.second, tile.surface.second)
        axes.pcolormesh(across, up, tile.heights, cmap=_COLOURS, clim=limits)
        if tile.first.levels:
            axes.set_xticks(
                *_level_ticks(
                    tile.first, tile.surface.first, _LEVELS, side / min(len(across) - 1, _LEVELS) - 0.03
                )
            )
        if tile.second.levels:
            axes.set_yticks(*_level_ticks(tile.second, tile.surface.second, 2 * _LEVELS, 0.45 * side))
        canvas.label(axes, tile.first.name, tile.second.name, tile.title)
    scale = canvas.axes(width - _SCALE + 0.1, top, 0.1, height)
    steps = np.linspace(*limits, 65)
    scale.pcolormesh([0, 1], steps, steps[1:, None], cmap=_COLOURS, clim=limits, rasterized=True)
    scale.xaxis.set_visible(False)
    scale.spines[:].set_visible(False)
    scale.yaxis.tick_right()
    scale.yaxis.set_label_position("right")
    canvas.label(scale, ylabel=label)


def _edges(one: Input, grid: Floats) -> Floats:
    if one.levels or len(grid) == 1:
        return np.arange(len(grid) + 1) - 0.5
    middles = (grid[1:] + grid[:-1]) / 2
    return np.concatenate([[2 * grid[0] - middles[0]], middles, [2 * grid[-1] - middles[-1]]])


def _level_ticks(one: Input, grid: Floats, most: int, width: float) -> tuple[range, list[str]]:
    places = range(0, len(grid), -(-len(grid) // most))
    return places, fit([one.levels[int(grid[at])] for at in places], width)
