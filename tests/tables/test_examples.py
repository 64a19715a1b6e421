import numpy as np
import pytest

from weighin.errors import InputError
from weighin.tables.examples import EXAMPLES, example


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_fixed_by_its_seed(name):
    assert example(name).frame.equals(example(name).frame)
    assert not example(name).frame.equals(example(name, seed=1).frame)
    assert example(name).target == example(name).frame.columns[-1]


def test_the_miv_table_has_the_articles_function_and_twin_columns():
    frame = example("miv").frame
    assert frame.x1.equals(frame.x2)
    assert frame.x3.equals(frame.x4)
    np.testing.assert_allclose(frame.y[[0, 150]], [44.5, 0], atol=1e-12)


def test_an_unknown_example_lists_the_known_ones():
    with pytest.raises(InputError, match="plant, pso-garson"):
        example("factory")
