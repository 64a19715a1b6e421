from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import sqrtm

from weighin.selection.cautious import cautious
from weighin.selection.guide import Guide
from weighin.selection.polish import polished
from weighin.selection.prospects import Prospects
from weighin.selection.sample import Sample
from weighin.selection.search import Search, by_association
from weighin.selection.sizes import Losses, standard_error


def sample_of(X, y):
    return Sample.of(X, np.arange(X.shape[1]), ((y - y.mean()) / y.std())[:, None], classes=False)


@pytest.fixture(scope="module")
def smooth():
    """Neighbouring columns are alike, and the guide has one unit, so its cost is close to quadratic."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(58, 12)).cumsum(axis=1)
    X /= X.std(axis=0)
    sample = sample_of(X, X[:, 3] - X[:, 8] + rng.normal(0, 0.7, 58))
    return sample, Guide.fresh(sample, (3, 7), rng).trained()


def test_foretold_additions_and_swaps_agree_with_training(smooth):
    sample, guide = smooth
    prospects, others = Prospects(sample, guide), [at for at in range(12) if at not in guide.members]
    for kept, foretold in (((3, 7), prospects.additions), ((3,), prospects.swaps(7))):
        real = [guide.moved(sample, tuple(sorted((*kept, at)))).trained().cost - guide.cost for at in others]
        assert np.corrcoef(foretold[others], real)[0, 1] > 0.95
        assert np.argmin(foretold[others]) == np.argmin(real)
        assert np.isinf(foretold[[3, 7]]).all()


def test_a_useless_member_is_the_cheapest_to_remove(smooth):
    sample, guide = smooth
    prospects = Prospects(sample, guide.moved(sample, (0, 3, 8)).trained())
    assert prospects.removal(0) < 2 < min(prospects.removal(3), prospects.removal(8))


def test_two_bands_that_matter_only_through_their_difference_are_found():
    rng = np.random.default_rng(1)
    X = 10 * rng.normal(size=(150, 1)) + 0.1 * rng.normal(size=(150, 40)).cumsum(axis=1)
    sample = sample_of(X / X.std(axis=0), X[:, 21] - X[:, 20] + rng.normal(0, 0.02, 150))
    assert searched(sample, 4, rng)[1][2].members == (20, 21)
    network, _ = sample.fit((20, 21), rng)
    assert np.mean((network.predict((X / X.std(axis=0))[:, 20:22]) - sample.targets) ** 2) < 0.08


def searched(sample, most, rng, forced=()):
    search, guides = Search(sample, forced, rng), {}
    ranking = sorted(by_association(sample), key=lambda at: at not in forced)
    for size in range(max(len(forced), 1), most + 1):
        guides = search.forward(guides, tuple(sorted(ranking[:size])))
    return search, search.backward(guides)


def test_with_few_rows_the_cautious_set_predicts_better_than_the_best_fitting():
    errors = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        sources = rng.normal(size=(1030, 2))
        X = sources @ rng.normal(size=(2, 300)) + 0.3 * rng.normal(size=(1030, 300))
        X, y = X / X.std(axis=0), sources[:, 0] + rng.normal(0, 0.5, 1030)
        search, guides = searched(sample_of(X[:30], y[:30]), 4, rng)
        for found in (guides, cautious(search, guides)):
            design = np.column_stack([X[:, found[4].members], np.ones(1030)])
            errors.append(np.mean((design[30:] @ np.linalg.lstsq(design[:30], y[:30])[0] - y[30:]) ** 2))
    fitting, careful = np.reshape(errors, (-1, 2)).mean(axis=0)
    assert careful < 0.8 * fitting


def test_caution_keeps_forced_inputs_and_those_that_no_line_shows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 30))
    search, guides = searched(sample_of(X, X[:, 4] + X[:, 9] ** 2 + rng.normal(0, 0.3, 150)), 3, rng, (20,))
    found = cautious(search, guides)
    assert found[3].members == (4, 9, 20)
    assert all(20 in guide.members for guide in found.values())


def test_polishing_leaves_a_poor_set_and_keeps_forced_inputs():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1400, 12))
    sample = sample_of(X, X[:, 2] + np.tanh(2 * X[:, 7]) + rng.normal(0, 0.5, 1400))
    start = Guide.fresh(sample, (0, 1, 5), rng).trained()
    assert polished(Search(sample, (5,), rng), start).members == (2, 5, 7)


def test_the_kept_network_fits_a_smooth_function_of_bands_better_than_a_grown_one():
    """Five bands share a level, and it scales what their small differences give."""
    rng = np.random.default_rng(0)
    parts = rng.normal(size=(450, 5))
    X = parts * [1, 0.1, 0.03, 0.01, 0.003] @ np.linalg.qr(rng.normal(size=(5, 5)))[0]
    X, y = X / X[:150].std(axis=0), (parts[:, 2] + parts[:, 4]) * np.exp(0.3 * parts[:, 0])
    sample = Sample.of(X[:150], np.arange(5), y[:150, None] + rng.normal(0, 0.05, (150, 1)), classes=False)
    whitened = X @ np.linalg.inv(sqrtm(np.cov(X[:150].T)))
    grown = replace(sample, columns=whitened[:150].astype(np.float32), centres=np.zeros(5))
    kept = [sample.fit((0, 1, 2, 3, 4), rng)[0].predict(X[150:]) for _ in range(5)]
    alone = [grown.fit_all(rng).predict(whitened[150:]) for _ in range(5)]
    errors = np.mean((np.array([kept, alone])[..., 0] - y[150:]) ** 2, axis=(1, 2))
    assert errors[0] < errors[1] / 2


def test_the_size_is_the_smallest_within_one_standard_error():
    noise = np.tile([-1.0, 1.0], 50)
    losses = Losses({size: mean + noise for size, mean in enumerate([9, 3, 2.15, 2.05, 2.0])}, None)
    assert standard_error(noise, None) == pytest.approx(0.1, rel=0.01)
    assert losses.smallest_good() == 3


def test_rows_of_one_block_are_not_counted_as_independent():
    terms = np.repeat([-1.0, 1.0, -1.0, 1.0], 25)
    assert standard_error(terms, np.repeat(np.arange(4), 25)) == pytest.approx(1 / np.sqrt(3))
