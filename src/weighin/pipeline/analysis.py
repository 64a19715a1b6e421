"""The default analysis: fit on folds, test on held-out rows, refit on what is supported, and measure."""

from dataclasses import dataclass, replace

import numpy as np

from weighin.arrays import Flags, Floats, Ints
from weighin.errors import InputError
from weighin.inference.folds import Folds
from weighin.inference.held_out import HeldOut
from weighin.inference.replacement import Replacer
from weighin.inference.scores import baseline, beats_guessing, score
from weighin.inference.support import find_support
from weighin.inference.units import Members, Tester
from weighin.model.encoding import Encoding, value_ranges
from weighin.model.fitting import standardised
from weighin.model.model import Model, Target
from weighin.model.sampling import even_rows
from weighin.model.scale import Scale
from weighin.network.network import Network
from weighin.pipeline.findings import KEPT_ROWS, NO_EVIDENCE, Findings, Note, Settings, TargetFindings
from weighin.pipeline.fitting import FoldFits, Training
from weighin.pipeline.notes import correlation_notes, leak_notes, row_notes, target_notes
from weighin.pipeline.prepare import FEWEST_ROWS, Prepared, prepare
from weighin.pipeline.target import clean_target, for_predicting
from weighin.pipeline.verdicts import Measurer, judge, pooled
from weighin.tables.records import Dataset
from weighin.tasks import Runner, generator, one_blas_thread

_TESTED_ROWS = 30_000


def analyze_dataset(
    dataset: Dataset, settings: Settings | None = None, runner: Runner | None = None
) -> Findings:
    settings, runner = settings or Settings(), runner or Runner()
    with one_blas_thread():
        prepared = prepare(dataset, settings)
        findings = _analyze_prepared(dataset, prepared, settings, runner)
        # A drift that is too weak to see in the target, or lies only in its answer to other inputs, can
        # still be enough to confirm whichever input drifts too.
        confirmed = _confirmed_beyond_sorting(findings)
        if confirmed & prepared.clocks:
            return _analyze_prepared(dataset, prepare(dataset, settings, confirmed), settings, runner)
    return findings


def _confirmed_beyond_sorting(findings: Findings) -> frozenset[str]:
    """The confirmed inputs, but for those in a group with the input that the table is sorted by."""
    confirmed = set()
    for target in findings.targets:
        groups = dict(zip(findings.inputs, target.verdicts.group, strict=True))
        sorting = groups.get(findings.scheme.column) or None
        pairs = zip(findings.inputs, target.verdicts.verdict, strict=True)
        confirmed |= {name for name, verdict in pairs if verdict != NO_EVIDENCE and groups[name] != sorting}
    return frozenset(confirmed)


def _analyze_prepared(dataset: Dataset, prepared: Prepared, settings: Settings, runner: Runner) -> Findings:
    names = prepared.encoding.names
    groups = {tuple(sorted(map(names.index, members))): name for name, members in dataset.groups}
    columns = prepared.encoding.encode(prepared.values, kind=np.float32)
    targets = tuple(
        _analyze_target(_clean_rows(prepared, columns, at, settings.seed), groups, runner)
        for at in range(len(prepared.targets))
    )
    overall = pooled([target.verdicts for target in targets])
    return Findings(
        targets,
        overall,
        prepared.scheme,
        settings,
        dataset.reading,
        dataset.set_aside,
        value_ranges(prepared.values),
        prepared.notes,
    )


@dataclass(frozen=True, eq=False)
class _Rows:
    """The rows on which one target is analysed."""

    encoding: Encoding
    values: Floats
    columns: Floats
    target: Target
    observed: Floats
    folds: Folds
    row_numbers: Ints
    notes: tuple[Note, ...]
    seed: int


def _clean_rows(prepared: Prepared, columns: Floats, at: int, seed: int) -> _Rows:
    """Leave out the rows where the target is missing or grossly wrong, and choose its scale."""
    target, cells, numbers = prepared.targets[at], prepared.observed[:, at], prepared.row_numbers
    kept = ~np.isnan(cells)
    notes = row_notes("no_target", ~kept, numbers, target.names)
    if kept.sum() < FEWEST_ROWS or len(np.unique(prepared.folds.fold[kept])) < 2:
        raise InputError(f"Too few rows have a value for {target.names[0]!r}: {kept.sum()}.")
    if not target.classes:
        rows, gross = _selector(kept), np.zeros(len(cells), bool)
        scale, gross[rows] = clean_target(
            columns[rows], cells[rows], prepared.encoding.owners, generator(seed, 1)
        )
        notes += row_notes("gross_errors", gross, numbers, target.names)
        kept &= ~gross
        target = replace(target, scales=(scale,))
    rows = _selector(kept)
    folds = prepared.folds.take(kept)
    folds = replace(folds, fold=np.unique(folds.fold, return_inverse=True)[1])
    return _Rows(
        prepared.encoding,
        prepared.values[rows],
        columns[rows],
        target,
        cells[rows, None],
        folds,
        numbers[rows],
        tuple(notes),
        seed,
    )


def _selector(kept: Flags) -> Flags | slice:
    """An index that copies nothing when every row is kept."""
    return slice(None) if kept.all() else kept


def _analyze_target(rows: _Rows, groups: dict[Members, str], runner: Runner) -> TargetFindings:
    encoding, target, classes = rows.encoding, rows.target, bool(rows.target.classes)
    targets = target.encode(rows.observed)
    training = Training(rows.columns, targets, classes, rows.folds, encoding.owners, rows.seed)
    fits = FoldFits.of(training, runner)
    networks = fits.networks()

    # The test works on the networks' own scale, where a skewed target has been straightened.
    unscaled = target if classes else replace(target, scales=(Scale(),))
    crossed = Model(encoding, networks, unscaled)
    held_out = HeldOut(crossed, rows.folds, rows.values, targets, classes, crossed=True)
    outputs = held_out.predicted
    if not classes:
        target = replace(target, scales=(for_predicting(target.scales[0], rows.observed, outputs),))
    full_model = Model(encoding, networks, target)
    predictive = beats_guessing(targets, outputs, classes)

    tested = even_rows(len(targets), _TESTED_ROWS)
    replacer = Replacer(encoding, rows.values[tested], rows.folds.take(tested).places)
    tester = Tester(held_out.take(tested), replacer, frozenset(full_model.inputs_read), rows.seed)
    support = find_support(tester, list(groups), runner, predictive)

    supported = [member for unit in support.matters for member in unit.members]
    if supported:
        allowed = np.isin(encoding.owners, supported)
        model = Model(encoding, fits.refitted(allowed, runner).networks(), target)
    else:
        model = _constant_model(encoding, rows.target, rows.observed)

    predicted = target.decode(outputs)
    measurer = Measurer.of(
        model,
        full_model,
        replacer,
        rows.observed[tested],
        predicted[tested],
        tester.held_out.folds,
        rows.seed,
    )
    verdicts, class_verdicts = judge(measurer, support, groups, runner)
    kept = even_rows(len(targets), KEPT_ROWS)
    return TargetFindings(
        name=target.names[0],
        model=model,
        full_model=full_model,
        score=score(target, rows.observed, predicted),
        baseline=baseline(target, rows.observed),
        predictive=predictive,
        verdicts=verdicts,
        class_verdicts=class_verdicts,
        rows=len(rows.observed),
        values=rows.values[kept],
        observed=rows.observed[kept, 0],
        predicted=predicted[kept],
        row_numbers=rows.row_numbers[kept],
        notes=(
            *rows.notes,
            *target_notes(target, rows.observed),
            *leak_notes(replacer, support, target, rows.observed[tested]),
            *correlation_notes(replacer, support),
        ),
    )


def _constant_model(encoding: Encoding, target: Target, observed: Floats) -> Model:
    """Predicts the target's mean, or the classes' frequencies."""
    if target.classes:
        biases = np.log(target.encode(observed).mean(axis=0) + 1e-12)
    else:
        target, biases = replace(target, scales=(standardised(Scale(), observed),)), np.zeros(1)
    weights = [np.zeros((len(encoding.owners), 1)), np.zeros((1, len(biases)))]
    network = Network(weights, [[0], biases], ["tanh", "softmax" if target.classes else "linear"])
    return Model(encoding, (network,), target)
