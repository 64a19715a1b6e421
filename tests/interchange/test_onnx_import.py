import numpy as np
import pytest

from weighin.errors import InputError
from weighin.interchange.sources import open_model

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
pytestmark = pytest.mark.filterwarnings("ignore")

W, V, B = (np.random.default_rng(0).normal(size=shape) for shape in ((4, 3), (3, 3), 3))


def graph(*steps):
    """Each step is an operator, its operands and maybe its settings. "." is the value so far."""
    nodes, constants, value = [], [], "x"
    for at, (operator, *operands) in enumerate(steps):
        settings = operands.pop() if operands and isinstance(operands[-1], dict) else {}
        names = []
        for operand in operands:
            if not isinstance(operand, str):
                constants.append(onnx.numpy_helper.from_array(np.float32(operand), f"c{len(constants)}"))
                operand = constants[-1].name
            names.append(value if operand == "." else operand)
        value = f"v{at}"
        nodes.append(onnx.helper.make_node(operator, names, [value], **settings))
    ends = [
        [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, None])]
        for name in ("x", value)
    ]
    made = onnx.helper.make_graph(nodes, "test", *ends, constants)
    return onnx.helper.make_model(made, opset_imports=[onnx.helper.make_opsetid("", 17)], ir_version=8)


def runtime(path, rows):
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return session.run(None, {session.get_inputs()[0].name: np.float32(rows)})


@pytest.mark.parametrize(
    "steps",
    [
        [
            *[("Sub", ".", [[500, -3, 0, 7]]), ("Div", ".", [[100, 1, -0.01, 2]])],
            *[("MatMul", ".", W), ("Add", ".", B), ("Relu", "."), ("MatMul", ".", V), ("Add", B, ".")],
            *[("Softmax", "."), ("Identity", ".")],
        ],
        [
            *[
                ("Mul", 0.01, "."),
                ("Flatten", "."),
                ("Gemm", ".", W.T, B, {"transB": 1, "alpha": 0.5, "beta": 2.0}),
            ],
            *[
                ("BatchNormalization", ".", B, -B, B / 2, B**2),
                ("Tanh", "."),
                ("Sub", 1, "."),
                ("Gemm", ".", V),
            ],
            *[("Sigmoid", "."), ("Mul", ".", [10, 20, 30]), ("Add", ".", 5)],
        ],
        [("Transpose", W.T), ("MatMul", "x", ".")],
    ],
)
def test_dense_graphs_agree_with_onnxruntime(steps, rows, run, tmp_path):
    onnx.save(graph(*steps), path := tmp_path / "model.onnx")
    for source in (path, onnx.load(path)):
        np.testing.assert_allclose(
            run(open_model(source), rows), runtime(path, rows)[0], rtol=1e-4, atol=1e-5
        )


def test_weights_in_a_second_file(rows, run, tmp_path):
    onnx.save(
        graph(("MatMul", ".", W)), path := tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0
    )
    np.testing.assert_allclose(run(open_model(path), rows), rows @ np.float32(W))


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (
            [("MatMul", ".", W), ("Relu", "."), ("Add", ".", "v0")],
            "Add joins two branches, as a skip connection",
        ),
        ([("MatMul", ".", W), ("LeakyRelu", ".")], "LeakyRelu"),
        ([("MatMul", ".", W), ("Softmax", ".", {"axis": 0})], "Softmax"),
        ([("MatMul", ".", W), ("Div", 1, ".")], "Div"),
        ([("MatMul", ".", W), ("Cast", ".", {"to": onnx.TensorProto.INT64})], "Cast"),
        ([("MatMul", ".", W), ("Relu", ".", {"domain": "mine"})], "mine.Relu"),
        ([("MatMul", ".", W), ("Add", ".", B[:, None])], "differs by row"),
        ([("Relu", "v1"), ("Relu", ".")], "loop"),
    ],
)
def test_other_graphs_are_refused_by_name(steps, words):
    with pytest.raises(InputError, match=words):
        open_model(graph(*steps))


def test_pytorchs_own_export(rows, run, tmp_path):
    torch = pytest.importorskip("torch")
    layers = [torch.nn.Linear(4, 5), torch.nn.Sigmoid(), torch.nn.Linear(5, 2)]
    torch.onnx.export(
        torch.nn.Sequential(*layers), torch.zeros(80, 4), path := tmp_path / "m.onnx", dynamo=False
    )
    np.testing.assert_allclose(run(open_model(path), rows / 100), runtime(path, rows / 100)[0], atol=1e-5)


@pytest.mark.parametrize("labels", [None, ["no", "yes"], [1, 2, 7]])
def test_skl2onnxs_export(labels, rows, run):
    skl2onnx = pytest.importorskip("skl2onnx")
    from sklearn.neural_network import MLPClassifier, MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    network = (MLPClassifier if labels else MLPRegressor)(hidden_layer_sizes=3, max_iter=2)
    model = make_pipeline(StandardScaler(), network).fit(
        rows, np.resize(labels, 80) if labels else rows[:, 1]
    )
    imported = open_model(skl2onnx.to_onnx(model, np.float32(rows)))
    assert imported.classes == tuple(labels or ())
    expected = model.predict_proba(rows)[:, -1] if labels else model.predict(rows)
    np.testing.assert_allclose(run(imported, rows)[:, -1], expected, atol=1e-5)
