"""Fitted models as plain MATLAB matrices. docs/imported-models.md has the code that predicts from them."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from io import BytesIO
from typing import Any

import numpy as np
import scipy.io

from weighin.interchange.columns import column_layout
from weighin.model.model import Model
from weighin.model.scale import Scale
from weighin.network.network import Network

_TRANSFERS = {
    "tanh": "tansig",
    "logistic": "logsig",
    "relu": "poslin",
    "linear": "purelin",
    "softmax": "softmax",
}


def mat_bytes(models: Sequence[Model]) -> bytes:
    """A version 5 file with `input_names`, `output_names` and `models`, a cell array of structs."""
    variables = {
        "input_names": _cell(models[0].encoding.names),
        "output_names": _cell(str(output) for model in models for output in model.target.outputs),
        "models": _cell(map(_model, models)),
    }
    content = BytesIO()
    scipy.io.savemat(content, variables, oned_as="column", do_compression=True)
    return content.getvalue()


def _model(model: Model) -> dict[str, Any]:
    layout = column_layout(model.encoding)
    outputs = model.target.scales or (Scale(),) * len(model.target.classes)
    return {
        "levels": _cell(_cell(one.levels) for one in model.encoding.inputs),
        "columns": {
            "input": layout.owners + 1.0,
            "level": layout.levels + 1.0,
            "frequency": layout.frequencies,
            "fill": layout.fills,
            **_scales(layout.scales),
        },
        "networks": _cell(map(_network, model.networks)),
        "outputs": _scales(outputs),
    }


def _network(network: Network) -> dict[str, Any]:
    return {
        "W": _cell(layer.T for layer in network.weights),
        "b": _cell(layer[:, None] for layer in network.biases),
        "transfer": _cell(_TRANSFERS[name] for name in network.activations),
    }


def _scales(scales: Sequence[Scale]) -> dict[str, Any]:
    return {
        one.name: np.array([getattr(scale, one.name) for scale in scales], float) for one in fields(Scale)
    }


def _cell(items: Iterable[Any]) -> Any:
    return np.fromiter(items, dtype=object).reshape(1, -1)
