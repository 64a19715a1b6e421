import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pytest

from weighin.arrays import Floats, Ints
from weighin.errors import InputError
from weighin.model.encoding import Encoding, Input
from weighin.model.model import Label, Model, Predictor, Target
from weighin.model.scale import Scale
from weighin.network.network import Network
from weighin.storage.codec import MismatchError, decode, encode


@dataclass(frozen=True, eq=False)
class Tree:
    model: Predictor
    again: Predictor | None
    labels: tuple[Label, ...]
    pair: tuple[str, int]
    named: Mapping[str, float]
    values: Floats
    rows: Ints
    mode: Literal["a", "b"] = "a"


@pytest.fixture
def tree():
    network = Network([[[0.1, 0.2]], [[1.0], [1 / 3]]], [[0, 1], [2]], ["tanh", "linear"])
    model = Model(Encoding((Input("温度", Scale(1.0, 2.0)),)), (network,), Target(("y",), (Scale(),)))
    values = np.asfortranarray(np.arange(6, dtype=np.float32).reshape(3, 2))
    named = {"$record": np.float64("nan"), "b": -np.inf}
    return Tree(model, model, (1, 1.0, True, "1", "nan"), ("x", np.int64(3)), named, values, np.arange(3))


def through_json(tree, edit=lambda node: None):
    node, arrays = encode(tree)
    node = json.loads(json.dumps(node, allow_nan=False))
    edit(node)
    return decode(node, arrays, Tree)


def test_values_and_their_types_come_back(tree):
    back = through_json(tree)
    assert [(type(label), label) for label in back.labels] == [(type(one), one) for one in tree.labels]
    assert back.pair == ("x", 3)
    assert np.isnan(back.named["$record"]) and back.named["b"] == -np.inf
    assert back.model.encoding == tree.model.encoding
    assert back.again is back.model
    assert np.array_equal(back.model.predict(np.ones((1, 1))), tree.model.predict(np.ones((1, 1))))


@pytest.mark.parametrize(
    "change",
    [
        {"$record": "Scale"},
        {"$record": "os.system"},
        {"model": {"$record": "Scale"}},
        {"mode": "c"},
        {"pair": ["x", True]},
        {"pair": ["x"]},
        {"rows": {"$array": "run.values"}},
        {"rows": {"$array": "absent"}},
        {"again": {"$same": "run.model.encoding"}},
        {"surplus": 1},
    ],
)
def test_only_what_the_annotations_allow_is_built(tree, change):
    with pytest.raises(MismatchError):
        through_json(tree, lambda node: node.update(change))


def test_only_a_field_with_a_default_may_be_absent(tree):
    assert through_json(tree, lambda node: node.pop("mode")).mode == "a"
    with pytest.raises(MismatchError):
        through_json(tree, lambda node: node.pop("rows"))


def test_a_foreign_object_is_refused(tree):
    with pytest.raises(InputError, match="only predicts"):
        encode(replace(tree, model=1j))
