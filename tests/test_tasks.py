import os
import threading
import time

import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from weighin.errors import InputError
from weighin.tasks import Runner, generator


def blas_threads(_=None):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.usefixtures("threads")
def test_outcomes_keep_the_order_of_the_items():
    def slow_first(item, offset):
        time.sleep(0.03 * (item == 1))
        return item + offset

    heard = []
    runner = Runner(2, lambda *progress: heard.append(progress))
    assert runner.map("adding", slow_first, [0, 1, 2], 10) == [10, 11, 12]
    assert heard == [("adding", done, 3) for done in range(4)]


@pytest.mark.usefixtures("threads")
def test_blas_has_one_thread_inside_and_gets_its_own_back():
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        assert Runner(2).map("", blas_threads, range(4)) == [{1}] * 4
        assert blas_threads() == before


@pytest.mark.usefixtures("threads")
def test_an_interrupt_abandons_the_tasks_that_have_not_started():
    started = []

    def work(item):
        started.append(item)
        time.sleep(0.01)

    def interrupt(stage, done, total):
        if done > 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Runner(2, interrupt).map("", work, range(1000))
    time.sleep(0.05)
    count = len(started)
    time.sleep(0.05)
    assert len(started) == count < 1000


@pytest.mark.parametrize("call", [lambda: Runner(0), lambda: Runner(1.5), lambda: generator(-1)])
def test_bad_jobs_and_seeds_are_refused(call):
    with pytest.raises(InputError):
        call()


def test_threads_join_only_once_a_task_proves_long(monkeypatch):
    def where(seconds):
        time.sleep(seconds)
        return threading.get_ident()

    assert len(set(Runner(2).map("", where, [0.3, 0.3, 0]))) == 2
    assert set(Runner(1).map("", where, [0.02] * 3)) == {threading.get_ident()}
    monkeypatch.setattr("weighin.threads._WORTH_THREADS", 30)
    assert set(Runner(2).map("", where, [0.01] * 6)) == {threading.get_ident()}


def test_heavy_tasks_run_side_by_side_from_the_start(monkeypatch):
    monkeypatch.setattr("weighin.threads._WORTH_THREADS", 30)
    meeting = threading.Barrier(3, timeout=10)
    assert sorted(Runner(3).map("", lambda _: meeting.wait(), range(3), heavy=True)) == [0, 1, 2]


def test_the_first_error_by_order_is_raised_whichever_thread_meets_one_first():
    def fail(item):
        time.sleep(0.1 * (item == 1) + 0.03 * (item == 0))
        if item:
            raise InputError(f"task {item}")

    with pytest.raises(InputError, match="task 1"):
        Runner(2).map("", fail, range(3), heavy=True)


def test_ctrl_c_in_the_callers_own_task_does_not_wait_for_the_helpers():
    caller, meeting, released, ended = threading.get_ident(), threading.Barrier(2), threading.Event(), []

    def work(item):
        meeting.wait(10)
        if threading.get_ident() == caller:
            raise KeyboardInterrupt
        ended.append(released.wait(10))

    with pytest.raises(KeyboardInterrupt):
        Runner(2).map("", work, range(2), heavy=True)
    assert not ended
    released.set()


@pytest.mark.parametrize("error", [IndexError, InputError])
def test_an_error_on_a_thread_reaches_the_caller(error):
    def fail(item):
        if item == 2:
            raise error("the third")

    with pytest.raises(error, match="the third"):
        Runner(2).map("", fail, range(4))


def test_a_backend_chosen_in_joblib_is_used():
    with joblib.parallel_config(backend="loky"):
        assert os.getpid() not in Runner(2).map("", lambda _: os.getpid(), range(2))
