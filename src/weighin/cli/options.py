"""Options that several commands share. Nothing heavy is imported here, so that `--help` is quick."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from weighin.errors import InputError


class Language(StrEnum):
    en = "en"
    zh = "zh"


class FigureFormat(StrEnum):
    png = "png"
    svg = "svg"
    pdf = "pdf"


class TaskName(StrEnum):
    regression = "regression"
    classes = "classes"


class OrderName(StrEnum):
    auto = "auto"
    shuffled = "shuffled"
    blocks = "blocks"


_COLUMNS = "Columns"
_READING = "Reading the file"
_RUNNING = "Running"
_OUTPUT = "Output"


def _option(panel: str, *names: str, help: str, metavar: str | None = None) -> object:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


File = Annotated[
    str, Argument(metavar="FILE", help="A table: text, Excel, .mat, .npy or Parquet; - for standard input.")
]
Run = Annotated[Path, Argument(metavar="RUN", help="The folder of a saved run.")]

Targets = Annotated[
    list[str] | None,
    _option(
        _COLUMNS,
        "--target",
        "-t",
        metavar="COLUMN",
        help="What to predict: a name, a position from 1, or a range such as 8-16. Can be repeated.",
    ),
]
Drop = Annotated[
    list[str] | None, _option(_COLUMNS, "--drop", metavar="COLUMN", help="Leave out. Can be repeated.")
]
Task = Annotated[TaskName | None, _option(_COLUMNS, "--task", help="Read a numeric target as classes.")]
GroupBy = Annotated[
    str | None,
    _option(
        _COLUMNS, "--group-by", metavar="COLUMN", help="A batch or site: its rows are held out together."
    ),
]
Time = Annotated[
    str | None, _option(_COLUMNS, "--time", metavar="COLUMN", help="Hold rows out in blocks of this time.")
]
Groups = Annotated[
    list[str] | None,
    _option(_COLUMNS, "--group", metavar="NAME=COL,COL", help="Test inputs together. Can be repeated."),
]
Order = Annotated[
    OrderName,
    _option(_COLUMNS, "--order", help="Hold out shuffled rows or blocks of rows. Default: from the data."),
]

_READ_OPTIONS: dict[str, Any] = {
    "sheet": Annotated[
        str | None, _option(_READING, "--sheet", metavar="NAME", help="Its name or position.")
    ],
    "header_row": Annotated[
        int | None, _option(_READING, "--header-row", metavar="N", help="The row of the names; 0 for none.")
    ],
    "range": Annotated[str | None, _option(_READING, "--range", metavar="A1:F99", help="Only these cells.")],
    "transpose": Annotated[
        bool | None, _option(_READING, "--transpose/--no-transpose", help="Whether variables are in rows.")
    ],
    "encoding": Annotated[str | None, _option(_READING, "--encoding", metavar="NAME", help="Such as gbk.")],
    "decimal": Annotated[
        str | None, _option(_READING, "--decimal", metavar="MARK", help="A point or comma.")
    ],
    "categorical": Annotated[
        list[str] | None, _option(_READING, "--categorical", metavar="COLUMN", help="Read as categories.")
    ],
    "numeric": Annotated[
        list[str] | None, _option(_READING, "--numeric", metavar="COLUMN", help="Read as numbers.")
    ],
    "variables": Annotated[
        list[str] | None,
        _option(_READING, "--variable", metavar="NAME", help="Of a .mat or .npz. Can be repeated."),
    ],
}

Recipe = Annotated[
    str | None,
    _option(
        _RUNNING,
        "--recipe",
        metavar="NAME",
        help="Also run a published method: pso-garson, miv, ga-sensitivity.",
    ),
]
Settings = Annotated[
    list[str] | None,
    _option(_RUNNING, "--set", metavar="KEY=VALUE", help="Change a recipe's setting: swarm.particles=50."),
]
Seed = Annotated[int, Option(min=0, metavar="N", help="Fixes every random choice.", rich_help_panel=_RUNNING)]
Jobs = Annotated[int | None, _option(_RUNNING, "--jobs", metavar="N", help="The most threads. Default: 4.")]
Scheduler = Annotated[
    str | None, _option(_RUNNING, "--scheduler", metavar="ADDRESS", help="Train on this Dask cluster.")
]

Output = Annotated[
    Path | None,
    _option(_OUTPUT, "--output", "-o", metavar="DIR", help="The run's folder. Default: ./FILE-weighin."),
]
Lang = Annotated[Language | None, _option(_OUTPUT, "--lang", help="Of the summary, report and figures.")]
Figures = Annotated[
    FigureFormat | None, _option(_OUTPUT, "--figures", help="The format of the figure files.")
]
Tolerance = Annotated[
    list[str] | None,
    _option(
        _OUTPUT,
        "--tolerance",
        metavar="AMOUNT",
        help="Show how far each input can move before the target changes by this much. "
        "For several targets, TARGET=AMOUNT.",
    ),
]
Json = Annotated[bool, _option(_OUTPUT, "--json", help="Print the result as JSON.")]


def reads_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading a file. It receives them as `**reading`."""
    signature = inspect.signature(command)
    own = [one for one in signature.parameters.values() if one.kind is not one.VAR_KEYWORD]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _READ_OPTIONS.items()
    ]
    command.__dict__["__signature__"] = signature.replace(parameters=own + added)
    command.__annotations__.update(_READ_OPTIONS)
    return command


def tolerances(texts: list[str] | None) -> float | dict[str, float] | None:
    if not texts:
        return None
    try:
        if len(texts) == 1 and "=" not in texts[0]:
            return float(texts[0])
        return {name: float(amount) for name, _, amount in (text.rpartition("=") for text in texts)}
    except ValueError:
        raise InputError(
            "--tolerance takes a number, or TARGET=NUMBER for each of several targets."
        ) from None


def pairs(option: str, example: str, texts: list[str] | None) -> dict[str, str]:
    """The KEY=VALUE texts of a repeated option."""
    found: dict[str, str] = {}
    for text in texts or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value):
            raise InputError(f"{option} takes a form like {example}; got {text!r}.")
        if key in found:
            raise InputError(f"{option} gives {key} twice.")
        found[key] = value
    return found


def recipe_settings(texts: list[str] | None) -> dict[str, str]:
    return pairs("--set", "swarm.particles=50", texts)


def named_groups(texts: list[str] | None) -> dict[str, list[str]]:
    """A column whose name holds a comma is given by its position or its beginning."""
    return {
        name: [column.strip() for column in columns.replace("，", ",").split(",")]
        for name, columns in pairs("--group", "heat=T1,T2", texts).items()
    }
