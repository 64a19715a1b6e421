"""One of a summary's figures, for the user to change or save."""

from __future__ import annotations

from typing import TYPE_CHECKING

from weighin.errors import InputError
from weighin.report.blocks import Figure, Summary

if TYPE_CHECKING:
    import matplotlib.figure


def plot(summary: Summary, kind: str) -> matplotlib.figure.Figure:
    """The figure named `kind`. Sections after the one that holds it are not computed."""
    from weighin.report.figures.render import draw

    kinds = []
    for section in summary.each_section():
        for block in section.blocks:
            if isinstance(block, Figure):
                if block.name == kind:
                    return draw(block)
                kinds.append(block.name)
    raise InputError(f"This result has no figure {kind!r}. Choose from {', '.join(kinds)}.")
