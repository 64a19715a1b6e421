import numpy as np
import pandas as pd
import pytest
import scipy.io
from pandas.testing import assert_frame_equal

import weighin

RNG = np.random.default_rng(0)
X = RNG.normal(5, 1, (60, 3)).round(3)
FRAME = pd.DataFrame(X, columns=["x1", "x2", "x3"]).assign(y=(2 * X[:, 0] + RNG.normal(0, 0.3, 60)).round(3))

SAVERS = {
    "german.csv": lambda path: path.write_text(
        "Versuch 7\n" + FRAME.to_csv(index=False, sep=";", decimal=",")
    ),
    "rows.csv": lambda path: FRAME.T.to_csv(path, encoding="utf-16"),
    "book.xlsx": lambda path: FRAME.to_excel(path, startrow=3, startcol=2),
    "matlab.mat": lambda path: scipy.io.savemat(path, {"y": FRAME["y"].to_numpy(), "P": X.T}),
}


@pytest.fixture(scope="module")
def expected():
    return weighin.analyze(FRAME, target="y", jobs=1).table


@pytest.mark.parametrize("name", SAVERS)
def test_a_table_saved_again_gives_the_same_analysis(tmp_path, expected, name):
    SAVERS[name](tmp_path / name)
    for source in (tmp_path / name, weighin.read_table(tmp_path / name)):
        assert_frame_equal(weighin.analyze(source, target="y", jobs=1).table, expected, check_exact=True)
