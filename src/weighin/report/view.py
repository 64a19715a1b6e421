"""One target's findings as the sections read them. Anything computed from the model is computed once."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from weighin.arrays import Floats
from weighin.measures.curves import Curve, curve, shape
from weighin.model.model import Label
from weighin.pipeline.findings import Findings, TargetFindings, Verdicts
from weighin.report.factors import Factor, factors_of
from weighin.report.words import Words

# An input is negligible when even the top of its interval is under this part of the target's spread.
NEGLIGIBLE = 0.1


@dataclass(frozen=True, eq=False)
class View:
    """With `label`, the view is of that one class."""

    findings: Findings
    target: TargetFindings
    say: Words
    label: Label | None = None
    _curves: dict[Factor, Curve] = field(default_factory=dict)

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.target.model.target.classes

    @property
    def given(self) -> bool:
        return self.findings.scheme.kind == "given"

    @property
    def tested(self) -> bool:
        return self.target.observed is not None

    @property
    def failed(self) -> bool:
        return self.tested and not self.target.predictive

    @cached_property
    def names(self) -> list[str]:
        return self.findings.inputs

    @cached_property
    def outputs(self) -> list[int]:
        """The model's outputs that this view is about."""
        if self.label is not None:
            return [self.classes.index(self.label)]
        return list(range(len(self.classes))) or [self.target.output]

    @property
    def verdicts(self) -> Verdicts:
        return self.target.verdicts if self.label is None else self.target.class_verdicts[self.outputs[0]]

    @cached_property
    def factors(self) -> list[Factor]:
        return factors_of(self.verdicts, self.names)

    @cached_property
    def ranked(self) -> list[Factor]:
        return [] if self.failed else [factor for factor in self.factors if factor.counts]

    @cached_property
    def observed(self) -> Floats:
        """One value a row, a class as its position. Empty when the targets are not known."""
        return np.empty(0) if self.target.observed is None else self._own(self.target.observed)

    @cached_property
    def predicted(self) -> Floats:
        """One value a row, a class as its position."""
        predicted = self.target.predicted
        return predicted.argmax(axis=1).astype(float) if self.classes else self._own(predicted)

    @cached_property
    def error(self) -> float:
        """The root mean squared error on held-out rows; 0 when the targets are not known."""
        return float(np.sqrt(np.nanmean((self.observed - self.predicted) ** 2))) if self.tested else 0.0

    @cached_property
    def spread(self) -> float:
        """The target's standard deviation, on the scale of the effects."""
        known = self.observed if self.tested else self.predicted
        if self.classes:
            return float(np.sqrt(np.equal(known[:, None], self.outputs).var(axis=0).sum()))
        return float(np.nanstd(known))

    def is_negligible(self, factor: Factor) -> bool:
        return not factor.counts and factor.high <= NEGLIGIBLE * self.spread

    def member_names(self, factor: Factor) -> list[str]:
        return [self.names[position] for position in factor.members]

    def is_category(self, position: int) -> bool:
        return bool(self.target.model.encoding.inputs[position].levels)

    def has_curve(self, factor: Factor) -> bool:
        """A group that holds a category has no one axis along which all its members move."""
        return not factor.is_group or not any(map(self.is_category, factor.members))

    def leader(self, factor: Factor) -> int:
        """The member that stands for a group in a curve: the one that follows the prediction most closely."""
        if not factor.is_group:
            return factor.members[0]
        cells = self.target.values[:, factor.members]
        cells = np.nan_to_num(cells - np.nanmean(cells, axis=0))
        predicted = self.target.predicted if self.classes else self.predicted[:, None]
        closeness = np.linalg.norm(cells.T @ predicted, axis=1) / np.linalg.norm(cells, axis=0).clip(1e-300)
        return factor.members[int(closeness.round(12).argmax())]

    def curve(self, factor: Factor) -> Curve:
        if factor not in self._curves:
            model, values = self.target.model, self.target.values
            self._curves[factor] = curve(model, values, self.leader(factor), together=factor.members)
        return self._curves[factor]

    def shape(self, factor: Factor) -> str:
        """The key of the message that says which way the factor acts on `output_of` it."""
        if not self.has_curve(factor) or self.is_category(self.leader(factor)):
            return "category"
        model, values, output = self.target.model, self.target.values, self.output_of(factor)
        return shape(model, values, self.leader(factor), output, together=factor.members).replace(" ", "_")

    def output_of(self, factor: Factor) -> int:
        """The output to speak of: of several classes, the one that the factor moves most, or raises."""
        if len(self.outputs) <= 2 or not self.has_curve(factor):
            return self.outputs[-1]
        mean = self.curve(factor).mean
        return int((np.ptp(mean, axis=0) + 0.5 * (mean[-1] - mean[0])).argmax())

    def subject(self, output: int) -> str:
        """What an output is called in a sentence."""
        if self.classes:
            return self.say("answer.chance_of", name=self.classes[output])
        return self.say.names([self.target.name])

    def titled(self, key: str) -> str:
        """A title that names the target when there are several."""
        if len(self.findings.targets) == 1:
            return self.say(key)
        return self.say("list.titled", title=self.say(key), name=self.target.name)

    def figure_name(self, kind: str) -> str:
        targets = self.findings.targets
        return kind if len(targets) == 1 else f"{kind}-{targets.index(self.target) + 1}"

    def _own(self, columns: Floats) -> Floats:
        columns = columns.reshape(len(columns), -1)
        return columns[:, self.target.output if columns.shape[1] > 1 else 0]
