from dataclasses import replace

import numpy as np

from weighin.measures.probe import Probe
from weighin.measures.slopes import curvatures, ruck, slopes
from weighin.measures.table import measure
from weighin.model.encoding import Encoding, Input
from weighin.model.model import Target
from weighin.model.scale import Scale


def test_slopes_pass_through_bent_and_clipped_scales(awkward):
    model, values = awkward
    probe = Probe(model, values)
    found = slopes(probe)
    for position in (0, 3, 4):
        step = np.eye(5)[position] * 1e-5
        expected = (model.predict(values + step) - model.predict(values - step)) / 2e-5
        expected[np.isnan(values[:, position])] = np.nan
        np.testing.assert_allclose(found[:, probe.read.index(position)], expected, atol=1e-6)


def test_curvature_passes_through_a_bent_target(awkward):
    model, values = awkward
    step = np.eye(5)[4] * 1e-3
    expected = (
        model.predict(values + step) - 2 * model.predict(values) + model.predict(values - step)
    ) / 1e-6
    np.testing.assert_allclose(curvatures(model, values)[:, 6, 6], expected, atol=1e-4)


def test_gradients_are_in_users_units_and_rankings_are_not(plain):
    values = np.random.default_rng(0).normal(500, 100, (50, 1))
    encoding = Encoding((Input("x", Scale(500, 100)),))
    model = replace(plain([[[1.0]]]), encoding=encoding, target=Target(("y",), (Scale(2500, 300),)))
    np.testing.assert_allclose(measure("gradient_mean", model, values), 3)
    np.testing.assert_allclose(measure("ruck", model, values), 50 * 300)


def test_a_model_without_weights_is_differenced(formula):
    values = np.random.default_rng(0).normal(size=(30, 2))
    found = slopes(Probe(formula(lambda a, b: a * a - 3 * b, 2), values))[..., 0]
    np.testing.assert_allclose(found, np.column_stack([2 * values[:, 0], np.full(30, -3)]), atol=1e-10)


def test_rucks_long_form_sweeps_each_input(formula):
    values = np.array([[0.0], [1.0], [4.0]])
    np.testing.assert_allclose(ruck(Probe(formula(lambda a: a * a, 1), values), points=3), 3 * (0 + 4 + 8))
