"""From a figure block to a matplotlib figure or the bytes of a file. Importing this imports matplotlib."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
import matplotlib.figure
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from weighin.report.blocks import Figure
from weighin.report.figures.canvas import Canvas
from weighin.report.figures.style import DPI, settings
from weighin.report.fonts import CJK_CHARACTER

_PAPER = 255  # white's place in a palette


class Drawing(matplotlib.figure.Figure):
    """A figure that shows itself in a notebook although pyplot never saw it."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return encode(self, "png"), {"width": round(130 * self.get_figwidth())}


def draw(block: Figure) -> Drawing:
    with _styled():
        figure = Drawing(dpi=DPI)
        canvas = Canvas(figure)
        block.draw(canvas)
        canvas.finish()
    return figure


def encode(figure: Drawing, file_format: str) -> bytes:
    """The same figure always gives the same bytes."""
    file = io.BytesIO()
    with _styled():
        if file_format == "png":
            _image(figure).save(file, "png", dpi=(figure.dpi, figure.dpi), compress_level=3)
        else:
            undated = {"Date": None} if file_format == "svg" else {"CreationDate": None}
            # Journals ask for TrueType, but matplotlib embeds the Chinese font validly only as Type 3.
            chinese = any(CJK_CHARACTER.search(text.get_text()) for text in figure.findobj(Text))
            with matplotlib.rc_context({"pdf.fonttype": 3 if chinese else 42}):
                figure.savefig(file, format=file_format, metadata=undated)
    return file.getvalue()


def _image(figure: Drawing) -> Image.Image:
    """A palette makes a chart a third of the size. A picture or a colour scale keeps its exact colours."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
    if any(axes.images or any(one.get_rasterized() for one in axes.collections) for axes in figure.axes):
        return Image.fromarray(pixels).convert("RGB")
    # Only the ink is quantised, which is quicker and keeps the paper pure white.
    packed = pixels.view(np.uint32)[..., 0]
    inked = packed != 0xFFFFFFFF
    ink = Image.fromarray(packed[inked].view(np.uint8).reshape(1, -1, 4)).convert("RGB")
    ink = ink.quantize(_PAPER, Image.Quantize.FASTOCTREE)
    indices = np.full(packed.shape, _PAPER, np.uint8)
    indices[inked] = np.asarray(ink)[0]
    image = Image.fromarray(indices)
    image.putpalette(bytes(ink.getpalette() or [])[: 3 * _PAPER].ljust(3 * 256, b"\xff"))
    return image


@contextmanager
def _styled() -> Iterator[None]:
    changes = {key: value for key, value in settings().items() if matplotlib.rcParams[key] != value}
    with matplotlib.rc_context(changes), warnings.catch_warnings():
        # A character that neither font has is drawn as a box; the page and the workbook still show it.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield
