import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from weighin.measures import weights
from weighin.measures.table import measure
from weighin.network.network import Network

SIGN_FREE = (weights.garson, weights.garson_direction, weights.garson_goh, weights.milne, weights.olden)


def network(*layers, bias=0.0):
    biases = [np.full(layer.shape[1], bias) for layer in layers]
    return Network(layers, biases, ["tanh"] * len(layers))


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 5), st.integers(1, 3))
def test_identities(seed, inputs, units, outputs):
    rng = np.random.default_rng(seed)
    hidden, output = rng.normal(size=(inputs, units)), rng.normal(size=(units, outputs))
    one, signs = network(hidden, output), rng.choice([-1, 1], units)
    np.testing.assert_allclose(weights.milne(one), weights.garson(one) * weights.garson_direction(one))
    np.testing.assert_allclose(weights.garson_goh(one), weights.garson_goh(network(hidden, output**3)))
    negated = network(hidden * signs, output * signs[:, None], bias=3.0)
    with_dead_unit = network(np.pad(hidden, ((0, 0), (0, 1))), np.pad(output, ((0, 1), (0, 0)), "edge"))
    for formula in SIGN_FREE:
        np.testing.assert_allclose(formula(negated), formula(one), atol=1e-12)
    for formula in (*SIGN_FREE, weights.garson_signed):
        np.testing.assert_allclose(formula(with_dead_unit), formula(one), atol=1e-9)


def test_outputs_fed_by_different_units_differ():
    np.testing.assert_allclose(weights.garson(network(np.eye(2), np.eye(2))), 100 * np.eye(2))


def test_gedeon_multiplies_normalised_layers():
    layers = np.array([[1.0, -3], [1, 1]]), np.array([[1.0, 0], [-1, 2]]), np.array([[3.0], [-1]])
    first = 0.75 * (0.5 * 0.5 + 0.5 * 0.75) + 0.25 * 0.75
    np.testing.assert_allclose(weights.garson(network(*layers))[:, 0], [100 * first, 100 * (1 - first)])


def test_a_category_holds_the_share_of_all_its_columns(awkward):
    model, _ = awkward
    columns = np.mean([weights.garson(one) for one in model.networks], axis=0)
    np.testing.assert_allclose(measure("garson", model)[1], columns[1:4].sum(axis=0))


def test_tchaban_leaves_out_rows_whose_output_is_near_zero(plain):
    model = plain([[[2.0], [-1.0]]])
    values = np.array([[1.0, 1.0], [1.0, 3.0], [1.0, 2.0]])
    np.testing.assert_allclose(weights.tchaban(model, values)[:, 0], [2, 2])
    np.testing.assert_allclose(weights.tchaban(model, values, signed=True)[:, 0], [0, 1])
