import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from weighin.model.fitting import fit_encoding, fit_number
from weighin.model.scale import Scale

RNG = np.random.default_rng(0)


@given(st.floats(-1e4, 1e4), st.floats(0.01, 100), st.sampled_from([0, 0.1, 30]))
def test_a_scale_comes_back_to_where_it_started(value, spread, bend):
    scale = Scale(centre=2, spread=spread, origin=-1, bend=bend)
    assert np.isclose(scale.inverse(scale.forward(np.array(value))), value, atol=1e-9)


def test_a_symmetric_input_is_only_standardised():
    values = RNG.normal(300, 5, 500)
    assert fit_number("x", values).scale == Scale(values.mean(), values.std())


def test_a_skewed_input_is_straightened_either_way_round():
    values = np.exp(RNG.normal(size=2000))
    for sign in (1, -1):
        one = fit_number("x", sign * values)
        assert abs(np.mean(one.encode(sign * values) ** 3)) < 0.6
        assert (one.scale.low, one.scale.high) == (-np.inf, np.inf)


def test_a_sentinel_does_not_flatten_the_other_values():
    values = np.append(RNG.normal(size=200), [-9999] * 4)
    assert fit_number("x", values).encode(values)[:200].std() > 0.6


def test_missing_and_unseen_cells_become_neutral():
    encoding = fit_encoding(pd.DataFrame({"x": [1.0, 2, 9], "c": pd.Categorical(list("aab"))}))
    columns = encoding.encode(encoding.values(pd.DataFrame({"x": [np.nan, 2], "c": ["new", "b"]})))
    assert columns[0, 0] == columns[1, 0]
    np.testing.assert_allclose(columns[:, 1:], [[0, 0], [-2 / 3, 2 / 3]])


def test_a_wide_table_is_encoded_as_each_input_would_be():
    frame = pd.DataFrame(RNG.normal(size=(300, 12))).add_prefix("x")
    frame["x3"], frame["x5"] = np.exp(2 * frame["x3"]), pd.Categorical(RNG.choice(list("abc"), 300))
    frame.loc[7, "x9"] = np.nan
    encoding = fit_encoding(frame)
    values = encoding.values(frame)
    expected = np.hstack([one.encode(values[:, at]) for at, one in enumerate(encoding.inputs)])
    np.testing.assert_allclose(encoding.encode(values), expected)
