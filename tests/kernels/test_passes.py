import numpy as np
import pytest

from weighin.kernels.elementary import exact_tanh, fast_exp, fast_tanh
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


def test_exact_tanh_follows_tanh_everywhere():
    points = np.concatenate([np.linspace(-30, 30, 999), [-1e300, 1e-200, 1e300]])
    np.testing.assert_allclose([exact_tanh(point) for point in points], np.tanh(points), rtol=1e-14)


def test_fast_exp_follows_exp_and_never_reaches_zero():
    points = np.linspace(-20, 0, 999).astype(np.float32)
    np.testing.assert_allclose([fast_exp(point) for point in points], np.exp(points), rtol=1e-5)
    assert 0 < fast_exp(np.float32(-1e30)) < 1e-20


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

    def along(parameters):
        return point.wiring.network(parameters, False).predict(columns).ravel()

    steps = 1e-6 * np.eye(point.wiring.size)
    expected = [(along(point.parameters + step) - along(point.parameters - step)) / 2e-6 for step in steps]
    np.testing.assert_allclose(point.derivatives(37 * outputs)[1], expected, atol=3e-4)
