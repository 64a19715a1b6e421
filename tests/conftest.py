from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real files beside the checkout. Tests that use it skip when it is absent."""
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture
def threads(monkeypatch):
    """Use the threads that `jobs` allows however short the tasks are."""
    monkeypatch.setattr("weighin.threads._WORTH_THREADS", 0)
