"""The report of a selection among a table's columns."""

from collections.abc import Iterator
from functools import partial

from weighin.model.sampling import even_rows
from weighin.pipeline.findings import KEPT_ROWS
from weighin.report.blocks import Block, Bullets, Figure, Section, Summary, Table, Text
from weighin.report.figures.fit import draw_predictions
from weighin.report.provenance import Provenance
from weighin.report.sections.notes import note_text, scheme_text
from weighin.report.sections.reading import reading_line, reading_section
from weighin.report.sections.selection_choice import ChoiceView
from weighin.report.words import Words
from weighin.selection.table import TableChoice

_NOTES_SHOWN = 6
_TARGETS_DRAWN = 4


def summarize_selection(found: TableChoice, lang: str, provenance: Provenance) -> Summary:
    say, choice = Words(lang), found.choice
    view = ChoiceView(choice, say, "inputs", choice.names)
    leaks = [Text(note_text(note, say), "warning") for note in found.notes if note.kind == "likely_leak"]
    notes = [note_text(note, say) for note in found.notes if note.kind != "likely_leak"]
    lines = [
        reading_line(found.reading, found.set_aside, say),
        scheme_text(found.scheme, say),
        *notes[:_NOTES_SHOWN],
    ]
    if notes[_NOTES_SHOWN:]:
        lines.append(say("selection.more_notes", count=len(notes) - _NOTES_SHOWN))

    def details() -> Iterator[Section]:
        yield view.path_section()
        yield view.frequency_section()
        yield view.confusion_section() if view.classes else Section(say("fit.title"), list(_fits(found, say)))
        yield reading_section(found.reading, found.set_aside, say, notes)
        yield view.methods_section(scheme_text(found.scheme, say), provenance)

    subtitle = say("summary.subtitle", rows=len(choice.observed), count=len(choice.names))
    return Summary(
        say("selection.title", names=say.names(choice.model.target.names, 4)),
        " · ".join(filter(None, [found.reading.source, subtitle])),
        say,
        [Section("", [*leaks, *view.answer()]), Section(say("note.title"), [Bullets(lines)])],
        details,
    )


def _fits(found: TableChoice, say: Words) -> Iterator[Block]:
    choice, shown = found.choice, even_rows(len(found.row_numbers), KEPT_ROWS)
    columns = [say(f"column.{key}") for key in ("row", "actual", "predicted")]
    for at, name in enumerate(choice.model.target.names):
        observed, predicted = choice.observed[:, at], choice.predicted[:, at]
        score = f"{1 - ((observed - predicted) ** 2).mean() / observed.var():.3f}"
        draw = partial(
            draw_predictions, observed=observed[shown], predicted=predicted[shown], score=score, say=say
        )
        caption = say.sentences(say("fit.figure", name=name), say("selection.held_out"))
        if at < _TARGETS_DRAWN:
            yield Figure(f"fit-{at + 1}" if at else "fit", caption, draw)
        rows = zip(*(one[shown].tolist() for one in (found.row_numbers, observed, predicted)), strict=True)
        yield Table(say("list.titled", title=say("fit.title"), name=name), columns, list(rows), shown=0)
