"""A damaged model file gives a model or an InputError, and nothing else."""

import contextlib
import copy

import numpy as np
import pytest

from weighin.errors import InputError
from weighin.interchange.sources import open_model

pytestmark = pytest.mark.filterwarnings("ignore")

ODD_VALUES = [
    np.zeros((0, 0)),
    "text",
    np.nan,
    -1.0,
    1e300,
    np.ones((2, 7)),
    np.ones((2, 2, 2)),
    {"a": 1.0},
    1j,
]


def survives(path, **options):
    with contextlib.suppress(InputError):
        imported = open_model(path, **options)
        assert len(imported.input_scales) == imported.network.sizes[0]
        assert len(imported.output_scales) == imported.network.sizes[-1]
        return True
    return False


def slots(value):
    """Every place in nested structs and cells, as its container and key."""
    is_cell = isinstance(value, np.ndarray) and value.dtype == object
    for key in list(value) if isinstance(value, dict) else np.ndindex(value.shape) if is_cell else ():
        yield value, key
        yield from slots(value[key])


def damaged_copies(content, count, rng):
    for _ in range(count):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[rng.integers(len(damaged), size=2)] = rng.integers(256, size=2)
        yield damaged[: rng.integers(len(damaged))].tobytes() if rng.random() < 0.1 else damaged.tobytes()


def test_matlab_networks_with_odd_fields(matlab, rows):
    rng = np.random.default_rng(0)
    rows[:, 1] = 2
    steps = ("removeconstantrows", "mapminmax")
    whole = {
        "net": matlab.network(rows, rows[:, :2], before=steps, after=steps)[0],
        "ps": matlab.process("mapstd", rows.T + rng.random(rows.T.shape))[0],
    }
    outcomes = []
    for _ in range(300):
        variables = copy.deepcopy(whole)
        places = list(slots(variables))
        container, key = places[rng.integers(len(places))]
        if isinstance(container, dict) and rng.random() < 0.2:
            del container[key]
        else:
            container[key] = ODD_VALUES[rng.integers(len(ODD_VALUES))]
        outcomes.append(survives(matlab.save(**variables), scaling=[None, ("ps", "none")][rng.integers(2)]))
    assert any(outcomes) and not all(outcomes)


def test_mat_files_with_damaged_bytes(matlab, rows):
    path = matlab.save(net=matlab.network(rows, rows[:, 0])[0])
    outcomes = []
    for content in damaged_copies(path.read_bytes(), 300, np.random.default_rng(0)):
        path.write_bytes(content)
        outcomes.append(survives(path))
    assert any(outcomes) and not all(outcomes)


def test_onnx_files_with_damaged_bytes(tmp_path):
    onnx = pytest.importorskip("onnx")
    text = """<ir_version: 8, opset_import: ["" : 17]>
    test (float[rows, 2] x) => (float[rows, 2] y)
    <float[2, 2] w = {1, 2, 3, 4}, float[2] b = {1, 2}, int64[2] shape = {-1, 2}> {
        two = Constant <value = float {2}> ()
        turned = Transpose (w)
        a = Div (x, two)
        c = Gemm <transB = 1, alpha = 0.5> (a, w, b)
        d = BatchNormalization (c, b, b, b, b)
        e = Tanh (d)
        f = MatMul (e, turned)
        g = Reshape (f, shape)
        y = Softmax <axis = 1> (g)
    }"""
    path, outcomes = tmp_path / "model.onnx", []
    for content in damaged_copies(
        onnx.parser.parse_model(text).SerializeToString(), 2000, np.random.default_rng(0)
    ):
        path.write_bytes(content)
        outcomes.append(survives(path))
    assert any(outcomes) and not all(outcomes)
