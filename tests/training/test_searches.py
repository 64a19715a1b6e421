from dataclasses import replace

import numpy as np
import pytest

from weighin.training import genetic, swarm
from weighin.training.objective import Batch, Point, Wiring
from weighin.training.plan import Genetic, Swarm
from weighin.training.population import PopulationErrors
from weighin.training.problem import mean_error

WIRING = Wiring.dense(3, 4, 1, "logistic")


def line(rows=120):
    columns = np.random.default_rng(0).random((rows, 3))
    return Batch.of(columns, columns @ [[0.6], [-0.3], [0]] + 0.3)


def search(settings, batch=None, seed=0):
    return swarm.swarm_search(batch or line(), WIRING, settings, np.random.default_rng(seed))


@pytest.mark.parametrize("activation", ["tanh", "logistic"])
@pytest.mark.parametrize(("outputs", "classes"), [(1, False), (2, False), (3, True)])
def test_a_population_has_the_errors_of_its_members(activation, outputs, classes):
    rng = np.random.default_rng(1)
    targets = np.eye(3)[rng.integers(3, size=3000)] if classes else rng.normal(size=(3000, outputs))
    batch, wiring = (
        Batch.of(rng.normal(size=(3000, 4)), targets, classes),
        Wiring.dense(4, 5, outputs, activation),
    )
    population = rng.normal(size=(11, wiring.size))
    before = population.copy()
    expected = [mean_error(Point(batch, wiring, one)) for one in population]
    np.testing.assert_allclose(PopulationErrors(batch, wiring)(population), expected, rtol=1e-4)
    np.testing.assert_array_equal(population, before)


def test_the_best_particle_evaluated_again_gives_the_reported_error():
    found = search(Swarm())
    assert mean_error(Point(line(), WIRING, found.parameters)) == pytest.approx(found.curve[-1], rel=1e-3)
    assert np.all(np.diff(found.curve) <= 0)
    assert found.curve[-1] < found.curve[0] / 20


def test_particles_stay_within_their_clamps():
    assert np.abs(search(Swarm(limit=0.125)).parameters).max() <= 0.125
    crawl = search(Swarm(speed_limit=1e-5))
    assert crawl.curve[-1] > 0.9 * crawl.curve[0]


def test_a_stalled_swarm_stops_early():
    assert len(search(Swarm(tolerance=10, patience=5)).curve) == 6
    assert search(Swarm(tolerance=10, patience=0)).evaluations == 30 * 100


def test_inertia_is_constant_or_falls():
    np.testing.assert_allclose(swarm.inertias(Swarm(generations=3)), [0.6] * 3)
    np.testing.assert_allclose(swarm.inertias(Swarm(generations=3, schedule="falling")), [0.9, 0.65, 0.4])


def test_a_large_table_is_sampled_and_still_fitted(monkeypatch):
    seen = set()
    monkeypatch.setattr(swarm, "PopulationErrors", lambda *a: seen.add(a[0].rows) or PopulationErrors(*a))
    batch = line(5000)
    found = search(Swarm(batch=200), batch)
    assert seen == {200}
    assert mean_error(Point(batch, WIRING, found.parameters)) < 0.1 * batch.targets.var()


def test_genes_decode_as_in_the_sheffield_toolbox():
    genes = np.array([[1] + [0] * 9 + [0] * 10 + [1] * 10], np.float32)
    np.testing.assert_allclose(genetic.decode(genes, Genetic()), [[0.5 / 1023, -0.5, 0.5]])
    assert genetic.decode(genes, Genetic(coding="gray"))[0, 0] == 0.5


def test_ranking_and_roulette():
    np.testing.assert_allclose(genetic.rank_fitness(np.array([3.0, 1, 2])), [0, 2, 1])
    np.testing.assert_allclose(genetic.rank_fitness(np.array([1.0, 1, np.nan])), [1.5, 1.5, 0])
    drawn = genetic.roulette(np.array([0.0, 2, 1]), 9000, np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount(drawn) / 9000, [0, 2 / 3, 1 / 3], atol=0.02)


def test_crossover_swaps_one_tail_in_seven_pairs_of_ten():
    genes = np.tile([[0], [1]], (1000, 12)).astype(np.float32)
    genetic.cross(genes, 0.7, np.random.default_rng(0))
    assert np.all(genes[::2] + genes[1::2] == 1)
    assert np.all(np.diff(genes[::2]) >= 0)
    assert not genes[::2, 0].any()
    assert genes[::2, -1].mean() == pytest.approx(0.7, abs=0.04)


def test_mutation_flips_one_bit_in_a_hundred():
    genes = np.ones((100, 1000), np.float32)
    genetic.mutate(genes, Genetic(), np.random.default_rng(0))
    assert (genes == 0).mean() == pytest.approx(0.01, abs=0.001)


@pytest.mark.parametrize("fitness", ["inverse", "rank"])
@pytest.mark.parametrize("coding", ["binary", "gray", "real"])
def test_a_genetic_search_finds_a_minimum_and_stops_at_its_goal(coding, fitness):
    tried = []

    def distance(population):
        tried.append(len(population))
        return ((population - 0.2) ** 2).mean(axis=1)

    settings = Genetic(coding=coding, fitness=fitness, goal=0)
    found = genetic.genetic_search(distance, 6, settings, np.random.default_rng(0))
    assert found.evaluations == sum(tried) == 40 + 50 * 36
    assert distance(found.parameters[None])[0] == pytest.approx(found.curve[-1])
    assert found.curve[-1] < 0.004
    early = genetic.genetic_search(distance, 6, replace(settings, goal=0.01), np.random.default_rng(0))
    assert early.curve[-1] <= 0.01 < early.curve[-2]
