"""`weighin select` and `weighin bands`."""

from typing import Annotated, Any

from typer import Argument, Option

import weighin
from weighin.cli import options, running


def _choosing(name: str, metavar: str, help: str) -> object:
    return Option(name, metavar=metavar, help=help, rich_help_panel="Choosing", show_default=False)


_Keep = Annotated[
    int | None,
    _choosing("--keep", "K", "How many. Default: the fewest within one standard error of the best."),
]
_Force = Annotated[list[str] | None, _choosing("--force", "NAME", "Always keep this one. Can be repeated.")]
_By = Annotated[str | None, _choosing("--by", "MEASURE", "Take the top of a ranking, such as garson or miv.")]
_Image = Annotated[str, Argument(metavar="IMAGE", help="A GeoTIFF, ENVI, .mat or .npy image.")]
_Labels = Annotated[
    str, Option("--labels", metavar="MAP", help="The pixels' class numbers, 0 for none.", show_default=False)
]
_Only = Annotated[list[str] | None, _choosing("--only", "BANDS", "Choose among these: 55,75,103 or 1-100.")]
_Drop = Annotated[list[str] | None, _choosing("--drop", "BANDS", "Leave these out. Can be repeated.")]
_Block = Annotated[int | None, _choosing("--block", "PIXELS", "The side of the squares that are held out.")]
_Variables = Annotated[
    list[str] | None,
    Option("--variable", metavar="NAME", help="Of a .mat file. Can be repeated.", show_default=False),
]
_Recipe = Annotated[
    str | None, _choosing("--recipe", "NAME", "ga-sensitivity also runs the published experiment.")
]


@options.reads_a_table
def select(
    file: options.File,
    targets: options.Targets = None,
    keep: _Keep = None,
    force: _Force = None,
    by: _By = None,
    drop: options.Drop = None,
    task: options.Task = None,
    group_by: options.GroupBy = None,
    time: options.Time = None,
    order: options.Order = options.OrderName.auto,
    output: options.Output = None,
    lang: options.Lang = None,
    figures: options.Figures = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    **reading: Any,
) -> None:
    """Choose the few inputs worth measuring, and keep a model of them."""
    running.run(
        lambda progress: weighin.select(
            file,
            target=targets,
            keep=keep,
            force=force,
            by=by,
            drop=drop,
            task=task.value if task else None,
            group_by=group_by,
            time=time,
            order=order.value,
            seed=seed,
            jobs=jobs,
            progress=progress,
            **reading,
        ),
        running.run_folder(output, file),
        lang=lang,
        figures=figures,
        as_json=as_json,
        scheduler=scheduler,
    )


def bands(
    image: _Image,
    labels: _Labels,
    variables: _Variables = None,
    keep: _Keep = None,
    force: _Force = None,
    only: _Only = None,
    drop: _Drop = None,
    by: _By = None,
    block: _Block = None,
    recipe: _Recipe = None,
    output: options.Output = None,
    lang: options.Lang = None,
    figures: options.Figures = None,
    as_json: options.Json = False,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Choose the few bands of an image worth measuring, and classify the scene."""
    running.run(
        lambda progress: weighin.bands(
            image,
            labels,
            keep=keep,
            force=force,
            only=only,
            drop=drop,
            by=by,
            block=block,
            variables=variables,
            recipe=recipe,
            settings=options.recipe_settings(settings),
            seed=seed,
            jobs=jobs,
            progress=progress,
        ),
        running.run_folder(output, image),
        lang=lang,
        figures=figures,
        as_json=as_json,
        scheduler=scheduler,
    )
