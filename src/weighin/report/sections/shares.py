"""Shares with their intervals, ties and groups; directions; and what drives each class."""

from functools import partial

import numpy as np

from weighin.report.blocks import Block, Cell, Figure, Heading, Number, Section, Table
from weighin.report.factors import Factor, factors_of, verdict_text
from weighin.report.figures.shares import draw_direction_grid, draw_directions, draw_share_grid, draw_shares
from weighin.report.view import View
from weighin.report.words import number

_DRAWN = 20


def shares_section(view: View) -> Section:
    say = view.say
    if not view.ranked:
        return Section(say("shares.title"), [] if view.failed else [_table(view)])
    caption = say.sentences(
        say("shares.figure", name=view.target.name), say.first_of(view.shown, len(view.factors))
    )
    draw = partial(draw_shares, factors=view.factors[: view.shown], say=say)
    blocks: list[Block] = [Figure(view.figure_name("importance"), caption, draw), _table(view)]
    if groups := [factor for factor in view.factors if factor.is_group]:
        rows: list[list[Cell]] = [
            [factor.name, len(factor.members), say.join(view.member_names(factor), 60)] for factor in groups
        ]
        columns = [say("column.group"), say("shares.size"), say("shares.members")]
        blocks += [Heading(say("shares.groups")), Table(view.titled("shares.groups"), columns, rows, shown=8)]
    return Section(say("shares.title"), blocks)


def direction_section(view: View) -> Section:
    say = view.say
    factors = [one for one in view.ranked if not view.is_category(view.leader(one))][:_DRAWN]
    labels = [curve_label(view, factor) for factor in factors]
    directions = np.array([[_direction(view, one, output) for output in view.outputs] for one in factors])
    if len(view.outputs) > 1:
        draw = partial(
            draw_direction_grid, directions=directions, rows=labels, columns=[*map(str, view.classes)]
        )
        caption = say("direction.classes")
    else:
        draw = partial(draw_directions, labels=labels, directions=directions.ravel(), say=say)
        caption = say("direction.figure", subject=view.subject(view.outputs[0]))
    return Section(
        say("direction.title"), [Figure(view.figure_name("direction"), caption, draw)] * bool(factors)
    )


def classes_section(view: View) -> Section:
    say, each = view.say, view.target.class_verdicts
    if len(view.outputs) < 3:
        return Section(say("classes.title"), [])
    labels, factors = [*map(str, view.classes)], view.ranked[:_DRAWN]
    shares = np.array([[verdicts.share[list(one.members)].sum() for verdicts in each] for one in factors])
    draw = partial(draw_share_grid, shares=shares, rows=[one.name for one in factors], columns=labels)
    ranked = [[one for one in factors_of(verdicts, view.names, say) if one.counts] for verdicts in each]
    leading = [
        [
            label,
            say.join(say("list.remark", text=one.name, remark=one.share_cell.text) for one in drivers[:3]),
        ]
        for label, drivers in zip(labels, ranked, strict=True)
    ]
    everything: list[list[Cell]] = [
        [
            label,
            one.name,
            verdict_text(one.verdict, say),
            one.share,
            one.effect,
            one.low,
            one.high,
            one.p_value,
        ]
        for label, drivers in zip(labels, ranked, strict=True)
        for one in drivers
    ]
    keys = ("class", "input", "verdict", "share", "effect", "low", "high", "p_value")
    blocks: list[Block] = [
        Figure(view.figure_name("classes"), say("classes.figure"), draw),
        Table(view.titled("classes.title"), [say("column.class"), say("overview.leading")], leading),
        Table(view.titled("classes.effects"), [say(f"column.{key}") for key in keys], everything, shown=0),
    ]
    return Section(say("classes.title"), blocks)


def curve_label(view: View, factor: Factor) -> str:
    name = view.names[view.leader(factor)]
    return view.say("curves.with_group", name=name) if factor.is_group else name


def _direction(view: View, factor: Factor, output: int) -> float:
    """A group's is taken along its curve, as a member cannot move while the others stay."""
    if factor.is_group:
        steps = np.diff(view.curve(factor).mean[:, output])
        return float(steps.sum() / (np.abs(steps).sum() or 1))
    verdicts = view.target.class_verdicts[output] if view.classes else view.verdicts
    return float(verdicts.direction[factor.members[0]])


def _table(view: View) -> Table:
    say = view.say
    keys = ("input", "verdict", "share", "effect", "low", "high", "p_value")
    rows: list[list[Cell]] = [
        [
            factor.name,
            verdict_text(factor.verdict, say),
            Number(factor.share, factor.share_cell.text),
            factor.effect,
            factor.low,
            factor.high,
            Number(factor.p_value, "<0.001" if factor.p_value < 0.001 else number(factor.p_value, 2)),
        ]
        for factor in view.factors
    ]
    caption = say("shares.caption" if view.tested else "shares.caption_untested")
    return Table(
        view.titled("shares.title"), [say(f"column.{key}") for key in keys], rows, caption, view.shown
    )
