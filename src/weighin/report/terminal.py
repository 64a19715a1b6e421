"""A summary's lead as terminal text."""

import io
import re
from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table as RichTable
from rich.text import Text as RichText

from weighin.report.blocks import Block, Bullets, Cell, Heading, Number, Summary, Table, Text, cell_text
from weighin.report.words import Words, one_line

_STYLES = {"plain": "", "headline": "bold", "warning": "bold yellow", "aside": "dim", "code": "cyan"}
_BAR = 10
_PROSE = 110
# Rich breaks lines at spaces only. Chinese breaks after any character that no closing mark follows.
_PIECES = re.compile(r"[“（]*(?:[\u3400-\u9fff]|[^\s\u3000-\u9fff“（，：；]+|.)[”），。、：；]*\s*")


def print_summary(summary: Summary, console: Console | None = None) -> None:
    console = console or Console()
    width = min(console.width, _PROSE)
    console.print(_paragraph(summary.title, width, "bold"))
    if summary.subtitle:
        console.print(_paragraph(summary.subtitle, width, "dim"))
    for section in summary.lead:
        if section.blocks:
            console.print()
            if section.title:
                console.print(_paragraph(section.title, width, "bold cyan"))
        for block in section.blocks:
            for part in _parts(block, summary.say, console):
                console.print(part)


def summary_text(summary: Summary, width: int = 100) -> str:
    """What `print_summary` prints, without colour."""
    file = io.StringIO()
    print_summary(summary, Console(file=file, width=width, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def _parts(block: Block, say: Words, console: Console) -> Iterator[RenderableType]:
    width = min(console.width, _PROSE)
    match block:
        case Text(text, tone):
            yield _paragraph(text, width, _STYLES[tone])
        case Heading(text):
            yield _paragraph(text, width, "bold")
        case Bullets(items):
            yield from (_paragraph(item, width, mark="- ") for item in items)
        case Table() if block.shown and block.rows:
            yield _table(block, console)
            if len(block.rows) > block.visible:
                yield RichText(say("table.more", count=len(block.rows) - block.visible), "dim")


def _table(block: Table, console: Console) -> RichTable:
    """Bars are drawn where there is room, and when there is none the longest texts are the ones to wrap."""
    rows = block.rows[: block.visible]
    widths = [
        max(cell_len(cell_text(cell)) for cell in (heading, *(row[at] for row in rows)))
        for at, heading in enumerate(block.columns)
    ]
    bars = sum(widths) + 2 * len(widths) + _BAR + 2 < console.width and not console.options.ascii_only
    table = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading, numeric in zip(block.columns, block.numeric, strict=True):
        table.add_column(RichText(one_line(heading)), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(cell, bars) for cell in row))
    return table


def _cell(cell: Cell, bars: bool) -> RichText:
    text = RichText(one_line(cell_text(cell)))
    if bars and isinstance(cell, Number) and cell.bar is not None:
        text.append(" " + ("█" * round(_BAR * cell.bar)).ljust(_BAR, "·"), "blue")
    return text


def _paragraph(text: str, width: int, style: str = "", mark: str = "") -> RichText:
    """Rich reads markup and emoji codes in a string, but not in its own text type."""
    lines = [mark]
    for piece in _PIECES.findall(one_line(text)):
        if cell_len(lines[-1] + piece.rstrip()) > width and len(lines[-1]) > len(mark):
            lines.append(" " * len(mark))
        lines[-1] += piece
    return RichText("\n".join(line.rstrip() for line in lines), style)
