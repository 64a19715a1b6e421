import numpy as np
import pytest

from weighin.errors import InputError
from weighin.measures.curves import KINDS, curve, shape


@pytest.fixture
def values():
    return np.random.default_rng(0).uniform(-2, 2, (400, 3))


@pytest.mark.parametrize("kind", KINDS)
def test_an_additive_effect_is_recovered(kind, formula, values):
    found = curve(formula(lambda a, b, c: 1000 + a**2 + 3 * b, 3), values, 0, kind)
    assert (found.grid[0], found.grid[-1]) == (values[:, 0].min(), values[:, 0].max())
    level = found.mean[:, 0] - found.grid**2
    assert np.ptp(level) < 1e-9 and abs(level[0] - 1000) < 0.5


def test_local_effects_stay_where_the_data_are(formula, values):
    values[:, 1] = values[:, 0] + 0.02 * values[:, 2]
    model = formula(lambda a, b, c: a + 5 * np.maximum(np.abs(a - b) - 0.5, 0), 3)
    local, partial = (curve(model, values, 0, kind) for kind in ("ale", "pdp"))
    np.testing.assert_allclose(local.mean[:, 0], local.grid, atol=1e-9)
    assert np.abs(partial.mean[:, 0] - partial.grid).max() > 3


def test_twins_move_together(formula, values):
    values[:, 1] = 2 * values[:, 0]
    model = formula(lambda a, b, c: b - a, 3)
    found = curve(model, values, 0, together=[0, 1])
    np.testing.assert_allclose(found.mean[:, 0], found.grid, atol=1e-9)
    assert (shape(model, values, 0), shape(model, values, 0, together=[0, 1])) == ("lowers", "raises")


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_inputs(kind, awkward, opaque):
    model, values = awkward
    for position in range(5):
        found = curve(model, values, position, kind)
        np.testing.assert_allclose(found.mean, curve(opaque(model), values, position, kind).mean)
        assert (found.low <= found.mean).all() and (found.mean <= found.high).all()
        assert (found.low < found.high).all()
    assert curve(model, values, 1, kind).levels == ("a", "b", "c")
    assert curve(model, values, 3, kind).grid[[0, -1]].tolist() == [350, 640]
    assert (shape(model, values, 1), shape(model, values, 2)) == ("varies", "flat")


@pytest.mark.parametrize("rows", [40, 400])
@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda a, b, c: a - b + c**2, "raises"),
        (lambda a, b, c: 5 * b - np.tanh(a), "lowers"),
        (lambda a, b, c: a**2, "falls then rises"),
        (lambda a, b, c: -((a - 0.5) ** 2), "rises then falls"),
        (lambda a, b, c: a * b, "depends on another input"),
        (lambda a, b, c: np.sign(a * b), "depends on another input"),
        (lambda a, b, c: a * (b + 3), "raises"),
        (lambda a, b, c: np.sin(4 * a), "varies"),
        (lambda a, b, c: (a > 0) + 0.03 * np.sin(9 * a), "raises"),
        (lambda a, b, c: b, "flat"),
    ],
)
def test_shapes(function, words, rows, formula, values):
    assert shape(formula(function, 3), values[:rows], 0) == words


def test_a_rare_switch_and_a_constant(formula, values):
    values[:, 0], values[:, 1] = np.arange(400) < 3, 1
    model = formula(lambda a, b, c: c - a + b, 3)
    assert (shape(model, values, 0), shape(model, values, 1)) == ("lowers", "flat")
    assert curve(model, values, 1).grid.tolist() == [1]


def test_an_unknown_kind_is_refused(formula, values):
    with pytest.raises(InputError, match="ale, pdp, lek"):
        curve(formula(lambda a, b, c: a, 3), values, 0, "ice")
