"""The main job: from a table to a tested answer."""

import os
from collections.abc import Mapping
from typing import Any, Literal, Unpack, get_args

from weighin.api.outcome import Style, Tolerance
from weighin.api.reading import Columns, ReadKeywords, read_options, several, table_and_targets
from weighin.api.result import AnalysisRun, Result, tolerance_by_target
from weighin.errors import InputError
from weighin.pipeline.analysis import analyze_dataset
from weighin.pipeline.findings import Settings
from weighin.pipeline.recipes import RECIPES, Recipe, make_recipe, run_recipe
from weighin.report.provenance import current_provenance
from weighin.tables.roles import assign_roles
from weighin.tasks import Progress, Runner, check_seed, one_blas_thread

Order = Literal["auto", "shuffled", "blocks"]


def analyze(
    data: Any,
    y: Any = None,
    *,
    target: Columns | None = None,
    drop: Columns | None = None,
    task: Literal["regression", "classes"] | None = None,
    group_by: str | int | None = None,
    time: str | int | None = None,
    groups: Mapping[str, Columns] | None = None,
    order: Order = "auto",
    recipe: str | Recipe | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
    lang: str = "en",
    tolerance: Tolerance = None,
    **reading: Unpack[ReadKeywords],
) -> Result:
    """Find which inputs matter for a target, in which direction, and how sure that is.

    Call it as `analyze(table, target="y")`, with a frame or a path, or as `analyze(X, y)`.

    Args:
        target: The column or columns to predict. Every other column is an input, unless it is in `drop`.
        task: "classes" reads a numeric target as labels.
        group_by: A batch or site column, whose rows are held out together.
        time: A column that puts the rows in order; they are held out in blocks.
        groups: Inputs to test together, such as `{"heat": ["T1", "T2"]}`.
        order: Forces "shuffled" or "blocks" folds, which are otherwise chosen from the data.
        recipe: Also runs a published method: "pso-garson", "miv" or "ga-sensitivity".
        settings: Changes to the recipe, such as `{"swarm.particles": 50}`.
        seed: Fixes every random choice. The numbers do not depend on `jobs`, the most threads.
        progress: Called with a stage's name, the tasks done and the tasks in all.
        lang: "en" or "zh", for the summary, report and figures.
        tolerance: How far the target may move; the report then gives each input's allowed range.
        reading: Overrides for how a file is read, as in `read_table`.
    """
    check_seed(seed)
    if order not in get_args(Order):
        raise InputError(f"Unknown order {order!r}. Choose from {', '.join(get_args(Order))}.")
    runner, style, method = (
        Runner(jobs, progress),
        Style(lang, tolerance=tolerance),
        _recipe(recipe, settings),
    )
    table, targets = table_and_targets(data, y, target, read_options(reading))
    members = {name: several(columns) for name, columns in (groups or {}).items()}
    dataset = assign_roles(
        table, targets=targets, drop=several(drop), task=task, group_by=group_by, time=time, groups=members
    )
    del table
    tolerance_by_target(tolerance, list(dataset.targets.columns))
    with one_blas_thread():
        findings = analyze_dataset(dataset, Settings(seed=int(seed), order=order), runner)
        by_recipe = run_recipe(dataset, method, int(seed), runner) if method else None

    source = repr(os.fspath(data)) if isinstance(data, str | os.PathLike) else "data"
    call = call_text(
        "analyze",
        source if y is None else f"{source}, {y!r}" if isinstance(y, str | int) else "X, y",
        target=target,
        drop=drop,
        task=task,
        group_by=group_by,
        time=time,
        groups=groups,
        order=None if order == "auto" else order,
        recipe=recipe,
        settings=settings,
        seed=seed,
        tolerance=tolerance,
        **reading,
    )
    record = AnalysisRun(findings, by_recipe, provenance=current_provenance(call), style=style)
    return Result(record).with_unlabelled(dataset.unlabelled)


def call_text(function: str, arguments: str, /, **keywords: object) -> str:
    """The Python call that repeats a run. Keywords at None are left out."""
    shown = [f"{name}={value!r}" for name, value in keywords.items() if value is not None]
    return f"weighin.{function}({', '.join([arguments, *shown])})"


def _recipe(recipe: str | Recipe | None, settings: Mapping[str, object] | None) -> Recipe | None:
    if recipe is None or recipe == "auto":
        if settings:
            raise InputError(f"Settings change a recipe, so name one: {', '.join(RECIPES)}.")
        return None
    return make_recipe(recipe, settings or {})
