from itertools import pairwise

import numpy as np
import pytest

from weighin.model.encoding import Encoding, Input
from weighin.model.model import Model, Target
from weighin.model.scale import Scale
from weighin.network.network import Network


def numbers(count):
    return Encoding(tuple(Input(f"x{at + 1}") for at in range(count)))


def outputs(count):
    return Target(tuple(f"y{at + 1}" for at in range(count)), (Scale(),) * count)


class Formula:
    """A model with no weights: any function of the values."""

    def __init__(self, function, encoding, target):
        self.function, self.encoding, self.target = function, encoding, target

    def predict(self, values):
        return self.function(values).reshape(len(values), -1)

    def predict_changed(self, values, inputs, replacements):
        changed = np.repeat(values[None], len(replacements), axis=0)
        changed[:, :, list(inputs)] = replacements
        return np.stack([self.predict(draw) for draw in changed])


@pytest.fixture
def formula():
    def make(function, inputs):
        encoding = numbers(inputs) if isinstance(inputs, int) else Encoding(inputs)
        return Formula(lambda values: function(*values.T), encoding, outputs(1))

    return make


@pytest.fixture
def opaque():
    """Hides a model's networks."""
    return lambda model: Formula(model.predict, model.encoding, model.target)


@pytest.fixture
def plain():
    """A network with no scaling around it."""

    def make(weights, biases=None, activations=None):
        biases = biases or [np.zeros(np.shape(layer)[1]) for layer in weights]
        network = Network(weights, biases, activations or ["tanh"] * (len(weights) - 1) + ["linear"])
        return Model(numbers(network.sizes[0]), (network,), outputs(network.sizes[-1]))

    return make


@pytest.fixture(params=["numbers", "classes", "deep"])
def awkward(request):
    """A model and rows with a bent, a clipped, a categorical and an unread input, gaps and three networks."""
    rng = np.random.default_rng(0)
    inputs = (
        Input("bent", Scale(0.5, 0.8, origin=0.1, bend=0.7), fill=1.0),
        Input("kind", levels=("a", "b", "c"), frequencies=(0.5, 0.3, 0.2)),
        Input("unread"),
        Input("clipped", Scale(500, 100, low=350, high=640), fill=500),
        Input("plain"),
    )
    target = Target(("u", "v"), (Scale(1000, 30), Scale(1, 0.5, origin=2, bend=3, lift=1.1)))
    if request.param == "classes":
        target = Target(("y",), classes=("one", "two", 7))
    hidden = {"tanh": 6, "logistic": 4} if request.param == "deep" else {"tanh": 6}
    sizes = [7, *hidden.values(), len(target.outputs)]
    activations = [*hidden, "softmax" if target.classes else "linear"]
    networks = []
    for _ in range(3):
        weights = [rng.normal(size=shape) * 0.7 for shape in pairwise(sizes)]
        weights[0] *= rng.random(weights[0].shape) < 0.6
        weights[0][4] = 0
        networks.append(Network(weights, [rng.normal(size=size) for size in sizes[1:]], activations))
    rows = 60
    values = np.column_stack(
        [
            rng.lognormal(size=rows),
            rng.integers(3, size=rows),
            rng.normal(size=rows),
            rng.normal(500, 100, rows),
            rng.normal(size=rows),
        ]
    )
    values[3, 0] = values[5, 1] = values[8, 3] = np.nan
    return Model(Encoding(inputs), tuple(networks), target), values
