"""The tables of a recipe's report."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from weighin.pipeline.recipes import RECIPES, Recipe, RecipeFindings, recipe_table
from weighin.pipeline.recipes.findings import Accuracy, Variant
from weighin.pipeline.recipes.ranking import wander
from weighin.pipeline.recipes.settings import listed
from weighin.report.blocks import Block, Cell, Number, Table, Text
from weighin.report.sections.recipe_view import View
from weighin.report.words import Words, percent

_MOST_PAIRS = 200


def main(view: View) -> Table:
    say, table, recipe = view.say, view.table, view.recipe
    columns: dict[str, Sequence[Cell]] = {say("column.input"): table.index.tolist()}
    columns[say("recipe.column.share", measure=view.measure)] = _percents(table["share"], bars=True)
    if recipe.repeats > 1:
        columns[say("recipe.column.sd")] = _fixed(table["share_sd"], ".1f")
    if recipe.direction in table:
        columns[view.named(recipe.direction)] = _fixed(
            table[recipe.direction], "+.2f" if recipe.direction == "garson_direction" else "+.3g"
        )
    if "positive" in table and recipe.repeats > 1:
        counts = (table[["positive", "negative"]] * recipe.repeats).to_numpy()
        columns["+/−"] = ["" if np.isnan(up) else f"{up:.0f}/{down:.0f}" for up, down in counts]
    if recipe.check in table:
        columns[view.named(recipe.check)] = table[recipe.check].tolist()
    columns[say("recipe.column.verdict")] = [
        say(f"verdict.{one.replace(' ', '_')}") for one in table["verdict"]
    ]
    columns[say("recipe.column.held_out_share")] = _percents(table["held_out"])
    return _table(view.titled("recipe.table.main"), columns)


def variants(view: View) -> Table:
    """BP, GA-BP and SA-GA-BP, or their like for other starts."""
    say, each = view.say, view.target.variants
    columns: dict[str, Sequence[Cell]] = {
        say("recipe.column.network"): [variant_name(view.recipe, one.variant) for one in each],
        say("recipe.column.inputs"): [_inputs_used(view, one) for one in each],
        _score_name(view): [Number(one.score, score_text(one)) for one in each],
    }
    if not view.classes:
        columns["RMSE"] = [float(one.errors.mean()) for one in each]
    if view.recipe.repeats > 1:
        columns[say("recipe.column.wander")] = _fixed([wander(one.shares) for one in each], ".1f")
    return _table(view.titled("recipe.table.variants"), columns, say("recipe.caption.variants"))


def details(view: View) -> Iterator[Block]:
    say, recipe, table = view.say, view.recipe, view.table
    inputs: dict[str, Sequence[Cell]] = {say("column.input"): table.index.tolist()}
    if view.classes:
        yield _class_accuracy(view)
        yield from _class_scores(view)
    if sizes := view.target.sizes:
        columns: dict[str, Sequence[Cell]] = {
            say("recipe.column.hidden"): [size.hidden for size in sizes],
            _score_name(view): _fixed([size.score for size in sizes], ".3f"),
            say("recipe.column.top"): [say.names(view.found.inputs[at] for at in size.top) for size in sizes],
        }
        caption = say("recipe.caption.sizes", count=min(recipe.size_repeats, recipe.repeats))
        yield _table(view.titled("recipe.table.sizes"), columns, caption)
    if recipe.randomisations:
        columns = inputs | {"Olden p": table["olden_p"].tolist(), "Goh p": table["goh_p"].tolist()}
        caption = say("recipe.caption.randomisation", count=recipe.randomisations)
        yield _table(view.titled("recipe.table.randomisation"), columns, caption)
    if recipe.repeats > 1:
        each = view.ranked(view.target.full.shares)
        columns = inputs | {str(at + 1): _fixed(one, ".1f") for at, one in enumerate(each)}
        columns[say("recipe.column.kept")] = _percents(100 * table["kept_rate"], decimals=0)
        yield _table(view.titled("recipe.table.repeats"), columns, say("recipe.caption.repeats"))


def correlated(found: RecipeFindings, say: Words) -> list[Block]:
    if not found.correlated:
        return []
    header = [say("column.input"), say("recipe.column.other"), say("recipe.column.correlation")]
    advice = say(
        "recipe.correlated.count", count=len(found.correlated), limit=f"{found.recipe.correlation:g}"
    )
    return [
        Text(advice),
        Table(say("recipe.correlated.title"), header, found.correlated[:_MOST_PAIRS], shown=10),
    ]


def settings(recipe: Recipe, say: Words) -> Table:
    """The settings in force, without those of a search that was not used."""
    published = dict(listed(RECIPES.get(recipe.name, recipe)))
    searches = {"pso": "swarm.", "ga": "genetic."}
    unused = tuple(
        prefix for start, prefix in searches.items() if start not in (recipe.start, recipe.baseline)
    )
    rows = [
        (name, _typed(value), "" if value == published[name] else _typed(published[name]))
        for name, value in listed(recipe)
        if not name.startswith(unused)
    ]
    header = [say(f"recipe.settings.{key}") for key in ("setting", "value", "changed")]
    return Table(say("recipe.settings.title"), header, rows, shown=len(rows))


def score_text(accuracy: Accuracy) -> str:
    """The mean score, with its standard deviation over any repeats."""
    deviation = pd.Series(accuracy.scores).std()
    form = ".5f" if 0.999 < accuracy.score < 1 else ".3f"
    return f"{accuracy.score:{form}}" + ("" if np.isnan(deviation) else f" ± {deviation:{form}}")


def _class_accuracy(view: View) -> Table:
    columns: dict[str, Sequence[Cell]] = {view.say("column.class"): view.classes}
    for one in view.target.variants:
        columns[variant_name(view.recipe, one.variant)] = _percents(100 * pd.DataFrame(one.by_class).mean())
    return _table(view.titled("recipe.table.classes"), columns, view.say("recipe.caption.classes"))


def _class_scores(view: View) -> Iterator[Table]:
    """The shares, and any directions, for each class."""
    tables = [
        recipe_table(view.found, view.position, at).loc[view.table.index] for at in range(len(view.classes))
    ]
    header = [view.say("column.input"), *view.classes]
    for name, title in (("share", "class_shares"), (view.recipe.direction, "class_directions")):
        if name:
            cells = [_percents(one[name]) if name == "share" else _fixed(one[name], "+.2g") for one in tables]
            rows = list(zip(view.table.index, *cells, strict=True))
            caption = view.say(
                f"recipe.caption.{title}", measure=view.named(name) if name != "share" else view.measure
            )
            yield Table(view.titled(f"recipe.table.{title}"), header, rows, caption)


def variant_name(recipe: Recipe, variant: Variant) -> str:
    """BP, GA-BP, SA-GA-BP and so on, as the articles name their networks."""
    start = recipe.baseline if variant == "baseline" else recipe.start
    name = f"{start.upper()}-BP" if start in ("pso", "ga") else "BP"
    if variant == "screened":
        return f"{'MIV' if recipe.measure == 'miv' else 'SA'}-{name}"
    both_plain = recipe.baseline and not {"pso", "ga"} & {recipe.start, recipe.baseline}
    return f"{name} ({start})" if both_plain else name


def _inputs_used(view: View, accuracy: Accuracy) -> Number:
    counts = view.target.kept_each.sum(axis=1) if accuracy.variant == "screened" else [len(view.found.inputs)]
    low, high = min(counts), max(counts)
    return Number(float(np.mean(counts)), str(low) if low == high else f"{low}–{high}")


def _score_name(view: View) -> str:
    return view.say("recipe.column.accuracy") if view.classes else "R²"


def _table(title: str, columns: dict[str, Sequence[Cell]], caption: str = "") -> Table:
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)), caption)


def _percents(points: "pd.Series[float]", bars: bool = False, decimals: int = 1) -> list[Cell]:
    most = points.max() or 1
    return [
        "" if np.isnan(one) else Number(one, percent(one / 100, decimals), one / most if bars else None)
        for one in points
    ]


def _fixed(numbers: Iterable[float], form: str) -> list[Cell]:
    return ["" if np.isnan(one) else Number(float(one), format(one, form)) for one in numbers]


def _typed(value: object) -> str:
    """A setting as it would be given to --set."""
    return (",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()) or "none"
