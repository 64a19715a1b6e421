import io
import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import weighin
from weighin.cli import main
from weighin.storage.interrupts import interrupt_handled_by

FRAME = weighin.example().frame[:100].iloc[:, [2, 3, 6, 8, 9]]
FRAME.columns = ["[red]time", "=1+1", "供应商", "humidity", "yield"]


def names_in(folder):
    return {path.name for path in Path(folder).iterdir()}


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `weighin` in a folder with plant.csv, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("plant.csv", index=False)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["weighin", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def undrawn(monkeypatch):
    """Leaves out the drawing, which is slow, and notes the language and format asked for."""
    asked = []
    monkeypatch.setattr("weighin.report.files.write_report", lambda s, _, f: asked.append((s.say.lang, f)))
    return asked


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return weighin.analyze(FRAME, target="yield", jobs=1).save(tmp_path_factory.mktemp("run"), report=False)


def test_analyze_prints_an_answer_and_writes_a_run(command, saved):
    status, output, errors = command("analyze plant.csv -t 5 --jobs 1")
    assert (status, errors) == (0, "")
    assert "[red]time" in output and str(Path("plant-weighin/report.html")) in output
    assert {"report.html", "importance.csv", "result.json", "figures"} < names_in("plant-weighin")
    assert "'=1+1" in Path("plant-weighin/importance.csv").read_text("utf-8-sig")
    assert "weighin analyze plant.csv -t 5" in Path("plant-weighin/report.html").read_text("utf-8")
    assert weighin.load("plant-weighin").table.verdict.equals(weighin.load(saved).table.verdict)


def test_options_reach_the_analysis_and_json_is_all_that_is_printed(command, undrawn):
    status, output, _ = command(
        "analyze plant.csv -t yield --drop 3 --group pair=1,2 --order blocks --seed 3 --jobs 1 --json -o out "
        "--recipe miv --set training.epochs=20 --lang zh --figures svg --tolerance yield=2 --encoding utf-8"
    )
    answer = json.loads(output)
    assert status == 0 and undrawn == [("zh", "svg")]
    assert {row["input"] for row in answer["table"] if row["group"] == "pair"} == {"[red]time", "=1+1"}
    assert (answer["seed"], answer["folds"]["kind"], answer["set_aside"]) == (
        3,
        "blocks",
        {"供应商": "dropped"},
    )
    assert answer["recipe"]["settings"]["training.epochs"] == 20 and Path("out/recipe.csv").exists()
    assert answer.items() <= json.loads(Path("out/result.json").read_bytes()).items()

    assert command("report out --figures pdf")[0] == 0
    assert undrawn[-1] == ("zh", "pdf")
    assert weighin.load("out").record.style.tolerance == {"yield": 2}


def test_demo_runs_with_no_arguments(command, undrawn):
    status, output, _ = command("demo --jobs 1")
    assert status == 0 and "Residence time" in output
    assert weighin.load("demo-weighin").score > 0.9


def test_inspect_writes_nothing(command):
    status, output, _ = command("inspect plant.csv --drop humidity --categorical 2 --json")
    reading = json.loads(output)
    assert status == 0 and reading["set_aside"] == {"humidity": "dropped"}
    assert [column["kind"] for column in reading["columns"][:3]] == ["number", "category", "category"]
    assert "[red]time" in command("inspect plant.csv")[1]
    assert names_in(".") == {"plant.csv"}


def test_predict_prints_or_writes_marked_rows(command, saved):
    FRAME[:2].assign(humidity=[50, 500], 供应商=["New", "North"]).to_csv("new.csv", index=False)
    status, output, errors = command(f"predict {saved} new.csv")
    printed = pd.read_csv(io.StringIO(output), keep_default_na=False)
    assert status == 0 and "outside the training range" in errors and "not seen" in errors
    assert printed.outside_range.tolist() == ["", "humidity"]
    assert printed.unseen_category.tolist() == ["供应商", ""]
    assert printed["yield"].tolist() == pytest.approx(weighin.load(saved).predict("new.csv").tolist())
    assert command(f"predict {saved} new.csv -o out")[:2] == (0, "")
    assert pd.read_csv("out/predictions.csv", keep_default_na=False).equals(printed)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("analyze absent.csv -t y", "absent.csv"),
        ("analyze plant.csv", "-t"),
        ("analyze plant.csv -t yeild", "'yield'"),
        ("analyze plant.csv -t [/red]", "[/red]"),
        ("analyze plant.csv -t 5 -o .", "not a weighin run"),
        ("analyze plant.csv -t 5 -o plant.csv/run", "Cannot write"),
        ("analyze plant.csv -t 5 --recipe miv --set hidden", "swarm.particles=50"),
        ("analyze plant.csv -t 5 --tolerance wide", "--tolerance"),
        ("demo --tolerance -1", "positive"),
        ("demo --jobs 0", "jobs"),
        ("report .", "not a saved run"),
        ("predict absent plant.csv", "no folder absent"),
        ("predict {saved} plant.csv -o plant.csv", "would replace"),
        ("predict {saved} plant.csv --range A1:B99 -o out", "'humidity'"),
    ],
)
def test_bad_input_gets_one_message_before_any_training(command, saved, monkeypatch, line, message):
    monkeypatch.setattr("weighin.api.analysis.analyze_dataset", lambda *_: pytest.fail("it trained"))
    status, output, errors = command(line.format(saved=saved))
    assert (status, output) == (2, "")
    assert errors.splitlines()[-1].startswith("Error: ") and message in errors.splitlines()[-1]
    assert names_in(".") == {"plant.csv"}


def test_ctrl_c_while_drawing_keeps_the_earlier_run(command, saved, monkeypatch):
    before = {path: path.read_bytes() for path in saved.iterdir()}
    monkeypatch.setattr("weighin.report.files.write_report", lambda *_: signal.raise_signal(signal.SIGINT))
    with interrupt_handled_by(signal.default_int_handler, instead_of=signal.SIG_IGN):
        assert command(f"report {saved} --lang zh")[0] == 130
    assert {path: path.read_bytes() for path in saved.iterdir()} == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(tmp_path):
    import pty

    ours, theirs = pty.openpty()
    line = [sys.executable, "-m", "weighin", "demo", "miv", "--set", "training.epochs=1000000"]
    environment = {**os.environ, "TERM": "xterm"}
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job starts out deaf
    with subprocess.Popen(line, cwd=tmp_path, stderr=theirs, env=environment, preexec_fn=heeding) as process:
        os.close(theirs)
        shown = b""
        while b"0%" not in shown:
            shown += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
    os.close(ours)
    assert not list(tmp_path.iterdir())
