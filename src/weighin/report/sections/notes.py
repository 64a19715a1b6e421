"""How rows were held out, and whatever else the reader should know, in words."""

from collections.abc import Iterator

from weighin.pipeline.findings import Findings, Note, Scheme
from weighin.report.blocks import Bullets, Section
from weighin.report.sections.reading import reading_line
from weighin.report.words import Words, number_within

LEAKS = ("likely_leak", "exact_sum")
_OF_A_KIND = 2


def notes_section(findings: Findings, say: Words) -> Section:
    """Leaks are left to the answer, which opens with them."""
    lines = [reading_line(findings.reading, findings.set_aside, say), scheme_text(findings.scheme, say)]
    for kind, texts in notes_by_kind(findings, say).items():
        if kind not in LEAKS:
            lines += texts[:_OF_A_KIND]
            if texts[_OF_A_KIND:]:
                lines[-1] = say.sentences(lines[-1], say("note.more", count=len(texts) - _OF_A_KIND))
    return Section(say("note.title"), [Bullets(lines)])


def notes_by_kind(findings: Findings, say: Words) -> dict[str, list[str]]:
    kinds: dict[str, list[str]] = {}
    for note, text in _each_note(findings, say):
        kinds.setdefault(note.kind, []).append(text)
    return kinds


def note_text(note: Note, say: Words) -> str:
    fields: dict[str, object] = {"names": say.names(note.names), "count": note.count}
    if note.kind == "extreme_cells":
        low, high = (number_within(limit, note.numbers[1] - note.numbers[0]) for limit in note.numbers)
        fields["limits"] = say("list.range", low=low, high=high)
    elif note.kind == "likely_leak":
        fields |= {"score": f"{max(note.numbers):.3f}", "count": len(note.names)}
    elif note.kind == "correlated":
        fields["r"] = f"{note.numbers[0]:.2f}"
    return say.sentences(say(f"note.{note.kind}", **fields), _rows(note, say))


def scheme_text(scheme: Scheme, say: Words) -> str:
    if scheme.kind == "given":
        drift = say("scheme.drift_inputs", names=say.names(scheme.drifting, 4)) if scheme.drifting else ""
        return say.sentences(say("scheme.given"), drift)
    by_column = scheme.kind == "blocks" and scheme.column
    how = say(
        f"scheme.{'time' if by_column else scheme.kind}",
        folds=scheme.folds,
        blocks=scheme.blocks,
        column=scheme.column,
    )
    if scheme.reason == "drift":
        key = "drift" if scheme.drifting else "drift_target"
        return say.sentences(how, say(f"scheme.{key}", names=say.names(scheme.drifting, 4)))
    return say.sentences(how, say(f"scheme.{scheme.reason}", column=scheme.column))


def _each_note(findings: Findings, say: Words) -> Iterator[tuple[Note, str]]:
    """A note that holds for only some of the targets names them."""
    yield from ((note, note_text(note, say)) for note in findings.notes)
    holders: dict[Note, list[str]] = {}
    for target in findings.targets:
        for note in target.notes:
            holders.setdefault(note, []).append(target.name)
    for note, names in holders.items():
        text = note_text(note, say)
        plain = len(names) == len(findings.targets) or tuple(names) == note.names
        yield note, text if plain else say("list.titled", title=say.names(names, 4), name=text)


def _rows(note: Note, say: Words) -> str:
    if not note.rows:
        return ""
    rows = say("list.comma").join(map(str, note.rows[:8]))
    return say(
        "note.first_rows" if note.count > len(note.rows[:8]) else "note.rows", rows=rows, count=len(note.rows)
    )
