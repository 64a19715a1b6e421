"""The published band experiment's tables."""

from collections.abc import Iterator, Sequence

import numpy as np

from weighin.arrays import Floats, Ints
from weighin.imaging.experiment import PIXELS_OF_A_CLASS, Experiment
from weighin.imaging.scene import About
from weighin.imaging.survey import kappa
from weighin.report.blocks import Block, Cell, Number, Section, Table, Text
from weighin.report.sections import recipe_tables
from weighin.report.sections.fit import rate
from weighin.report.words import Words, percent


def experiment_lead(experiment: Experiment, about: About, classes: Sequence[str], say: Words) -> Section:
    recipe, names = experiment.recipe, [about.names[band] for band in experiment.bands]
    sets, counts = np.unique(experiment.kept, axis=0, return_counts=True)
    opening = say(
        "bands.recipe.opening",
        names=say.join(names, len(names)),
        pixels=PIXELS_OF_A_CLASS,
        repeats=recipe.repeats,
        source=about.source or say("bands.recipe.this_scene"),
    )
    stability = say(
        "bands.recipe.stability",
        count=len(sets),
        repeats=recipe.repeats,
        names=say.join((names[at] for at in np.flatnonzero(sets[counts.argmax()])), len(names)),
        times=int(counts.max()),
    )
    blocks: list[Block] = [Text(opening)]
    for part in ("held_out", "whole"):
        matrices = [getattr(tally, part) for tally in experiment.tallies]
        variants = [recipe_tables.variant_name(recipe, tally.variant) for tally in experiment.tallies]
        title, rows = say(f"bands.recipe.{part}"), _accuracies(matrices, classes, say)
        blocks += [
            Text(say(f"bands.recipe.{part}_text")),
            Table(title, [say("column.class"), *variants], rows, shown=len(rows)),
        ]
    return Section(say("bands.recipe.title", name=recipe.name), [*blocks, Text(stability)])


def experiment_details(experiment: Experiment, labels: Sequence[str], say: Words) -> Iterator[Section]:
    recipe, kept = experiment.recipe, experiment.kept
    ranked = [tally for tally in experiment.tallies if tally.variant != "screened"]
    rows: list[list[Cell]] = [
        [
            labels[band],
            *(_share(tally.shares[:, at]) for tally in ranked),
            Number(int(kept[:, at].sum()), f"{kept[:, at].sum()}/{len(kept)}"),
        ]
        for at, band in enumerate(experiment.bands)
    ]
    names = [recipe_tables.variant_name(recipe, tally.variant) for tally in ranked]
    title, caption = say("bands.recipe.shares"), say("bands.recipe.shares_caption", measure=recipe.measure)
    yield Section(title, [Table(title, [say("bands.name"), *names, say("bands.recipe.kept")], rows, caption)])
    settings = recipe_tables.settings(recipe, say)
    yield Section(settings.title, [settings], folded=True)


def _accuracies(matrices: Sequence[Ints], classes: Sequence[str], say: Words) -> list[list[Cell]]:
    rows: list[list[Cell]] = [
        [label, *(rate(counts[at, at], counts[at].sum()) for counts in matrices)]
        for at, label in enumerate(classes)
    ]
    rows.append([say("bands.overall"), *(rate(counts.trace(), counts.sum()) for counts in matrices)])
    rows.append(["Kappa", *(Number(one, f"{one:z.3f}") for one in map(kappa, matrices))])
    return rows


def _share(shares: Floats) -> Number:
    spread = f" ± {shares.std(ddof=1):.1f}" if len(shares) > 1 else ""
    return Number(float(shares.mean()), percent(shares.mean() / 100, 1) + spread)
