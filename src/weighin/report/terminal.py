"""A summary's lead as terminal text."""

import io
from collections.abc import Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table as RichTable
from rich.text import Text as RichText

from weighin.report.blocks import Block, Bullets, Cell, Heading, Number, Summary, Table, Text, cell_text
from weighin.report.words import Words, one_line

_STYLES = {"plain": "", "headline": "bold", "warning": "bold yellow", "aside": "dim", "code": "cyan"}
_BAR = 10


def print_summary(summary: Summary, console: Console | None = None) -> None:
    console = console or Console()
    console.print(_plain(summary.title, "bold"))
    if summary.subtitle:
        console.print(_plain(summary.subtitle, "dim"))
    for section in summary.lead:
        if section.blocks:
            console.print()
            if section.title:
                console.print(_plain(section.title, "bold cyan"))
        for block in section.blocks:
            for part in _parts(block, summary.say):
                console.print(part)


def summary_text(summary: Summary, width: int = 100) -> str:
    """What `print_summary` prints, without colour."""
    file = io.StringIO()
    print_summary(summary, Console(file=file, width=width, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def _parts(block: Block, say: Words) -> Iterator[RenderableType]:
    match block:
        case Text(text, tone):
            yield _plain(text, _STYLES[tone])
        case Heading(text):
            yield _plain(text, "bold")
        case Bullets(items) if items:
            grid = RichTable.grid(padding=(0, 1))
            grid.add_column()
            grid.add_column(overflow="fold")
            for item in items:
                grid.add_row("-", _plain(item))
            yield grid
        case Table() if block.shown and block.rows:
            yield _table(block)
            if len(block.rows) > block.shown:
                yield _plain(say("table.more", count=len(block.rows) - block.shown), "dim")


def _table(block: Table) -> RichTable:
    table = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for at, column in enumerate(block.columns):
        table.add_column(_plain(column), justify="right" if block.is_numeric(at) else "left", overflow="fold")
    for row in block.rows[: block.shown]:
        table.add_row(*map(_cell, row))
    return table


def _cell(cell: Cell) -> RichText:
    text = _plain(cell_text(cell))
    if isinstance(cell, Number) and cell.bar is not None:
        text.append(" " + ("█" * round(_BAR * cell.bar)).ljust(_BAR, "·"), "blue")
    return text


def _plain(text: str, style: str = "") -> RichText:
    """Rich reads markup and emoji codes in a string, but not in its own text type."""
    return RichText(one_line(text), style)
