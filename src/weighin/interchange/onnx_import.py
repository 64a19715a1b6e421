"""ONNX graphs that are one chain of dense layers, as Keras, PyTorch and skl2onnx write them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from weighin.errors import InputError
from weighin.interchange.chain import Chain, Imported, batch_normalise, reading
from weighin.model.model import Label

_ACTIVATIONS = {
    "Tanh": "tanh",
    "Sigmoid": "logistic",
    "Relu": "relu",
    "Softmax": "softmax",
    "LogSoftmax": "softmax",
}
_IDLE = ("Identity", "Dropout", "ZipMap")
# Exporters leave these on weights and on a normalisation layer's constants.
_FOLDED: dict[str, Callable[..., Any]] = {
    "Identity": np.asarray,
    "Cast": np.asarray,
    "Sqrt": np.sqrt,
    "Reciprocal": lambda numbers: 1 / numbers,
    "Max": np.maximum,
}


@dataclass(frozen=True)
class _Node:
    kind: str
    inputs: list[str]
    settings: dict[str, Any]


def onnx_package() -> ModuleType:
    try:
        import onnx
    except ImportError as error:
        raise InputError('ONNX needs an extra package: pip install "weighin[onnx]".') from error
    return onnx


def read_onnx(path: Path) -> Imported:
    onnx = onnx_package()
    try:
        model = onnx.load(path, format="protobuf")
    except Exception as error:  # protobuf and onnx have their own kinds, also for a missing file of weights
        raise InputError(f"{path.name} is not a readable ONNX file: {error}") from error
    return from_onnx(model, path.name)


def from_onnx(model: Any, source: str = "The ONNX model") -> Imported:
    with reading(source):
        graph = _Graph(model.graph)
        chain = Chain()
        for node in graph.chain():
            _add(chain, node, [graph.constants.get(name) for name in node.inputs])
        return replace(chain.finish(), classes=graph.classes())


class _Graph:
    def __init__(self, graph: Any) -> None:
        onnx = onnx_package()
        self.constants = {one.name: _array(one) for one in graph.initializer}
        self._nodes: dict[str, _Node] = {}
        for one in graph.node:
            kind = (
                one.op_type if one.domain in ("", "ai.onnx", "ai.onnx.ml") else f"{one.domain}.{one.op_type}"
            )
            settings = {each.name: onnx.helper.get_attribute_value(each) for each in one.attribute}
            self._enter(one.output[0], _Node(kind, [name for name in one.input if name], settings))
        self._inputs = [one for one in graph.input if one.name not in self.constants]
        self._outputs = [one.name for one in graph.output]

    def _enter(self, name: str, node: _Node) -> None:
        known = [self.constants[one] for one in node.inputs if one in self.constants]
        if node.kind == "Constant":
            (value,) = node.settings.values()
            self.constants[name] = _array(value) if "value" in node.settings else np.asarray(value)
        elif len(known) == len(node.inputs) and node.kind == "Transpose":
            self.constants[name] = known[0].transpose(node.settings.get("perm"))
        elif (
            len(known) == len(node.inputs) and node.kind in _FOLDED and len(known) == 1 + (node.kind == "Max")
        ):
            self.constants[name] = _FOLDED[node.kind](*known)
        else:
            self._nodes[name] = node

    def chain(self) -> list[_Node]:
        """The nodes from the input to the output. A classifier's label output is left aside."""
        paths = [self._path(name) for name in self._outputs]
        paths = [path for path in paths if not any(node.kind == "ArgMax" for node in path)] or paths
        if len(self._inputs) != 1 or len(paths) != 1:
            raise InputError(
                f"The ONNX graph has {len(self._inputs)} inputs and {len(paths)} outputs. Only one of each, "
                "with a column for each variable, can be read."
            )
        if len(self._inputs[0].type.tensor_type.shape.dim) > 2:
            raise InputError("The ONNX graph takes sequences or images, and not the rows of a table.")
        return paths[0]

    def classes(self) -> tuple[Label, ...]:
        """The labels of a classifier from skl2onnx."""
        for node in self._nodes.values():
            if node.kind == "ArrayFeatureExtractor" and self._kind_of(node.inputs[1]) == "ArgMax":
                return tuple(self.constants[node.inputs[0]].ravel().tolist())
        return ()

    def _path(self, name: str) -> list[_Node]:
        path: list[_Node] = []
        while name in self._nodes:
            node = self._nodes[name]
            sources = [one for one in node.inputs if one not in self.constants]
            if self._is_both_classes(node):
                name = node.inputs[1]
            elif len(sources) == 1:
                path.append(node)
                name = sources[0]
            else:
                what = "joins two branches, as a skip connection does" if sources else "makes its own values"
                raise InputError(f"The ONNX operator {node.kind} {what}. It cannot be represented.")
            if len(path) > len(self._nodes) or self._nodes.get(name) is node:
                raise ValueError("its graph has a loop")
        if name not in [one.name for one in self._inputs]:
            raise ValueError(f"nothing makes the value {name!r}")
        return path[::-1]

    def _is_both_classes(self, node: _Node) -> bool:
        """Whether this is [1 - p, p], with which skl2onnx ends a classifier of two classes."""
        if node.kind != "Concat" or len(node.inputs) != 2 or self._kind_of(node.inputs[0]) != "Sub":
            return False
        one, chance = self._nodes[node.inputs[0]].inputs
        return (
            chance == node.inputs[1]
            and self._kind_of(chance) == "Sigmoid"
            and bool(np.all(self.constants.get(one) == 1))
            and len(self.classes()) == 2
        )

    def _kind_of(self, name: str) -> str:
        return self._nodes[name].kind if name in self._nodes else ""


def _add(chain: Chain, node: _Node, given: list[Any]) -> None:
    """`given` holds the node's constant inputs, and None in the place of the rows."""
    kind, settings, rows_first = node.kind, node.settings, given[0] is None
    if kind in ("Add", "Mul", "Sub") or (kind == "Div" and rows_first):
        _add_arithmetic(chain, kind, _per_column(given[int(rows_first)]), rows_first)
    elif not rows_first:
        raise InputError(f"The ONNX operator {kind} does not take the rows first. It cannot be represented.")
    elif kind == "MatMul":
        chain.dense(given[1][:, None] if given[1].ndim == 1 else given[1])
    elif kind == "Gemm" and not settings.get("transA"):
        weights = given[1].T if settings.get("transB") else given[1]
        biases = _per_column(given[2]) if len(given) > 2 else 0
        chain.dense(settings.get("alpha", 1) * weights, settings.get("beta", 1) * biases)
    elif kind == "BatchNormalization" and not settings.get("training_mode"):
        batch_normalise(chain, given[3], given[4] + settings.get("epsilon", 1e-5), given[1], given[2])
    elif kind == "Scaler":
        chain.rescale(offset=np.negative(settings.get("offset", 0)))
        chain.rescale(settings.get("scale", 1))
    elif kind in _ACTIVATIONS and settings.get("axis", -1) in (1, -1):
        chain.activate(_ACTIVATIONS[kind])
    elif not _is_idle(node, given):
        raise InputError(
            f"The ONNX operator {kind} cannot be represented. weighin reads chains of Gemm, MatMul, "
            f"BatchNormalization, arithmetic with constants, {', '.join(_ACTIVATIONS)}."
        )


def _add_arithmetic(chain: Chain, kind: str, numbers: Any, rows_first: bool) -> None:
    if kind == "Add":
        chain.rescale(offset=numbers)
    elif kind == "Sub":
        chain.rescale(*((1, -numbers) if rows_first else (-1, numbers)))
    else:
        chain.rescale(numbers if kind == "Mul" else 1 / numbers)


def _is_idle(node: _Node, given: list[Any]) -> bool:
    """Whether the node leaves rows x columns of floats as they are.

    Reshaping to any number of rows is idle in a chain whose widths agree, which `Network` checks.
    """
    if node.kind == "Cast":
        kinds = onnx_package().TensorProto
        return node.settings["to"] in (kinds.FLOAT, kinds.DOUBLE)
    if node.kind == "Reshape":
        return bool(len(given[1]) <= 2 and given[1][0] in (-1, 0, 1))
    return node.kind in (*_IDLE, "Squeeze") or (node.kind == "Flatten" and node.settings.get("axis", 1) == 1)


def _per_column(numbers: Any) -> Any:
    if numbers.ndim > 1 and numbers.size != numbers.shape[-1]:
        raise InputError(
            f"An ONNX constant of shape {numbers.shape} differs by row. It cannot be represented."
        )
    return numbers.astype(float)


def _array(tensor: Any) -> Any:
    onnx = onnx_package()
    if onnx.external_data_helper.uses_external_data(tensor):
        raise InputError("The ONNX model keeps its weights in another file. Pass the path of the .onnx file.")
    array = onnx.numpy_helper.to_array(tensor)
    return array.astype(float) if array.dtype.kind == "f" else array
