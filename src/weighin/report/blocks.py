"""What a summary is made of. Every word in it is already in the reader's language."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from weighin.report.figures.canvas import Canvas
from weighin.report.words import Words, number
from weighin.tasks import one_blas_thread


@dataclass(frozen=True)
class Text:
    """A paragraph. A "headline" is an answer, an "aside" is small print, and "code" is shown unwrapped."""

    text: str
    tone: Literal["plain", "headline", "warning", "aside", "code"] = "plain"


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Number:
    """A cell that reads `text` and is `value` in the workbook. `bar`, from 0 to 1, draws a bar beside it."""

    value: float
    text: str
    bar: float | None = None


Cell = str | int | float | Number


def aligned(values: Iterable[float]) -> list[Number]:
    """Cells in one unit, all with the decimals that show the largest to three digits."""
    values = [float(value) for value in values]
    largest = number(max((abs(value) for value in values if math.isfinite(value)), default=0.0))
    if "e" in largest:
        return [Number(value, number(value)) for value in values]
    decimals = len(largest.partition(".")[2])
    return [Number(value, "" if math.isnan(value) else f"{value:z.{decimals}f}") for value in values]


def cell_text(cell: Cell) -> str:
    if isinstance(cell, Number):
        return cell.text
    return number(cell) if isinstance(cell, float) else str(cell)


@dataclass(frozen=True)
class Table:
    """`title` names the sheet in the workbook. Floats are shown to three digits, and NaN as an empty cell.

    The terminal shows the first `shown` rows, and the page folds the rest away. With `shown` at 0 the table
    is in the workbook only.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    shown: int = 20

    @property
    def visible(self) -> int:
        """How many rows are in view. A row or two are not worth folding away."""
        return len(self.rows) if len(self.rows) <= self.shown + 2 else self.shown

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds any number."""
        return [any(not isinstance(row[at], str) for row in self.rows) for at in range(len(self.columns))]


@dataclass(frozen=True)
class Figure:
    """`name` is the figure's file name and its kind for `plot`, so it never holds a user's text.

    `draw` is called only when the figure is wanted; the terminal leaves figures out.
    """

    name: str
    caption: str
    draw: Callable[[Canvas], None]


Block = Text | Heading | Bullets | Table | Figure


@dataclass(frozen=True)
class Section:
    """On the page, a `folded` section opens with a click."""

    title: str
    blocks: Sequence[Block]
    folded: bool = False


@dataclass(frozen=True)
class Summary:
    """`lead` is the answer, which the terminal prints and the page opens with.

    `details` gives the sections that follow it on the page. It is called only when they are wanted.
    """

    title: str
    subtitle: str
    say: Words
    lead: Sequence[Section]
    details: Callable[[], Iterable[Section]] = tuple

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        with one_blas_thread():
            return tuple(self.each_section())

    def each_section(self) -> Iterator[Section]:
        """The sections that hold anything, each computed when it is reached."""
        yield from (section for section in self.lead if section.blocks)
        yield from (section for section in self.details() if section.blocks)

    @property
    def tables(self) -> list[Table]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Figure)]
