"""`weighin explain`."""

from typing import Annotated, Any

from typer import Argument, Option

import weighin
from weighin.cli import options, running

_MODEL = "The model"

ModelFile = Annotated[str, Argument(metavar="MODEL", help="A MATLAB .mat that holds a network, or an .onnx.")]
Data = Annotated[
    str | None,
    Option(
        "--data",
        metavar="FILE",
        help="Rows with the model's inputs in order. Without them, only the weights are read.",
        rich_help_panel=_MODEL,
    ),
]
NetworkName = Annotated[
    str | None,
    Option(
        "--network", metavar="NAME", help="Which network, if the .mat has several.", rich_help_panel=_MODEL
    ),
]
Scaling = Annotated[
    tuple[str, str] | None,
    Option(
        "--scaling",
        metavar="IN OUT",
        help="The mapminmax or mapstd settings that were applied outside the network; none for either.",
        rich_help_panel=_MODEL,
    ),
]


@options.reads_a_table
def explain(
    model: ModelFile,
    data: Data = None,
    network: NetworkName = None,
    scaling: Scaling = None,
    targets: options.Targets = None,
    drop: options.Drop = None,
    task: options.Task = None,
    output: options.Output = None,
    lang: options.Lang = None,
    figures: options.Figures = None,
    tolerance: options.Tolerance = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    **reading: Any,
) -> None:
    """Find which inputs a network trained elsewhere relies on, and write a report."""
    running.run(
        lambda progress: weighin.explain(
            model,
            data,
            target=targets,
            drop=drop,
            task=task.value if task else None,
            network=network,
            scaling=scaling,
            seed=seed,
            jobs=jobs,
            progress=progress,
            tolerance=options.tolerances(tolerance),
            **reading,
        ),
        running.run_folder(output, model),
        lang=lang,
        figures=figures,
        as_json=as_json,
    )
