"""A summary as one HTML file that needs nothing else: no script and no request."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import jinja2

from weighin.report.blocks import Summary, cell_text
from weighin.report.fonts import cjk_font

if TYPE_CHECKING:
    from weighin.report.figures.render import Drawing


@dataclass(frozen=True)
class Picture:
    """A drawn figure, with its size in inches."""

    png: bytes
    width: float
    height: float

    @classmethod
    def of(cls, figure: Drawing) -> Picture:
        from weighin.report.figures.render import encode

        return cls(encode(figure, "png"), figure.get_figwidth(), figure.get_figheight())

    @property
    def address(self) -> str:
        return "data:image/png;base64," + base64.b64encode(self.png).decode()


def page_html(summary: Summary, pictures: Mapping[str, Picture] | None = None) -> str:
    """The whole report. `pictures` holds the figures by name, where they have been drawn already."""
    if pictures is None:
        from weighin.report.figures.render import draw

        pictures = {block.name: Picture.of(draw(block)) for block in summary.figures}
    body = _templates().get_template("body.html").render(summary=summary, say=summary.say, pictures=pictures)
    font = base64.b64encode(cjk_font(body)).decode()
    return (
        _templates().get_template("page.html").render(summary=summary, say=summary.say, body=body, font=font)
    )


def notebook_html(summary: Summary) -> str:
    """The lead alone, without figures, as a fragment that leaves the styles around it alone."""
    return _templates().get_template("notebook.html").render(summary=summary, say=summary.say, pictures={})


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("weighin.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["cell_text"] = cell_text
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment
