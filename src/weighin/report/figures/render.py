"""From a figure block to a matplotlib figure or the bytes of a file. Importing this imports matplotlib."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
import matplotlib.figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from weighin.report.blocks import Figure
from weighin.report.figures.canvas import Canvas
from weighin.report.figures.style import DPI, settings


class Drawing(matplotlib.figure.Figure):
    """A figure that shows itself in a notebook although pyplot never saw it."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return encode(self, "png"), {"width": round(130 * self.get_figwidth())}


def draw(block: Figure) -> Drawing:
    with _styled():
        canvas = Canvas(Drawing(dpi=DPI))
        block.draw(canvas)
        canvas.finish()
    assert isinstance(canvas.figure, Drawing)
    return canvas.figure


def encode(figure: Drawing, file_format: str) -> bytes:
    """The same figure always gives the same bytes."""
    file = io.BytesIO()
    with _styled():
        if file_format == "png":
            canvas = FigureCanvasAgg(figure)
            canvas.draw()
            image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
            image.convert("RGB").save(file, "png", dpi=(figure.dpi, figure.dpi), compress_level=2)
        else:
            undated = {"Date": None} if file_format == "svg" else {"CreationDate": None}
            figure.savefig(file, format=file_format, metadata=undated)
    return file.getvalue()


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(settings()), warnings.catch_warnings():
        # A character that neither font has is drawn as a box; the page and the workbook still show it.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield
