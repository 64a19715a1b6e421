"""`weighin inspect`."""

from dataclasses import asdict
from typing import Any

from weighin.cli import options, running


@options.reads_a_table
def inspect(
    file: options.File,
    targets: options.Targets = None,
    drop: options.Drop = None,
    lang: options.Lang = None,
    as_json: options.Json = False,
    **reading: Any,
) -> None:
    """Show how a file is read, without training."""
    with running.working():
        from weighin.api.reading import inspect_table

        found, set_aside = inspect_table(
            file,
            targets,
            drop,
            **reading,
        )
    if as_json:
        running.print_json({**asdict(found), "set_aside": dict(set_aside)})
    else:
        from weighin.report.summary import describe_reading
        from weighin.report.terminal import print_summary

        print_summary(describe_reading(found, set_aside, lang or "en"))
