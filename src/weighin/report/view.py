"""One target's findings as the sections read them. Anything computed from the model is computed once."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from weighin.arrays import Floats
from weighin.measures.curves import Curve, curve, describe, shape
from weighin.model.model import Label
from weighin.pipeline.findings import Findings, TargetFindings, Verdicts
from weighin.report.factors import Factor, factors_of
from weighin.report.group_curve import group_curve
from weighin.report.words import Words

# An input is negligible when even the top of its interval is under this part of the target's spread.
NEGLIGIBLE = 0.1
_LONG_NAME = 28


@dataclass(frozen=True, eq=False)
class View:
    """With `label`, the view is of that one class."""

    findings: Findings
    target: TargetFindings
    say: Words
    label: Label | None = None
    _curves: dict[Factor, Curve] = field(default_factory=dict)
    _shapes: dict[Factor, str] = field(default_factory=dict)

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
        return factors_of(self.verdicts, self.names, self.say)

    @cached_property
    def ranked(self) -> list[Factor]:
        return [] if self.failed else [factor for factor in self.factors if factor.counts]

    @property
    def shown(self) -> int:
        """How many factors a chart holds: those that count, and a few that do not."""
        return min(20, max(12, len(self.ranked) + 4))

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
        """The root mean squared error on held-out rows, for a class of its probability; 0 with no targets."""
        if not self.tested:
            return 0.0
        if self.classes:
            errors = np.equal(self.observed[:, None], self.outputs) - self.target.predicted[:, self.outputs]
        else:
            errors = self.observed - self.predicted
        return float(np.sqrt(np.nanmean(errors**2)))

    @cached_property
    def spread(self) -> float:
        """The target's standard deviation, on the scale of the effects."""
        known = self.observed if self.tested else self.predicted
        if self.classes:
            return float(np.sqrt(np.equal(known[:, None], self.outputs).var(axis=0).sum()))
        return float(np.nanstd(known))

    def is_negligible(self, factor: Factor) -> bool:
        """A model that failed vouches for nothing."""
        return not self.failed and not factor.counts and factor.high <= NEGLIGIBLE * self.spread

    def member_names(self, factor: Factor) -> list[str]:
        return [self.names[position] for position in factor.members]

    def is_category(self, position: int) -> bool:
        return bool(self.target.model.encoding.inputs[position].levels)

    def leader(self, factor: Factor) -> int:
        """The member that stands for a group in a curve: the number that follows the prediction most."""
        numbers = [position for position in factor.members if not self.is_category(position)]
        if len(numbers) < 2:
            return (numbers or factor.members)[0]
        cells = self.target.values[:, numbers]
        cells = np.nan_to_num(cells - np.nanmean(cells, axis=0))
        predicted = self.target.predicted if self.classes else self.predicted[:, None]
        closeness = np.linalg.norm(cells.T @ predicted, axis=1) / np.linalg.norm(cells, axis=0).clip(1e-300)
        return numbers[int(np.argmax(closeness >= 0.999999 * closeness.max()))]

    def curve(self, factor: Factor) -> Curve:
        if factor not in self._curves:
            model, values, leader = self.target.model, self.target.values, self.leader(factor)
            self._curves[factor] = (
                group_curve(model, values, factor.members, leader)
                if factor.is_group
                else curve(model, values, leader)
            )
        return self._curves[factor]

    def shape(self, factor: Factor) -> str:
        """The key of the message that says which way the factor acts on `output_of` it."""
        if factor not in self._shapes:
            self._shapes[factor] = self._find_shape(factor).replace(" ", "_")
        return self._shapes[factor]

    def _find_shape(self, factor: Factor) -> str:
        leader, output = self.leader(factor), self.output_of(factor)
        if not factor.is_group and not self.is_category(leader):
            return shape(self.target.model, self.target.values, leader, output)
        heights = self.curve(factor).mean
        words = "category" if self.is_category(leader) else describe(heights[:, output])
        # A curve that shows the whole effect is at least twice as high as the effect.
        is_whole = np.linalg.norm(np.ptp(heights[:, self.outputs], axis=0)) >= factor.effect
        if is_whole and words not in ("varies", "flat"):
            return words
        return "mixed" if factor.is_group else "depends on another input"

    def output_of(self, factor: Factor) -> int:
        """The output to speak of: of several classes, the one that the factor moves most, or raises."""
        if len(self.outputs) <= 2:
            return self.outputs[-1]
        mean = self.curve(factor).mean
        return int((np.ptp(mean, axis=0) + 0.5 * (mean[-1] - mean[0])).argmax())

    def subject(self, output: int) -> str:
        """What an output is called in a sentence."""
        if self.classes:
            return self.say("answer.chance_of", name=self.classes[output])
        name = self.target.name
        return self.say.names([name]) if len(name) <= _LONG_NAME else self.say("answer.the_target")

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
