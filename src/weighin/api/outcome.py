"""What every kind of run can do: show itself, predict, write its report and be saved."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, Unpack

import pandas as pd

from weighin.api.prediction import Fitted, Predictions, index_like
from weighin.api.reading import ReadKeywords, read_options
from weighin.errors import InputError
from weighin.report import files, page, plot, safe_csv, terminal
from weighin.report.blocks import Summary
from weighin.report.provenance import Provenance
from weighin.report.words import Words
from weighin.storage.folders import replacing_file
from weighin.storage.runs import write_run
from weighin.tasks import one_blas_thread

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tolerance = float | Mapping[str, float] | None
"""How far the target may move, in its units: one amount, or one for each target by name."""


@dataclass(frozen=True)
class Style:
    """How a run is drawn."""

    lang: str = "en"
    figures: str = "png"
    tolerance: Tolerance = None

    def __post_init__(self) -> None:
        Words(self.lang)
        files.check_format(self.figures)
        if self.tolerance is None:
            return
        amounts = self.tolerance if isinstance(self.tolerance, Mapping) else {"": self.tolerance}
        for name, amount in amounts.items():
            if not (isinstance(name, str) and isinstance(amount, Real) and 0 < float(amount) < math.inf):
                raise InputError(
                    "A tolerance is a positive number in the target's units, or one for each target by "
                    f"name; got {self.tolerance!r}."
                )


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """What is saved. Each kind of run adds its findings. `unlabelled` is for the rows with no target."""

    provenance: Provenance
    style: Style = field(default_factory=Style)
    unlabelled: Predictions | None = None


RunType = TypeVar("RunType", bound=Run)


class Outcome(ABC, Generic[RunType]):
    """A finished run. A new kind names itself and its record, and is listed in `api/loading.py`."""

    kind: ClassVar[str]
    record_type: ClassVar[type[Run]]

    def __init__(self, record: RunType) -> None:
        self.record = record

    @abstractmethod
    def headline(self) -> dict[str, Any]:
        """The answer as plain values: what `--json` prints and result.json starts with."""

    @abstractmethod
    def _summarize(self, style: Style) -> Summary: ...

    @abstractmethod
    def _fitted(self) -> Fitted: ...

    def _write_files(self, folder: Path) -> None:
        """Add this kind's own files, such as its tables as CSV, to a run's folder."""

    def predict(self, data: Any, **reading: Unpack[ReadKeywords]) -> pd.Series | pd.DataFrame:
        """The target for new rows: a Series, or a DataFrame for several targets.

        `data` is a frame, an array or a path. Columns are matched by name.
        """
        predictions = self._predict(data, reading)
        frame = pd.concat([target.series() for target in predictions.targets], axis=1)
        frame.index = index_like(data, predictions.row_numbers)
        return frame.iloc[:, 0] if frame.shape[1] == 1 else frame

    def predict_table(self, data: Any, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
        """`predict` by row number, with class probabilities and the inputs that make a row doubtful.

        `outside_range`, `unseen_category` and `missing_input` each name the inputs concerned.
        """
        return self._predict(data, reading).frame()

    def predict_file(self, source: str, output: Path | None, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
        """What `weighin predict` does. `output` is a .csv file, or a folder for predictions.csv."""
        frame = self.predict_table(source, **reading)
        if output is not None:
            with replacing_file(_csv_path(output, source)) as draft:
                safe_csv.write_csv(frame, draft)
        return frame

    @property
    def unlabelled(self) -> pd.DataFrame | None:
        """`predict_table` for the rows that had no target, or None if there were none."""
        return self.record.unlabelled.frame() if self.record.unlabelled else None

    def with_unlabelled(self, rows: pd.DataFrame) -> Self:
        """The same run, with predictions for a dataset's rows that have no target."""
        if not len(rows):
            return self
        predictions = self._fitted().predict_typed(rows, rows.index.to_numpy())
        return type(self)(replace(self.record, unlabelled=predictions))

    @cached_property
    def summary(self) -> Summary:
        """The sentences, tables and figures that the terminal text and the report are drawn from."""
        with one_blas_thread():
            return self._summarize(self.record.style)

    def styled(
        self, *, lang: str | None = None, figures: str | None = None, tolerance: Tolerance = None
    ) -> Self:
        """The same run, to be drawn with another language, figure format or tolerance."""
        asked: dict[str, Any] = {"lang": lang, "figures": figures, "tolerance": tolerance}
        style = replace(self.record.style, **{name: one for name, one in asked.items() if one is not None})
        return self if style == self.record.style else type(self)(replace(self.record, style=style))

    def plot(self, kind: str = "importance", *, lang: str | None = None) -> "Figure":
        """One of the report's figures, by the name that it has in `figures/`."""
        return plot.plot(self.styled(lang=lang).summary, kind)

    def report(
        self, path: str | PathLike[str], *, lang: str | None = None, tolerance: Tolerance = None
    ) -> Path:
        """Write the report as one HTML file that needs nothing else."""
        path = Path(path).expanduser()
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The report is a web page, so its name must end in .html; got {path.name}.")
        with replacing_file(path) as draft:
            draft.write_bytes(page.page_html(self.styled(lang=lang, tolerance=tolerance).summary).encode())
        return path

    def save(
        self,
        folder: str | PathLike[str],
        *,
        report: bool = True,
        lang: str | None = None,
        figures: str | None = None,
        tolerance: Tolerance = None,
    ) -> Path:
        """Write a run's folder, which `weighin.load` opens. `report=False` skips the drawing.

        The folder must be new, empty or an earlier run, which is replaced only once the new one is whole.
        """
        folder = Path(folder).expanduser()
        styled = self.styled(lang=lang, figures=figures, tolerance=tolerance)

        def add_files(draft: Path) -> None:
            styled._write_files(draft)
            if (unlabelled := styled.unlabelled) is not None:
                safe_csv.write_csv(unlabelled, draft / "predictions.csv")
            if report:
                files.write_report(styled.summary, draft, styled.record.style.figures)

        write_run(folder, self.kind, styled.record, styled.headline(), add_files)
        return folder

    def __getstate__(self) -> dict[str, Any]:
        return {"record": self.record}  # a drawn summary holds closures, which joblib could not send

    def __repr__(self) -> str:
        return terminal.summary_text(self.summary)

    def _repr_html_(self) -> str:
        return page.notebook_html(self.summary)

    def _predict(self, data: Any, reading: ReadKeywords) -> Predictions:
        fitted = self._fitted()
        return fitted.predict(fitted.read(fitted.as_rows(data), read_options(reading)))


def _csv_path(output: Path, source: str) -> Path:
    if output.suffix.lower() in (".xlsx", ".xls", ".json", ".txt", ".tsv", ".mat"):
        raise InputError(f"Predictions are written as CSV: use {output.with_suffix('.csv')}, or a folder.")
    path = output if output.suffix.lower() == ".csv" else output / "predictions.csv"
    if path.exists() and Path(source).exists() and path.samefile(source):
        raise InputError(f"The predictions would replace {source}. Choose another name for them.")
    return path
