"""The answer for one target: how far to trust the model, what matters and which way, and what can go."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from weighin.arrays import Floats
from weighin.measures.curves import Curve
from weighin.pipeline.findings import INTERCHANGEABLE
from weighin.report.blocks import Block, Bullets, Cell, Table, Text, aligned
from weighin.report.factors import Factor, verdict_text
from weighin.report.sections.notes import LEAKS, note_text
from weighin.report.view import View
from weighin.report.words import number, number_within, percent

_SPOKEN = 4
_LISTED = 12
_SHORT_LIST = 150  # characters
# The part of the baseline's error that the model removes, at which each word begins.
_GRADES = {"good": 0.85, "fair": 0.6, "partial": 0.3, "weak": -np.inf}


def answer_blocks(view: View, closing: Text | None = None) -> list[Block]:
    """`closing` stands between the sentences and the table."""
    if view.failed:
        return [failure(view), Text(view.say("trust.failed_given" if view.given else "trust.failed_advice"))]
    leaks = [Text(note_text(note, view.say), "warning") for note in view.target.notes if note.kind in LEAKS]
    sentences = [*leaks, _headline(view), Text(_trust(view))]
    if not view.ranked:
        return [*sentences, *_left_out(view)]
    spoken = [_movement(view, factor) for factor in view.ranked[:_SPOKEN]]
    bullets = Bullets([*spoken, *_groups(view), *_ties(view)])
    return [*sentences, bullets, *_left_out(view), *filter(None, [closing]), *_ranking(view)]


def failure(view: View) -> Text:
    key = "trust.failed_classes" if view.classes else "trust.failed"
    baseline = percent(view.target.baseline, 1)
    return Text(view.say(key, name=view.target.name, score=score_text(view), baseline=baseline), "warning")


def score_text(view: View) -> str:
    score = view.target.score
    if view.classes:
        return percent(score, 1)
    return ">0.999" if score > 0.9995 else f"{score:z.{3 if score > 0.99 else 2}f}"


def grade(view: View) -> str:
    if view.failed or not view.tested:
        return "failed" if view.failed else "untested"
    score, baseline = view.target.score, view.target.baseline
    skill = (score - baseline) / max(1 - baseline, 1e-12) if view.classes else score
    return next(word for word, least in _GRADES.items() if skill >= least)


def _direction(view: View, factor: Factor) -> str:
    say = view.say
    shape = view.shape(factor)
    words = say(f"shape.{shape}")
    if shape in ("category", "mixed"):
        return words
    if len(view.outputs) > 1:
        words = say("list.remark", text=words, remark=view.classes[view.output_of(factor)])
    return (
        say("answer.along", shape=words, name=view.names[view.leader(factor)]) if factor.is_group else words
    )


def _trust(view: View) -> str:
    say = view.say
    if not view.tested:
        return say("trust.no_targets")
    rows = say("trust.given_rows" if view.given else "trust.held_out_rows")
    if view.classes:
        facts = say(
            "trust.classes", rows=rows, score=score_text(view), baseline=percent(view.target.baseline, 1)
        )
    else:
        part = percent(view.target.score)
        facts = say("trust.numbers", rows=rows, part=part, score=score_text(view), error=view.error)
    return say.sentences(say(f"trust.{grade(view)}"), facts, say("trust.unseen") if view.given else "")


def _headline(view: View) -> Text:
    say = view.say
    several = len(view.outputs) > 1
    subject = say.names([view.target.name]) if several else view.subject(view.outputs[0])
    if not view.ranked:
        return Text(say("answer.none" if view.tested else "answer.constant", subject=subject), "headline")
    leaders = [one.name for one in view.ranked if one.rank == view.ranked[0].rank]
    first = say("answer.most", names=say.names(leaders, 4), count=len(leaders), subject=subject)
    count, total = sum(len(one.members) for one in view.ranked), len(view.names)
    tally = say("answer.all" if count == total else "answer.some", count=count, total=total)
    if any(not factor.counts and factor.high > view.ranked[0].effect for factor in view.factors):
        tally = say("answer.open")
    return Text(say.sentences(first, tally if view.tested and total > 1 else ""), "headline")


def _movement(view: View, factor: Factor) -> str:
    """Which way a factor moves the target, and by how much."""
    say, shape, output = view.say, view.shape(factor), view.output_of(factor)
    position = view.leader(factor)
    who = say("answer.with_group" if factor.is_group else "answer.alone", name=view.names[position])
    fields = {"who": who, "subject": view.subject(output)}
    if shape == "mixed":
        return say("move.group", name=factor.name, size=_amount(view, factor.effect))
    if shape in ("depends_on_another_input", "flat"):
        return say(f"move.{shape}", **fields, size=_amount(view, factor.effect))
    curve = view.curve(factor)
    grid, heights = _usual_part(curve, view.target.values[:, position], output)
    span = float(np.ptp(grid))
    places = {"start": 0, "end": -1, "peak": int(heights.argmax()), "dip": int(heights.argmin())}
    for place, at in places.items():
        fields[place] = curve.levels[int(grid[at])] if curve.levels else number_within(float(grid[at]), span)
    size = abs(heights[-1] - heights[0]) if shape in ("raises", "lowers") else np.ptp(heights)
    return say(f"move.{shape}", **fields, size=_amount(view, float(size)))


def _usual_part(curve: Curve, cells: Floats, output: int) -> tuple[Floats, Floats]:
    """The curve without the rarest 2.5% of values at each end, unless that is where the input acts."""
    heights = curve.mean[:, output]
    low, high = np.nanquantile(cells, [0.025, 0.975], method="nearest")
    usual = (curve.grid >= low) & (curve.grid <= high)
    if curve.levels or usual.sum() < 2 or np.ptp(heights[usual]) < 0.15 * np.ptp(heights):
        return curve.grid, heights
    return curve.grid[usual], heights[usual]


def _amount(view: View, size: float) -> str:
    return view.say("answer.points", size=number(100 * min(size, 1), 2)) if view.classes else number(size, 2)


def _groups(view: View) -> Iterator[str]:
    for factor in [one for one in view.ranked if one.is_group][:_SPOKEN]:
        key = "answer.interchangeable" if factor.verdict == INTERCHANGEABLE else "answer.group"
        yield view.say(key, names=view.say.names(view.member_names(factor), 6))


def _ties(view: View) -> Iterator[str]:
    tied = [factor for factor in view.ranked[:_LISTED] if factor.tied]
    runs = [[factor.name for factor in run] for _, run in groupby(tied, lambda factor: factor.rank)]
    if names := view.say("list.semicolon").join(view.say.names(run, 5) for run in runs if len(run) > 1):
        yield view.say("answer.tied", names=names) if len(names) <= _SHORT_LIST else view.say("answer.ties")


def _left_out(view: View) -> Iterator[Text]:
    """Inputs with no evidence are called dispensable only where their effect is known to be small."""
    say, rest = view.say, [factor for factor in view.factors if not factor.counts]
    if not view.tested:
        if unused := [name for factor in rest for name in view.member_names(factor)]:
            yield Text(say("answer.unused", names=say.names(unused)))
        return
    for key, negligible in (("answer.drop", True), ("answer.undecided", False)):
        if chosen := [factor for factor in rest if view.is_negligible(factor) == negligible]:
            names = [name for factor in chosen for name in view.member_names(factor)]
            most = _amount(view, max(factor.high for factor in chosen))
            yield Text(say(key, names=say.names(names, 6), count=len(names), size=most))


def _ranking(view: View) -> Iterator[Block]:
    say, listed = view.say, view.ranked[:_LISTED]
    keys = ("input", "rank", "verdict", "share", "effect", "direction")
    rows: list[list[Cell]] = [
        [
            factor.name,
            factor.rank_cell,
            verdict_text(factor.verdict, say),
            factor.share_cell,
            effect,
            _direction(view, factor),
        ]
        for factor, effect in zip(listed, aligned(one.effect for one in listed), strict=True)
    ]
    caption = say("answer.caption_classes" if view.classes else "answer.caption", name=view.target.name)
    yield Table(view.titled("answer.title"), [say(f"column.{key}") for key in keys], rows, caption)
    if more := len(view.ranked) - len(listed):
        yield Text(say("answer.more", count=more), "aside")
