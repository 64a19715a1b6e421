"""Measures read from a network's weights, on the scaled inputs that it sees.

The formulas take a network and give columns x outputs. Biases never enter them, and a hidden unit that
reads no input is left out above and below the line.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.measures.probe import read_inputs
from weighin.model.model import Model
from weighin.network.network import Network


def garson(network: Network) -> Floats:
    """Percent of the absolute weights on paths to an output (Garson 1991; Gedeon 1997 for any depth)."""
    shares = _shares(np.abs(network.weights[0]))
    for layer in network.weights[1:]:
        shares = shares @ _shares(np.abs(layer) * np.sign(shares.sum(axis=0))[:, None])
    return 100 * shares


def garson_direction(network: Network) -> Floats:
    """Garson's sum with its signs kept, over the same sum without them: from -1 to 1."""
    signed, absolute = _path_sums(network, "garson_direction")
    return _ratio(signed, absolute)


def garson_goh(network: Network) -> Floats:
    """Goh's (1995) form, in which the output weights cancel. R's NeuralNetTools computes this one."""
    hidden, output = _two_layers(network, "garson_goh")
    return 100 * _shares(_shares(np.abs(hidden)) @ (output != 0))


def garson_signed(network: Network) -> Floats:
    """Garson's form with no absolute values, in percent. Signs cancel, so it can be of any size."""
    hidden, output = _two_layers(network, "garson_signed")
    return 100 * _shares(_shares(hidden) @ output)


def milne(network: Network) -> Floats:
    """Signed percent (Milne 1995): `garson` times `garson_direction`."""
    signed, absolute = _path_sums(network, "milne")
    return 100 * _ratio(signed, absolute.sum(axis=0))


def olden(network: Network) -> Floats:
    """The product of the weight matrices (Olden and Jackson 2002)."""
    return reduce(np.matmul, network.weights)


def mean_over_networks(formula: Callable[[Network], Floats], model: Model) -> Floats:
    """Inputs x outputs. A category's columns are added up; a constant network has no say."""
    scores = [formula(network) for network in model.networks]
    return _by_input(model, np.mean([one for one in scores if one.any()] or scores, axis=0))


def tchaban(model: Model, values: Floats, *, signed: bool = False) -> Floats:
    """The mean size of the weight product (x / y) x `olden` (Tchaban, Taylor and Griffin 1998).

    x and y are the network's own. The product has no limit as y nears 0, so rows where an output is under 1%
    of its largest size are left out. With `signed`, the products keep their signs.
    """
    scores = np.zeros((len(model.encoding.inputs), len(model.target.outputs)))
    if read := read_inputs(model):
        model = model.narrowed(read)
        columns = model.encoding.encode(values[:, read])
        products = [_weight_product(network, columns, signed) for network in model.networks]
        scores[read] = _by_input(model, np.mean(products, axis=0))
    return scores


def _weight_product(network: Network, columns: Floats, signed: bool) -> Floats:
    outputs = network.predict(columns)
    kept = np.abs(outputs) > 0.01 * np.abs(outputs).max(axis=0)
    reciprocals = _ratio(_shares(kept.astype(float)), outputs)
    if signed:
        return columns.T @ reciprocals * olden(network)
    sizes: Floats = np.abs(columns).T @ np.abs(reciprocals) * np.abs(olden(network))
    return sizes


def _by_input(model: Model, scores: Floats) -> Floats:
    firsts = np.flatnonzero(np.diff(model.encoding.owners, prepend=-1))
    return np.add.reduceat(scores, firsts, axis=0)


def _two_layers(network: Network, name: str) -> tuple[Floats, Floats]:
    """The hidden and output weights. With no hidden layer, each output is its own hidden unit."""
    if len(network.weights) > 2:
        raise InputError(
            f"{name} is defined for one hidden layer, and this network has {len(network.weights) - 1}. "
            "garson, olden and gradient_mean work at any depth."
        )
    if len(network.weights) == 1:
        return network.weights[0], np.eye(network.sizes[1])
    return network.weights[0], network.weights[1]


def _path_sums(network: Network, name: str) -> tuple[Floats, Floats]:
    hidden, output = _two_layers(network, name)
    parts = _ratio(hidden, np.abs(hidden).sum(axis=0))
    return parts @ output, np.abs(parts) @ np.abs(output)


def _shares(numbers: Floats) -> Floats:
    return _ratio(numbers, numbers.sum(axis=0))


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 where `below` is."""
    return above / np.where(below == 0, np.inf, below)
