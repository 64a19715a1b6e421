import pickle
from pathlib import Path

import matio
import numpy as np
import pandas as pd
import pytest
import scipy.io
from pandas.testing import assert_frame_equal

from weighin.errors import InputError
from weighin.tables.load import load_table
from weighin.tables.records import ReadOptions

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(30, 4)), RNG.normal(size=(30, 2))
LABELS = np.array(["good", "坏"] * 15)


@pytest.fixture(params=["v5", "v7.3", "npz"])
def saved(request, tmp_path):
    def saved(variables, /, **options):
        path = tmp_path / ("data.npz" if request.param == "npz" else "data.mat")
        cells = {
            name: one.astype(object) if one.dtype.kind == "U" else one for name, one in variables.items()
        }
        if request.param == "npz":
            np.savez(path, **variables)
        elif request.param == "v5":
            scipy.io.savemat(path, cells)
        else:
            boxed = np.frompyfunc(lambda text: np.array([text]), 1, 1)
            matio.save_to_mat(
                str(path), {name: boxed(one) if one.dtype == object else one for name, one in cells.items()}
            )
        return load_table(path, ReadOptions(**options))

    return saved


@pytest.mark.parametrize("inputs", [X, X.T])
@pytest.mark.parametrize("targets", [Y[:, :1], Y[:, :1].T, Y, Y.T])
def test_inputs_and_targets_either_way_round(saved, inputs, targets):
    frame = saved({"T": targets, "P": inputs, "rate": np.array([[0.1]])}).frame
    assert frame.columns.tolist() == [
        "x1",
        "x2",
        "x3",
        "x4",
        *(["T"] if targets.size == 30 else ["T1", "T2"]),
    ]
    np.testing.assert_array_equal(frame, np.hstack([X, Y])[:, : frame.shape[1]])


def test_labels_names_and_wavelengths(saved):
    variables = {"X": X, "kind": LABELS, "names": np.array(list("abcd")), "nm": np.arange(400.0, 404)}
    frame = saved(variables).frame
    assert frame.columns.tolist() == ["a", "b", "c", "d", "kind"]
    assert frame["kind"].tolist() == LABELS.tolist()


@pytest.mark.parametrize("count", [30, 12])
def test_training_and_test_sets_are_not_set_side_by_side(saved, count):
    variables = {"P": X.T, "T": Y[:, 0], "Pt": X.T[:, :count] + 1, "Tt": Y[:count, 1]}
    with pytest.raises(InputError, match=r"P \(4 x 30\).*--variable"):
        saved(variables)
    assert saved(variables, variables=("P", "t")).frame.shape == (30, 5)
    with pytest.raises(InputError, match="no variable 'Q'"):
        saved(variables, variables=("Q",))


def test_one_matrix(saved):
    scaled = np.abs(RNG.normal(5, 1, (40, 12))) * np.logspace(-2, 3, 12)
    assert saved({"data": scaled}).frame.shape == saved({"data": scaled.T}).frame.shape == (40, 12)
    assert saved({"data": X.T}, transpose=True).frame.shape == (30, 4)
    assert saved({"spectra": RNG.random((20, 90))}).frame.shape == (20, 90)


@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_a_matlab_table(tmp_path, clean, version):
    matio.save_to_mat(str(tmp_path / "t.mat"), {"T": clean.astype({"count": float})}, version=version)
    assert_frame_equal(
        load_table(tmp_path / "t.mat").frame, clean, check_dtype=False, check_categorical=False
    )


def test_a_structure_and_a_cell_array(tmp_path, clean):
    scipy.io.savemat(tmp_path / "s.mat", {"data": {"X": X, "y": Y[:, 0]}})
    assert load_table(tmp_path / "s.mat").frame.columns.tolist() == ["x1", "x2", "x3", "x4", "y"]
    scipy.io.savemat(tmp_path / "c.mat", {"raw": np.vstack([clean.columns, clean.to_numpy()])})
    assert_frame_equal(load_table(tmp_path / "c.mat").frame, clean)


def test_npy_and_parquet(tmp_path, clean):
    np.save(tmp_path / "x.npy", X.astype(">f8"))
    np.testing.assert_array_equal(load_table(tmp_path / "x.npy").frame, X)
    np.save(tmp_path / "r.npy", clean[["flow", "count"]].to_records(index=False))
    assert_frame_equal(load_table(tmp_path / "r.npy").frame, clean[["flow", "count"]])
    clean.to_parquet(tmp_path / "t.parquet")
    assert_frame_equal(load_table(tmp_path / "t.parquet").frame, clean)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_is_unpickled(tmp_path):
    objects = np.array([Trap(tmp_path / "sprung")] * 2)
    np.save(tmp_path / "a.npy", objects)
    np.savez(tmp_path / "a.npz", X=X, y=objects)
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(pd.DataFrame(objects)))
    for name in ("a.npy", "a.npz", "a.pkl"):
        with pytest.raises(InputError, match="pickled"):
            load_table(tmp_path / name)
    assert not (tmp_path / "sprung").exists()
