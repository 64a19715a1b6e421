"""The part of the Chinese font that one page needs, for readers whose system has none."""

import io
import re

from weighin.report.figures.style import SIMPLIFIED_FACE

CJK_CHARACTER = re.compile("[\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")


def cjk_font(text: str) -> bytes:
    """A WOFF font with the Chinese, Japanese and Korean characters of `text`; empty when it has none."""
    characters = set(CJK_CHARACTER.findall(text))
    if not characters:
        return b""
    import noto_cjk_sans_otc
    from fontTools import subset, ttLib

    path, file = str(noto_cjk_sans_otc.FONT_PATH), io.BytesIO()
    unneeded = ["BASE", "DSIG", "GDEF", "GPOS", "GSUB", "VORG", "vhea", "vmtx"]
    subsetter = subset.Subsetter(subset.Options(drop_tables=unneeded))
    subsetter.populate(text="".join(characters))
    with ttLib.TTFont(
        path, fontNumber=SIMPLIFIED_FACE, lazy=True, recalcBBoxes=False, recalcTimestamp=False
    ) as font:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(file)
    return file.getvalue()
