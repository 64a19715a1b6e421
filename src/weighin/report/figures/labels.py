"""Measuring and shortening labels, so that a figure can be laid out without drawing it first."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from weighin.report.figures.style import FONT_SIZE, LATIN
from weighin.report.words import one_line

# A second line may start after a space, a mark or a Chinese character, or at an opening bracket.
_BREAKS = re.compile(r"(?<=[ _,/\u3400-\u9fff])|(?=[(（\[])")
_BRACKET = re.compile(r" ?[(（\[]")


def text_width(text: str) -> float:
    """Inches, of the longest line."""
    return max(sum(map(_advance, line)) for line in text.split("\n")) * FONT_SIZE / 72


def widest(labels: Sequence[str]) -> float:
    return max(map(text_width, labels), default=0.0)


def shorten(label: str, width: float) -> str:
    """One label within `width` inches. It loses what is in brackets first, or else its middle."""
    label = _tidy(label)
    if text_width(label) <= width:
        return label
    room = width - text_width("…")
    heads = [label[: bracket.start()] for bracket in _BRACKET.finditer(label, 2)]
    if heads := [head for head in heads if text_width(head) <= room]:
        return heads[-1] + "…"
    return _head(label, 0.62 * room).rstrip() + "…" + _head(label[::-1], 0.38 * room)[::-1].lstrip()


def wrap(labels: Sequence[str], width: float) -> list[str]:
    """`fit`, on two lines where one is too short."""
    wrapped = [_two_lines(_tidy(label), width) for label in labels]
    return wrapped if len(set(wrapped)) == len(set(labels)) else fit(labels, width)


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


def _tidy(label: str) -> str:
    return " ".join(one_line(label).split())


def _two_lines(label: str, width: float) -> str:
    if text_width(label) <= width:
        return label
    room = len(_head(label, width))
    cuts = [found.start() for found in _BREAKS.finditer(label) if 0 < found.start() <= room]
    whole = [cut for cut in cuts if text_width(label[cut:]) <= width]
    if whole:
        cut = min(whole, key=lambda cut: (not _BRACKET.match(label, cut), abs(2 * cut - len(label))))
    else:
        cut = max((cut for cut in cuts if cut > 0.6 * room), default=room)
    return f"{label[:cut].rstrip()}\n{shorten(label[cut:], width)}"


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
