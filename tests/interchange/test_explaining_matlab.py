"""MATLAB files through `weighin.explain` and the command."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.io

from weighin import InputError, explain
from weighin.cli import main


def test_a_constant_that_matlab_dropped_is_named_and_the_others_stay_aligned(matlab, rows):
    rows[:, 1] = 9
    net, simulate = matlab.network(rows, rows[:, 0], before=("removeconstantrows", "mapminmax"))
    frame = pd.DataFrame(rows, columns=list("abcd"))
    result = explain(matlab.save(net=net), frame)
    assert result.findings.set_aside == (("b", "constant"),)
    assert (result.importance("garson") > 0).to_dict() == {"a": True, "b": False, "c": True, "d": True}
    np.testing.assert_allclose(result.predict(frame), simulate(rows)[:, 0], rtol=0, atol=1e-10)


def test_patternnet_takes_one_hot_targets_or_class_numbers(matlab, rows):
    net, simulate = matlab.network(rows, rows[:, :3], transfers=("tansig", "softmax"), after=())
    path, best = matlab.save(net=net), simulate(rows).argmax(axis=1)
    assert explain(path).classes == [1, 2, 3]
    assert explain(path, rows, best + 1).score == explain(path, rows.T, np.eye(3)[best].T).score == 1


def test_forgotten_outside_scaling_is_refused_with_its_names(matlab, rows):
    ps_in, scale, _ = matlab.process("mapminmax", rows.T)
    ps_out = matlab.process("mapminmax", rows.T[:1])[0]
    scaled = scale(rows.T).T
    path = matlab.save(net=matlab.network(scaled, scaled[:, 0])[0], ps_in=ps_in, ps_out=ps_out)
    with pytest.raises(InputError, match="--scaling ps_in ps_out"):
        explain(path, rows)
    shares = [
        explain(path, rows, scaling=("ps_in", "ps_out")).table["share"],
        explain(path, scaled).table["share"],
    ]
    np.testing.assert_allclose(*shares, atol=1e-6)
    with pytest.raises(InputError, match="outside what the network was trained on"):
        explain(path, scaled, scaling=("ps_in", "ps_out"))


def test_misordered_columns_are_refused_unless_vouched_for(matlab, rows):
    path = matlab.save(net=matlab.network(rows, rows[:, 0])[0])
    with pytest.raises(InputError, match="'x2' is near"):
        explain(path, rows[:, [1, 0, 2, 3]])
    assert len(explain(path, rows[:, [1, 0, 2, 3]], scaling=("none", "none")).table) == 4


def test_a_real_file_with_two_outputs(shared):
    path = shared / "data" / "models" / "turning_2out.mat"
    saved = scipy.io.loadmat(path)
    result = explain(path, saved["i"], saved["t"])
    np.testing.assert_allclose(result.predict(saved["i"].T), saved["fg_outputs"].T, rtol=0, atol=1e-10)


@pytest.mark.parametrize("with_data", [False, True])
def test_the_command(with_data, matlab, rows, tmp_path, monkeypatch, capsys):
    net, simulate = matlab.network(rows, rows[:, 0])
    path, folder = matlab.save(net=net, other=net), tmp_path / "run"
    pd.DataFrame(rows, columns=list("abcd")).assign(y=simulate(rows)).to_csv(
        tmp_path / "rows.csv", index=False
    )
    data = ["--data", str(tmp_path / "rows.csv"), "-t", "y"] if with_data else []
    words = ["weighin", "explain", str(path), "--network", "net", *data, "-o", str(folder), "--json"]
    monkeypatch.setattr(sys, "argv", words)
    with pytest.raises(SystemExit) as ending:
        main()
    printed = json.loads(capsys.readouterr().out)
    assert ending.value.code == 0 and len(printed["table"]) == 4 and (folder / "report.html").exists()
    assert printed["score"] == (pytest.approx(1) if with_data else None)
