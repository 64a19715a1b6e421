"""What every command that makes a run does around its own work."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from weighin.cli import options

if TYPE_CHECKING:
    from weighin.api.outcome import Outcome
    from weighin.tasks import Progress


def run_folder(output: Path | None, source: str | Path) -> Path:
    """The folder that was asked for, or one in the working directory named after the source."""
    return output or Path(f"{'stdin' if source == '-' else Path(source).stem}-weighin")


def run(
    work: "Callable[[Progress | None], Outcome[Any]]",
    folder: Path,
    *,
    lang: str | None = None,
    figures: str | None = None,
    tolerance: list[str] | None = None,
    as_json: bool = False,
    scheduler: str | None = None,
) -> None:
    """Check the options and the folder, call `work` with a progress callback, and deliver what it gives."""
    from weighin.storage.folders import check_folder

    check_folder(folder)
    with working(scheduler) as progress:
        from weighin.api.outcome import Style

        amounts = Style(tolerance=options.tolerances(tolerance)).tolerance
        outcome = work(progress).styled(lang=lang, figures=figures, tolerance=amounts)
    provenance = replace(outcome.record.provenance, command=shlex.join(["weighin", *sys.argv[1:]]))
    deliver(type(outcome)(replace(outcome.record, provenance=provenance)), folder, as_json)


def deliver(outcome: "Outcome[Any]", folder: Path, as_json: bool) -> None:
    """Save a run with its report, then print its answer."""
    from weighin.report.terminal import print_summary

    with progress_bar("report"):
        outcome.save(folder)
    if as_json:
        print_json(outcome.headline())
    else:
        print_summary(outcome.summary)
        print()
    written = outcome.summary.say("command.report", path=folder / "report.html")
    print(written, file=sys.stderr if as_json else sys.stdout)


def print_json(content: object) -> None:
    from weighin.storage.runs import readable_json

    sys.stdout.write(readable_json(content, ascii_only=sys.stdout.encoding.lower() != "utf-8"))


def print_csv(text: str) -> None:
    """A terminal gets text in its own encoding. A file or a pipe gets UTF-8, which loses no name."""
    if sys.stdout.isatty():
        sys.stdout.write(text)
    else:
        sys.stdout.buffer.write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


@contextmanager
def working(scheduler: str | None = None) -> "Iterator[Progress | None]":
    """A progress bar on a terminal, and the cluster if one is asked for."""
    with progress_bar("reading") as progress, ExitStack() as stack:
        if scheduler:
            import logging

            from weighin.cluster import connected

            stack.enter_context(connected(scheduler))
            logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its tracebacks precede our message
        yield progress


@contextmanager
def progress_bar(first_stage: str) -> "Iterator[Progress | None]":
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        console.show_cursor(True)  # nothing would bring it back after Ctrl-C
        task = bar.add_task(first_stage, total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
