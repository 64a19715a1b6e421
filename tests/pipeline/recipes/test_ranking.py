import numpy as np
import pytest
from scipy.stats import spearmanr

from weighin.pipeline.recipes import Recipe
from weighin.pipeline.recipes.ranking import screen, shares, spearman, wander

SHARE = np.array([2.0, 60, 30, np.nan, 7, 1])


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"cumulative": 0.9}, [1, 2, 3]),
        ({"cumulative": 0.91}, [1, 2, 3, 4]),
        ({"cumulative": 0.01}, [1, 3]),
        ({"keep": 4}, [0, 1, 2, 3, 4]),
        ({"screening": "small"}, [0, 1, 2, 3, 4]),
        ({"screening": "none"}, [0, 1, 2, 3, 4, 5]),
    ],
)
def test_screening_keeps_the_leaders_and_what_it_cannot_judge(settings, kept):
    direction = np.array([-0.9, 0, 0, np.nan, 0, 0.1])
    assert np.flatnonzero(screen(SHARE, direction, Recipe(**settings))).tolist() == kept


def test_shares_are_of_sizes():
    np.testing.assert_array_equal(
        shares(np.array([[-3, 1, np.nan], [0, 0, 0]])), [[75, 25, np.nan], [0, 0, 0]]
    )


def test_spearman_matches_scipy_and_is_empty_without_an_order():
    first, second = np.array([1, 5, 5, 2, 9.0]), np.array([3, 1, 8, 2, 7.0])
    assert spearman(first, second) == pytest.approx(spearmanr(first, second).statistic)
    assert np.isnan(spearman(first, np.ones(5)))


def test_wander_is_the_mean_share_that_changes_hands():
    assert wander(np.array([[60, 40], [50, 50], [60, 40.0]])) == pytest.approx(20 / 3)
