"""Bars and grids of shares and directions."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from weighin.arrays import Floats
from weighin.pipeline.findings import INTERCHANGEABLE
from weighin.report.factors import Factor, verdict_text
from weighin.report.figures.canvas import Canvas
from weighin.report.figures.style import AMBER, BLUE, DIVERGING, GREY, INK, ORANGE, PALE
from weighin.report.words import Words


def draw_shares(canvas: Canvas, factors: Sequence[Factor], say: Words) -> None:
    axes = canvas.rows([factor.name for factor in factors], say("shares.axis"))
    points = factors[0].share / (factors[0].effect or 1)
    lows, highs = np.minimum(np.array([(one.low, one.high) for one in factors]).T * points, 100)
    shares, rows = np.array([one.share for one in factors]), np.arange(len(factors))
    verdicts = np.array([one.verdict for one in factors])
    counts = np.array([one.counts for one in factors])
    for verdict in dict.fromkeys(verdicts[counts].tolist()):
        these, colour = counts & (verdicts == verdict), AMBER if verdict == INTERCHANGEABLE else BLUE
        canvas.bars(axes, rows[these], shares[these], colour, verdict_text(verdict, say) if verdict else "")
    canvas.spans(axes, rows[counts], lows[counts], highs[counts], color=INK, label=say("column.interval"))
    if not counts.all():
        label = verdict_text(verdicts[~counts][0], say)
        canvas.spans(
            axes, rows[~counts], lows[~counts], highs[~counts], color=GREY, linestyle=":", label=label
        )
    ends = np.fmax(highs, shares)
    right = 1.24 * max(ends[counts].max(), min(ends.max(), 2 * shares.max())) or 1
    for row in rows[counts]:
        axes.text(
            ends[row] + right / 60,
            row,
            f"{shares[row]:.0f}" if shares[row] >= 1 else "<1",
            va="center_baseline",
        )
    brackets = [
        point
        for _, run in groupby(
            (row for row, one in enumerate(factors) if one.tied), lambda row: factors[row].rank
        )
        for point in _bracket(list(run), right)
    ]
    if brackets:
        axes.plot(
            *zip(*brackets, strict=True), color=ORANGE, linewidth=0.8, clip_on=False, label=say("shares.tied")
        )
    axes.set_xticks([tick for tick in axes.xaxis.get_major_locator().tick_values(0, right) if tick <= 100])
    axes.set_xlim(0, right)
    canvas.key(axes)


def draw_directions(canvas: Canvas, labels: Sequence[str], directions: Floats, say: Words) -> None:
    axes = canvas.rows(labels, say("direction.axis"))
    rows = np.arange(len(labels))
    canvas.bars(axes, rows[directions > 0], directions[directions > 0], BLUE, say("shape.raises"))
    canvas.bars(axes, rows[directions < 0], directions[directions < 0], ORANGE, say("shape.lowers"))
    axes.axvline(0, color=GREY, linewidth=0.6)
    canvas.spans(axes, rows, -np.ones(len(rows)), np.ones(len(rows)), color=PALE, zorder=0)
    axes.set_xlim(-1, 1)
    canvas.key(axes)


def draw_share_grid(canvas: Canvas, shares: Floats, rows: Sequence[str], columns: Sequence[str]) -> None:
    texts = [[f"{share:.0f}" if share >= 0.5 else "" for share in row] for row in shares]
    canvas.heat(shares, rows, columns, (0, max(float(shares.max()), 1)), texts)


def draw_direction_grid(
    canvas: Canvas, directions: Floats, rows: Sequence[str], columns: Sequence[str]
) -> None:
    canvas.heat(directions, rows, columns, (-1.3, 1.3), signed_texts(directions), DIVERGING)


def signed_texts(matrix: Floats, least: float = 0.05) -> list[list[str]]:
    return [[f"{cell:.2f}".replace("-", "−") if abs(cell) >= least else "" for cell in row] for row in matrix]


def _bracket(rows: Sequence[int], x: float) -> list[tuple[float, float]]:
    top, bottom = rows[0] - 0.3, rows[-1] + 0.3
    return [(0.98 * x, top), (x, top), (x, bottom), (0.98 * x, bottom), (np.nan, np.nan)]
