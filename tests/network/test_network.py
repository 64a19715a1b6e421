from functools import partial
from itertools import pairwise

import numpy as np
import pytest

from weighin import InputError, Network
from weighin.network.shifting import Shifter


@pytest.mark.parametrize(
    ("sizes", "activations"),
    [
        ((4, 2), ["softmax"]),
        ((4, 6, 1), ["tanh", "linear"]),
        ((4, 6, 3), ["tanh", "softmax"]),
        ((4, 6, 3, 2), ["relu", "logistic", "softmax"]),
    ],
)
def test_shifting_columns_equals_predicting_afresh(sizes, activations):
    rng = np.random.default_rng(0)

    def draw():
        weights = [rng.normal(size=shape) * (rng.random(shape) < 0.5) for shape in pairwise(sizes)]
        return Network(weights, [rng.normal(size=size) for size in sizes[1:]], activations)

    networks, columns, shifts = [draw(), draw()], rng.normal(size=(1300, 4)), rng.normal(size=(2, 3, 1300))
    moved = np.tile(columns, (3, 1, 1))
    moved[..., [2, 0]] += shifts.transpose(1, 2, 0)
    first, second = (network.predict(moved) for network in networks)
    shift = partial(Shifter(networks).outputs, columns.T, np.array([2, 0]), shifts)
    np.testing.assert_allclose(shift(), [first, second])
    np.testing.assert_allclose(shift([0, 600, 1300])[0], np.hstack([first[:, :600], second[:, 600:]]))


def test_a_network_keeps_its_own_read_only_copy():
    weights = np.ones((2, 1))
    network = Network([weights], [[0]], ["linear"])
    weights[:] = 5
    assert network.predict([[1, 1]]) == 2
    with pytest.raises(ValueError, match="read-only"):
        network.weights[0][0] = 3


@pytest.mark.parametrize(
    ("weights", "biases", "activations", "cause"),
    [
        ([np.ones((3, 2))], [np.ones(3)], ["tanh"], "transpose"),
        ([np.ones((3, 2)), np.ones((4, 1))], [np.ones(2), [0]], ["tanh", "linear"], "layer before"),
        ([np.ones((3, 2))], [np.ones(2)], ["swish"], "swish"),
        ([np.full((3, 2), np.nan)], [np.ones(2)], ["tanh"], "finite"),
    ],
)
def test_a_malformed_network_is_refused_by_cause(weights, biases, activations, cause):
    with pytest.raises(InputError, match=cause):
        Network(weights, biases, activations)
