"""`weighin inspect`."""

from dataclasses import asdict

from weighin.cli import options, running


def inspect(
    file: options.File,
    targets: options.Targets = None,
    drop: options.Drop = None,
    lang: options.Lang = None,
    as_json: options.Json = False,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    cell_range: options.Range = None,
    transpose: options.Transpose = None,
    encoding: options.Encoding = None,
    categorical: options.Categorical = None,
    numeric: options.Numeric = None,
    variables: options.Variables = None,
) -> None:
    """Show how a file is read, without training."""
    with running.working():
        from weighin.api.reading import inspect_table

        reading, set_aside = inspect_table(
            file,
            targets,
            drop,
            options.reading(
                sheet, header_row, cell_range, transpose, encoding, categorical, numeric, variables
            ),
        )
    if as_json:
        running.print_json({**asdict(reading), "set_aside": dict(set_aside)})
    else:
        from weighin.report.summary import describe_reading
        from weighin.report.terminal import print_summary

        print_summary(describe_reading(reading, set_aside, lang or "en"))
