"""One repeat of a recipe on given rows, and the gathering of several into findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.inference.scores import score
from weighin.measures.table import measure, pool_outputs
from weighin.model.sampling import even_rows
from weighin.network.network import Network
from weighin.pipeline.recipes.findings import Accuracy, RecipeTarget, Scores, Variant
from weighin.pipeline.recipes.fitting import Rows, fit
from weighin.pipeline.recipes.ranking import pooled, screen, shares
from weighin.pipeline.recipes.settings import Recipe
from weighin.pipeline.recipes.splits import Split

# Rows on which a measure is taken, and rows kept with the findings.
_MEASURED_ROWS = 20_000
_KEPT_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Repeat:
    """`variants` hold one network each. `scores` are inputs x outputs by measure, of the "full" network."""

    variants: dict[Variant, Accuracy]
    scores: dict[str, Floats]
    kept: Flags
    curve: Floats
    split: Split


def run_repeat(rows: Rows, split: Split, recipe: Recipe, rng: np.random.Generator) -> Repeat:
    """Train, measure, screen and refit. Test rows serve only the scores and the `check` measure."""
    network, start = fit(rows, split, recipe, rng)
    scores = {name: measured(name, network, rows, split.seen, recipe) for name in _ranking_measures(recipe)}
    if recipe.check and recipe.check not in scores:
        scores[recipe.check] = measured(recipe.check, network, rows, split.judged, recipe)
    kept = _screened({name: values[None] for name, values in scores.items()}, recipe)
    networks: dict[Variant, Network] = {}
    if recipe.baseline:
        networks["baseline"] = fit(rows, split, replace(recipe, start=recipe.baseline), rng)[0]
    networks["full"] = network
    if recipe.refit:
        chosen = np.flatnonzero(kept).tolist()
        networks["screened"] = network if kept.all() else fit(rows, split, recipe, rng, chosen)[0]
    variants = {}
    for variant, one in networks.items():
        ranking = (
            scores[recipe.measure]
            if one is network
            else measured(recipe.measure, one, rows, split.seen, recipe)
        )
        variants[variant] = _accuracy(
            variant, one, rows, split, shares(pool_outputs(recipe.measure, ranking))
        )
    return Repeat(variants, scores, kept, start.curve, split)


def gather(rows: Rows, repeats: Sequence[Repeat], recipe: Recipe) -> RecipeTarget:
    """The findings of repeats that share `rows`."""
    first = repeats[0]
    scores = {name: np.array([one.scores[name] for one in repeats]) for name in first.scores}
    sample = even_rows(len(rows.values), _KEPT_ROWS)
    return RecipeTarget(
        name=rows.target.names[0],
        variants=tuple(
            _joined([one.variants[variant] for one in repeats], rows) for variant in first.variants
        ),
        scores=tuple(Scores(name, values) for name, values in scores.items()),
        kept=_screened(scores, recipe),
        kept_each=np.array([one.kept for one in repeats]),
        curves=tuple(one.curve for one in repeats if len(one.curve)),
        rows=(len(first.split.training), len(first.split.validation), len(first.split.test)),
        values=rows.values[sample],
        observed=rows.observed[sample],
    )


def measured(name: str, network: Network, rows: Rows, some: Ints, recipe: Recipe) -> Floats:
    """A measure of one network on some rows: inputs x outputs."""
    some = some[even_rows(len(some), _MEASURED_ROWS)]
    step = recipe.perturbation_step if name == "perturbation" else recipe.miv_step
    return measure(name, rows.model([network]), rows.values[some], rows.observed[some], step=step)


def _ranking_measures(recipe: Recipe) -> list[str]:
    return list(dict.fromkeys(filter(None, (recipe.measure, recipe.direction))))


def _screened(scores: dict[str, Floats], recipe: Recipe) -> Flags:
    """The screening of the mean over repeats; `scores` are repeats x inputs x outputs."""
    share = shares(pooled(recipe.measure, scores[recipe.measure])).mean(axis=0)
    direction = pooled(recipe.direction, scores[recipe.direction]).mean(axis=0) if recipe.direction else None
    return screen(share, direction, recipe)


def _accuracy(variant: Variant, network: Network, rows: Rows, split: Split, share: Floats) -> Accuracy:
    model, observed = rows.model([network]), rows.observed[split.judged]
    predicted = model.predict(rows.values[split.judged])
    error, by_class = np.nan, np.full(len(rows.target.classes), np.nan)
    if rows.target.classes:
        truth = observed[:, 0].astype(int)
        counts = np.bincount(truth, minlength=len(by_class))
        hits = np.bincount(truth, predicted.argmax(axis=1) == truth, len(by_class))
        np.divide(hits, counts, out=by_class, where=counts > 0)
    else:
        error = float(np.sqrt(np.mean((predicted - observed) ** 2)))
    defined = rows.target.classes or np.ptp(observed) > 0
    scores = np.array([score(rows.target, observed, predicted) if defined else np.nan])
    return Accuracy(variant, model, scores, np.array([error]), by_class[None], share[None])


def _joined(parts: Sequence[Accuracy], rows: Rows) -> Accuracy:
    arrays = zip(*((one.scores, one.errors, one.by_class, one.shares) for one in parts), strict=True)
    model = rows.model([one.model.networks[0] for one in parts])
    return Accuracy(parts[0].variant, model, *(np.concatenate(array) for array in arrays))
