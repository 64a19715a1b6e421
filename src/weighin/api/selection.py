"""Choose the few inputs worth measuring, and keep a model of them."""

import os
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack, get_args

import pandas as pd

from weighin.api.analysis import Order, call_text
from weighin.api.outcome import Outcome, Run, Style
from weighin.api.prediction import Fitted
from weighin.api.reading import Columns, ReadKeywords, read_options, several, table_and_targets
from weighin.api.views import records
from weighin.errors import InputError
from weighin.model.model import Model
from weighin.pipeline.findings import Settings
from weighin.report.blocks import Summary
from weighin.report.provenance import current_provenance
from weighin.report.safe_csv import write_csv
from weighin.report.sections.selection import summarize_selection
from weighin.selection.findings import Choice, Request
from weighin.selection.problem import FOLDS
from weighin.selection.table import TableChoice, choose_columns
from weighin.tables.roles import assign_roles, columns_named
from weighin.tasks import Progress, Runner, one_blas_thread

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RunType = TypeVar("RunType", bound=Run)


class Chosen(Outcome[RunType]):
    """What a selection among columns and one among bands have in common."""

    @property
    @abstractmethod
    def _choice(self) -> Choice: ...

    @property
    def inputs(self) -> list[str]:
        """The chosen inputs, in the order of the table. Empty when nothing predicts the target."""
        return self._choice.named(self._choice.chosen)

    @property
    def score(self) -> float:
        """R² or accuracy on rows that had no part in choosing the inputs, their number or the weights."""
        return self._choice.score.value

    @property
    def full_score(self) -> float:
        """The held-out score of a network on all inputs."""
        return self._choice.full_score.value

    @property
    def model(self) -> Model:
        return self._choice.model

    @property
    def path(self) -> pd.DataFrame:
        """By number of inputs: the held-out `score`, its `standard_error`, and the best `inputs`."""
        choice = self._choice
        rows = {
            len(step.members): (step.score.value, step.score.error, choice.named(step.members))
            for step in choice.path
        }
        columns = ["score", "standard_error", "inputs"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("count")

    @property
    def table(self) -> pd.DataFrame:
        """By input: whether it is `chosen`, its `frequency` among the folds' choices, and its `stand_ins`."""
        choice = self._choice
        stand_ins = dict(zip(choice.chosen, choice.stand_ins, strict=True))
        positions = range(len(choice.names))
        columns = {
            "chosen": [at in stand_ins for at in positions],
            "frequency": choice.frequency,
            "stand_ins": [choice.named(stand_ins.get(at, ())) for at in positions],
        }
        table = pd.DataFrame(columns, index=pd.Index(choice.names, name="input"))
        return table.sort_values(["chosen", "frequency"], ascending=False, kind="stable")

    def plot(self, kind: str = "path", *, lang: str | None = None) -> "Figure":
        return super().plot(kind, lang=lang)

    def headline(self) -> dict[str, Any]:
        return {
            "inputs": self.inputs,
            "score": self.score,
            "standard_error": self._choice.score.error,
            "full_score": self.full_score,
            "predictive": self._choice.predictive,
            "path": records(self.path),
            "table": records(self.table),
        }

    def _write_files(self, folder: Path) -> None:
        write_csv(
            self.table.assign(stand_ins=self.table["stand_ins"].map("; ".join)), folder / "selection.csv"
        )
        write_csv(self.path.assign(inputs=self.path["inputs"].map("; ".join)), folder / "path.csv")

    def _fitted(self) -> Fitted:
        model = self.model
        return Fitted(tuple((name, model) for name in model.target.names), self._choice.ranges, self._columns)

    @property
    @abstractmethod
    def _columns(self) -> tuple[str, ...]:
        """Every column or band of the source, for new rows that come without names."""


@dataclass(frozen=True, eq=False)
class SelectionRun(Run):
    found: TableChoice


class Selection(Chosen[SelectionRun]):
    """The result of `select`."""

    kind = "selection"
    record_type = SelectionRun

    @property
    def _choice(self) -> Choice:
        return self.record.found.choice

    @property
    def _columns(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.record.found.reading.columns)

    def _summarize(self, style: Style) -> Summary:
        return summarize_selection(self.record.found, style.lang, self.record.provenance)


def select(
    data: Any,
    y: Any = None,
    *,
    target: Columns | None = None,
    keep: int | None = None,
    force: Columns | None = None,
    by: str | None = None,
    drop: Columns | None = None,
    task: Literal["regression", "classes"] | None = None,
    group_by: str | int | None = None,
    time: str | int | None = None,
    order: Order = "auto",
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
    lang: str = "en",
    **reading: Unpack[ReadKeywords],
) -> Selection:
    """Find a few inputs that predict a target well together, and fit a model to them.

    Call it as `select(table, target="y")`, with a frame or a path, or as `select(X, y)`.

    Args:
        keep: How many inputs to keep. Default: the fewest within one standard error of the best.
        force: Inputs that are always kept. They count towards `keep`.
        by: Takes the top of a measure, such as "garson" or "miv", instead of searching.

    The other arguments are those of `analyze`. Several numeric targets share one set of inputs.
    """
    if order not in get_args(Order):
        raise InputError(f"Unknown order {order!r}. Choose from {', '.join(get_args(Order))}.")
    runner, style = Runner(jobs, progress), Style(lang)
    table, targets = table_and_targets(data, y, target, read_options(reading))
    request = Request(keep, tuple(columns_named(table, several(force))), by, seed)
    dataset = assign_roles(
        table, targets=targets, drop=several(drop), task=task, group_by=group_by, time=time
    )
    del table
    if unusable := [name for name in request.forced if name not in dataset.inputs]:
        raise InputError(f"{unusable[0]!r} is not among the inputs, so it cannot be forced in.")
    with one_blas_thread():
        found = choose_columns(dataset, request, Settings(int(seed), FOLDS, order), runner)

    source = repr(os.fspath(data)) if isinstance(data, str | os.PathLike) else "data"
    call = call_text(
        "select",
        source if y is None else f"{source}, {y!r}" if isinstance(y, str | int) else "X, y",
        target=target,
        keep=keep,
        force=force,
        by=by,
        drop=drop,
        task=task,
        group_by=group_by,
        time=time,
        order=None if order == "auto" else order,
        seed=seed,
        **reading,
    )
    record = SelectionRun(found, provenance=current_provenance(call), style=style)
    return Selection(record).with_unlabelled(dataset.unlabelled)
