"""Puts the sections of a report in order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from weighin.model.model import Label, Model
from weighin.pipeline.findings import Findings
from weighin.pipeline.recipes.findings import RecipeFindings
from weighin.report.blocks import Block, Figure, Heading, Section, Summary, Text
from weighin.report.provenance import Provenance
from weighin.report.sections.agreement import agreement_section, stability_section
from weighin.report.sections.answer import answer_blocks
from weighin.report.sections.control import control_section
from weighin.report.sections.correlations import correlations_section
from weighin.report.sections.curves import curves_section
from weighin.report.sections.fit import fit_section
from weighin.report.sections.interactions import interactions_section
from weighin.report.sections.methods import methods_section, repeat_blocks
from weighin.report.sections.network import network_section
from weighin.report.sections.notes import notes_by_kind, notes_section
from weighin.report.sections.overview import comparison_section, overview_blocks
from weighin.report.sections.reading import SetAside, reading_section, unusable
from weighin.report.sections.recipe import recipe_details, recipe_lead
from weighin.report.sections.shares import classes_section, direction_section, shares_section
from weighin.report.sections.weights import weights_section
from weighin.report.view import View
from weighin.report.words import Words
from weighin.tables.records import Reading

Tolerance = float | Mapping[str, float] | None

# Beyond this many targets, each is folded away and keeps only its main figures.
_FEW_TARGETS = 3
_MAIN_FIGURES = ("importance", "curves", "fit")


def summarize(
    findings: Findings,
    *,
    recipe: RecipeFindings | None = None,
    lang: str = "en",
    tolerance: Tolerance = None,
    label: Label | None = None,
    provenance: Provenance,
) -> Summary:
    """`tolerance` is in the target's units, for every target or by name. `label` picks one class."""
    say = Words(lang)
    views = [View(findings, target, say, label) for target in findings.targets]
    lead = [*_answers(views), *_asked_controls(views, tolerance), notes_section(findings, say)]
    if recipe:
        lead[:1] = [recipe_lead(recipe, findings, say), replace(lead[0], title=say("summary.default"))]
    subtitle = say(
        "summary.subtitle", rows=max(one.rows for one in findings.targets), count=len(findings.inputs)
    )
    return Summary(
        say("summary.title", names=say.names((one.name for one in findings.targets), 4)),
        " · ".join(filter(None, [findings.reading.source, subtitle])),
        say,
        lead,
        partial(_details, views, recipe, tolerance, provenance),
    )


def describe_reading(reading: Reading, set_aside: SetAside = (), lang: str = "en") -> Summary:
    """How a table was read, before any training."""
    say = Words(lang)
    section = reading_section(reading, set_aside or unusable(reading), say, shown=len(reading.columns))
    return Summary(section.title, "", say, [replace(section, title="")])


def describe_weights(model: Model, *, lang: str = "en", provenance: Provenance) -> Summary:
    """A model trained elsewhere, when there are no rows to run it on."""
    say = Words(lang)
    details = [network_section(model, say), Section(say("methods.title"), repeat_blocks(provenance, say))]
    title = say("weights.heading", names=say.names(model.target.names, 4))
    return Summary(title, "", say, [weights_section(model, say)], lambda: details)


def _answers(views: Sequence[View]) -> Iterator[Section]:
    closing = Text(views[0].say("answer.association"), "aside")
    if len(views) == 1:
        yield Section("", answer_blocks(views[0], closing))
        return
    few = len(views) <= _FEW_TARGETS
    yield Section("", list(overview_blocks(views, closing, with_warnings=not few)))
    for view in views if few else ():
        yield Section(view.titled("answer.title"), answer_blocks(view))


def _asked_controls(views: Sequence[View], tolerance: Tolerance) -> Iterator[Section]:
    """Asking for a tolerance brings tighten-or-relax into the lead, and so onto the terminal."""
    for view in views:
        if (own := _tolerance_of(view, tolerance)) is not None:
            yield replace(control_section(view, own), title=view.titled("control.title"))


def _tolerance_of(view: View, tolerance: Tolerance) -> float | None:
    return tolerance.get(view.target.name) if isinstance(tolerance, Mapping) else tolerance


def _details(
    views: Sequence[View], recipe: RecipeFindings | None, tolerance: Tolerance, provenance: Provenance
) -> Iterator[Section]:
    say, findings = views[0].say, views[0].findings
    if recipe:
        yield from recipe_details(recipe, findings, say)
    if len(views) == 1:
        yield from _topics(views[0], tolerance)
    else:
        yield comparison_section(views)
        yield from (_as_one_section(view, tolerance, folded=len(views) > _FEW_TARGETS) for view in views)
    yield correlations_section(views)
    notes = [text for texts in notes_by_kind(findings, say).values() for text in texts]
    yield reading_section(findings.reading, findings.set_aside, say, notes)
    yield methods_section(views, provenance)


def _topics(view: View, tolerance: Tolerance) -> Iterator[Section]:
    """With nothing ranked, the classical measures would be a ranking of noise, and are left out too."""
    yield shares_section(view)
    if view.ranked:
        yield classes_section(view)
        if _tolerance_of(view, tolerance) is None:
            yield control_section(view, None)
        for topic in (direction_section, curves_section, interactions_section):
            yield topic(view)
    yield fit_section(view)
    if view.ranked:
        yield agreement_section(view)
        yield stability_section(view)
        yield network_section(view.target.full_model, view.say, view.figure_name("network"))


def _as_one_section(view: View, tolerance: Tolerance, folded: bool) -> Section:
    main = [view.figure_name(kind) for kind in _MAIN_FIGURES]
    blocks: list[Block] = answer_blocks(view) if folded else []
    for topic in _topics(view, tolerance):
        kept = [one for one in topic.blocks if not folded or not isinstance(one, Figure) or one.name in main]
        blocks += [Heading(topic.title), *kept] if kept else []
    return Section(view.titled("summary.details"), blocks, folded)
