import pickle
import re
import subprocess
import sys
from dataclasses import replace
from typing import get_args, get_type_hints

import numpy as np
import pandas as pd
import pytest

import weighin
from weighin.pipeline.findings import Note, NoteKind, Scheme
from weighin.report.factors import overall_factors
from weighin.report.page import notebook_html
from weighin.report.sections.notes import note_text, scheme_text
from weighin.report.summary import describe_reading
from weighin.report.terminal import summary_text
from weighin.report.words import LANGUAGES, Words
from weighin.tables.records import Column, Reading


def said(summary):
    return " ".join(summary_text(summary, 400).split())


def with_target(findings, **changes):
    return replace(findings, targets=(replace(findings.targets[0], **changes),))


def figure_names(summary):
    return [figure.name for figure in summary.figures]


def test_the_answer_gives_trust_direction_size_and_what_can_go(plant, summary_of):
    text = said(summary_of(plant))
    assert f"predicts well. On rows it had not seen, it explains {plant.score:.0%}" in text
    found = re.search(
        r"time \(min\)” goes from (\S+) to (\S+), “Yield \(%\)” rises by about ([\d.]+)\.", text
    )
    start, end, rise = map(float, found.groups())
    assert rise == pytest.approx(0.36 * (end - start), rel=0.1)
    peak = re.search(r"rises then falls, by up to \S+ It is highest near ([\d.]+)\.", text)[1]
    assert float(peak) == pytest.approx(181, abs=1.5)
    assert re.search(r"“Feed impurity \(%\)” goes from \S+ to \S+ “Yield \(%\)” falls", text)
    assert re.search(r"“Humidity \(%\)”[^.]* can be dropped", text)
    assert text.count("not proof of cause") == 1


def test_the_page_has_every_figure_and_a_methods_paragraph(plant, summary_of):
    summary = summary_of(plant)
    assert figure_names(summary) == [
        *("importance", "direction", "curves", "interactions", "fit"),
        *("agreement", "garson", "stability", "network", "correlations"),
    ]
    methods = str(summary.sections[-1].blocks)
    for part in (
        f"weighin {weighin.__version__} (seed 0)",
        "MacKay, D. J. C. (1992)",
        "weighin analyze t.csv",
    ):
        assert part in methods
    (pairs,) = [table for table in summary.tables if table.title == "Interactions"]
    assert [set(row[:2]) for row in pairs.rows] == [{"Catalyst dose (g/L)", "Stirrer speed (rpm)"}]


def test_a_model_that_fails_says_so_first_and_ranks_nothing(plant, summary_of):
    summary = summary_of(with_target(plant.findings, predictive=False, score=-0.02), tolerance=1.0)
    assert "no better than its average does (R² -0.02)" in summary.lead[0].blocks[0].text
    assert not re.search("matter|dropped|can relax", said(summary).removeprefix(summary.title))
    assert "no range can be given" in said(summary)
    assert figure_names(summary) == ["fit", "correlations"]


def test_an_input_whose_effect_could_be_large_is_not_called_dispensable(plant, summary_of):
    verdicts = plant.findings.targets[0].verdicts
    high = np.where(verdicts.share > 0, verdicts.effect_high, 50.0)
    text = said(summary_of(with_target(plant.findings, verdicts=replace(verdicts, effect_high=high))))
    assert "can be dropped" not in text
    assert "as large as 50 is not ruled out" in text
    assert "could not be confirmed may matter more" in text


def test_ties_are_named(plant, summary_of):
    verdicts = plant.findings.targets[0].verdicts
    rank = np.zeros(len(verdicts.rank), int)
    order = np.argsort(-verdicts.share)[:6]
    rank[order] = [1, 1, 3, 4, 5, 6]
    text = said(summary_of(with_target(plant.findings, verdicts=replace(verdicts, rank=rank))))
    pair = f"“{plant.inputs[order[0]]}” and “{plant.inputs[order[1]]}”"
    assert f"{pair} matter most" in text
    assert f"cannot put them in order: {pair}." in text


def test_a_group_is_listed_once_and_moves_together(targets, summary_of):
    summary = summary_of(targets["both"])
    text = said(summary)
    assert "“x2” and “x3” are interchangeable" in text
    found = re.search(
        r"“x2” \(with its group\) goes from (\S+) to (\S+), “both” rises by about ([\d.]+)\.", text
    )
    start, end, rise = map(float, found.groups())
    assert rise == pytest.approx(3 * (end - start), rel=0.05)
    assert [row[0] for row in summary.tables[0].rows] == ["x2 + x3", "x1"]


def test_many_targets_get_an_overview_and_a_folded_section_each(targets, summary_of):
    summary = summary_of(targets)
    text = said(summary)
    assert "“noise” no better than" in summary.lead[0].blocks[0].text
    assert re.search(r"up R² \S+ good x1 \(raises\) down R² \S+ good x1 \(lowers\)", text)
    assert "can be dropped" not in text
    assert [section.folded for section in summary.sections].count(True) == 4
    assert len(set(figure_names(summary))) == len(summary.figures)


def test_each_class_keeps_its_label_and_its_driver(classes, summary_of):
    summary = summary_of(classes)
    assert re.search(r"As “a” goes from \S+ to \S+ the chance of “水稻” rises", said(summary))
    tables = {table.title: table for table in summary.tables}
    assert dict(tables["Class by class"].rows)["水稻"].startswith("a (")
    counts = np.array([row[1:] for row in tables["Confusion matrix"].rows])
    assert counts.trace() / counts.sum() == pytest.approx(classes.score)
    assert "“a” matters most for the chance of “水稻”" in said(summary_of(classes, label="水稻"))
    assert "not to classes" in said(summary_of(classes, tolerance=0.1))


class Plane:
    """A model with no weights to read."""

    def predict(self, rows):
        return np.asarray(rows, float) @ [2.0, -1.0, 0.0]


@pytest.mark.parametrize("observed", [True, False])
def test_a_model_from_elsewhere_says_what_its_rows_must_be(observed):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(100, 3)), columns=["a", "b", "c"])
    y = Plane().predict(rows) + rng.normal(0, 0.1, 100) if observed else None
    summary = weighin.explain(Plane(), rows, y).summary
    text = said(summary)
    assert "“a” matters most" in text
    assert re.search("trained elsewhere.* that it has not seen", text)
    assert ("R²" in text) == ("fit" in figure_names(summary)) == observed
    assert not {"network", "garson", "stability"} & set(figure_names(summary))
    assert "MacKay" not in str(summary.sections[-1].blocks)


def test_a_network_without_rows_gets_its_weights_read():
    network = weighin.Network([[[3.0], [-1.0]], [[2.0]]], [[0.0], [0.0]], ["tanh", "linear"])
    summary = weighin.explain(network).summary
    assert re.search(r"only the weights.* x1 75.0% \S+ 1.00 6.00 x2 25.0% \S+ -1.00 -2.00", said(summary))
    assert figure_names(summary) == ["importance", "network"]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_note_and_scheme_has_words_of_its_own(lang):
    say, hints = Words(lang), get_type_hints(Scheme)
    notes = {note_text(Note(kind, ("a",), 3, (7, 8, 9), (0.5, 0.9)), say) for kind in get_args(NoteKind)}
    assert len(notes) == len(get_args(NoteKind))
    assert all("7" in text for text in notes)
    kinds, reasons = set(get_args(hints["kind"])) - {"given"}, get_args(hints["reason"])
    schemes = {scheme_text(Scheme(kind, why, 10, 20, "t", ("a",)), say) for kind in kinds for why in reasons}
    assert len(schemes) == len(kinds) * len(reasons)


def test_a_leak_comes_first_and_many_notes_of_a_kind_are_counted(plant, summary_of):
    notes = [Note("missing_cells", (f"v{at}",), 1, (at,)) for at in range(40)]
    summary = summary_of(
        with_target(plant.findings, notes=(*notes, Note("likely_leak", ("z",), numbers=(1.0,))))
    )
    assert "“z”: it all but equals the target" in summary.lead[0].blocks[0].text
    assert "38 more like this" in said(summary)
    assert "v39" not in said(summary)
    assert "v39" in str(summary.sections[-2].blocks)


def test_the_reading_drops_nothing_silently():
    columns = (
        Column("id", "id"),
        Column("flow", "number", 60, (("B7", "broken"),), stray_count=60),
        Column("site", "category", merged=(("north ", "North"),)),
        Column("day", "date", date_order="day first"),
    )
    reading = Reading(
        "t.xlsx",
        "xlsx",
        90,
        columns,
        sheet="S",
        header_rows=(3,),
        other_sheets=("Old",),
        skipped_rows=((1, 2),),
    )
    text = said(describe_reading(reading))
    for part in (
        "sheet “S”, header in row 3",
        "rows 1–2",
        "“Old”",
        "“id” (identifier)",
        "60 words",
        "“broken” at B7",
    ):
        assert part in text
    assert "counted as “North”" in text
    assert "day first" in text
    assert "header in column 3" in said(describe_reading(replace(reading, transposed=True)))


def test_chinese_leaves_no_english_sentence(plant, summary_of):
    summary = summary_of(plant, lang="zh", tolerance=1.0)
    texts = [said(summary), *(section.title for section in summary.sections)]
    texts += [block.caption for block in (*summary.figures, *summary.tables)]
    texts += [column for table in summary.tables for column in table.columns]
    text = " ".join(texts)
    for name in (*plant.inputs, *plant.targets, "North", "Harbour", "Valley"):
        text = text.replace(name, "")
    assert set(re.findall("[A-Za-z]{3,}", text)) <= {"Garson", "MIV", "Pearson", "Spearman"}


def test_the_terminal_and_a_notebook_compute_no_details(plant, summary_of):
    summary = replace(summary_of(plant), details=lambda: pytest.fail("details were computed"))
    assert "Residence time" in summary_text(summary)
    assert "Residence time" in notebook_html(summary)


def test_the_terminal_does_not_import_matplotlib(plant, tmp_path):
    (tmp_path / "findings").write_bytes(pickle.dumps(plant.findings))
    script = """
import pickle, sys
from weighin.report import files, plot, provenance, summary, terminal
findings = pickle.load(open(sys.argv[1], "rb"))
terminal.summary_text(summary.summarize(findings, tolerance=1.0, provenance=provenance.Provenance()))
sys.exit("matplotlib" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "findings"], check=True)


def test_inputs_are_one_group_overall_only_if_no_target_tells_them_apart(targets):
    findings, both = targets.findings, targets["both"].findings.targets[0]
    wider = replace(both, verdicts=replace(both.verdicts, group=("all",) * 3 + ("",)))
    factors = overall_factors(replace(findings, targets=(wider, both)), Words())
    assert {one.name: one.members for one in factors} == {"x1": (0,), "x2 + x3": (1, 2), "idle": (3,)}


def test_a_category_that_acts_only_with_another_input_is_not_given_a_best_level():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"shift": rng.choice(["day", "night"], 150), "x": rng.normal(size=150)})
    frame["y"] = np.where(frame["shift"] == "day", 1, -1) * frame.x + rng.normal(0, 0.1, 150)
    text = said(weighin.analyze(frame, target="y", jobs=1).summary)
    assert re.search(r"“shift” typically moves “y” by \S+ but which way depends on another input", text)
