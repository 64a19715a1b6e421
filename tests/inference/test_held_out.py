import numpy as np

from weighin.inference.folds import Folds
from weighin.inference.held_out import HeldOut
from weighin.inference.replacement import Replacer, donors
from weighin.inference.support import benjamini_hochberg
from weighin.inference.units import Tester as InputTester
from weighin.model.encoding import Encoding, Input
from weighin.model.model import Model, Target
from weighin.model.scale import Scale
from weighin.network.network import Network

ENCODING = Encoding((Input("real"), Input("proxy")))


def p_values(seed):
    """A fixed model that leans on a useless proxy of the real input."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(150, 2)) @ [[1, 0.8], [0, 0.6]]
    y = X[:, :1] + rng.normal(size=(150, 1))
    model = Model(ENCODING, (Network([[[0.6], [0.4]]], [[0]], ["linear"]),), Target(("y",), (Scale(),)))
    held_out = HeldOut(model, Folds(np.zeros(150, int)), X, y, classes=False, crossed=False)
    tester = InputTester(held_out, Replacer(ENCODING, X), frozenset({0, 1}), seed)
    real, proxy = tester.test((0,)), tester.test((1,))
    return real.evidence.p_value, proxy.evidence.p_value, proxy.reliance.p_value


def test_the_conditional_test_holds_its_level_where_plain_permutation_does_not():
    real, proxy, permuted = (np.array([p_values(seed) for seed in range(150)]) < 0.05).mean(axis=0)
    assert real > 0.95
    assert proxy < 0.09
    assert permuted > 0.5


def test_benjamini_hochberg_steps_up():
    assert benjamini_hochberg(np.array([0.03, 0.02, 0.035, 0.9])).tolist() == [True, True, True, False]
    assert not benjamini_hochberg(np.array([0.02, 0.5, 0.6, 0.9])).any()


def test_donors_are_other_usable_rows():
    usable = np.arange(30) % 3 > 0
    lenders = donors(usable, 5, np.random.default_rng(0))
    assert usable[lenders].all()
    assert (lenders != np.arange(30)).all()
