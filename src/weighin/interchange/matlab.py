"""MATLAB `network` objects: newff, feedforwardnet, fitnet and patternnet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.interchange.chain import Chain, Imported, input_scales, reading
from weighin.tables.formats.matlab import load_matlab

_TRANSFERS = {
    "tansig": "tanh",
    "logsig": "logistic",
    "poslin": "relu",
    "purelin": "linear",
    "softmax": "softmax",
}
NO_SCALING = ("", "none", None)
_DEEPEST_NESTING = 3

Fields = Mapping[str, Any]


def read_matlab(path: Path, name: str | None = None, scaling: Sequence[str | None] | None = None) -> Imported:
    """The file's network, or the one called `name`.

    `scaling` names the settings of `mapminmax` or `mapstd` that the user's script applied outside the
    network, to the inputs and to the targets.
    """
    variables = load_matlab(path)
    with reading(path.name):
        found = dict(_structs(variables.items()))
        name = _choose(path, variables, [key for key, one in found.items() if _is_network(one)], name)
        settings = {key: _fields(one) for key, one in found.items() if _scaling_kind(_fields(one))}
        before, after = (_named_scaling(path, settings, one) for one in _pair(scaling))
    with reading(f"The network {name} in {path.name}"):
        net = _fields(found[name])
        imported = _convert(net, before, after)
        offered = () if scaling else settings.items()
        rescalings = [(key, input_scales(*_gain_and_offset(one))) for key, one in offered]
        ranges = _ranges(net, before, imported.network.sizes[0])
    return replace(imported, ranges=ranges, rescalings=tuple(rescalings))


def _structs(variables: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every struct and object by its MATLAB expression, such as net, best.net or nets{2}."""
    for name, value in variables:
        if not isinstance(value, np.ndarray) or depth > _DEEPEST_NESTING:
            continue
        if value.dtype.names and value.size == 1:
            yield name, value
            if not _is_network(value):
                yield from _structs(
                    ((f"{name}.{key}", one) for key, one in _fields(value).items()), depth + 1
                )
        elif value.dtype == object:
            cells = enumerate(value.ravel(order="F"), 1)
            yield from _structs(((f"{name}{{{at}}}", one) for at, one in cells), depth + 1)


def _is_network(value: Any) -> bool:
    return {"IW", "LW", "b", "layers", "layerConnect"} <= set(value.dtype.names)


def _choose(path: Path, variables: Fields, networks: list[str], name: str | None) -> str:
    if not networks:
        others = [
            f"{key} ({one.classname})" for key, one in variables.items() if getattr(one, "classname", "")
        ]
        raise InputError(
            f"{path.name} holds no MATLAB network object. "
            + (f"Objects of other classes cannot be read: {', '.join(others)}. " if others else "")
            + "Save the net from newff, feedforwardnet, fitnet or patternnet, or export a deep network to "
            "ONNX."
        )
    if name is None and len(networks) == 1:
        return networks[0]
    if name is None or name not in networks:
        fault = "holds several networks" if name is None else f"has no network {name!r}"
        raise InputError(f"{path.name} {fault}. Choose one with --network: {', '.join(networks)}.")
    return name


def _pair(scaling: Sequence[str | None] | None) -> Sequence[str | None]:
    if scaling is not None and (isinstance(scaling, str) or len(scaling) != 2):
        raise InputError('scaling is two names, such as ("ps_input", "ps_output"); "none" stands for either.')
    return scaling or (None, None)


def _named_scaling(path: Path, settings: Mapping[str, Fields], name: str | None) -> Fields | None:
    if name in NO_SCALING:
        return None
    if name not in settings:
        raise InputError(
            f"{path.name} has no mapminmax or mapstd settings called {name!r}. "
            f"It has: {', '.join(settings) or 'none'}."
        )
    return settings[name]


def _convert(net: Fields, before: Fields | None, after: Fields | None) -> Imported:
    layers = [_fields(one) for one in net["layers"].ravel()]
    _check_connections(net, len(layers))
    chain = Chain()
    for kind, settings in [*_outside(before), *_steps(net["inputs"].ravel()[0])]:
        if kind == "removeconstantrows":
            chain.keep_inputs(_kept(settings), int(settings["xrows"].item()))
        else:
            chain.rescale(*_gain_and_offset(settings))
    for at, layer in enumerate(layers):
        link = net["layerWeights"][at, at - 1] if at else net["inputWeights"][0, 0]
        _check_layer(at + 1, layer, _fields(link))
        weights = net["LW"][at, at - 1] if at else net["IW"][0, 0]
        if not weights.size:
            raise InputError(f"Layer {at + 1} has no weights: the network was saved before it was trained.")
        chain.dense(weights.T, net["b"].ravel()[at] if net["biasConnect"].ravel()[at] else 0)
        chain.activate(_TRANSFERS[_text(layer["transferFcn"])])
    for kind, settings in reversed([*_outside(after), *_steps(net["outputs"].ravel()[-1])]):
        if kind == "removeconstantrows":
            chain.add_constant_outputs(_kept(settings), settings["value"])
        else:
            gain, offset = _gain_and_offset(settings)
            chain.rescale(1 / gain, -offset / gain)
    imported = chain.finish()
    binary = imported.network.sizes[-1] == 1 and _text(net.get("performFcn", "")) == "crossentropy"
    return replace(imported, classes=(0, 1) if binary else (), first_class=1)


def _check_connections(net: Fields, count: int) -> None:
    if net["inputs"].size != 1:
        raise InputError(
            f"The network has {net['inputs'].size} separate input sources; only one can be read."
        )
    if skipped := np.flatnonzero(net["inputConnect"].ravel()[1:]).tolist():
        raise InputError(
            f"The network has a skip connection from the inputs to layer {skipped[0] + 2}, as "
            "cascadeforwardnet makes. It cannot be represented."
        )
    for to, source in np.argwhere((net["layerConnect"] != 0) != np.eye(count, k=-1)):
        kind = "no" if source == to - 1 else "a skip" if source < to else "a recurrent"
        raise InputError(
            f"The network has {kind} connection from layer {source + 1} to layer {to + 1}. Only a plain "
            "chain of layers can be represented."
        )
    if np.flatnonzero(net["outputConnect"]).tolist() != [count - 1]:
        raise InputError("The network takes outputs from a layer other than its last.")


def _check_layer(number: int, layer: Fields, link: Fields) -> None:
    if np.ravel(link["delays"]).tolist() != [0]:
        raise InputError(f"Layer {number} has time delays, which cannot be represented.")
    functions = [(link["weightFcn"], ["dotprod"]), (layer["netInputFcn"], ["netsum"])]
    for function, known in [*functions, (layer["transferFcn"], list(_TRANSFERS))]:
        if _text(function) not in known:
            raise InputError(
                f"Layer {number} uses {_text(function)}, which cannot be represented. Known: "
                f"{', '.join(known)}."
            )


def _outside(settings: Fields | None) -> list[tuple[str, Fields]]:
    return [(_scaling_kind(settings), settings)] if settings else []


def _steps(port: Any) -> Iterator[tuple[str, Fields]]:
    """The processing steps of an input or output that change anything. The oldest networks have none."""
    fields = _fields(port)
    if "processFcns" not in fields:
        return
    for function, one in zip(fields["processFcns"].ravel(), fields["processSettings"].ravel(), strict=True):
        kind, settings = _text(function), _fields(one)
        if np.any(settings.get("no_change", False)) or (
            kind == "fixunknowns" and not settings["unknown"].size
        ):
            continue
        if kind not in ("mapminmax", "mapstd", "removeconstantrows"):
            raise InputError(
                f"The network's {kind} step cannot be represented. Known: mapminmax, mapstd, "
                "removeconstantrows."
            )
        yield kind, settings


def _scaling_kind(settings: Fields) -> str:
    if {"xmin", "xmax", "ymin", "ymax"} <= settings.keys():
        return "mapminmax"
    return "mapstd" if {"xmean", "xstd", "ymean", "ystd"} <= settings.keys() else ""


def _gain_and_offset(settings: Fields) -> tuple[Floats, Floats]:
    """Of `mapminmax` or `mapstd`. Older versions saved no gain; a constant variable passes unchanged."""

    def numbers(key: str) -> Floats:
        return np.asarray(settings[key], dtype=float).ravel()

    gain: Floats
    if _scaling_kind(settings) == "mapstd":
        start, origin, gain = numbers("xmean"), numbers("ymean"), numbers("ystd") / numbers("xstd")
    else:
        start, origin = numbers("xmin"), numbers("ymin")
        gain = (numbers("ymax") - origin) / (numbers("xmax") - start)
    if "gain" in settings:
        start, gain = numbers("xoffset"), numbers("gain")
    usable = np.isfinite(gain) & (gain != 0)
    return np.where(usable, gain, 1), np.where(usable, origin - start * gain, 0)


def _ranges(net: Fields, before: Fields | None, inputs: int) -> Floats | None:
    """What the network was trained on, in the user's units."""
    ranges: Floats = np.asarray(_fields(net["inputs"].ravel()[0]).get("range", ()), dtype=float)
    if ranges.shape != (inputs, 2) or not np.isfinite(ranges).all():
        return None
    if before:
        gain, offset = _gain_and_offset(before)
        ranges = (ranges - offset[:, None]) / gain[:, None]
    return ranges


def _kept(settings: Fields) -> Any:
    kept, removed = (settings[key].ravel().astype(int) - 1 for key in ("keep", "remove"))
    if sorted([*kept, *removed]) != list(range(len(kept) + len(removed))) or settings["xrows"].item() != len(
        kept
    ) + len(removed):
        raise ValueError("removeconstantrows does not account for every row")
    return kept


def _fields(struct: Any) -> dict[str, Any]:
    record = np.asarray(struct).ravel()[0]
    return {key: record[key] for key in record.dtype.names}


def _text(value: Any) -> str:
    return "".join(np.ravel(value).tolist())
