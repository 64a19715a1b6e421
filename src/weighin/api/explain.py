"""The same answer as an analysis, for a model that was trained elsewhere."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd

from weighin.api.analysis import call_text
from weighin.api.outcome import Style, Tolerance
from weighin.api.reading import Columns, ReadKeywords, read_options, several, table_and_targets
from weighin.api.result import AnalysisRun, Result, tolerance_by_target
from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.interchange.chain import Imported
from weighin.interchange.foreign import foreign_model
from weighin.interchange.inputs import check_ranges, input_columns, network_encoding
from weighin.interchange.matlab import NO_SCALING
from weighin.interchange.outputs import network_target, read_observed
from weighin.interchange.sources import Opaque, open_model
from weighin.model.model import Model, Predictor
from weighin.pipeline.findings import Findings, Settings, TargetFindings
from weighin.pipeline.given import judge_model
from weighin.pipeline.notes import cell_notes
from weighin.report.provenance import current_provenance
from weighin.tables.frames import column_names
from weighin.tables.names import listed, unique_names
from weighin.tables.records import ReadOptions, Table
from weighin.tables.roles import align, columns_named
from weighin.tasks import Progress, Runner, check_seed


def explain(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    target: Columns | None = None,
    drop: Columns | None = None,
    task: Literal["regression", "classes"] | None = None,
    network: str | None = None,
    scaling: Sequence[str | None] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
    lang: str = "en",
    tolerance: Tolerance = None,
    **reading: Unpack[ReadKeywords],
) -> Result:
    """Find which inputs a trained model relies on, and in which direction.

    Args:
        model: A .mat or .onnx file, a scikit-learn MLP or a pipeline that ends in one, a PyTorch
            `nn.Sequential`, a `Network`, or any object with `predict`.
        X: Rows in the units that the user measures: a frame, an array or a path. Columns are matched by name
            if the model knows names, and otherwise by position. Without rows there are only weight measures.
        y: The observed targets, or `target` to name their columns in `X`. They add the score and the test,
            which are honest only on rows that the model has not seen.
        drop: Columns of `X` that are not the model's inputs.
        task: "classes" reads the outputs as scores of classes; "regression" as numbers.
        network: Which network of a .mat file that holds several.
        scaling: Two variables of a .mat file: the `mapminmax` or `mapstd` settings that were applied outside
            the network to the inputs and to the targets. "none" stands for either.
        seed, jobs, progress, lang, tolerance, reading: As in `analyze`.
    """
    check_seed(seed)
    if task not in (None, "regression", "classes"):
        raise InputError(f"There is no task {task!r}. Use 'classes' or 'regression'.")
    runner, style, options = Runner(jobs, progress), Style(lang, tolerance=tolerance), read_options(reading)
    opened = open_model(model, network, scaling)
    subject: Findings | Model
    if X is None:
        if y is not None or several(target) or tolerance:
            raise InputError("Targets and a tolerance need rows of data: pass X, or --data FILE.")
        subject = _without_rows(opened, task)
    else:
        table, wanted = table_and_targets(X, y, target, _oriented(opened, X, options))
        targets = table.frame[columns_named(table, wanted)]
        unused = [*targets.columns, *columns_named(table, several(drop))]
        table, names = input_columns(table, unused, opened.names, opened.width)
        if isinstance(opened, Opaque):
            predictor, values = _foreign(opened, X, table, names, targets, task)
        else:
            predictor, values = _with_rows(opened, table, names, targets, task, scaling)
        tolerance_by_target(tolerance, predictor.target.names)
        subject = _judge(predictor, values, targets, table, Settings(seed=int(seed)), runner)
        dropped = opened.constant if isinstance(opened, Imported) else ()
        subject = replace(subject, set_aside=_set_aside(subject, table, targets.columns.tolist(), dropped))
    arguments = [_shown(one, name) for one, name in ((model, "model"), (X, "X"), (y, "y")) if one is not None]
    keywords = {"target": target, "drop": drop, "task": task, "network": network, "scaling": scaling}
    call = call_text("explain", ", ".join(arguments), **keywords, seed=seed, tolerance=tolerance, **reading)
    return Result(AnalysisRun(subject, provenance=current_provenance(call), style=style))


def _without_rows(opened: Imported | Opaque, task: str | None) -> Model:
    if isinstance(opened, Opaque):
        raise InputError(f"{opened.reason} With rows of data, X, it gets the measures that need no weights.")
    names = opened.names or unique_names([""] * opened.width)
    network, target = network_target(opened, pd.DataFrame(), task)
    return Model(network_encoding(opened, names), (network,), target)


def _with_rows(
    imported: Imported,
    table: Table,
    names: list[str],
    targets: pd.DataFrame,
    task: str | None,
    scaling: Sequence[str | None] | None,
) -> tuple[Predictor, Floats]:
    values = align(table, names, {}).to_numpy(dtype=float)
    encoding = network_encoding(imported, names, values)
    if not scaling or any(name not in NO_SCALING for name in scaling):
        check_ranges(imported, names, values)
    network, target = network_target(imported, targets, task)
    return Model(encoding, (network,), target), values


def _foreign(
    opaque: Opaque, X: Any, table: Table, names: list[str], targets: pd.DataFrame, task: str | None
) -> tuple[Predictor, Floats]:
    if absent := [name for name in names if name not in table.frame]:
        raise InputError(f"The table lacks {listed(absent)}, which the model needs.")
    frame = table.frame[names]
    if dates := [name for name in names if frame[name].dtype.kind == "M"]:
        raise InputError(f"Dates cannot be varied as inputs of another tool's model: {listed(dates)}.")
    labelled = [name for name in names if frame[name].dtype.kind not in "fiu"]
    numbers = [name for name in names if name not in labelled]
    inputs = align(table, numbers, dict.fromkeys(labelled, ()))[names]
    given = column_names(X.columns)[0] if isinstance(X, pd.DataFrame) and not table.reading.transposed else []
    if set(names) <= set(given):
        own = X.iloc[table.row_numbers - 1, pd.Index(given).get_indexer(pd.Index(names))]
    else:
        own = frame if opaque.names else frame.set_axis(pd.RangeIndex(len(names)), axis=1)
    predictor = foreign_model(opaque.model, opaque.reason, inputs, own, targets, task)
    return predictor, predictor.encoding.values(inputs)


def _judge(
    predictor: Predictor,
    values: Floats,
    targets: pd.DataFrame,
    table: Table,
    settings: Settings,
    runner: Runner,
) -> Findings:
    observed = read_observed(targets, predictor.target)
    findings = judge_model(predictor, values, observed, table.reading, settings, runner)
    filled = cell_notes(predictor.encoding, values, table.row_numbers) if isinstance(predictor, Model) else ()
    renumbered = tuple(_renumbered(one, table.row_numbers) for one in findings.targets)
    return replace(findings, targets=renumbered, notes=(*findings.notes, *filled))


def _renumbered(found: TargetFindings, row_numbers: Ints) -> TargetFindings:
    """From positions to the rows that the user sees in the file."""
    notes = [replace(note, rows=tuple(int(row_numbers[at - 1]) for at in note.rows)) for note in found.notes]
    return replace(found, row_numbers=row_numbers[found.row_numbers - 1], notes=tuple(notes))


def _set_aside(
    findings: Findings, table: Table, targets: list[str], dropped: Sequence[int]
) -> tuple[tuple[str, str], ...]:
    """Constant inputs stay in the model, where they have no effect, and are named here as well."""
    inputs = findings.inputs
    kinds = {one.name: one.kind for one in table.reading.columns if one.name not in targets}
    constant = {inputs[at] for at in dropped} | {name for name in inputs if kinds.get(name) == "constant"}
    unused = {
        name: "dropped" if kind in ("number", "category") else kind
        for name, kind in kinds.items()
        if name not in inputs
    }
    return (*((name, "constant") for name in inputs if name in constant), *unused.items())


def _oriented(opened: Imported | Opaque, X: Any, options: ReadOptions) -> ReadOptions:
    """An array with a row for each of the model's inputs, as MATLAB has it, is turned."""
    width = opened.width
    if options.transpose is None and isinstance(X, np.ndarray) and X.ndim == 2 and width in X.shape:
        return replace(options, transpose=X.shape[1] != width)
    return options


def _shown(argument: Any, otherwise: str) -> str:
    return repr(os.fspath(argument)) if isinstance(argument, str | os.PathLike) else otherwise
