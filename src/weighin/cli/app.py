"""The `weighin` command, and how it ends."""

import atexit
import gc
import io
import signal
import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

import weighin
from weighin.cli.analyze import analyze
from weighin.cli.demo import demo
from weighin.cli.explain import explain
from weighin.cli.inspect import inspect
from weighin.cli.saved import predict, report
from weighin.cli.selection import bands, select
from weighin.errors import InputError
from weighin.storage.interrupts import interrupt_handled_by

COMMANDS: tuple[Callable[..., None], ...] = (demo, analyze, inspect, select, bands, explain, predict, report)


def main() -> None:
    """Exit with 0 on success, and 2 for a fault in the user's input."""
    _spare_needless_work()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a legacy console cannot show every name
    try:
        # The system ends the process at once. KeyboardInterrupt would wait for a long call into a file
        # reader or BLAS, and is swallowed inside the compiler's callbacks.
        with interrupt_handled_by(signal.SIG_DFL, instead_of=signal.default_int_handler):
            application()(prog_name="weighin")
    except InputError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    except MemoryError:
        _refuse("There is not enough memory for this. Try fewer rows or columns, or --jobs 1.")


def application() -> typer.Typer:
    app = typer.Typer(
        help=weighin.__doc__,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_before_any_command)
    for command in COMMANDS:
        app.command()(command)
    return app


def _spare_needless_work() -> None:
    """Imports make many lasting objects, which the collector would sweep over and over, and at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"weighin {weighin.__version__}")
        raise typer.Exit


def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def _refuse(message: str) -> NoReturn:
    from weighin.report.words import one_line

    print("Error:", "\n".join(map(one_line, message.split("\n"))), file=sys.stderr)
    sys.exit(2)
