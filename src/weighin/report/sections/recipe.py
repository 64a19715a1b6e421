"""A recipe's own numbers, with the held-out verdict beside them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from weighin.measures.table import MEASURES
from weighin.pipeline.findings import MATTERS, NO_EVIDENCE, Findings
from weighin.pipeline.recipes.findings import RecipeFindings
from weighin.pipeline.recipes.ranking import spearman, wander
from weighin.report.blocks import Block, Section, Text
from weighin.report.sections import recipe_figures, recipe_tables
from weighin.report.sections.recipe_view import View, views
from weighin.report.words import Words, percent

# A held-out score this far under the default analysis's means that the recipe's networks missed much.
_SCORE_GAP = 0.1


def recipe_lead(recipe: RecipeFindings, findings: Findings, say: Words) -> Section:
    """What the method says, and where the held-out test disagrees."""
    each = views(recipe, findings, say)
    blocks = _answer(each[0] if len(each) == 1 else View.overall(recipe, findings, say))
    return Section(say("recipe.title", name=recipe.recipe.name), blocks)


def recipe_details(recipe: RecipeFindings, findings: Findings, say: Words) -> Iterator[Section]:
    each, title = views(recipe, findings, say), say("recipe.details", name=recipe.recipe.name)
    for view in each:
        blocks = [*recipe_figures.figures(view), *recipe_tables.details(view)]
        if len(each) == 1:
            yield Section(title, blocks)
        else:
            named = say("list.titled", title=title, name=view.target.name)
            yield Section(named, [*_answer(view), *blocks], folded=True)
    yield Section(say("recipe.correlated.title"), recipe_tables.correlated(recipe, say))
    yield Section(say("recipe.settings.title"), [recipe_tables.settings(recipe.recipe, say)], folded=True)


def _answer(view: View) -> list[Block]:
    say, ranked = view.say, view.table["share"].dropna()
    top = say.join(
        say("recipe.leader", name=name, share=percent(share / 100)) for name, share in ranked.head(3).items()
    )
    headline = say("recipe.headline", measure=view.measure, inputs=top) if len(ranked) else ""
    blocks: list[Block] = [Text(headline, "headline"), Text(_scores(view)), recipe_tables.main(view)]
    blocks += [Text(text, "warning") for text in _disagreements(view)]
    blocks.append(Text(say.sentences(*_checks(view))))
    if not view.pooled and len(view.target.variants) > 1:
        blocks.append(recipe_tables.variants(view))
    return [block for block in blocks if not isinstance(block, Text) or block.text]


def _scores(view: View) -> str:
    say, recipe = view.say, view.recipe
    if view.pooled:
        scores = (f"“{one.name}” {one.score:.3f}" for one in view.found.targets)
        return say("recipe.score.targets", scores=say.join(scores, 12), count=recipe.repeats)
    full, (training, validation, test) = view.target.full, view.target.rows
    score = recipe_tables.score_text(full)
    if view.classes:
        result = say("recipe.score.classes", score=score)
    else:
        error = float(full.errors.mean())
        result = say("recipe.score.numbers", score=score, error=error)
        if recipe.target_scaling == "0..1":
            result += say("recipe.score.scaled", error=error / full.model.target.scales[0].spread)
    return say.sentences(
        say("recipe.score.test" if test else "recipe.score.training", result=result, count=recipe.repeats),
        say("recipe.score.rows", training=training, validation=validation, test=test),
    )


def _disagreements(view: View) -> Iterator[str]:
    say, table = view.say, view.table
    if view.target.score <= view.guessing_score:
        yield say("recipe.guessing")
    unsupported = table["share"][(table["verdict"] == NO_EVIDENCE) & (table["share"] > 0)]
    if unsupported.sum() >= 5:
        fields = {"share": percent(unsupported.sum() / 100), "names": say.names(unsupported.index, 5)}
        yield say("recipe.unsupported", measure=view.measure, **fields)
    if len(lost := table.index[(table["verdict"] == MATTERS) & ~table["kept"]]):
        yield say("recipe.lost", names=say.names(lost, 5))
    if not view.pooled:
        gap = view.target.score - view.default_score
        if gap < -_SCORE_GAP:
            yield say("recipe.underfit", score=f"{view.default_score:.3f}")
        elif gap > _SCORE_GAP:
            yield say("recipe.flattered", score=f"{view.default_score:.3f}")
    if view.recipe.measure == "miv":
        yield from _miv_cautions(view)
    categories = [one.name for one in view.target.model.encoding.inputs if one.levels]
    if categories and table["share"][categories].isna().all():
        yield say("recipe.categories.unranked", measure=view.measure, names=say.names(categories, 5))
    elif categories and MEASURES[view.recipe.measure].family == "weights":
        yield say("recipe.categories.favoured", measure=view.measure, names=say.names(categories, 5))


def _miv_cautions(view: View) -> Iterator[str]:
    """A step of 10% means little for an input near 0, and too much for one that stays near its level."""
    say, inputs = view.say, view.target.model.encoding.inputs
    values = pd.DataFrame(view.target.values, columns=view.found.inputs)
    numbers = values[[one.name for one in inputs if not one.levels]]
    negative = (numbers < 0).mean() > 0.1
    outside = view.recipe.miv_step * numbers.abs().median() > (numbers.max() - numbers.min()) / 2
    cautions = [
        say(f"recipe.miv.{key}", names=say.names(flags.index[flags], 5))
        for key, flags in (("negative", negative), ("outside", outside))
        if flags.any()
    ]
    if cautions:
        yield say.sentences(*cautions, say("recipe.miv.remedy"))


def _checks(view: View) -> Iterator[str]:
    say, recipe, table = view.say, view.recipe, view.table
    if recipe.repeats == 1:
        yield say("recipe.single")
    elif not view.pooled:
        yield say("recipe.wander", points=f"{wander(view.target.full.shares):.1f}")
    if recipe.repeats > 1 and table["unstable"].any():
        names = say.names(table.index[table["unstable"]], 5)
        yield say("recipe.unstable", names=names, limit=percent(recipe.unstable))
    if recipe.check in table:
        rho = spearman(table["share"].to_numpy(), table[recipe.check].abs().to_numpy())
        if not np.isnan(rho):
            fields = {"measure": view.measure, "check": view.named(recipe.check)}
            fields |= {"rho": f"{rho:.2f}", "gate": f"{recipe.gate:g}"}
            yield say("recipe.gate.passed" if rho > recipe.gate else "recipe.gate.failed", **fields)
    if not view.pooled and (sizes := view.target.sizes):
        same = len({frozenset(size.top.tolist()) for size in sizes}) == 1
        yield say(
            f"recipe.sizes.{'agree' if same else 'differ'}", sizes=say.join(one.hidden for one in sizes)
        )
    if recipe.keep or recipe.screening != "none":
        dropped = table.index[~table["kept"]]
        outcome = say("recipe.screening.drops", names=say.names(dropped, 5)) if len(dropped) else ""
        yield say(
            "recipe.screening.outcome", rule=_rule(view), outcome=outcome or say("recipe.screening.none")
        )
    if view.found.correlated:
        yield say(
            "recipe.correlated.count", count=len(view.found.correlated), limit=f"{recipe.correlation:g}"
        )


def _rule(view: View) -> str:
    recipe = view.recipe
    if recipe.keep:
        return view.say("recipe.screening.keep", count=recipe.keep)
    if recipe.screening == "cumulative":
        return view.say("recipe.screening.cumulative", share=f"{100 * recipe.cumulative:g}%")
    key = "small_undirected" if recipe.direction else "small"
    return view.say(f"recipe.screening.{key}", share=f"{100 * recipe.small_share:g}%")
