"""Writes a summary's files into a folder."""

from pathlib import Path

from weighin.errors import InputError
from weighin.report.blocks import Summary
from weighin.report.page import Picture, page_html
from weighin.report.workbook import workbook_bytes

FORMATS = ("png", "svg", "pdf")


def check_format(figures: str) -> None:
    if figures not in FORMATS:
        raise InputError(f"Unknown figure format {figures!r}. Choose from {', '.join(FORMATS)}.")


def write_report(summary: Summary, folder: Path, figures: str = "png") -> None:
    """Writes `report.html`, `tables.xlsx` and `figures/`. Nothing is written until all of it is drawn."""
    from weighin.report.figures.render import draw, encode

    check_format(figures)
    contents, pictures = {}, {}
    for block in summary.figures:
        figure = draw(block)
        picture = pictures[block.name] = Picture.of(figure)
        contents[f"figures/{block.name}.{figures}"] = (
            picture.png if figures == "png" else encode(figure, figures)
        )
    contents["tables.xlsx"] = workbook_bytes(summary)
    contents["report.html"] = page_html(summary, pictures).encode()
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
