"""Fitted models as one ONNX graph, from raw rows to the targets' own units."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from weighin.arrays import Floats
from weighin.interchange.columns import ColumnLayout, column_layout
from weighin.interchange.onnx_import import onnx_package
from weighin.model.model import Model
from weighin.model.scale import Scale
from weighin.network.network import Network

_OPSET, _IR_VERSION = 17, 8
_OPERATORS = {"tanh": "Tanh", "logistic": "Sigmoid", "relu": "Relu", "softmax": "Softmax"}
# An input this many spreads from zero keeps only three digits of its variation in float32.
_FAR_FROM_ZERO = 1e4


def onnx_bytes(models: Sequence[Model]) -> bytes:
    """The graph takes `inputs` (rows x inputs) and gives `outputs` (rows x outputs).

    A category is its level's position, and NaN is a missing cell. Both are float32, except that `inputs` is
    float64 when float32 could not hold an input's variation. Names and levels are in the metadata.
    """
    onnx = onnx_package()
    layouts = [column_layout(model.encoding) for model in models]
    far = any(_is_far_from_zero(scale) for layout in layouts for scale in layout.scales)
    graph = _Graph(np.float64 if far else np.float32)
    results = [_predict(graph, model, layout) for model, layout in zip(models, layouts, strict=True)]
    graph.nodes.append(onnx.helper.make_node("Concat", results, ["outputs"], axis=1))
    names, outputs = models[0].encoding.names, [one for model in models for one in model.target.outputs]
    ends = [
        [onnx.helper.make_tensor_value_info(name, kind, ["rows", width])]
        for name, kind, width in (
            ("inputs", onnx.TensorProto.DOUBLE if far else onnx.TensorProto.FLOAT, len(names)),
            ("outputs", onnx.TensorProto.FLOAT, len(outputs)),
        )
    ]
    exported = onnx.helper.make_model(
        onnx.helper.make_graph(graph.nodes, "weighin", *ends, graph.constants),
        opset_imports=[onnx.helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="weighin",
        producer_version=version("weighin"),
    )
    levels = {one.name: one.levels for one in models[0].encoding.inputs if one.levels}
    about = {"inputs": names, "outputs": outputs, "levels": levels}
    onnx.helper.set_model_props(
        exported, {key: json.dumps(one, ensure_ascii=False) for key, one in about.items()}
    )
    return bytes(exported.SerializeToString())


class _Graph:
    """Nodes whose operands are names of values, or arrays to be stored as constants."""

    def __init__(self, input_precision: DTypeLike) -> None:
        self.input_precision = input_precision
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, operator: str, *operands: str | ArrayLike, raw: bool = False, **settings: Any) -> str:
        """With `raw`, constants have the precision of the graph's input."""
        precision = self.input_precision if raw else np.float32
        names = [one if isinstance(one, str) else self._constant(one, precision) for one in operands]
        name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(onnx_package().helper.make_node(operator, names, [name], **settings))
        return name

    def floats(self, value: str) -> str:
        return self.node("Cast", value, to=onnx_package().TensorProto.FLOAT)

    def _constant(self, numbers: ArrayLike, precision: DTypeLike) -> str:
        array, name = np.asarray(numbers), f"constant_{len(self.constants)}"
        stored = array.astype({"f": precision, "i": np.int64, "b": bool}[array.dtype.kind])
        self.constants.append(onnx_package().numpy_helper.from_array(stored, name))
        return name


def _predict(graph: _Graph, model: Model, layout: ColumnLayout) -> str:
    columns = _encode(graph, layout)
    outputs = [
        _decode(graph, _run(graph, network, columns), model.target.scales) for network in model.networks
    ]
    return graph.node("Mean", *outputs)


def _encode(graph: _Graph, layout: ColumnLayout) -> str:
    cells = graph.node("Gather", "inputs", layout.owners, axis=1)
    missing = graph.node("IsNaN", graph.floats(cells))
    columns = _scaled(graph, graph.node("Where", missing, layout.fills, cells, raw=True), layout.scales)
    if (layout.levels < 0).all():
        return columns
    indicators = graph.floats(graph.node("Equal", cells, layout.levels.astype(float), raw=True))
    centred = graph.node("Where", missing, 0.0, graph.node("Sub", indicators, layout.frequencies))
    return graph.node("Where", layout.levels < 0, columns, centred)


def _scaled(graph: _Graph, cells: str, scales: Sequence[Scale]) -> str:
    """`Scale.forward`. The large part of each value is taken off before the rest is rounded to float32."""
    centre, spread, origin, bend = (_each(scales, name) for name in ("centre", "spread", "origin", "bend"))
    bent = bend != 0
    cells = _clipped(graph, cells, scales, raw=True)
    value = graph.floats(graph.node("Sub", cells, np.where(bent, origin, centre), raw=True))
    if bent.any():
        straightened = graph.node("Asinh", graph.node("Div", value, np.where(bent, bend, 1)))
        value = graph.node("Where", bent, graph.node("Sub", straightened, centre), value)
    return graph.node("Div", value, spread)


def _run(graph: _Graph, network: Network, value: str) -> str:
    for weights, biases, activation in zip(network.weights, network.biases, network.activations, strict=True):
        if not weights.size:
            # Runtimes differ on empty matrices, so a layer of no units becomes one idle unit.
            weights, biases = np.zeros(np.maximum(weights.shape, 1)), biases if biases.size else np.zeros(1)
        value = graph.node("Gemm", value, weights, biases)
        if activation != "linear":
            value = graph.node(_OPERATORS[activation], value)
    return value


def _decode(graph: _Graph, value: str, scales: Sequence[Scale]) -> str:
    """`Scale.inverse`."""
    if not scales:
        return value
    value = graph.node("Add", graph.node("Mul", value, _each(scales, "spread")), _each(scales, "centre"))
    if (bend := _each(scales, "bend")).any():
        stretched = graph.node("Mul", graph.node("Sinh", value), bend * _each(scales, "lift"))
        value = graph.node("Where", bend != 0, graph.node("Add", stretched, _each(scales, "origin")), value)
    return _clipped(graph, value, scales, raw=False)


def _clipped(graph: _Graph, value: str, scales: Sequence[Scale], raw: bool) -> str:
    for operator, limits in (("Max", _each(scales, "low")), ("Min", _each(scales, "high"))):
        if np.isfinite(limits).any():
            value = graph.node(operator, value, limits, raw=raw)
    return value


def _is_far_from_zero(scale: Scale) -> bool:
    low, middle, high = scale.inverse(np.array([-0.5, 0, 0.5]))
    return bool(abs(middle) > _FAR_FROM_ZERO * (high - low))


def _each(scales: Sequence[Scale], field: str) -> Floats:
    return np.array([getattr(scale, field) for scale in scales], dtype=float)
