from itertools import product

import numpy as np
import pytest
from pytest import approx

from weighin.errors import InputError
from weighin.measures.control import held_steady, tolerance_range
from weighin.model.encoding import Input

STEPS = np.linspace(-1, 1, 11)
# A full factorial, so that the inputs are exactly independent. Each has variance 0.4.
DESIGN = np.array(list(product(STEPS, repeat=3)))


def test_held_steady_on_a_line(plain):
    model = plain([[[3.0], [-4.0], [0.0]]])
    first, second, third = (held_steady(model, DESIGN + 5, [at]) for at in range(3))
    assert first.setting == (5,) and first.before == approx(5 * 0.4**0.5)
    assert (first.share, first.variance_share) == approx((1 - 4 / 5, 9 / 25))
    assert (second.share, second.variance_share) == approx((1 - 3 / 5, 16 / 25))
    assert third.share == 0
    assert held_steady(model, DESIGN, [0, 1]).variance_share == approx(1)


def test_held_steady_on_a_quadratic(formula):
    model = formula(lambda a, b, c: 2 * a**2 + b, 3)
    curved = 4 * np.var(STEPS**2)
    assert held_steady(model, DESIGN, [0]).variance_share == approx(curved / (curved + 0.4))
    assert held_steady(model, DESIGN, [0], unexplained=1).variance_share == approx(curved / (curved + 1.4))


def test_holding_an_input_that_offsets_another_adds_spread(formula):
    values = np.column_stack([DESIGN[:, 0], DESIGN[:, 0] + 0.1 * DESIGN[:, 1]])
    assert held_steady(formula(lambda a, b: a - b, 2), values, [0]).share < -5


def test_range_on_a_line(plain):
    model = plain([[[3.0], [-0.1], [0.0]]])
    (first,), (second,), (third,) = (tolerance_range(model, DESIGN + 5, [at], 0.6) for at in range(3))
    assert (first.low, first.setting, first.high) == approx((4.8, 5, 5.2))
    assert not first.low_is_edge and not first.high_is_edge
    for loose in (second, third):
        assert (loose.low, loose.high, loose.low_is_edge, loose.high_is_edge) == (4, 6, True, True)


def test_range_on_a_quadratic(formula):
    model = formula(lambda a, b, c: 2 * a**2 + (b - 0.25) ** 2, 3)
    (first,), (second,) = (tolerance_range(model, DESIGN, [at], 0.6) for at in range(2))
    assert (first.low, first.high) == approx((-(0.3**0.5), 0.3**0.5))
    assert (second.low, second.high, second.high_is_edge) == approx((0.25 - 0.6625**0.5, 1, True))


def test_range_stops_at_the_first_breach(formula):
    (found,) = tolerance_range(formula(lambda a, b, c: np.sin(np.pi * a), 3), DESIGN, [0], 0.5)
    assert (found.low, found.high) == approx((-1 / 6, 1 / 6))


def test_an_effect_that_cancels_in_the_mean_still_limits_the_range(formula):
    (found,) = tolerance_range(formula(lambda a, b, c: a * b, 3), DESIGN, [0], 0.2)
    assert (found.low, found.high) == approx((-0.2, 0.2))


def test_twins_move_together(formula):
    line = np.linspace(-1, 1, 201)
    model, values = formula(lambda a, b: a + b / 10, 2), np.column_stack([line, 10 * line])
    first, second = tolerance_range(model, values, [0, 1], 0.505)
    assert (first.low, first.high, second.low, second.high) == approx((-0.25, 0.25, -2.5, 2.5))


def test_a_category_gets_the_levels_that_stay_inside(formula):
    kind = Input("kind", levels=("a", "b", "c"), frequencies=(0.2, 0.6, 0.2))
    model = formula(lambda level: np.array([0.3, 0, 2])[level.astype(int)], (kind,))
    (found,) = tolerance_range(model, np.array([[0.0], [1], [1], [1], [2]]), [0], 0.5)
    assert (found.setting, found.levels, found.high_is_edge) == (1, ("a", "b"), False)


def test_range_ends_where_extreme_values_were_limited(awkward):
    model, values = awkward
    (found,) = tolerance_range(model, values, [3], 1e6)
    assert (found.low, found.high) == (350, 640)
    assert tolerance_range(model, values, [0, 1, 3], 1e6)[1].levels == ("a", "b", "c")


@pytest.mark.parametrize("tolerance", [0, -1, np.nan])
def test_a_tolerance_must_be_positive(tolerance, plain):
    with pytest.raises(InputError, match="positive"):
        tolerance_range(plain([[[1.0]]]), DESIGN[:, :1], [0], tolerance)
