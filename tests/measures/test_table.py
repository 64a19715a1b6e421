import numpy as np
import pytest

from weighin.errors import InputError
from weighin.measures.table import MEASURES, available, measure, pool_outputs
from weighin.model.model import Model


def observe(model, values):
    rng = np.random.default_rng(1)
    if model.target.classes:
        return rng.integers(3, size=(len(values), 1)).astype(float)
    observed = model.predict(values) + rng.normal(size=(len(values), 2))
    observed[0, 1] = np.nan
    return observed


def test_every_measure_on_an_awkward_model(awkward):
    model, values = awkward
    for name in available(model):
        scores = measure(name, model, values, observe(model, values))
        assert scores.shape == (5, len(model.target.outputs))
        assert np.isnan(scores[1]).all() if MEASURES[name].signed else (scores[1] != 0).all(), name
        assert (scores[2] == 0).all(), name
        assert np.isfinite(scores[[0, 3, 4]]).all() and (scores[[0, 3, 4]] != 0).all(), name


def test_the_fast_path_agrees_with_plain_prediction(awkward, opaque):
    model, values = awkward
    observed = observe(model, values)
    for name in available(opaque(model)):
        if MEASURES[name].family != "derivatives":
            fast, slow = (measure(name, one, values, observed) for one in (model, opaque(model)))
            tolerance = 1e-4 if name in ("noise", "permutation") else 1e-9
            np.testing.assert_allclose(fast, slow, atol=tolerance * np.nanmax(np.abs(slow)), err_msg=name)


@pytest.mark.parametrize("name", MEASURES)
def test_a_constant_network_scores_zero(name, plain):
    values = np.random.default_rng(0).normal(size=(20, 3))
    for weights in ([np.zeros((3, 1)), np.zeros((1, 1))], [np.zeros((3, 0)), np.zeros((0, 1))]):
        assert (measure(name, plain(weights), values, values[:, :1]) == 0).all()


@pytest.mark.parametrize("sizes", [(2, 1, 1), (1, 3, 1), (3, 1), (48, 30, 17, 5)])
def test_any_shape_gives_finite_values(sizes, plain):
    rng = np.random.default_rng(0)
    model = plain([rng.normal(size=sizes[at : at + 2]) for at in range(len(sizes) - 1)])
    values = rng.normal(size=(12, sizes[0]))
    for name in available(model):
        scores = measure(name, model, values, rng.normal(size=(12, sizes[-1])))
        assert scores.shape == (sizes[0], sizes[-1]) and np.isfinite(scores).all(), name
    np.testing.assert_allclose(measure("garson", model).sum(axis=0), 100)


def test_networks_of_different_kinds_can_share_a_model(plain, opaque):
    rng = np.random.default_rng(0)
    first, second = plain([rng.normal(size=(3, 4)), rng.normal(size=(4, 1))]), plain([np.zeros((3, 1))])
    model = Model(first.encoding, first.networks + second.networks, first.target)
    values = rng.normal(size=(30, 3))
    np.testing.assert_allclose(measure("miv", model, values), measure("miv", opaque(model), values))
    np.testing.assert_allclose(measure("garson", model), measure("garson", first))


def test_known_values_on_a_line(plain):
    rng = np.random.default_rng(0)
    values = rng.normal([10, -4], [2, 0.5], (4000, 2))
    model, slopes = plain([[[3], [-1]]]), np.array([3, -1])
    observed = model.predict(values) + rng.normal(size=(4000, 1))
    sd, span = values.std(axis=0, ddof=1), np.ptp(values, axis=0)
    exact = {
        "miv": 0.2 * slopes * values.mean(axis=0),
        "miv_sd": 0.2 * slopes * sd,
        "lek": np.abs(slopes) * span,
        "gradient_mean": slopes,
    }
    for name, expected in exact.items():
        np.testing.assert_allclose(measure(name, model, values)[:, 0], expected)
    np.testing.assert_allclose(measure("miv", model, values, step=0.3)[:, 0], 3 * exact["miv"])
    sampled = {
        "permutation": 2 * (slopes * sd) ** 2,
        "mean_substitution": (slopes * sd) ** 2,
        "noise": 100 * (slopes * span) ** 2 * 0.11 / 3,
        "shap": np.abs(slopes) * sd * np.sqrt(2 / np.pi),
    }
    for name, expected in sampled.items():
        np.testing.assert_allclose(measure(name, model, values, observed)[:, 0], expected, rtol=0.12)


def test_the_seed_fixes_the_draws(awkward):
    model, values = awkward
    first, again, other = (measure("permutation", model, values, seed=seed) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_refusals_name_the_measure(plain, opaque):
    deep = plain([np.ones((2, 3)), np.ones((3, 3)), np.ones((3, 1))])
    for name in ("garson_direction", "garson_goh", "garson_signed", "milne"):
        assert name not in available(deep)
        with pytest.raises(InputError, match=f"{name} is defined for one hidden layer"):
            measure(name, deep)
    with pytest.raises(InputError, match="miv needs rows"):
        measure("miv", deep)
    with pytest.raises(InputError, match="noise needs the observed"):
        measure("noise", deep, np.ones((3, 2)))
    with pytest.raises(InputError, match="garson reads a network's weights"):
        measure("garson", opaque(deep))
    with pytest.raises(InputError, match="Unknown measure 'garsen'"):
        measure("garsen", deep)


def test_opposite_signs_do_not_cancel_when_outputs_are_pooled():
    assert pool_outputs("olden", np.array([[2.0, -2.0]])) == [2]
    assert pool_outputs("olden", np.array([[-2.0]])) == [-2]
    assert pool_outputs("garson", np.array([[10.0, 30.0]])) == [20]
