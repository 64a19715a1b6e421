import json
from dataclasses import replace

import numpy as np
import pytest
import scipy.io
from scipy.special import expit, softmax

from weighin.api.export import export_models
from weighin.errors import InputError
from weighin.model.encoding import Encoding, Input
from weighin.model.model import Model, Target
from weighin.model.scale import Scale
from weighin.network.network import Network

INPUTS = (
    Input("流量", Scale(0.5, 0.8, origin=0.1, bend=0.7), fill=1.0),
    Input("kind", levels=("甲", "b", "c"), frequencies=(0.5, 0.3, 0.2)),
    Input("clipped", Scale(500, 100, low=350, high=640), fill=500),
)


def model(target, activations, inputs=INPUTS, count=3, units=4):
    rng = np.random.default_rng(count)
    sizes = [sum(one.width for one in inputs), *[units] * (len(activations) - 1), len(target.outputs)]
    shapes = [sizes[at : at + 2] for at in range(len(activations))]
    networks = [
        Network(
            [rng.normal(size=shape) for shape in shapes], [rng.normal(size=n) for n in sizes[1:]], activations
        )
        for _ in range(count)
    ]
    return Model(Encoding(inputs), tuple(networks), target)


@pytest.fixture
def models():
    bent = Target(("u", "v"), (Scale(1, 0.3, origin=2, bend=3, lift=1.1, high=9), Scale(1000, 30)))
    return [
        model(bent, ["tanh", "linear"]),
        model(Target(("sky",), classes=("晴", "雨", 7)), ["relu", "logistic", "softmax"], count=1),
        model(Target(("flat",), (Scale(5, 2),)), ["tanh", "linear"], units=0),
    ]


@pytest.fixture
def values():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.lognormal(size=50), rng.integers(3, size=50), rng.normal(500, 100, 50)])
    values[[0, 1, 2], [0, 1, 2]] = np.nan
    return values


def session(models, tmp_path):
    onnx, onnxruntime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    path = export_models(models, tmp_path / "model.onnx")
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])


def test_onnx_agrees_under_onnxruntime(models, values, tmp_path):
    running = session(models, tmp_path)
    expected = np.hstack([one.predict(values) for one in models])
    np.testing.assert_allclose(running.run(None, {"inputs": np.float32(values)})[0], expected, 1e-5, 1e-5)
    about = {key: json.loads(text) for key, text in running.get_modelmeta().custom_metadata_map.items()}
    assert about["outputs"] == ["u", "v", "晴", "雨", 7, "flat"] and about["levels"] == {
        "kind": ["甲", "b", "c"]
    }


def test_an_input_that_float32_cannot_hold_makes_the_graph_take_float64(values, tmp_path):
    inputs = (*INPUTS[:2], replace(INPUTS[2], scale=Scale(1e9 + 500, 100, low=1e9), fill=1e9))
    far = model(Target(("y",), (Scale(),)), ["tanh", "linear"], inputs)
    values[:, 2] += 1e9
    found = session([far], tmp_path).run(None, {"inputs": values})[0]
    np.testing.assert_allclose(found, far.predict(values), atol=1e-5)


def predict_as_documented(saved, values):
    """The MATLAB function of the manual, in NumPy."""
    transfers = {"tansig": np.tanh, "logsig": expit, "poslin": lambda a: a * (a > 0), "purelin": lambda a: a}
    transfers["softmax"] = lambda a: softmax(a, axis=0)
    c, o = saved.columns[0, 0], saved.outputs[0, 0]
    raw = values.T[c.input[:, 0].astype(int) - 1]
    x = np.clip(np.where(np.isnan(raw), c.fill, raw), c.low, c.high)
    x = np.where(c.bend != 0, np.arcsinh((x - c.origin) / np.where(c.bend, c.bend, 1)), x)
    x = np.where(
        c.level > 0, ((raw + 1 == c.level) - c.frequency) * ~np.isnan(raw), (x - c.centre) / c.spread
    )
    total = 0
    for net in (one[0, 0] for one in saved.networks[0]):
        a = x
        for weights, biases, transfer in zip(net.W[0], net.b[0], net.transfer[0], strict=True):
            a = transfers[transfer[0]](weights @ a + biases)
        a = a * o.spread + o.centre
        a = np.where(o.bend != 0, o.origin + o.lift * o.bend * np.sinh(a * (o.bend != 0)), a)
        total = total + np.clip(a, o.low, o.high)
    return total.T / saved.networks.size


def test_mat_holds_all_that_a_prediction_needs(models, values, tmp_path):
    saved = scipy.io.loadmat(export_models(models, tmp_path / "model.mat"), struct_as_record=False)
    assert [name[0] for name in saved["input_names"][0]] == ["流量", "kind", "clipped"]
    for one, struct in zip(models, saved["models"][0], strict=True):
        np.testing.assert_allclose(predict_as_documented(struct[0, 0], values), one.predict(values))


def test_other_formats_are_refused(models, tmp_path):
    with pytest.raises(InputError, match=r"\.onnx or \.mat"):
        export_models(models, tmp_path / "model.pkl")
    assert not list(tmp_path.iterdir())
