"""Against a real Dask cluster: a scheduler on loopback and two worker processes."""

import json
import os
import signal
import socket
import sys

import joblib
import numpy as np
import pandas as pd
import pytest

import weighin
from weighin import cluster
from weighin.cli import main
from weighin.tasks import Runner

distributed = pytest.importorskip("distributed")

FRAME = weighin.example().frame[:120]


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **settings) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def local():
    return weighin.analyze(FRAME, target=10, jobs=1)


def test_shared_data_is_sent_once_for_all_stages(client, monkeypatch):
    submitted, submit = [], client.submit
    monkeypatch.setattr(client, "submit", lambda *a, key: submitted.append(key) or submit(*a, key=key))
    data, runner = np.arange(10_000.0), Runner()
    with joblib.parallel_config(backend="dask", client=client):
        for _ in range(2):
            outcomes = runner.map("", lambda at, data: (data[at], os.getpid()), range(6), data)
        data[0] = 7
        assert runner.map("", lambda at, data: data[at], [0], data) == [7]
    assert [value for value, _ in outcomes] == list(range(6))
    assert os.getpid() not in {process for _, process in outcomes}
    assert sum(key.startswith("weighin-data") for key in submitted) == 2


def test_the_command_gives_the_local_answer(client, tmp_path, monkeypatch, capsys):
    FRAME.to_csv(tmp_path / "plant.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("weighin.report.files.write_report", lambda *_: None)
    line = "analyze plant.csv -t 10 --json --recipe miv --set repeats=2 --set training.epochs=20 --jobs 1"
    answers = []
    with distributed.get_task_stream(client) as stream:
        for where in ([], ["--scheduler", client.scheduler.address]):
            monkeypatch.setattr(sys, "argv", ["weighin", *line.split(), *where])
            with pytest.raises(SystemExit, match="0"):
                main()
            answers.append(json.loads(capsys.readouterr().out) | {"command": ""})
    assert len({task["worker"] for task in stream.data}) == 2
    assert answers[0] == answers[1]


def test_the_answer_is_the_same_when_a_worker_is_killed_part_way(client, local):
    victims = [min(client.run(os.getpid).values())]

    def kill_one(stage, done, total):
        if victims and 0 < done < total / 2:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    with joblib.parallel_config(backend="dask", client=client):
        remote = weighin.analyze(FRAME, target=10, progress=kill_one)
    assert not victims
    pd.testing.assert_frame_equal(remote.table, local.table, check_exact=True)
    assert remote.predict(FRAME).equals(local.predict(FRAME))


def test_a_selection_gives_the_local_answer(client):
    local = weighin.select(FRAME, target=10, keep=2, jobs=1)
    with joblib.parallel_config(backend="dask", client=client), distributed.get_task_stream(client) as stream:
        remote = weighin.select(FRAME, target=10, keep=2)
    assert stream.data
    pd.testing.assert_frame_equal(remote.path, local.path, check_exact=True)
    assert remote.predict(FRAME).equals(local.predict(FRAME))


def test_a_scheduler_that_does_not_answer_gets_a_plain_message(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(weighin.InputError, match="Cannot reach"), cluster.connected(address):
            pass
