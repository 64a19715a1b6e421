"""scikit-learn's MLPRegressor and MLPClassifier, alone or after scalers."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.interchange.chain import Chain, Imported
from weighin.tables.frames import column_names

_ACTIVATIONS = {
    "identity": "linear",
    "tanh": "tanh",
    "logistic": "logistic",
    "relu": "relu",
    "softmax": "softmax",
}


def from_scikit(estimator: Any) -> Imported:
    """Raises `InputError`, naming the step, for anything else."""
    chain = Chain()
    _add(chain, estimator)
    imported = chain.finish()
    # Several logistic outputs are separate labels, each with a probability of its own.
    multilabel = imported.network.activations[-1] == "logistic" and imported.network.sizes[-1] > 1
    classes = () if multilabel else np.asarray(getattr(estimator, "classes_", ())).tolist()
    return replace(imported, names=feature_names(estimator), classes=tuple(classes))


def feature_names(estimator: Any) -> tuple[str, ...]:
    """The columns that it was fitted on, spelt as a table that is read has them."""
    names = getattr(estimator, "feature_names_in_", None)
    return () if names is None else tuple(column_names(pd.Index(names))[0])


def _add(chain: Chain, step: Any) -> None:
    kind = _kind(step)
    if kind in ("MLPRegressor", "MLPClassifier"):
        hidden = [step.activation] * (len(step.coefs_) - 1)
        for weights, biases, name in zip(
            step.coefs_, step.intercepts_, [*hidden, step.out_activation_], strict=True
        ):
            if name not in _ACTIVATIONS:
                raise InputError(f"The {name} activation of {kind} cannot be represented.")
            chain.dense(weights, biases)
            chain.activate(_ACTIVATIONS[name])
    elif kind == "Pipeline":
        for _, one in step.steps:
            if one not in (None, "passthrough"):
                _add(chain, one)
    elif kind == "TransformedTargetRegressor":
        _add(chain, step.regressor_)
        if step.transformer is not None or step.func is not None:
            gain, offset = _gain_and_offset(step.transformer_)
            chain.rescale(1 / gain, -offset / gain)
    elif kind and hasattr(step, "best_estimator_"):
        _add(chain, step.best_estimator_)
    else:
        chain.rescale(*_gain_and_offset(step))


def _gain_and_offset(scaler: Any) -> tuple[Floats, Floats]:
    kind = _kind(scaler)
    if kind == "StandardScaler":
        centre, spread = scaler.mean_ if scaler.with_mean else None, scaler.scale_
    elif kind == "RobustScaler":
        centre, spread = scaler.center_, scaler.scale_
    elif kind == "MaxAbsScaler" and not getattr(scaler, "clip", False):
        centre, spread = None, scaler.scale_
    elif kind == "MinMaxScaler" and not scaler.clip:
        return scaler.scale_, scaler.min_
    else:
        clipped = " with clip=True" if getattr(scaler, "clip", False) else ""
        raise InputError(f"{type(scaler).__name__}{clipped} cannot be represented as a network's weights.")
    gain = 1 / np.asarray(1 if spread is None else spread, dtype=float)
    return gain, -gain * (0 if centre is None else centre)


def _kind(step: Any) -> str:
    """The class's name, if it is scikit-learn's own: a subclass may predict in any way."""
    return type(step).__name__ if type(step).__module__.startswith("sklearn.") else ""
