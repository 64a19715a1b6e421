"""`weighin analyze`."""

from typing import Any

import weighin
from weighin.cli import options, running


@options.reads_a_table
def analyze(
    file: options.File,
    targets: options.Targets = None,
    drop: options.Drop = None,
    task: options.Task = None,
    group_by: options.GroupBy = None,
    time: options.Time = None,
    groups: options.Groups = None,
    order: options.Order = options.OrderName.auto,
    output: options.Output = None,
    lang: options.Lang = None,
    figures: options.Figures = None,
    tolerance: options.Tolerance = None,
    as_json: options.Json = False,
    recipe: options.Recipe = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    **reading: Any,
) -> None:
    """Find which inputs matter for a target, and write a report."""
    running.run(
        lambda progress: weighin.analyze(
            file,
            target=targets,
            drop=drop,
            task=task.value if task else None,
            group_by=group_by,
            time=time,
            groups=options.named_groups(groups),
            order=order.value,
            recipe=recipe,
            settings=options.recipe_settings(settings),
            seed=seed,
            jobs=jobs,
            progress=progress,
            tolerance=options.tolerances(tolerance),
            **reading,
        ),
        running.run_folder(output, file),
        lang=lang,
        figures=figures,
        as_json=as_json,
        scheduler=scheduler,
    )
