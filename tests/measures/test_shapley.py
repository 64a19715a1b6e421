import numpy as np
import pytest

from weighin.measures.shapley import shapley_values


def test_exact_values_agree_with_the_shap_package(plain, monkeypatch):
    # Compiling shap's loops takes far longer than running them.
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    shap = pytest.importorskip("shap")
    rng = np.random.default_rng(0)
    model = plain([rng.normal(size=(5, 7)), rng.normal(size=(7, 3))], activations=["tanh", "softmax"])
    values = rng.normal(size=(20, 5))
    expected = shap.explainers.Exact(model.predict, values)(values[:6], silent=True).values
    np.testing.assert_allclose(shapley_values(model, values[:6], values), expected, atol=1e-12)


@pytest.mark.parametrize("exact", [True, False])
def test_values_add_up_to_the_prediction(awkward, exact):
    model, values = awkward
    predicted = model.predict(values)
    found = shapley_values(model, values, exact=exact)
    np.testing.assert_allclose(found.sum(axis=1), predicted - predicted.mean(axis=0), atol=1e-4)


def test_sampled_values_close_in_on_the_exact_ones(awkward):
    model, values = awkward
    exact = shapley_values(model, values[:10], values, exact=True)
    errors = [
        np.std(shapley_values(model, values[:10], values, exact=False, orders=n) - exact) for n in (1, 9)
    ]
    assert errors[1] < 0.6 * errors[0] < 0.02 * exact.std()


def test_sampling_is_exact_for_pairs(formula):
    model = formula(lambda a, b, c, d: a * b + np.sin(c) * a + d, 4)
    values = np.random.default_rng(0).normal(size=(15, 4))
    np.testing.assert_allclose(*(shapley_values(model, values, exact=e) for e in (False, True)), atol=1e-12)
