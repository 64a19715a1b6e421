import errno
import itertools
import json
import os
import signal
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.storage.folders import check_folder, digest, files_in, locate, replacing_file
from weighin.storage.runs import read_kind, read_run, write_run


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    values: Floats


def save(folder, name, then=lambda: None):
    def add_files(draft):
        (draft / "figures").mkdir()
        for file in ("report.html", "figures/shared.png", f"figures/{name}.png"):
            (draft / file).write_text(name)
        then()

    write_run(folder, "test", Run(name, np.full(3, float(len(name)))), {"score": np.nan}, add_files)


def contents(folder):
    return {name: path.read_bytes() for name, path in files_in(folder).items()}


def test_result_json_leads_with_the_headline(tmp_path):
    save(tmp_path / "a" / "run", "first")
    assert next(iter(json.loads((tmp_path / "a/run/result.json").read_text()).items())) == ("score", None)
    assert read_kind(tmp_path / "a/run") == "test"


def test_a_new_run_replaces_our_files_and_keeps_the_users(tmp_path):
    save(tmp_path, "first")
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "figures/second.png").write_text("my own figure")
    (tmp_path / "report.html").write_text("my edit")
    save(tmp_path, "second")
    found = contents(tmp_path)
    assert found["notes.txt"] == b"mine"
    assert found["figures/second.kept-1.png"] == b"my own figure"
    assert found["report.kept-1.html"] == b"my edit"
    assert found["report.html"] == found["figures/second.png"] == found["figures/shared.png"] == b"second"
    assert "figures/first.png" not in found
    assert len(found) == 9


@pytest.mark.parametrize("name", ["thesis.docx", "result.json"])
def test_a_folder_that_is_not_ours_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text('{"score": 1}')
    with pytest.raises(InputError, match="not a weighin run"):
        save(tmp_path, "first")
    with pytest.raises(InputError, match="is a file"):
        save(tmp_path / name, "first")
    assert list(tmp_path.iterdir()) == [tmp_path / name]


def test_an_index_cannot_claim_files_outside_its_folder(tmp_path):
    outside = tmp_path / "data.csv"
    outside.write_text("mine")
    save(tmp_path / "run", "first")
    index = json.loads((tmp_path / "run/result.json").read_text())
    index["weighin"]["files"] |= {"../data.csv": digest(outside), str(outside): digest(outside)}
    (tmp_path / "run/result.json").write_text(json.dumps(index))
    save(tmp_path / "run", "second")
    assert outside.read_text() == "mine"


def test_checking_leaves_nothing_and_names_the_cause(tmp_path):
    check_folder(tmp_path / "a" / "b")
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"Cannot write .*run: Not a directory"):
        check_folder(tmp_path / "file" / "run")


@pytest.mark.parametrize(
    ("fault", "seen"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_changes_nothing(tmp_path, fault, seen):
    def fail():
        raise fault

    with pytest.raises(seen):
        save(tmp_path / "run", "first", fail)
    assert not list(tmp_path.iterdir())
    save(tmp_path / "run", "first")
    before = contents(tmp_path)
    with pytest.raises(seen):
        save(tmp_path / "run", "second", fail)
    with pytest.raises(seen), replacing_file(tmp_path / "run/report.html") as draft:
        draft.write_text("half")
        fail()
    assert contents(tmp_path) == before


def killed_at(step, folder):
    """Save in a child process that is killed just before its `step`th file operation."""
    child = os.fork()
    if not child:
        steps = itertools.count()

        def watch(event, _):
            if event in ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir") and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.addaudithook(watch)
            save(folder, "second")
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_step_leaves_one_whole_run(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # slow, and only a power cut would show its absence
    survivors = []
    for step in itertools.count():
        folder = tmp_path / str(step)
        save(folder, "first")
        (folder / "notes.txt").write_text("mine")
        if not killed_at(step, folder):
            break
        run = read_run(folder, Run)
        survivors.append(run.name)
        assert run.values[0] == len(run.name)
        for name in ("report.html", "figures/shared.png", f"figures/{run.name}.png"):
            assert locate(folder, name).read_text() == run.name
        save(folder, "third")
        assert len(contents(folder)) == 7 and not list(folder.glob(".*"))
        assert (folder / "notes.txt").read_text() == "mine"
    assert survivors == sorted(survivors) and set(survivors) == {"first", "second"}


def test_a_newer_format_and_a_changed_file_get_plain_messages(tmp_path):
    save(tmp_path, "first")
    records = tmp_path / "records.json"
    records.write_text(records.read_text().replace("first", "other"))
    with pytest.raises(InputError, match=r"records\.json has changed"):
        read_run(tmp_path, Run)
    (tmp_path / "result.json").write_text('{"weighin": {"format": 2}}')
    with pytest.raises(InputError, match="newer weighin"):
        read_run(tmp_path, Run)
