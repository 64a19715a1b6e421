"""A neural interpretation diagram (Özesmi and Özesmi 1999): wider lines carry more weight."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.network.network import Network
from weighin.report.figures.canvas import EDGE, Canvas, centred, row_height
from weighin.report.figures.labels import fit, widest, wrap
from weighin.report.figures.style import BLUE, COLUMN, INK, ORANGE, PAGE
from weighin.report.words import Words

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_UNITS = 24
MOST_LINKS = 120


def draw_network(
    canvas: Canvas, network: Network, inputs: Sequence[str], outputs: Sequence[str], say: Words
) -> None:
    reaches = _reaches(network)
    kept = [_strongest(reach) for reach in reaches]
    roomy = len(kept) > 3 or widest(inputs) > 0.38 * COLUMN or widest(outputs) > 0.4 * COLUMN
    width = PAGE if roomy else COLUMN
    left = fit([inputs[at] for at in kept[0]], 0.42 * width)
    right = wrap([outputs[at] for at in kept[-1]], 0.2 * width)
    height = max(1.2, 0.15 * len(left), row_height(right) * len(right), 0.08 * max(map(len, kept)))
    canvas.size(width, height + 2 * EDGE)
    axes = canvas.axes(0, EDGE, width, height)
    axes.set(xlim=(0, width), ylim=(1, 0))
    axes.set_axis_off()
    xs = np.linspace(widest(left) + EDGE + 0.08, width - widest(right) - EDGE - 0.08, len(kept))
    ys = [(np.arange(len(units)) + 0.5) / len(units) for units in kept]
    for layer, own in enumerate(network.weights):
        weights = own * reaches[layer + 1]
        _draw_links(
            axes, weights[np.ix_(kept[layer], kept[layer + 1])], xs[layer : layer + 2], ys[layer : layer + 2]
        )
    axes.plot(
        np.repeat(xs, [*map(len, ys)]), np.concatenate(ys), "o", ms=4, mfc="white", mec=INK, mew=0.6, zorder=3
    )
    for labels, x, heights, side in (
        (left, xs[0] - 0.08, ys[0], "right"),
        (right, xs[-1] + 0.08, ys[-1], "left"),
    ):
        for label, y in zip(labels, heights, strict=True):
            axes.text(x, y, label, ha=side, va=centred(label))
    axes.plot([], [], color=BLUE, label=say("network.positive"))
    axes.plot([], [], color=ORANGE, label=say("network.negative"))
    canvas.key(axes)


def _reaches(network: Network) -> list[Floats]:
    """For each layer, inputs first, the absolute weight on the paths from each unit to the outputs."""
    reaches: list[Floats] = [np.ones(network.sizes[-1])]
    for weights in reversed(network.weights):
        reaches.insert(0, np.abs(weights) @ reaches[0])
    return reaches


def _strongest(reach: Floats) -> Ints:
    """The units to draw. A large layer loses those that nothing passes through."""
    count = len(reach) if len(reach) <= MOST_UNITS else np.clip(np.count_nonzero(reach), 1, MOST_UNITS)
    return np.sort(np.argsort(-reach, kind="stable")[:count])


def _draw_links(axes: Axes, weights: Floats, xs: Floats, ys: Sequence[Floats]) -> None:
    from matplotlib.collections import LineCollection

    sizes = np.abs(weights) / (np.abs(weights).max() or 1)
    links = [
        divmod(at, sizes.shape[1]) for at in np.argsort(sizes, axis=None)[-MOST_LINKS:] if sizes.flat[at]
    ]
    lines = LineCollection(
        [[(xs[0], ys[0][start]), (xs[1], ys[1][end])] for start, end in links],
        colors=[BLUE if weights[link] > 0 else ORANGE for link in links],
        linewidths=[1.6 * np.sqrt(sizes[link]) for link in links],
        alpha=0.7,
    )
    axes.add_collection(lines, autolim=False)
