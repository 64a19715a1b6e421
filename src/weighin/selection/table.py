"""Select among a table's columns."""

from dataclasses import dataclass, replace

import numpy as np

from weighin.arrays import Ints
from weighin.errors import InputError
from weighin.model.model import Target
from weighin.model.sampling import even_rows
from weighin.pipeline.findings import Note, Scheme, Settings
from weighin.pipeline.notes import row_notes, target_notes
from weighin.pipeline.prepare import FEWEST_ROWS, Prepared, prepare
from weighin.pipeline.target import clean_target
from weighin.selection.findings import Choice, Request
from weighin.selection.nested import choose
from weighin.selection.problem import Problem
from weighin.tables.records import Dataset, Reading
from weighin.tasks import Runner, generator

_MOST_ROWS = 100_000
_LEAKING = 0.99


@dataclass(frozen=True, eq=False)
class TableChoice:
    """`row_numbers` follow the rows of `choice.observed`."""

    choice: Choice
    row_numbers: Ints
    scheme: Scheme
    reading: Reading
    set_aside: tuple[tuple[str, str], ...]
    notes: tuple[Note, ...]


def choose_columns(dataset: Dataset, request: Request, settings: Settings, runner: Runner) -> TableChoice:
    prepared = prepare(dataset, settings)
    problem, row_numbers, notes = table_problem(prepared, request.seed)
    choice = choose(problem, request, runner)
    notes = (*prepared.notes, *notes, *_leak_notes(choice))
    return TableChoice(choice, row_numbers, prepared.scheme, dataset.reading, dataset.set_aside, notes)


def table_problem(prepared: Prepared, seed: int) -> tuple[Problem, Ints, tuple[Note, ...]]:
    """The rows that have every target and no gross error, their row numbers, and notes on the rest."""
    target, numbers = _joint_target(prepared.targets), prepared.row_numbers
    lacking = np.isnan(prepared.observed.sum(axis=1))
    rows = np.flatnonzero(~lacking)[even_rows(int((~lacking).sum()), _MOST_ROWS)]
    if len(rows) < FEWEST_ROWS or len(np.unique(prepared.folds.fold[rows])) < 2:
        raise InputError(f"Too few rows have a value for every target: {len(rows)}.")
    notes = row_notes("no_target", lacking, numbers, target.names)
    encoding = prepared.encoding
    gross, scales = np.zeros(len(rows), bool), []
    if not target.classes:
        columns, rng = encoding.encode(prepared.values[rows]), generator(seed, 1)
        for name, cells in zip(target.names, prepared.observed[rows].T, strict=True):
            scale, wrong = clean_target(columns, cells, encoding.owners, rng)
            scales.append(scale)
            notes += row_notes("gross_errors", wrong, numbers[rows], [name])
            notes += target_notes(Target((name,), (scale,)), cells[~wrong, None])
            gross |= wrong
    else:
        notes += target_notes(target, prepared.observed[rows])
    rows, target = rows[~gross], replace(target, scales=tuple(scales))
    problem = Problem(
        encoding, prepared.values[rows], target, prepared.observed[rows], prepared.folds.take(rows)
    )
    return problem, numbers[rows], tuple(notes)


def _joint_target(targets: tuple[Target, ...]) -> Target:
    """Several numbers share one set of inputs and one network."""
    if len(targets) == 1:
        return targets[0]
    if classed := next((one.names[0] for one in targets if one.classes), None):
        raise InputError(f"{classed!r} holds classes, so select for it alone, without other targets.")
    return Target(tuple(one.names[0] for one in targets))


def _leak_notes(choice: Choice) -> list[Note]:
    """One input that all but gives a numeric target is often made from it."""
    return [
        Note("likely_leak", tuple(choice.named(step.members)), numbers=(step.score.value,))
        for step in choice.path
        if len(step.members) == 1 and step.score.value >= _LEAKING and not choice.model.target.classes
    ]
