"""Whether the classical measures, and the networks one by one, tell the same story."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from weighin.arrays import Floats
from weighin.measures.table import available, measure, pool_outputs
from weighin.model.model import Model, Predictor
from weighin.model.sampling import even_sample
from weighin.report.blocks import Block, Cell, Figure, Section, Table, Text, aligned
from weighin.report.factors import Factor
from weighin.report.figures.dots import draw_against, draw_measures, draw_repeats
from weighin.report.view import View

_COMPARED = ("garson", "garson_direction", "miv_sd", "perturbation")
_REPEAT_ROWS = 200


def agreement_section(view: View) -> Section:
    say, model, factors = view.say, view.target.full_model, view.factors
    scores = {
        name: _scores(view, name, model, view.target.values) for name in _COMPARED if name in available(model)
    }
    shares = {name: _shares(one, factors) for name, one in scores.items() if name != "garson_direction"}
    own, labels = np.array([factor.share for factor in factors]), [factor.name for factor in factors]
    series = {say("agreement.effect"): own, **{say(f"measure.{name}"): one for name, one in shares.items()}}
    draw = partial(draw_measures, labels=labels[: view.shown], series=series, xlabel=say("agreement.axis"))
    caption = say.sentences(say("agreement.figure"), say.first_of(view.shown, len(factors)))
    blocks: list[Block] = [Text(_verdict(view, shares)), Figure(view.figure_name("agreement"), caption, draw)]
    if "garson" in shares and len(factors) > 2:
        x, y = shares["garson"], shares["perturbation"]
        titles = say("agreement.garson_axis"), say("agreement.perturbation_axis")
        caption = say.sentences(say("agreement.against"), _rank_correlation(view, x, y))
        blocks.append(
            Figure(
                view.figure_name("garson"),
                caption,
                partial(draw_against, x=x, y=y, labels=labels, titles=titles),
            )
        )
    cells = [aligned(one) for one in scores.values()]
    rows: list[list[Cell]] = [
        [view.names[at], *(column[at] for column in cells)] for factor in factors for at in factor.members
    ]
    columns = [say("column.input"), *(say(f"agreement.{name}") for name in scores)]
    blocks.append(
        Table(view.titled("agreement.table"), columns, rows, say("agreement.caption"), shown=view.shown)
    )
    return Section(say("agreement.title"), blocks)


def stability_section(view: View) -> Section:
    say, model, factors = view.say, view.target.full_model, view.factors
    if not isinstance(model, Model) or len(model.networks) < 2 or len(factors) < 2:
        return Section(say("stability.title"), [])
    values = even_sample(view.target.values, _REPEAT_ROWS)
    shares = np.array(
        [_shares(_scores(view, "perturbation", one, values), factors) for one in model.members()]
    )
    firsts = np.bincount(np.nan_to_num(shares).argmax(axis=1)[shares.any(axis=1)], minlength=len(factors))
    labels = [factor.name for factor in factors]
    draw = partial(draw_repeats, labels=labels[: view.shown], shares=shares[:, : view.shown], say=say)
    rows: list[list[Cell]] = [
        [label, *column] for label, column in zip(labels, shares.T.tolist(), strict=True)
    ]
    columns = [say("column.input"), *(say("stability.network", number=at + 1) for at in range(len(shares)))]
    blocks: list[Block] = [
        Text(say("stability.first", name=labels[firsts.argmax()], count=firsts.max(), total=len(shares))),
        Figure(view.figure_name("stability"), say("stability.figure"), draw),
        Table(view.titled("stability.title"), columns, rows, say("agreement.perturbation_axis"), shown=0),
    ]
    return Section(say("stability.title"), blocks)


def _scores(view: View, name: str, model: Predictor, values: Floats) -> Floats:
    return pool_outputs(name, measure(name, model, values)[:, view.outputs])


def _shares(scores: Floats, factors: Sequence[Factor]) -> Floats:
    """Sizes as percentages, added up over a group. NaN for a category where the measure has a sign."""
    each = [np.abs(scores[list(factor.members)]) for factor in factors]
    sizes = np.array([np.nan if np.isnan(one).all() else np.nansum(one) for one in each])
    shares: Floats = 100 * sizes / (np.nansum(sizes) or 1)
    return shares


def _verdict(view: View, shares: dict[str, Floats]) -> str:
    say, factors = view.say, view.factors
    firsts = {name: factors[int(np.nan_to_num(one).argmax())] for name, one in shares.items()}
    others = [
        say("agreement.differs", measure=say(f"measure.{name}"), name=first.name)
        for name, first in firsts.items()
        if first.rank != factors[0].rank and not np.isnan(shares[name][0])
    ]
    return say.sentences(*others, say("agreement.disagree")) if others else say("agreement.agree")


def _rank_correlation(view: View, first: Floats, second: Floats) -> str:
    r = pd.DataFrame(np.column_stack([first, second])).corr("spearman").to_numpy()[0, 1]
    return "" if np.isnan(r) else view.say("agreement.spearman", r=f"{r:.2f}")
