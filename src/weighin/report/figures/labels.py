"""Measuring and shortening labels, so that a figure can be laid out without drawing it first."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from weighin.report.figures.style import FONT_SIZE, LATIN
from weighin.report.words import number, one_line


def text_width(text: str) -> float:
    """Inches."""
    return sum(map(_advance, text)) * FONT_SIZE / 72


def widest(labels: Sequence[str]) -> float:
    return max(map(text_width, labels), default=0.0)


def shorten(label: str, width: float) -> str:
    """One label within `width` inches, keeping its beginning and its end."""
    label = " ".join(one_line(label).split())
    if text_width(label) <= width:
        return label
    room = width - text_width("…")
    return _head(label, 0.62 * room).rstrip() + "…" + _head(label[::-1], 0.38 * room)[::-1].lstrip()


def fit(labels: Sequence[str], width: float) -> list[str]:
    """Labels within `width` inches. Those that differ still differ, where possible by their own words."""
    short = [shorten(label, width) for label in labels]
    for clash, count in Counter(short).items():
        twins = [at for at, label in enumerate(short) if label == clash] if count > 1 else []
        if len({labels[at] for at in twins}) < 2:
            continue
        letters = zip(*(labels[at] for at in twins), strict=False)
        shared = len(list(takewhile(lambda same: len(set(same)) == 1, letters)))
        head = _head(clash, 0.3 * width) + "…"
        for at in twins:
            short[at] = head + shorten(labels[at][max(0, shared - 2) :], width - text_width(head))
        if len({short[at] for at in twins}) < len(twins):
            for at in twins:
                suffix = f" ({at + 1})"
                short[at] = shorten(labels[at], width - text_width(suffix)) + suffix
    return short


def tick_label(value: float, _position: object = None) -> str:
    mantissa, marker, exponent = f"{value + 0.0:.10g}".partition("e")
    if abs(value) >= 1e6 and not marker:
        mantissa, marker, exponent = f"{value:.9e}".partition("e")
        mantissa = mantissa.rstrip("0").rstrip(".")
    return (f"{mantissa}e{int(exponent)}" if marker else mantissa).replace("-", "−")


def value_label(value: float, digits: int = 2) -> str:
    return number(value, digits).replace("-", "−")


def _head(text: str, width: float) -> str:
    for at, character in enumerate(text):
        width -= text_width(character)
        if width < 0:
            return text[:at]
    return text


@cache
def _advance(character: str) -> float:
    """A character's width in ems."""
    from matplotlib.font_manager import FontProperties, findfont, get_font
    from matplotlib.ft2font import LoadFlags

    font = get_font(findfont(FontProperties(family=[LATIN])))
    glyph = font.get_char_index(ord(character))
    if not glyph or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    font.set_size(100, 72)
    return float(font.load_glyph(glyph, LoadFlags.NO_HINTING).linearHoriAdvance) / 65536 / 100
