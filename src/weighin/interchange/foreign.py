"""Any object with `predict`, as a model whose weights cannot be read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.interchange.outputs import (
    asks_for_classes,
    class_labels,
    class_target,
    number_target,
    seen_labels,
)
from weighin.model.encoding import Encoding
from weighin.model.fitting import fit_encoding
from weighin.model.model import Label, Target
from weighin.model.scale import Scale

_CELLS_PER_CALL = 1 << 22


@dataclass(frozen=True, eq=False)
class Caller:
    """Hands values to another tool's function in the form that the user's own rows had.

    `columns` are a frame's own labels, or None for an array. `levels` holds, for each category's position,
    the user's own value for each level, in the column's own type.
    """

    function: Callable[[Any], Any]
    columns: tuple[Any, ...] | None = None
    levels: Mapping[int, pd.Series] = field(default_factory=dict)

    def __call__(self, values: Floats) -> Any:
        if self.columns is None and not self.levels:
            return self._call(np.array(values, order="C"))
        cells: dict[int, Any] = dict(enumerate(values.T))
        for at, levels in self.levels.items():
            cells[at] = levels.reindex(np.nan_to_num(values[:, at], nan=-1).astype(int)).reset_index(
                drop=True
            )
        frame = pd.DataFrame(cells)
        return self._call(frame.to_numpy() if self.columns is None else frame.set_axis(self.columns, axis=1))

    def _call(self, rows: Any) -> Any:
        try:
            return np.asarray(self.function(rows))
        except (ValueError, TypeError) as error:
            raise InputError(
                f"The model could not predict: {error}. If it takes a column of numbers as categories, name "
                "that column in categorical=."
            ) from error


@dataclass(frozen=True, eq=False)
class Foreign:
    """With `labels`, the function gives class labels, and each counts as a probability of 1.

    `no_weights` says why the weights could not be read.
    """

    caller: Caller
    encoding: Encoding
    target: Target
    labels: bool = False
    no_weights: str = ""

    def predict(self, values: Floats) -> Floats:
        answer = self.caller(values).reshape(len(values), -1)
        if self.labels:
            answer = answer.astype(object) == np.array(self.target.classes, dtype=object)
        predicted: Floats = answer.astype(float)
        if not np.isfinite(predicted).all():
            raise InputError("The model's predictions are not all finite numbers.")
        return predicted

    def predict_changed(self, values: Floats, inputs: Sequence[int], replacements: Floats) -> Floats:
        step = max(_CELLS_PER_CALL // values.size, 1)
        parts = []
        for start in range(0, len(replacements), step):
            draws = replacements[start : start + step]
            changed = np.repeat(values[None], len(draws), axis=0)
            changed[:, :, list(inputs)] = draws
            parts.append(self.predict(changed.reshape(-1, values.shape[1])).reshape(*changed.shape[:2], -1))
        return np.concatenate(parts)


def foreign_model(
    model: Any, reason: str, inputs: pd.DataFrame, own: pd.DataFrame, targets: pd.DataFrame, task: str | None
) -> Foreign:
    """`inputs` are the rows as weighin types them, and `own` the same cells as the user's model knows them.

    `own` has a plain range for its columns when the model takes an array.
    """
    encoding = fit_encoding(inputs)
    values = encoding.values(inputs)
    levels = {
        at: _own_levels(own.iloc[:, at], values[:, at])
        for at, one in enumerate(encoding.inputs)
        if one.levels
    }
    columns = None if isinstance(own.columns, pd.RangeIndex) else tuple(own.columns)
    known = _known_classes(model)
    function = model.predict_proba if known and hasattr(model, "predict_proba") else model.predict
    caller = Caller(function, columns, levels)
    answer = caller(values)
    if answer.shape[:1] != (len(values),):
        raise InputError(f"The model's predict gave an array of shape {answer.shape} for {len(values)} rows.")
    target, labels = _read_answer(answer.reshape(len(values), -1), known, targets, task)
    return Foreign(caller, encoding, target, labels, reason)


def _known_classes(model: Any) -> tuple[Label, ...]:
    """scikit-learn's `classes_`, unless it holds a list for each of several targets."""
    classes = getattr(model, "classes_", None)
    if classes is None or any(np.ndim(label) for label in classes):
        return ()
    return tuple(np.asarray(classes).tolist())


def _own_levels(cells: pd.Series, codes: Floats) -> pd.Series:
    seen, firsts = np.unique(codes, return_index=True)
    return cells.iloc[firsts[~np.isnan(seen)]].reset_index(drop=True)


def _read_answer(
    answer: Any, known: tuple[Label, ...], targets: pd.DataFrame, task: str | None
) -> tuple[Target, bool]:
    """What a model's answers (rows x columns) mean, and whether they are labels."""
    count, numeric = answer.shape[1], answer.dtype.kind in "fiu"
    if numeric and not known and not asks_for_classes(targets, count, task):
        return number_target(targets, [Scale()] * count), False
    if count > 1:
        if not (numeric and (answer >= 0).all() and np.allclose(answer.sum(axis=1), 1, atol=1e-4)):
            raise InputError(
                f"The model gives {count} columns that are not probabilities of classes. Give {count} "
                "numeric targets, one for each."
            )
        return class_target(targets, known or class_labels(targets, count, 0)), False
    if answer.dtype.kind == "f" and not known and (answer % 1).any():
        raise InputError("The model predicts numbers, and the target is classes.")
    answers = set(seen_labels(pd.DataFrame(answer)))
    others = (
        {one for one in seen_labels(targets) if type(one) in set(map(type, answers))} if targets.size else ()
    )
    return class_target(targets, known or sorted(answers.union(others))), True
