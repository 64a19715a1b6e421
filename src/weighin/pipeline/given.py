"""The test and the effects for a model that was trained elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.inference.folds import BLOCKS, Folds, blocked_folds
from weighin.inference.held_out import HeldOut
from weighin.inference.replacement import Replacer
from weighin.inference.scores import baseline, beats_guessing, score
from weighin.inference.support import Support, find_support
from weighin.inference.units import Tester
from weighin.measures.probe import read_inputs
from weighin.model.encoding import Encoding, value_ranges
from weighin.model.fitting import fit_number, standardised
from weighin.model.model import Predictor, Target
from weighin.model.sampling import even_rows
from weighin.model.scale import Scale
from weighin.pipeline.findings import KEPT_ROWS, Findings, Scheme, Settings, TargetFindings
from weighin.pipeline.notes import correlation_notes, row_notes
from weighin.pipeline.row_order import RowOrder
from weighin.pipeline.verdicts import Measurer, judge, pooled
from weighin.tables.records import Reading
from weighin.tasks import Runner, one_blas_thread

_FEWEST_ROWS = 3


def judge_model(
    model: Predictor,
    values: Floats,
    observed: Floats | None,
    reading: Reading,
    settings: Settings | None = None,
    runner: Runner | None = None,
) -> Findings:
    """Findings for each of the model's targets. `observed` is rows x targets, a class as its position."""
    settings, runner = settings or Settings(), runner or Runner()
    with one_blas_thread():
        scheme = _scheme(model, values, observed)
        targets = tuple(
            _judge_output(
                model, at, values, None if observed is None else observed[:, [at]], scheme, settings, runner
            )
            for at in range(len(model.target.names))
        )
    overall = pooled([target.verdicts for target in targets])
    return Findings(targets, overall, scheme, settings, reading, (), value_ranges(values))


def _scheme(model: Predictor, values: Floats, observed: Floats | None) -> Scheme:
    """The test allows for drift wherever there is any to fear, since that costs the score nothing here."""
    plain, target = Scheme("given", "asked", 1), model.target
    if observed is None:
        return plain
    targets = [target] if target.classes else [Target((name,)) for name in target.names]
    rows = RowOrder(_standardising(model.encoding, values), values, targets, observed)
    if rows.sorted_target() is not None:
        return plain
    drifts = rows.drifts(rows.sorted_input())
    return (
        Scheme("given", "drift", 1, BLOCKS, drifting=drifts.inputs)
        if drifts.in_target or drifts.clocks
        else plain
    )


@dataclass(frozen=True, eq=False)
class _Output:
    """One numeric output of a model, as a model of its own, passed through `scale`."""

    model: Predictor
    output: int
    scale: Scale

    @property
    def encoding(self) -> Encoding:
        return self.model.encoding

    @property
    def target(self) -> Target:
        return Target((self.model.target.names[self.output],), (Scale(),))

    def predict(self, values: Floats) -> Floats:
        return self.scale.forward(self.model.predict(values)[..., [self.output]])

    def predict_changed(self, values: Floats, inputs: Sequence[int], replacements: Floats) -> Floats:
        return self.scale.forward(
            self.model.predict_changed(values, inputs, replacements)[..., [self.output]]
        )


def _judge_output(
    model: Predictor,
    output: int,
    values: Floats,
    observed: Floats | None,
    scheme: Scheme,
    settings: Settings,
    runner: Runner,
) -> TargetFindings:
    classes, name = bool(model.target.classes), model.target.names[output]
    view = model if classes else _Output(model, output, Scale())
    numbers = np.arange(1, len(values) + 1)
    known = np.ones(len(values), bool) if observed is None else ~np.isnan(observed[:, 0])
    if known.sum() < _FEWEST_ROWS:
        raise InputError(
            f"Too few rows to explain {name!r}: {known.sum()}; at least {_FEWEST_ROWS} are needed."
        )
    rows = np.flatnonzero(known)[even_rows(int(known.sum()), KEPT_ROWS)]
    values, observed = values[rows], None if observed is None else observed[rows]
    folds = blocked_folds(len(rows), 1) if scheme.blocks else Folds(np.zeros(len(rows), int))
    predicted = view.predict(values)
    replacer = Replacer(_standardising(model.encoding, values), values, folds.places)
    count = len(model.encoding.inputs)
    if observed is None:
        support, predictive, scores = (
            Support.untested(count, len(model.target.classes)),
            True,
            (np.nan, np.nan),
        )
    else:
        scale = standardised(Scale(), observed)
        targets = model.target.encode(observed) if classes else scale.forward(observed)
        scaled = model if classes else _Output(model, output, scale)
        held_out = HeldOut(scaled, folds, values, targets, classes, crossed=False)
        predictive = beats_guessing(targets, held_out.predicted, classes)
        read = frozenset(read_inputs(model))
        support = find_support(Tester(held_out, replacer, read, settings.seed), [], runner, predictive)
        scores = score(view.target, observed, predicted), baseline(view.target, observed)
    measurer = Measurer.of(view, view, replacer, observed, predicted, folds, settings.seed)
    verdicts, class_verdicts = judge(measurer, support, {}, runner, tested=observed is not None)
    return TargetFindings(
        name=name,
        model=model,
        full_model=model,
        score=scores[0],
        baseline=scores[1],
        predictive=predictive,
        verdicts=verdicts,
        class_verdicts=class_verdicts,
        rows=len(rows),
        values=values,
        observed=None if observed is None else observed[:, 0],
        predicted=predicted,
        row_numbers=numbers[rows],
        notes=(*row_notes("no_target", ~known, numbers, [name]), *correlation_notes(replacer, support)),
        output=output,
    )


def _standardising(encoding: Encoding, values: Floats) -> Encoding:
    """The same inputs scaled for our own networks, whatever scaling the model has."""
    inputs = []
    for one, cells in zip(encoding.inputs, values.T, strict=True):
        if one.levels:
            counts = np.bincount(cells[~np.isnan(cells)].astype(int), minlength=one.width)
            inputs.append(replace(one, frequencies=tuple((counts / max(counts.sum(), 1)).tolist())))
        else:
            inputs.append(fit_number(one.name, cells))
    return Encoding(tuple(inputs))
