"""`weighin predict` and `weighin report`, which start from a saved run."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import weighin
from weighin.cli import options, running

_Destination = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="PATH",
        help="A .csv file or a folder. Default: print the rows.",
        rich_help_panel="Output",
    ),
]
_Copy = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="DIR",
        help="Write a copy here. Default: RUN itself.",
        rich_help_panel="Output",
    ),
]


@options.reads_a_table
def predict(
    run: options.Run,
    file: options.File,
    output: _Destination = None,
    lang: options.Lang = None,
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Predict new rows with a saved run's model."""
    from weighin.api.prediction import MARKS
    from weighin.api.views import records
    from weighin.report.safe_csv import csv_text
    from weighin.report.words import Words

    outcome = weighin.load(run)
    frame = outcome.predict_file(file, output, **reading)
    if as_json:
        running.print_json(records(frame))
    elif output is None:
        running.print_csv(csv_text(frame))
    say = Words(lang or outcome.record.style.lang)
    for mark in MARKS:
        if mark in frame and (count := int((frame[mark] != "").sum())):
            print(say(f"command.{mark}", count=count), file=sys.stderr)
    if output is not None:
        print(say("command.written", path=output), file=sys.stderr)


def report(
    run: options.Run,
    output: _Copy = None,
    lang: options.Lang = None,
    figures: options.Figures = None,
    tolerance: options.Tolerance = None,
    as_json: options.Json = False,
) -> None:
    """Draw a saved run again, without training."""
    outcome = weighin.load(run).styled(lang=lang, figures=figures, tolerance=options.tolerances(tolerance))
    running.deliver(outcome, output or (run.parent if run.is_file() else run), as_json)
