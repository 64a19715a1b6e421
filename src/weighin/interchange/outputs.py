"""What another tool's outputs mean, and the user's targets in those terms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.interchange.chain import Imported
from weighin.model.model import Label, Target
from weighin.model.scale import Scale
from weighin.network.network import Network
from weighin.tables.cells import any_number
from weighin.tables.names import listed


def network_target(imported: Imported, targets: pd.DataFrame, task: str | None) -> tuple[Network, Target]:
    """`targets` has no columns when none were given. For classes, the network is made to end in softmax."""
    network, count = imported.network, imported.network.sizes[-1]
    unscaled = np.allclose([(scale.centre, scale.spread) for scale in imported.output_scales], (0, 1))
    last = network.activations[-1] if unscaled else "scaled"
    is_classes = imported.classes or last == "softmax" or asks_for_classes(targets, count, task)
    if task == "regression" or not is_classes:
        return network, number_target(targets, imported.output_scales)
    if last not in ("softmax", "linear") and (last, count) != ("logistic", 1):
        raise InputError(
            f"The network's outputs are numbers, not probabilities of classes. Give {count} numeric target "
            "columns, one for each output."
        )
    classes = imported.classes or class_labels(
        targets, max(count, 2), imported.first_class if count > 1 else 0
    )
    if len(classes) != max(count, 2):
        raise InputError(f"The model names {len(classes)} classes for its {count} outputs.")
    return _ending_in_softmax(network), class_target(targets, classes)


def asks_for_classes(targets: pd.DataFrame, outputs: int, task: str | None) -> bool:
    """Whether the targets are one column of labels: words, or anything at all for several outputs."""
    if task is not None:
        return task == "classes"
    return targets.shape[1] == 1 and (outputs > 1 or isinstance(targets.dtypes.iloc[0], pd.CategoricalDtype))


def number_target(targets: pd.DataFrame, scales: Sequence[Scale]) -> Target:
    if targets.shape[1] not in (0, len(scales)):
        raise _mismatch(targets, len(scales))
    unnamed = ["y"] if len(scales) == 1 else [f"y{at + 1}" for at in range(len(scales))]
    return Target(tuple(targets.columns.tolist() or unnamed), tuple(scales))


def class_target(targets: pd.DataFrame, classes: Sequence[Label]) -> Target:
    if targets.shape[1] not in (0, 1, len(classes)):
        raise _mismatch(targets, len(classes))
    return Target((str(targets.columns[0]) if targets.shape[1] == 1 else "y",), classes=tuple(classes))


def class_labels(targets: pd.DataFrame, count: int, first: int) -> tuple[Label, ...]:
    """For outputs that come with no labels: the target's own in sorted order, or else their positions."""
    if targets.shape[1] == count:
        return tuple(targets.columns.tolist())
    positions = tuple(range(first, first + count))
    seen = seen_labels(targets) if targets.shape[1] == 1 else []
    if len(seen) == count:
        return tuple(seen)
    if not set(seen) <= set(positions):
        raise InputError(
            f"The model has {count} outputs, and the target '{targets.columns[0]}' has {len(seen)} different "
            f"values. Give one target column for each output, or for classes their numbers from {first}."
        )
    return positions


def seen_labels(targets: pd.DataFrame) -> list[Label]:
    labels = targets.iloc[:, 0].dropna().unique().tolist()
    return sorted(int(one) if isinstance(one, float) and one.is_integer() else one for one in labels)


def read_observed(targets: pd.DataFrame, target: Target) -> Floats | None:
    """Rows x target names, with a class as its position and NaN for a missing cell."""
    if not targets.shape[1]:
        return None
    if target.classes and targets.shape[1] == 1:
        return _positions(targets.iloc[:, 0], target.classes)[:, None]
    for name, kind in targets.dtypes.items():
        if kind.kind not in "fiub":
            raise InputError(f"The model predicts numbers, and the target '{name}' does not hold numbers.")
    numbers: Floats = targets.to_numpy(dtype=float, na_value=np.nan)
    if np.isinf(numbers).any():
        raise InputError("A target holds an infinite value.")
    if not target.classes:
        if constant := [name for name in targets if targets[name].nunique() == 1]:
            raise InputError(
                f"The target {listed(constant)} is constant, so there is nothing to score against."
            )
        return numbers
    whole = ~np.isnan(numbers).any(axis=1)
    if not (np.isin(numbers[whole], (0, 1)).all() and (numbers[whole].sum(axis=1) == 1).all()):
        raise InputError("With a target column for each class, every row needs a single 1 among zeros.")
    return np.where(whole, numbers.argmax(axis=1), np.nan)[:, None]


def _positions(cells: pd.Series, classes: Sequence[Label]) -> Floats:
    places = {_spelling(label): at for at, label in enumerate(classes)}
    codes, labels = pd.factorize(cells)
    if unknown := [str(label) for label in labels.tolist() if _spelling(label) not in places]:
        raise InputError(
            f"The target '{cells.name}' holds {listed(unknown)}, but the model's classes are "
            f"{listed([str(label) for label in classes])}."
        )
    found: Floats = np.array([*(places[_spelling(label)] for label in labels.tolist()), np.nan])[codes]
    return found


def _spelling(label: Label) -> object:
    """A file gives 7, 7.0 or "7" for the same class."""
    number = any_number(label) if isinstance(label, str) else float(label)
    return str(label).strip() if number is None else number


def _ending_in_softmax(network: Network) -> Network:
    weights, biases = network.weights[-1], network.biases[-1]
    if len(biases) == 1:
        # The logistic of a sum is the softmax of minus and plus half of it.
        weights, biases = weights * [-0.5, 0.5], biases * [-0.5, 0.5]
    return Network(
        [*network.weights[:-1], weights],
        [*network.biases[:-1], biases],
        [*network.activations[:-1], "softmax"],
    )


def _mismatch(targets: pd.DataFrame, outputs: int) -> InputError:
    return InputError(
        f"The model has {outputs} outputs, and {targets.shape[1]} target columns were given. Give one for "
        "each output, in the model's order."
    )
