import numpy as np
import pytest

from weighin.network.kernels import fast_tanh
from weighin.training.objective import Batch, Point, Wiring

PLAIN = {"tanh": np.tanh, "logistic": lambda sums: 1 / (1 + np.exp(-sums))}


def sparse_point(activation, outputs):
    rng = np.random.default_rng(0)
    mask = rng.random((5, 5)) < 0.6
    mask[:, -1] = True
    wiring, columns = Wiring(mask, outputs, activation), rng.normal(size=(37, 4))
    return Point(Batch.of(columns, np.zeros((37, outputs))), wiring, rng.normal(size=wiring.size)), columns


def test_fast_tanh_follows_tanh_everywhere():
    points = np.concatenate([np.linspace(-12, 12, 999), [-1e30, 1e30]]).astype(np.float32)
    np.testing.assert_allclose([fast_tanh(point) for point in points], np.tanh(points), atol=1e-5)


@pytest.mark.parametrize("activation", PLAIN)
def test_hidden_values_match_numpy(activation):
    point, columns = sparse_point(activation, 1)
    first, _ = point.wiring.unpack(point.parameters)
    expected = PLAIN[activation](columns @ first[:, :-1].T + first[:, -1])
    np.testing.assert_allclose(point.hidden[:-1].T, expected, atol=1e-5)


@pytest.mark.parametrize("activation", PLAIN)
@pytest.mark.parametrize("outputs", [1, 3])
def test_jacobian_matches_finite_differences(activation, outputs):
    point, columns = sparse_point(activation, outputs)
    directions = np.random.default_rng(1).normal(size=(outputs, 37))

    def along(parameters):
        return (point.wiring.network(parameters, False).predict(columns) * directions.T).sum(axis=1)

    steps = 1e-6 * np.eye(point.wiring.size)
    expected = [(along(point.parameters + step) - along(point.parameters - step)) / 2e-6 for step in steps]
    np.testing.assert_allclose(point.jacobian(directions), expected, atol=3e-4)
