"""Puts the sections of a report in order."""

from collections.abc import Mapping

from weighin.pipeline.findings import Findings
from weighin.report.blocks import Section, Summary, Table
from weighin.report.provenance import Provenance
from weighin.report.words import Words
from weighin.tables.records import Reading


def summarize(
    findings: Findings,
    *,
    recipe: object = None,
    lang: str = "en",
    tolerance: float | Mapping[str, float] | None = None,
    provenance: Provenance,
) -> Summary:
    say, overall = Words(lang), findings.overall
    rows = list(zip(findings.inputs, overall.verdict, overall.share.tolist(), strict=True))
    table = Table(say("column.share"), [say(f"column.{key}") for key in ("input", "verdict", "share")], rows)
    return Summary(say.names(one.name for one in findings.targets), "", say, [Section("", [table])])


def describe_reading(
    reading: Reading, set_aside: tuple[tuple[str, str], ...] = (), lang: str = "en"
) -> Summary:
    """How a table was read, for `weighin inspect`."""
    say = Words(lang)
    rows = [(column.name, column.kind, column.missing) for column in reading.columns]
    return Summary(reading.source, "", say, [Section("", [Table("", ["", "", ""], rows)])])
