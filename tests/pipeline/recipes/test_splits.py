import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from weighin.pipeline.recipes.splits import random_split


def test_parts_have_the_sizes_asked_for_and_classes_are_spread():
    classes = np.repeat([0, 1, 2], [800, 160, 40])
    split = random_split(np.arange(1000), classes, 0.1, 0.1, np.random.default_rng(0))
    assert [len(part) for part in (split.training, split.validation, split.test)] == [800, 100, 100]
    np.testing.assert_allclose(np.bincount(classes[split.test]), [80, 16, 4], atol=1)


@given(st.lists(st.integers(0, 12), min_size=1, max_size=60), st.floats(0, 0.5), st.floats(0, 0.4))
def test_every_row_is_in_one_part_with_its_bundle_and_training_has_every_class(bundles, test, validation):
    bundles = np.array(bundles)
    split = random_split(bundles, bundles % 3, test, validation, np.random.default_rng(0))
    parts = (split.training, split.validation, split.test)
    assert sorted(np.concatenate(parts)) == list(range(len(bundles)))
    assert sum(len(set(bundles[part])) for part in parts) == len(set(bundles))
    assert set(bundles[split.training] % 3) == set(bundles % 3)
