"""Several targets side by side."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from weighin.report.blocks import Block, Cell, Figure, Number, Section, Table, Text
from weighin.report.factors import Factor, overall_factors, verdict_text
from weighin.report.figures.shares import draw_share_grid
from weighin.report.sections.answer import failure, grade, score_text
from weighin.report.sections.notes import LEAKS, note_text
from weighin.report.view import View

_DRAWN = 20


def overview_blocks(views: Sequence[View], closing: Text, with_warnings: bool) -> Iterator[Block]:
    """`with_warnings` spells out failures and leaks, for when no answer for each target follows."""
    say, findings = views[0].say, views[0].findings
    failed = [view for view in views if view.failed]
    if len(failed) > 1:
        yield Text(say("overview.failed", names=say.names(view.target.name for view in failed)), "warning")
    elif failed:
        yield failure(failed[0])
    for view in views if with_warnings else ():
        for note in (note for note in view.target.notes if note.kind in LEAKS):
            yield Text(say("list.titled", title=view.target.name, name=note_text(note, say)), "warning")
    ranked = [factor for factor in overall_factors(findings, say) if factor.counts]
    if ranked:
        yield Text(
            say("overview.most", count=len(views), name=ranked[0].name, share=ranked[0].share_cell.text),
            "headline",
        )
    if views[0].given:
        yield Text(say("trust.unseen" if views[0].tested else "trust.no_targets"))
    yield _targets(views)
    if ranked:
        if views[0].tested and (unneeded := _unneeded(views)):
            yield Text(say("overview.drop", names=say.names(unneeded, 6)))
        yield closing
        yield _inputs(views, ranked)


def comparison_section(views: Sequence[View]) -> Section:
    say, findings = views[0].say, views[0].findings
    order = [factor for factor in overall_factors(findings, say) if factor.counts]
    shares = np.array([[view.verdicts.share[list(one.members)].sum() for view in views] for one in order])
    names, targets = [factor.name for factor in order], [view.target.name for view in views]
    rows: list[list[Cell]] = [[name, *row] for name, row in zip(names, shares.tolist(), strict=True)]
    draw = partial(draw_share_grid, shares=shares[:_DRAWN], rows=names[:_DRAWN], columns=targets)
    blocks: list[Block] = [
        Figure("importance", say.sentences(say("overview.figure"), say.first_of(_DRAWN, len(names))), draw),
        Table(say("overview.title"), [say("column.input"), *targets], rows, shown=0),
    ]
    return Section(say("overview.title"), blocks if order else [])


def _targets(views: Sequence[View]) -> Table:
    say = views[0].say
    rows: list[list[Cell]] = [
        [
            view.target.name,
            Number(view.target.score, _score(view)),
            say(f"grade.{grade(view)}"),
            say.join(_leading(view, factor) for factor in view.ranked[:3]),
        ]
        for view in views
    ]
    columns = [say("column.target"), say("overview.score"), say("overview.trust"), say("overview.leading")]
    return Table(say("overview.targets"), columns, rows, shown=30)


def _score(view: View) -> str:
    return (
        view.say("overview.accuracy" if view.classes else "overview.r2", score=score_text(view)) * view.tested
    )


def _leading(view: View, factor: Factor) -> str:
    if view.classes or factor.is_group:
        return factor.name
    return view.say("list.remark", text=factor.name, remark=view.say(f"shape.{view.shape(factor)}"))


def _unneeded(views: Sequence[View]) -> list[str]:
    """Inputs that are negligible for every target."""
    each = [{at for one in view.factors if view.is_negligible(one) for at in one.members} for view in views]
    return [views[0].names[at] for at in sorted(set.intersection(*each))]


def _inputs(views: Sequence[View], ranked: Sequence[Factor]) -> Table:
    say = views[0].say
    counted = [{at for factor in view.ranked for at in factor.members} for view in views]
    rows: list[list[Cell]] = [
        [
            factor.name,
            verdict_text(factor.verdict, say),
            factor.share_cell,
            sum(not inputs.isdisjoint(factor.members) for inputs in counted),
        ]
        for factor in ranked
    ]
    columns = [say("column.input"), say("column.verdict"), say("overview.mean_share"), say("overview.count")]
    return Table(say("overview.inputs"), columns, rows, shown=12)
