import numpy as np
import pytest

from weighin.selection.guide import Guide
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
    search, ranking, guides = Search(sample, (), rng), by_association(sample), {}
    for size in range(1, 5):
        guides = search.forward(guides, tuple(sorted(ranking[:size])))
    assert search.backward(guides)[2].members == (20, 21)
    network, _ = sample.fit((20, 21), rng)
    assert np.mean((network.predict((X / X.std(axis=0))[:, 20:22]) - sample.targets) ** 2) < 0.08


def test_the_size_is_the_smallest_within_one_standard_error():
    noise = np.tile([-1.0, 1.0], 50)
    losses = Losses({size: mean + noise for size, mean in enumerate([9, 3, 2.15, 2.05, 2.0])}, None)
    assert standard_error(noise, None) == pytest.approx(0.1, rel=0.01)
    assert losses.smallest_good() == 3


def test_rows_of_one_block_are_not_counted_as_independent():
    terms = np.repeat([-1.0, 1.0, -1.0, 1.0], 25)
    assert standard_error(terms, np.repeat(np.arange(4), 25)) == pytest.approx(1 / np.sqrt(3))
