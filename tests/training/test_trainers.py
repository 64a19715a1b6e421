from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from weighin.training import descent, marquardt
from weighin.training.objective import Batch, Point, Wiring
from weighin.training.plan import Genetic, Plan, Swarm, Training
from weighin.training.problem import Problem, mean_error
from weighin.training.starts import STARTS
from weighin.training.trainers import TRAINERS

QUICK = Plan(
    swarm=Swarm(generations=15), genetic=Genetic(generations=10), training=Training(epochs=600, rate=0.2)
)


def rows(count, seed, classes=False, noise=0.05, width=3):
    rng = np.random.default_rng(seed)
    columns = rng.uniform(-1, 1, (count, width))
    signal = np.tanh(2 * columns[:, :1]) - 0.6 * columns[:, 1:2] + rng.normal(0, noise, (count, 1))
    return Batch.of(
        columns, np.eye(3)[np.digitize(signal[:, 0], [-0.4, 0.4])] if classes else signal, classes
    )


def begin(problem, start="nguyen-widrow", plan=QUICK):
    return STARTS[start](problem, plan, np.random.default_rng(0)).parameters


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("start", STARTS)
def test_any_start_combines_with_any_trainer(start, trainer, classes):
    wiring = Wiring.dense(3, 4, 3 if classes else 1)
    problem = Problem(wiring, rows(150, 0, classes), rows(50, 1, classes))
    trained = TRAINERS[trainer](problem, begin(problem, start), QUICK.training)
    point = Point(rows(300, 2, classes), wiring, trained)
    if classes:
        assert (point.chances.argmax(axis=0) == point.batch.targets.argmax(axis=0)).mean() > 0.85
    else:
        assert mean_error(point) < 0.1 * point.batch.targets.var()


@pytest.mark.parametrize(("activation", "factor"), [("tanh", 2), ("logistic", 4)])
def test_nguyen_widrow_spreads_units_over_the_range(activation, factor):
    columns = np.array([[10, -3, 7], [30, 5, 7]], float)
    wiring = Wiring.dense(3, 9, 1, activation)
    first, _ = wiring.unpack(begin(Problem(wiring, Batch.of(columns, np.zeros((2, 1))))))
    length = 0.7 * 9 ** (1 / 2) * factor
    np.testing.assert_allclose(np.linalg.norm(first[:, :3] * [10, 4, 0], axis=1), length)
    np.testing.assert_allclose(
        first @ [20, 1, 7, 1] * np.sign(first[:, 0]), np.linspace(-length, length, 9), atol=1e-9
    )
    assert not first[:, 2].any()


def test_the_pool_start_is_the_same_function_for_either_activation():
    points = []
    for activation in ("tanh", "logistic"):
        problem = Problem(Wiring.dense(3, 4, 1, activation), rows(100, 0))
        points.append(problem.at(begin(problem, "pool")))
    np.testing.assert_allclose(points[0].errors, points[1].errors, atol=1e-3)


def test_a_genetic_start_can_judge_individuals_after_training():
    problem = Problem(Wiring.dense(3, 4, 1), rows(80, 0), rows(30, 1))
    plan = Plan(fitness_rows="validation", genetic=Genetic(population=4, generations=2, epochs=3))
    found = STARTS["ga"](problem, plan, np.random.default_rng(0))
    trained = TRAINERS[plan.trainer](replace(problem, validation=None), found.parameters, Training(epochs=3))
    assert mean_error(Point(problem.validation, problem.wiring, trained)) == pytest.approx(found.curve[-1])


def test_momentum_takes_matlabs_steps():
    problem = Problem(Wiring.dense(3, 4, 1), rows(50, 0))
    start = problem.at(begin(problem, "random"))
    first, second = islice(descent.momentum(start, Training(rate=0.05, momentum=0.9)), 2)
    step = -0.05 * start.gradient() * 2 / 50
    np.testing.assert_allclose(first.parameters - start.parameters, step)
    expected = 0.9 * step - 0.1 * 0.05 * first.gradient() * 2 / 50
    np.testing.assert_allclose(second.parameters - first.parameters, expected)


@pytest.mark.parametrize("trainer", ["momentum", "adaptive"])
def test_descent_recovers_from_a_rate_that_is_far_too_large(trainer):
    problem = Problem(Wiring.dense(3, 4, 1), rows(100, 0))
    trained = TRAINERS[trainer](problem, begin(problem), Training(rate=500, epochs=600))
    assert mean_error(problem.at(trained)) < 0.02


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("count", [5, 200])
def test_curvature_solves_alike_with_few_rows_or_many(count, classes):
    problem = Problem(Wiring.dense(3, 4, 3 if classes else 1), rows(count, 0, classes))
    point = problem.at(begin(problem, "random"))
    matrix, gradient = point.normal_equations()
    inverse = np.linalg.inv(matrix + 0.1 * np.eye(len(matrix)))
    curvature = marquardt.Curvature(point)
    np.testing.assert_allclose(curvature.solve(0.1, curvature.gradient), inverse @ gradient, atol=2e-3)
    assert curvature.well_determined(0.1) == pytest.approx(np.trace(matrix @ inverse), rel=1e-3)


def test_validation_and_bayesian_decay_each_prevent_overfitting():
    wiring, test = Wiring.dense(3, 15, 1), rows(500, 2, noise=0.4)
    watched = Problem(wiring, rows(60, 0, noise=0.4), rows(30, 1, noise=0.4))
    alone = replace(watched, validation=None)

    def error(trainer, problem):
        trained = TRAINERS[trainer](problem, begin(problem, "random"), Training(epochs=100))
        return mean_error(Point(test, wiring, trained))

    assert error("levenberg-marquardt", alone) > 0.6
    assert error("levenberg-marquardt", watched) < 0.3
    assert error("bayesian", alone) < 0.25


@pytest.mark.parametrize("trainer", TRAINERS)
def test_training_ends_at_its_goal_or_without_epochs(trainer):
    problem = Problem(Wiring.dense(3, 4, 1), rows(100, 0, noise=0))
    start = begin(problem)
    np.testing.assert_array_equal(TRAINERS[trainer](problem, start, Training(epochs=0)), start)
    rough, fine = (TRAINERS[trainer](problem, start, Training(goal=goal)) for goal in (0.1, 0))
    assert mean_error(problem.at(fine)) < mean_error(problem.at(rough)) <= 0.1
