"""From a figure block to a matplotlib figure or the bytes of a file. Importing this imports matplotlib."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
import matplotlib.figure
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import QuadMesh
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
            figure.savefig(file, format=file_format, metadata=undated)
    return file.getvalue()


def _image(figure: Drawing) -> Image.Image:
    """A palette makes a line drawing a third of the size. A heat map keeps its exact colours."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
    image = Image.frombuffer("RGBA", canvas.get_width_height(), pixels).convert("RGB")
    if any(axes.images or any(isinstance(one, QuadMesh) for one in axes.collections) for axes in figure.axes):
        return image
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    # The paper's entry is the mean of everything that is nearly white.
    palette = np.reshape(image.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) >= 248] = 255
    image.putpalette(palette.ravel().tolist())
    return image


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(settings()), warnings.catch_warnings():
        # A character that neither font has is drawn as a box; the page and the workbook still show it.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield
