import numpy as np

from weighin.measures.interactions import interactions, pad2, surface


def test_only_a_real_pair_interacts(formula):
    values = np.random.default_rng(0).uniform(-1, 1, (500, 4))
    found = interactions(formula(lambda a, b, c, d: 6 * a * c + 9 * b**2 + d, 4), values)[..., 0]
    assert np.argwhere(found).tolist() == [[0, 2], [2, 0]]
    np.testing.assert_allclose(found[0, 2], 6 / 3, rtol=0.15)


def test_the_strongest_inputs_are_the_ones_paired(formula):
    values = np.random.default_rng(0).normal(size=(100, 40))
    found = interactions(formula(lambda *x: x[37] * x[39] + 0.1 * sum(x), 40), values, most=3)
    assert np.argwhere(found[..., 0]).tolist() == [[37, 39], [39, 37]]


def test_relu_corners_are_seen_though_their_curvature_is_zero(plain):
    model = plain([[[1.0], [1.0]], [[1.0]]], activations=["relu", "linear"])
    values = np.random.default_rng(0).normal(size=(100, 2))
    assert interactions(model, values)[0, 1] > 0.1 and pad2(model, values)[0, 1] == 0


def test_awkward_inputs(awkward, opaque):
    model, values = awkward
    found = interactions(model, values)
    np.testing.assert_allclose(found, interactions(opaque(model), values), atol=1e-9)
    assert (found[0, 1] > 0).all() and not found[2].any()
    pairs = pad2(model, values)
    assert np.isnan(pairs[0, 1]).all() and (pairs[0, 3] > 0).all()
    assert surface(model, values, 1, 3).mean.shape == (3, 16, len(model.target.outputs))


def test_a_constant_network_has_none(plain):
    assert not interactions(plain([np.zeros((3, 1))]), np.eye(3)).any()


def test_a_surface_is_the_function_and_marks_where_data_are(formula):
    first = np.linspace(0, 1, 200)
    found = surface(formula(lambda a, b: a * b**2, 2), np.column_stack([first, first]), 0, 1)
    np.testing.assert_allclose(found.mean[..., 0], np.outer(found.first, found.second**2), atol=1e-12)
    assert found.seen.diagonal().all() and not found.seen[0, -1]
