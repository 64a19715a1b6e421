"""How the table was read, and what was set aside."""

from collections.abc import Sequence

from weighin.report.blocks import Block, Bullets, Cell, Section, Table, Text
from weighin.report.words import Words
from weighin.tables.records import Column, Reading

SetAside = Sequence[tuple[str, str]]

_STRAYS = 3


def reading_line(reading: Reading, set_aside: SetAside, say: Words) -> str:
    """The reading in a sentence or three."""
    reasons: dict[str, list[str]] = {}
    for name, reason in set_aside:
        reasons.setdefault(reason, []).append(name)
    aside = [
        say("list.remark", text=say.names(names, 4), remark=say(f"kind.{reason}"))
        for reason, names in reasons.items()
    ]
    return say.sentences(
        _source(reading, say),
        _skipped(reading, say),
        say("reading.set_aside", names=say("list.semicolon").join(aside)) if aside else "",
        _strays(reading, say),
    )


def reading_section(
    reading: Reading, set_aside: SetAside, say: Words, notes: Sequence[str] = (), shown: int = 15
) -> Section:
    reasons = dict(set_aside)
    columns = [say(f"reading.{key}") for key in ("column", "position", "kind", "missing", "remarks")]
    rows: list[list[Cell]] = [
        [column.name, at, say(f"kind.{column.kind}"), column.missing, _remarks(column, reasons, say)]
        for at, column in enumerate(reading.columns, 1)
    ]
    if not any(row[-1] for row in rows):
        columns, rows = columns[:-1], [row[:-1] for row in rows]
    blocks: list[Block] = [
        Text(reading_line(reading, set_aside, say)),
        Table(say("reading.columns"), columns, rows, shown=shown),
    ]
    if len(notes) > shown:
        blocks.append(Table(say("note.all"), [say("note.all")], [[note] for note in notes], shown=shown))
    else:
        blocks.append(Bullets(notes))
    return Section(say("reading.title"), blocks)


def unusable(reading: Reading) -> SetAside:
    """The columns that an analysis would set aside."""
    return [
        (column.name, column.kind) for column in reading.columns if column.kind not in ("number", "category")
    ]


def _source(reading: Reading, say: Words) -> str:
    size = {"rows": reading.rows, "columns": len(reading.columns)}
    if not reading.source:
        return say("reading.memory", **size)
    header = _places(
        reading, say("list.comma").join(map(str, reading.header_rows)), len(reading.header_rows), say
    )
    facts = [
        say("reading.encoding", name=reading.encoding) if reading.encoding else "",
        say("reading.sheet", name=reading.sheet) if reading.sheet else "",
        say("reading.variables", names=say.names(reading.variables)) if reading.variables else "",
        say("reading.transposed") if reading.transposed else "",
        say("reading.header", places=header) if reading.header_rows else say("reading.no_header"),
    ]
    how = say("list.pause").join(filter(None, facts))
    return say("reading.file", **size, name=reading.source, how=how)


def _places(reading: Reading, numbers: str, count: int, say: Words) -> str:
    """The rows of a table that was turned round are the file's columns."""
    return say(
        "reading.in_columns" if reading.transposed else "reading.in_rows", numbers=numbers, count=count
    )


def _skipped(reading: Reading, say: Words) -> str:
    runs = [f"{first}–{last}" if last > first else first for first, last in reading.skipped_rows]
    count = sum(last - first + 1 for first, last in reading.skipped_rows)
    sides = reading.skipped_columns
    side_key = "reading.in_rows" if reading.transposed else "reading.in_columns"
    parts = [
        _places(reading, say.join(runs), count, say) if runs else "",
        say(side_key, numbers=say.join(sides), count=len(sides)) if sides else "",
    ]
    return say.sentences(
        say("reading.skipped", places=say.join(filter(None, parts))) if any(parts) else "",
        say("reading.other_sheets", names=say.names(reading.other_sheets, 5)) if reading.other_sheets else "",
    )


def _strays(reading: Reading, say: Words) -> str:
    count = sum(max(column.stray_count, len(column.strays)) for column in reading.columns)
    strays = [(column.name, *stray) for column in reading.columns for stray in column.strays][:_STRAYS]
    examples = say.join(say("reading.stray", name=name, cell=cell, text=text) for name, cell, text in strays)
    return say("reading.strays", count=count, cells=examples) if count else ""


def _remarks(column: Column, reasons: dict[str, str], say: Words) -> str:
    strays = say.join(
        say("reading.stray_cell", cell=cell, text=text) for cell, text in column.strays[:_STRAYS]
    )
    remarks = [
        say("reading.aside", reason=say(f"kind.{reasons[column.name]}")) if column.name in reasons else "",
        say.join(part for part in column.parts if part not in column.name),
        say("reading.stray_cells", count=max(column.stray_count, len(column.strays)), cells=strays)
        if strays
        else "",
        say.join((say("reading.merged", spelling=one, label=label) for one, label in column.merged), _STRAYS),
        say(f"reading.{column.date_order.replace(' ', '_')}") if column.date_order else "",
    ]
    return say("list.semicolon").join(filter(None, remarks))
