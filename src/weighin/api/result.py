"""The answer of an analysis, as tables, series and figures."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from weighin.api import views
from weighin.api.outcome import Outcome, Run, Style, Tolerance
from weighin.api.parts import Part, parts
from weighin.api.prediction import Fitted, index_like
from weighin.api.reading import ReadKeywords
from weighin.api.recipe_result import RecipeResult
from weighin.errors import InputError
from weighin.measures.table import pool_outputs
from weighin.model.model import Label, Model
from weighin.pipeline.findings import Findings, Note, Verdicts
from weighin.pipeline.recipes import RecipeFindings
from weighin.report import safe_csv, summary
from weighin.report.blocks import Summary
from weighin.report.view import View
from weighin.report.words import Words
from weighin.tables.names import find_columns


@dataclass(frozen=True, eq=False)
class AnalysisRun(Run):
    """`subject` is a bare model when it was explained without rows.

    `output` narrows the run to one class of its only target, or to one output of a bare model.
    """

    subject: Findings | Model
    recipe: RecipeFindings | None = None
    output: int | None = None


class Result(Outcome[AnalysisRun]):
    """Which inputs matter, in which direction, and how far that can be trusted."""

    kind = "analysis"
    record_type = AnalysisRun

    @property
    def table(self) -> pd.DataFrame:
        """Each input's verdict, effect, interval, share, direction, p-value and group, by share."""
        return views.verdict_table(self.inputs, self._verdicts)

    @property
    def score(self) -> float:
        """Held-out R², or accuracy for classes. Several targets give their mean, and none gives NaN."""
        if isinstance(self.record.subject, Model):
            return float("nan")
        return float(np.mean([target.score for target in self.findings.targets]))

    @property
    def inputs(self) -> list[str]:
        """The inputs' names, in the order of the table that was read."""
        return self._parts[0].model.encoding.names

    @property
    def targets(self) -> list[str]:
        return [part.name for part in self._parts]

    @property
    def classes(self) -> list[Label]:
        """The labels, when there is one target and it is classes."""
        first, *others = self._parts
        return list(first.labels) if first.model.target.classes and not others else []

    @property
    def findings(self) -> Findings:
        """Everything that was found, as frozen records."""
        if isinstance(self.record.subject, Model):
            raise InputError(
                "Without rows of data there are only the weight measures, such as importance('garson'). "
                "Pass X, or --data FILE, for the rest."
            )
        return self.record.subject

    @property
    def recipe(self) -> RecipeResult | None:
        """The published method's own table, score and networks, if a recipe was run."""
        return RecipeResult(self.record.recipe, self.record.output) if self.record.recipe else None

    @property
    def notes(self) -> list[Note]:
        """What was filled in, limited, left out or looks suspect."""
        findings = self.findings
        return list(
            dict.fromkeys([*findings.notes, *(note for one in findings.targets for note in one.notes)])
        )

    @property
    def held_out(self) -> pd.DataFrame:
        """The actual and predicted target by row number, from networks that had not seen the row.

        A big table gives an even sample of its rows.
        """
        return views.stacked({view.target.name: views.held_out_table(view) for view in self._views}, "target")

    def importance(self, measure: str = "effect") -> pd.Series:
        """One measure for each input, such as "garson", "olden", "miv" or "shap".

        Several targets or classes give the mean, and of a signed measure the mean size.
        """
        if measure == "effect":
            scores = self._verdicts.effect
        else:
            seed = 0 if isinstance(self.record.subject, Model) else self.findings.settings.seed
            scores = pool_outputs(measure, np.hstack([part.measure(measure, seed) for part in self._parts]))
        return pd.Series(scores, pd.Index(self.inputs, name="input"), name=measure, copy=True)

    def curve(self, name: str | int, kind: str = "ale") -> pd.DataFrame:
        """The prediction along one input, with its band over the networks: `mean`, `low` and `high`.

        `kind` is "ale" (accumulated local effects), "pdp" (partial dependence) or "lek" (Lek's profile).
        """
        position = self.inputs.index(_one(self.inputs, name))
        return self._by_output(lambda view: views.curve_tables(view, position, kind))

    def interactions(self) -> pd.DataFrame:
        """Pairs of inputs, strongest first: what they do only together, in the target's units, and PaD2."""
        return self._by_output(views.interaction_tables)

    def control(self, tolerance: Tolerance = None) -> pd.DataFrame:
        """Tighten or relax: the percentage of the target's spread that goes if an input is held at `setting`.

        With a `tolerance`, also the range from `low` to `high` within which the input may move.
        """
        tolerances = self._tolerances(self.styled(tolerance=tolerance).record.style.tolerance)
        numeric = {view.target.name: view for view in self._views if not view.classes}
        if not numeric:
            raise InputError("Tighten or relax needs a numeric target. For classes, see curve().")
        tables = {name: views.control_table(view, tolerances.get(name)) for name, view in numeric.items()}
        return views.stacked(tables, "target")

    def predict(self, data: Any, **reading: Unpack[ReadKeywords]) -> pd.Series | pd.DataFrame:
        """The target for new rows: a Series, or a DataFrame for several targets.

        `data` is a frame, an array or a path. Columns are matched by name. The view of one class gives its
        probability.
        """
        if self.record.output is not None and self.classes:
            return self.predict_proba(data, **reading).iloc[:, 0]
        return super().predict(data, **reading)

    def predict_proba(self, data: Any, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
        """Each class's probability for new rows."""
        if not self.classes:
            raise InputError("Probabilities need one target, which is classes.")
        predictions = self._predict(data, reading)
        probabilities = predictions.targets[0].outputs[:, self._parts[0].outputs]
        return pd.DataFrame(probabilities, index_like(data, predictions.row_numbers), pd.Index(self.classes))

    def export(self, path: str | PathLike[str]) -> Path:
        """Write the model that `predict` uses as .onnx, or as a .mat of plain matrices."""
        from weighin.api.export import export_models

        return export_models([model for _, model in self._fitted().targets], path)

    def __getitem__(self, key: Label) -> "Result":
        """The same view for one target, by name, or for one class, by label."""
        if len(self._parts) == 1 and self.classes:
            for matches in (lambda label: label == key, lambda label: str(label) == str(key)):
                for output, label in zip(self._parts[0].outputs, self.classes, strict=True):
                    if matches(label):
                        return Result(replace(self.record, output=output))
            if key != self.targets[0]:
                raise InputError(
                    f"There is no class {key!r}. Choose from {', '.join(map(str, self.classes))}."
                )
        return self._of_target(self.targets.index(_one(self.targets, str(key))))

    def __iter__(self) -> Iterator[Label]:
        """The classes, or else the targets: what `result[...]` takes."""
        return iter(self.classes or self.targets)

    def headline(self) -> dict[str, Any]:
        if isinstance(self.record.subject, Model):
            return {"table": views.records(self._weights_table()), "score": None, "targets": self.targets}
        findings, recipe = self.findings, self.recipe
        return {
            "table": views.records(self.table),
            "score": self.score,
            "targets": [self._of_target(at)._target_headline() for at in range(len(findings.targets))],
            "recipe": recipe and recipe.headline(),
            "notes": [dataclasses.asdict(note) for note in self.notes],
            "set_aside": dict(findings.set_aside),
            "folds": dataclasses.asdict(findings.scheme),
            "seed": findings.settings.seed,
            "command": self.record.provenance.command,
        }

    def _target_headline(self) -> dict[str, Any]:
        (target,) = self.findings.targets
        return {
            "name": target.name,
            "metric": "accuracy" if self.classes else "r2",
            "score": target.score,
            "baseline": target.baseline,
            "predictive": target.predictive,
            "rows": target.rows,
            "table": views.records(self.table),
            "classes": [{"label": one, "table": views.records(self[one].table)} for one in self.classes],
        }

    def _summarize(self, style: Style) -> Summary:
        record = self.record
        if isinstance(record.subject, Model):
            return summary.describe_weights(record.subject, lang=style.lang, provenance=record.provenance)
        return summary.summarize(
            record.subject,
            recipe=record.recipe,
            lang=style.lang,
            tolerance=self._tolerances(style.tolerance) or None,
            provenance=record.provenance,
            label=self._label,
        )

    def _write_files(self, folder: Path) -> None:
        bare = isinstance(self.record.subject, Model)
        safe_csv.write_csv(self._weights_table() if bare else self.table, folder / "importance.csv")
        if recipe := self.recipe:
            safe_csv.write_csv(recipe.table, folder / "recipe.csv")

    def _fitted(self) -> Fitted:
        models = tuple((part.name, part.recipe.model if part.recipe else part.model) for part in self._parts)
        if isinstance(self.record.subject, Model):
            return Fitted(models)
        findings = self.findings
        return Fitted(models, findings.ranges, tuple(column.name for column in findings.reading.columns))

    @property
    def _parts(self) -> list[Part]:
        return parts(self.record.subject, self.record.recipe, self.record.output)

    @property
    def _label(self) -> Label | None:
        return None if self.record.output is None else self.classes[0]

    @property
    def _views(self) -> list[View]:
        return [View(self.findings, target, Words(), self._label) for target in self.findings.targets]

    @property
    def _verdicts(self) -> Verdicts:
        findings, output = self.findings, self.record.output
        return findings.overall if output is None else findings.targets[0].class_verdicts[output]

    def _of_target(self, position: int) -> "Result":
        record, part = self.record, self._parts[position]
        if len(self._parts) == 1:
            return self
        if isinstance(record.subject, Model):
            return Result(replace(record, output=part.outputs[0]))
        target = record.subject.targets[position]
        recipe, unlabelled = record.recipe, record.unlabelled
        return Result(
            replace(
                record,
                subject=replace(record.subject, targets=(target,), overall=target.verdicts),
                recipe=recipe and replace(recipe, targets=(recipe.targets[position],)),
                unlabelled=unlabelled and replace(unlabelled, targets=(unlabelled.targets[position],)),
                style=replace(
                    record.style, tolerance=self._tolerances(record.style.tolerance).get(part.name)
                ),
            )
        )

    def _by_output(self, tables: Callable[[View], Iterable[pd.DataFrame]]) -> pd.DataFrame:
        """One table, or the tables of several targets or classes under an outer index that names them."""
        named: dict[Label, pd.DataFrame] = {}
        for view, part in zip(self._views, self._parts, strict=True):
            is_mixed = view.classes and not self.classes
            labels = [f"{part.name} = {label}" for label in part.labels] if is_mixed else part.labels
            named.update(zip(labels, tables(view), strict=True))
        return views.stacked(named, "class" if self.classes else "target")

    def _tolerances(self, tolerance: Tolerance) -> dict[str, float]:
        return tolerance_by_target(tolerance, self.targets)

    def _weights_table(self) -> pd.DataFrame:
        table = pd.concat([self.importance("garson"), self.importance("olden")], axis=1)
        return table.sort_values("garson", ascending=False, kind="stable")


def tolerance_by_target(tolerance: Tolerance, targets: Sequence[str]) -> dict[str, float]:
    if tolerance is None:
        return {}
    if isinstance(tolerance, Mapping):
        return {_one(targets, name): float(amount) for name, amount in tolerance.items()}
    return dict.fromkeys(targets, float(tolerance))


def _one(names: Sequence[str], wanted: str | int) -> str:
    found = find_columns(names, [wanted])
    if len(found) != 1:
        raise InputError(f"{wanted!r} stands for {len(found)} columns, where one is needed.")
    return found[0]
