"""Known values.

reference.json holds seven made-up networks with values computed separately in extended precision, and checked
against R's NeuralNetTools 1.5.3 and NeuralSens 1.1.3 wherever those have the measure. Outputs come first.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from weighin.measures.curves import lek_probe, lek_profiles
from weighin.measures.interactions import pad2
from weighin.measures.probe import Probe
from weighin.measures.slopes import curvatures, slopes
from weighin.measures.table import measure
from weighin.network.derivatives import hessian, jacobian

CASES = json.loads((Path(__file__).parent / "reference.json").read_text())


def close(found, expected, tolerance=1e-9):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


@pytest.fixture(params=CASES)
def case(request, plain):
    case = CASES[request.param]
    return plain(case["weights"], case["biases"], case["activations"]), np.array(case["inputs"]), case


def test_measures(case):
    model, values, expected = case
    close(model.predict(values), expected["predict"])
    for name in ("olden", "miv", "perturbation"):
        close(measure(name, model, values).T, expected[name])
    for name, key in [("gradient_mean", "mean"), ("gradient_sd", "std"), ("gradient_rms", "rms")]:
        close(measure(name, model, values).T, expected["jacobian_summary"][key])
    if "garson_goh" in expected:
        close(measure("garson", model).T / 100, expected["garson_weighted"])
        close(measure("garson_goh", model).T / 100, expected["garson_goh"])
        close(measure("garson_direction", model).T, expected["garson_direction"])


def test_derivatives(case):
    model, values, expected = case
    close(jacobian(model.networks[0], values).transpose(2, 0, 1), expected["jacobian"])
    close(hessian(model.networks[0], values).transpose(3, 0, 1, 2), expected["hessian"])
    second = curvatures(model, values).transpose(0, 3, 1, 2)
    close(second.mean(axis=0), expected["hessian_summary"]["mean"])
    close(second.std(axis=0, ddof=1), expected["hessian_summary"]["std"])
    pairs = np.square(expected["hessian_summary"]["rms"]) * len(values) * (1 - np.eye(values.shape[1]))
    close(pad2(model, values).transpose(2, 0, 1), pairs)
    powers = np.arange(1, 9)
    sizes = np.abs(slopes(Probe(model, values)))[..., None]
    close(((sizes**powers).mean(axis=0) ** (1 / powers)).swapaxes(0, 1), expected["alpha_curve"])


def test_lek_profiles(case):
    model, values, expected = case
    held = lek_probe(model, values, expected["lek"]["quantiles"])
    close(held.values, expected["lek"]["held_at"])
    for position in range(values.shape[1]):
        grid, profiles = lek_profiles(held, values, position, points=5)
        close(grid, expected["lek"]["grid"][position])
        close(profiles[0].T, np.array(expected["lek"]["response"])[:, position])


GEVREY = (
    np.transpose(
        [
            [-1.67624, 3.29022, 1.32466],
            [-0.51874, -0.22921, -0.25526],
            [-4.01764, 2.12486, -0.08168],
            [-1.75691, -1.44702, 0.58286],
        ]
    ),
    [[4.57857], [-0.48815], [-5.73901], [-2.65221]],
)
OLDEN_JACKSON = ([[-2.61, -1.23], [0.13, -0.91], [-0.69, -2.09]], [[1.11], [0.39]])
SMALL = ([[1, -2], [3, 1], [0, -1]], [[2], [-1]])
VECTORS = {
    "garson_goh": ([47.3243, 36.8745, 15.8011], [52.5857, 12.6515, 34.7628], [37.5, 50, 12.5]),
    "garson": ([47.6101, 40.7105, 11.6794], [63.8693, 8.3980, 27.7326], [100 / 3, 700 / 12, 100 / 12]),
    "garson_signed": ([379.4559, -226.1620, -53.2938], [68.4877, 2.5587, 28.9536], [-50, 200, -50]),
    "milne": ([29.4804, 11.5942, 5.6127], [-63.8693, -2.7887, -27.7326], [100 / 3, 500 / 12, 100 / 12]),
    "garson_direction": ([0.619205, 0.284796, 0.480566], [-1, -0.332067, -1], [1, 5 / 7, 1]),
    "olden": ([20.295411, 6.819600, 5.112549], [-3.3768, -0.2106, -1.5810], [4, 5, 1]),
}


@pytest.mark.parametrize("name", VECTORS)
def test_weight_vectors(name, plain):
    for weights, expected in zip((GEVREY, OLDEN_JACKSON, SMALL), VECTORS[name], strict=True):
        close(
            measure(name, plain(weights))[:, 0],
            expected,
            1e-6 if name in ("olden", "garson_direction") else 1e-4,
        )


def test_vectors_with_rows(plain):
    model = plain(SMALL, [[-1, 0.5], [0.5]], ["logistic", "linear"])
    values = np.array([[0.1, 0.5, 0.9], [0.4, 0.2, 0.7], [0.8, 0.6, 0.3]])
    expected = {
        "pad": [2.275738, 3.306114, 0.153703],
        "ruck": [2.591487, 3.034093, 0.677195],
        "miv": [0.068812, 0.079541, 0.029211],
        "tchaban": [1.124813, 1.452581, 0.477933],
        "perturbation": [0.059792, 0.041188, 0.013680],
    }
    for name, scores in expected.items():
        close(measure(name, model, values)[:, 0], scores, 1e-6)
    close(pad2(model, values)[[0, 0, 1], [1, 2, 2], 0], [0.322497, 0.053466, 0.013366], 1e-6)
