from dataclasses import replace

import numpy as np
import pytest

from weighin.training.objective import Batch, Point, Wiring


def make_point(outputs, classes, memory=0.0, rows=60):
    rng = np.random.default_rng(0)
    targets = (
        np.eye(outputs)[rng.integers(outputs, size=rows)] if classes else rng.normal(size=(rows, outputs))
    )
    places = np.arange(rows) + (np.arange(rows) > 20)
    batch = replace(Batch.of(rng.normal(size=(rows, 3)), targets, classes, places), memory=memory)
    wiring = Wiring.dense(3, 2, outputs)
    return Point(batch, wiring, rng.normal(size=wiring.size))


@pytest.mark.parametrize("kind", [(1, False), (2, False), (3, True), (1, False, 0.7)])
def test_gradients_match_finite_differences(kind):
    point = make_point(*kind)

    def loss(step):
        return Point(point.batch, point.wiring, point.parameters + step).loss

    expected = [(loss(step) - loss(-step)) / 0.02 for step in 0.01 * np.eye(point.wiring.size)]
    np.testing.assert_allclose(point.gradient(), expected, atol=0.03)
    np.testing.assert_allclose(point.normal_equations()[1], expected, atol=0.03)


def test_the_class_curvature_is_the_fisher_matrix():
    point = make_point(3, True)
    columns, chances = point.batch.columns[:-1].T, point.chances.T

    def sums(step):
        return point.wiring.network(point.parameters + step, False).predict(columns).T

    jacobians = np.stack(
        [(sums(step) - sums(-step)) / 2e-6 for step in 1e-6 * np.eye(point.wiring.size)], axis=1
    )
    np.testing.assert_allclose(
        chances, point.wiring.network(point.parameters, True).predict(columns), atol=1e-5
    )
    spreads = np.eye(3) * chances[:, None] - chances[:, :, None] * chances[:, None]
    expected = np.einsum("kpr,rkl,lqr->pq", jacobians, spreads, jacobians)
    np.testing.assert_allclose(point.normal_equations()[0], expected, atol=1e-3)


@pytest.mark.parametrize("kind", [(1, False), (3, True), (1, False, 0.7)])
def test_sampled_curvature_is_close_to_the_whole(kind):
    point = make_point(*kind, rows=8000)
    whole, sampled = point.normal_equations(10**6)[0], point.normal_equations(2000)[0]
    assert 0 < np.linalg.norm(whole - sampled) < 0.1 * np.linalg.norm(whole)


def test_whitening_in_groups_undoes_their_shared_error():
    batch = replace(
        Batch.of(np.zeros((5, 1)), np.zeros((5, 1)), places=np.array([0, 0, 0, 2, 2])), memory=0.4
    )
    whitener, same = batch.whiten(np.eye(5)), np.equal.outer(batch.places, batch.places)
    np.testing.assert_allclose(
        whitener.T @ (0.4 * same + 0.6 * np.eye(5)) @ whitener, 0.6 * np.eye(5), atol=1e-6
    )


def test_whitening_does_not_reach_across_a_gap():
    fresh = make_point(1, False, 0.6).batch.whiten(np.ones((1, 60), np.float32))[0]
    np.testing.assert_allclose(fresh[[0, 21]], 0.8)
    np.testing.assert_allclose(np.delete(fresh, [0, 21]), 0.4, rtol=1e-6)
