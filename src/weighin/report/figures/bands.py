"""Class spectra with the chosen bands, and maps of classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.imaging.survey import Survey
from weighin.report.figures.canvas import BOTTOM, EDGE, LEFT, LINE, RIGHT, Canvas
from weighin.report.figures.labels import text_width
from weighin.report.figures.style import BLUE, DASHES, DPI, GREY, INK, PAGE, SERIES
from weighin.report.words import Words
from weighin.selection.findings import Choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TALLEST = 6.5
_MOST_KEYED = 40


def draw_spectra(canvas: Canvas, survey: Survey, choice: Choice, say: Words) -> None:
    """Above, each class's median and quartiles. Below, the bands that the folds chose."""
    about, classes, width = survey.about, choice.model.target.classes, PAGE - LEFT - RIGHT
    places = np.array(about.wavelengths or range(1, len(about.names) + 1), float)[list(survey.bands)]
    canvas.size(PAGE, 3.3 + BOTTOM)
    above, below = canvas.axes(LEFT, 0.25, width, 2.35), canvas.axes(LEFT, 2.75, width, 0.55)
    # A line breaks where bands are left out, or where a second spectrometer starts lower again.
    steps = np.diff(places)
    breaks = 1 + np.flatnonzero(
        (np.diff(survey.bands) > 1) | (steps * np.median(steps if len(steps) else 0) < 0)
    )
    gapped, (low, median, high) = (
        np.insert(one, breaks, np.nan, axis=-1) for one in (places, survey.spectra)
    )
    for at, colour in enumerate(_colours(len(classes))):
        above.fill_between(gapped, low[at], high[at], color=colour, alpha=0.15, linewidth=0)
        style: dict[str, Any] = {
            "linestyle": DASHES[at // len(SERIES) % 4],
            "marker": "o" if len(places) < 20 else "",
        }
        above.plot(gapped, median[at], color=colour, linewidth=0.9, label=_key(classes, at, say), **style)
    below.vlines(places, 0, 100 * choice.frequency, color=BLUE, linewidth=1.5)
    below.set(xlim=above.get_xlim(), ylim=(0, 100), yticks=[0, 100])
    if not about.wavelengths and len(places) < 20:
        below.set_xticks(places)
    above.set_xticks([])
    numbers = [str(survey.bands[at] + 1) for at in choice.chosen]
    _mark(above, places[list(choice.chosen)], numbers, width)
    canvas.label(above, ylabel=say("bands.axis.value"))
    canvas.label(
        below,
        wavelength_title(about.unit, say) if about.wavelengths else say("bands.number"),
        say("bands.axis.folds"),
    )
    canvas.key(above)


def draw_maps(
    canvas: Canvas, maps: Sequence[tuple[str, Ints]], classes: Sequence[object], say: Words
) -> None:
    """Maps of class numbers with their titles, side by side or, when they are wide, one above the other."""
    from matplotlib.colors import to_rgba_array

    lines, samples = maps[0][1].shape
    across, down = (1, len(maps)) if samples > 2 * lines else (len(maps), 1)
    room, top = (PAGE - EDGE) / across - EDGE, EDGE + 1.3 * LINE
    inches = min(room / samples, (_TALLEST / down - top) / lines)
    canvas.size(PAGE, down * (top + inches * lines) + EDGE)
    colours = _colours(len(classes))
    palette = (255 * to_rgba_array(["white", *colours])).astype(np.uint8)
    step = max(1, int(1 / (inches * DPI)))
    for at, (title, numbers) in enumerate(maps):
        left = EDGE + (at % across) * (room + EDGE) + (room - inches * samples) / 2
        axes = canvas.axes(
            left, top + at // across * (top + inches * lines), inches * samples, inches * lines
        )
        shown = numbers[::step, ::step]
        codes = np.where(np.isin(shown, np.array(classes)), np.searchsorted(np.array(classes), shown) + 1, 0)
        axes.imshow(palette[codes], interpolation="none", aspect="auto")
        axes.set(xticks=[], yticks=[], title=title)
        axes.spines[:].set(visible=True, color=GREY)
    for at, colour in enumerate(colours):
        axes.plot([], [], "s", ms=6, color=colour, label=_key(classes, at, say))
    canvas.key(axes)


def wavelength_title(unit: str, say: Words) -> str:
    return say("list.remark", text=say("bands.wavelength"), remark=unit) if unit else say("bands.wavelength")


def _key(classes: Sequence[object], at: int, say: Words) -> str:
    return say("bands.class", label=classes[at]) if len(classes) <= _MOST_KEYED else ""


def _colours(count: int) -> list[str]:
    from matplotlib import colormaps, colors

    if count <= len(SERIES):
        return list(SERIES[:count])
    scale = colormaps["tab20" if count <= 20 else "turbo"]
    return [colors.to_hex(scale(at if count <= 20 else at / (count - 1))) for at in range(count)]


def _mark(axes: Axes, places: Floats, labels: Sequence[str], inches: float) -> None:
    """A line at each place. Labels that would collide are pushed apart, and stay joined to their lines."""
    low, high = axes.get_xlim()
    order, room = np.argsort(places), (max(map(text_width, labels), default=0) + 0.05) / inches * (high - low)
    spaced = np.arange(len(places)) * min(room, (high - low) / max(len(places), 1))
    slack = places[order] - spaced
    middles = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    across = axes.get_xaxis_transform()
    for at, spot in zip(order, np.clip(middles, low, high - spaced.max(initial=0)) + spaced, strict=True):
        line = ([places[at], places[at], spot], [0, 1, 1.03])
        axes.plot(*line, color=INK, linewidth=0.5, transform=across, clip_on=False)
        if len(places) * room <= high - low:
            axes.text(spot, 1.04, labels[at], transform=across, ha="center", va="bottom")
    axes.set_xlim(low, high)
