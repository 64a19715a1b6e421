"""`weighin demo`."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

import weighin
from weighin.cli import options, running

if TYPE_CHECKING:
    from weighin.api.outcome import Outcome
    from weighin.tasks import Progress


class Demo(StrEnum):
    plant = "plant"
    pso_garson = "pso-garson"
    miv = "miv"
    ga_sensitivity = "ga-sensitivity"
    bands = "bands"


def demo(
    name: Annotated[
        Demo, typer.Argument(help="A simulated plant, a published experiment, or an image.")
    ] = Demo.plant,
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
) -> None:
    """Run on built-in data whose true answer is known."""

    def work(progress: "Progress | None") -> "Outcome[Any]":
        if name is Demo.bands:
            from weighin.imaging.example import DESCRIPTION, example_scene

            print(DESCRIPTION, end="\n\n", file=sys.stderr)
            changes = options.recipe_settings(settings)
            return weighin.bands(
                *example_scene(), recipe=recipe, settings=changes, seed=seed, jobs=jobs, progress=progress
            )
        example = weighin.example(name.value)
        print(example.description, end="\n\n", file=sys.stderr)
        return weighin.analyze(
            example.frame,
            target=example.target,
            recipe=recipe or example.recipe,
            settings=options.recipe_settings(settings),
            seed=seed,
            jobs=jobs,
            progress=progress,
        )

    running.run(
        work,
        running.run_folder(output, "demo" if name is Demo.plant else name.value),
        lang=lang,
        figures=figures,
        tolerance=tolerance,
        as_json=as_json,
        scheduler=scheduler,
    )
