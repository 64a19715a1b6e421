import numpy as np
import pytest
import scipy.io
from scipy.io.matlab import MatlabObject
from scipy.special import expit, softmax

from weighin.model.encoding import Encoding, Input
from weighin.model.model import Model, Target

TRANSFERS = {
    "tansig": np.tanh,
    "logsig": expit,
    "poslin": lambda sums: np.maximum(sums, 0),
    "purelin": lambda sums: sums,
    "softmax": lambda sums: softmax(sums, axis=0),
}


def cell(items, shape=(1, -1)):
    return np.fromiter(items, dtype=object).reshape(shape)


def process(kind, data):
    """MATLAB's settings for one step on variables x samples, the step, and its reverse."""
    low, high = data.min(axis=1, keepdims=True), data.max(axis=1, keepdims=True)
    if kind == "removeconstantrows":
        keep = (low < high)[:, 0]
        rows = np.arange(1.0, len(data) + 1)

        def restore(kept):
            full = np.repeat(low, kept.shape[1], axis=1)
            full[keep] = kept
            return full

        settings = {
            "xrows": len(data),
            "keep": rows[None, keep],
            "remove": rows[None, ~keep],
            "value": low[~keep],
        }
        return settings, lambda values: values[keep], restore
    if kind == "mapstd":
        mean, sd = data.mean(axis=1, keepdims=True), data.std(axis=1, ddof=1, keepdims=True)
        settings = {"xmean": mean, "xstd": sd, "ymean": 1.0, "ystd": 2.0}
        return (
            settings,
            lambda values: (values - mean) / sd * 2 + 1,
            lambda values: (values - 1) / 2 * sd + mean,
        )
    start, span = np.where(low < high, low, -1), np.where(low < high, high - low, 2)
    settings = {"xmin": low, "xmax": high, "ymin": -1.0, "ymax": 1.0}
    return (
        settings,
        lambda values: (values - start) / span * 2 - 1,
        lambda values: (values + 1) / 2 * span + start,
    )


def port(kinds, data):
    fields = {"range": np.column_stack([data.min(axis=1), data.max(axis=1)])}
    steps = []
    for kind in kinds:
        steps.append(process(kind, data))
        data = steps[-1][1](data)
    fields |= {"processFcns": cell(kinds), "processSettings": cell(step[0] for step in steps)}
    return fields, steps, len(data)


class Matlab:
    """Makes `network` objects laid out as MATLAB saves them, and simulates them as MATLAB would."""

    process = staticmethod(process)
    cell = staticmethod(cell)

    def __init__(self, folder):
        self.folder = folder

    def network(
        self, rows, targets, hidden=(4,), transfers=None, before=("mapminmax",), after=("mapminmax",)
    ):
        """The fields of a network with random weights, and a function from rows to its predictions."""
        rng = np.random.default_rng(0)
        inputs, input_steps, width = port(before, rows.T)
        outputs, output_steps, last = port(after, targets.reshape(len(rows), -1).T)
        sizes, count = [width, *hidden, last], len(hidden) + 1
        transfers = transfers or ["tansig"] * len(hidden) + ["purelin"]
        weights = [rng.normal(size=(sizes[at + 1], sizes[at])) / sizes[at] ** 0.5 for at in range(count)]
        biases = [rng.normal(size=(size, 1)) for size in sizes[1:]]
        empty, chained = np.zeros((0, 0)), np.eye(count, k=-1)

        def link():
            return {"delays": 0.0, "weightFcn": "dotprod"}

        def between(make):
            return cell(
                (make(to) if chained[to, at] else empty for to, at in np.ndindex(count, count)), (count, -1)
            )

        fields = {
            "biasConnect": np.ones((count, 1)),
            "inputConnect": np.eye(count, 1),
            "layerConnect": chained,
            "outputConnect": np.eye(1, count, count - 1),
            "inputs": cell([inputs]),
            "layers": cell(({"netInputFcn": "netsum", "transferFcn": one} for one in transfers), (-1, 1)),
            "outputs": cell([empty] * len(hidden) + [outputs]),
            "inputWeights": cell([link()] + [empty] * len(hidden), (-1, 1)),
            "layerWeights": between(lambda _: link()),
            "performFcn": "mse",
            "IW": cell([weights[0]] + [empty] * len(hidden), (-1, 1)),
            "LW": between(weights.__getitem__),
            "b": cell(biases, (-1, 1)),
        }

        def simulate(new_rows):
            values = new_rows.T
            for _, apply, _ in input_steps:
                values = apply(values)
            for matrix, bias, transfer in zip(weights, biases, transfers, strict=True):
                values = TRANSFERS[transfer](matrix @ values + bias)
            for _, _, reverse in reversed(output_steps):
                values = reverse(values)
            return values.T

        return fields, simulate

    def instance(self, fields):
        record = np.empty((1, 1), dtype=[(key, object) for key in fields])
        for key, value in fields.items():
            record[key][0, 0] = value
        return MatlabObject(record, "network")

    def save(self, **variables):
        path = self.folder / "model.mat"
        is_network = {key: isinstance(one, dict) and "biasConnect" in one for key, one in variables.items()}
        scipy.io.savemat(
            path, {key: self.instance(one) if is_network[key] else one for key, one in variables.items()}
        )
        return path


@pytest.fixture
def matlab(tmp_path):
    return Matlab(tmp_path)


@pytest.fixture
def rows():
    return np.random.default_rng(1).normal([500, -3, 0.02, 7], [100, 1, 0.005, 2], (80, 4))


@pytest.fixture
def run():
    """An imported network's own outputs for raw rows."""

    def predict(imported, values):
        inputs = tuple(Input(str(at), scale) for at, scale in enumerate(imported.input_scales))
        target = Target(("y",) * len(imported.output_scales), imported.output_scales)
        return Model(Encoding(inputs), (imported.network,), target).predict(np.asarray(values, dtype=float))

    return predict
