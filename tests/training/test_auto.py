import numpy as np

from benchmarks.awkward import drift
from weighin.training.auto import DENSE, SPARSE, choose_style, fit_network, refit_network
from weighin.training.objective import Batch


def fit(X, y, **options):
    batch = Batch.of(X, ((y - y.mean()) / y.std())[:, None], **options)
    return batch, fit_network(batch, np.arange(X.shape[1]), np.random.default_rng(0))


def read(network):
    return np.flatnonzero(network.weights[0].any(axis=1)).tolist()


def test_a_wavy_function_is_fitted():
    X = np.random.default_rng(0).uniform(-1.7, 1.7, (800, 4))
    batch, fitted = fit(X, np.cos(5 * X[:, 0]) + np.cos(5 * X[:, 1]))
    assert np.mean((fitted.network.predict(X).T - batch.targets) ** 2) < 0.005


def test_a_pure_interaction_is_found_among_many_inputs():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(500, 80))
    _, fitted = fit(X, X[:, 17] * X[:, 60] + 0.2 * rng.normal(size=500))
    assert {17, 60} <= set(read(fitted.network))
    assert len(read(fitted.network)) < 8


def test_noise_gives_a_constant_network():
    rng = np.random.default_rng(2)
    X = rng.normal(size=(300, 5))
    assert fit(X, rng.normal(size=300))[1].network.predict(X).std() < 0.2


def test_cleanly_separated_classes_keep_their_network():
    X = np.random.default_rng(0).normal(size=(54, 3))
    for seed in range(5):
        batch = Batch.of(X, np.eye(2)[(X[:, 0] > 0).astype(int)], classes=True)
        network = fit_network(batch, np.arange(3), np.random.default_rng(seed)).network
        assert np.mean(network.predict(X).argmax(axis=1) == (X[:, 0] > 0)) > 0.95


def test_a_refit_moves_the_work_to_the_allowed_inputs():
    rng = np.random.default_rng(3)
    X = rng.normal(size=(400, 3))
    X[:, 2] = (X[:, 0] ** 2 - 1) / 1.4
    batch, fitted = fit(X, X[:, 1] + X[:, 2] + 0.1 * rng.normal(size=400))
    refitted = refit_network(batch, np.arange(3), rng, fitted, np.array([True, True, False]))
    assert 2 in read(fitted.network)
    assert read(refitted.network) == [0, 1]
    assert np.mean((refitted.network.predict(X).T - batch.targets) ** 2) < 0.02


def test_rows_in_order_are_not_learnt_by_a_clock():
    rng = np.random.default_rng(4)
    X = np.column_stack([rng.normal(size=600), np.linspace(-1.7, 1.7, 600)])
    y = X[:, 0] + drift(rng, 600, 0.97)

    def clock_use(**options):
        return fit(X, y, **options)[1].network.predict(X * [0, 1]).std()

    assert clock_use(places=np.arange(600)) < clock_use()


def test_the_dense_style_is_kept_for_targets_that_need_it():
    rng = np.random.default_rng(5)
    X = rng.normal(size=(1500, 8))
    tangled = np.sin(X @ rng.normal(size=(8, 6)) / 2).sum(axis=1)
    additive = np.sin(3 * X[:, :3]).sum(axis=1) + 0.3 * rng.normal(size=1500)
    styles = [
        choose_style(batch, np.arange(8), fitted) for batch, fitted in (fit(X, tangled), fit(X, additive))
    ]
    assert styles == [DENSE, SPARSE]
