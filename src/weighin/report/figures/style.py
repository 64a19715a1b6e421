"""Sizes, colours and fonts. Lengths are in inches."""

from functools import cache
from typing import Any

# One and two journal columns: 89 and 183 mm.
COLUMN, PAGE = 3.5, 7.2
DPI = 300
FONT_SIZE = 7

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, AMBER = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00"
INK, GREY, PALE = "#1F2933", "#8A949E", "#E3E7EB"
SERIES = (BLUE, ORANGE, GREEN, PINK, SKY, AMBER, INK, GREY)
MARKERS = "osD^vP"
DASHES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
SEQUENTIAL, DIVERGING = "Blues", "RdBu"

LATIN, CJK = "DejaVu Sans", "Noto Sans CJK SC"
SIMPLIFIED_FACE = 2

_STYLE = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlepad": 4,
    "axes.titlesize": FONT_SIZE,
    "axes.titley": 1.0,
    "font.size": FONT_SIZE,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3,
    "svg.fonttype": "path",
    "svg.hashsalt": "weighin",
    "text.color": INK,
    "text.hinting": "no_hinting",
    "text.parse_math": False,
    **{
        f"{axis}tick.{key}": value
        for axis in "xy"
        for key, value in {
            "color": GREY,
            "labelcolor": INK,
            "major.pad": 2,
            "major.size": 2.5,
            "major.width": 0.6,
        }.items()
    },
}
_OURS = (
    "axes.",
    "figure.",
    "font.",
    "image.",
    "legend.",
    "lines.",
    "patch.",
    "savefig.",
    "text.",
    "xtick.",
    "ytick.",
)


@cache
def settings() -> dict[Any, Any]:
    """The rc settings that figures are drawn under, whatever the user's own are."""
    import matplotlib.rcsetup
    import noto_cjk_sans_otc
    from matplotlib.font_manager import FontEntry, fontManager

    # `addfont` would open and describe all ten faces of the collection.
    face = FontEntry(str(noto_cjk_sans_otc.FONT_PATH), SIMPLIFIED_FACE, CJK, weight=400, size="scalable")
    fontManager.ttflist.append(face)
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key.startswith(_OURS)}
    colours = matplotlib.rcsetup.cycler(color=SERIES)
    return {**defaults, **_STYLE, "axes.prop_cycle": colours, "font.family": [LATIN, CJK]}
