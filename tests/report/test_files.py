import csv
import io

import openpyxl
import pandas as pd
import pytest
from PIL import Image
from rich.cells import cell_len

from weighin import InputError
from weighin.report.blocks import Figure, Number, Section, Summary, Table, Text
from weighin.report.files import write_report
from weighin.report.safe_csv import write_csv
from weighin.report.terminal import summary_text
from weighin.report.words import Words
from weighin.report.workbook import workbook_bytes


def holding(*blocks):
    return Summary("title", "", Words(), [Section("", blocks)])


def test_names_never_become_paths(awkward_folder):
    written = {
        path.relative_to(awkward_folder.parent).as_posix() for path in awkward_folder.parent.rglob("*.*")
    }
    kinds = "importance direction curves interactions fit agreement garson stability network correlations"
    assert written == {
        "run/report.html",
        "run/tables.xlsx",
        *(f"run/figures/{kind}.png" for kind in kinds.split()),
    }


def test_a_report_of_ten_inputs_is_under_one_and_a_half_megabytes(awkward_folder):
    assert (awkward_folder / "report.html").stat().st_size < 1_500_000


def test_pictures_are_300_dpi_at_column_width_on_white(awkward_folder):
    for path in (awkward_folder / "figures").iterdir():
        with Image.open(path) as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
            assert image.width in (1050, 2160)
            assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(("file_format", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_vector_figures_are_the_same_each_time(file_format, start, tmp_path):
    summary = holding(Figure("chart", "", lambda canvas: canvas.plot("温度 $x^$", "y").plot([1, 2])))
    for name in "ab":
        write_report(summary, tmp_path / name, file_format)
    first, second = ((tmp_path / name / f"figures/chart.{file_format}").read_bytes() for name in "ab")
    assert first.startswith(start)
    assert first == second
    assert "data:image/png" in (tmp_path / "a/report.html").read_text("utf-8")


def test_an_unknown_format_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="png, svg, pdf"):
        write_report(holding(Text("a")), tmp_path / "run", "gif")
    assert not (tmp_path / "run").exists()


def test_the_workbook_holds_every_table_with_names_as_text(
    awkward, awkward_folder, awkward_names, summary_of
):
    book = openpyxl.load_workbook(awkward_folder / "tables.xlsx")
    assert [sheet["A1"].value for sheet in book] == [
        one.title for one in summary_of(awkward, tolerance=2.0).tables
    ]
    assert not any(cell.data_type == "f" or cell.hyperlink for sheet in book for row in sheet for cell in row)
    shares = {row[0]: row[3] for row in book.worksheets[0].iter_rows(min_row=4, values_only=True)}
    assert [shares[name] for name in awkward_names] == pytest.approx(
        list(awkward.table.share[list(awkward_names)])
    )


def test_any_title_makes_a_sheet():
    row = ["{=1+1}", float("nan"), Number(0.123456, "0.12")]
    tables = [Table(title, list("abc"), [row]) for title in ("a/b[c]:*?'", "x" * 40, "x" * 41, "")]
    book = openpyxl.load_workbook(io.BytesIO(workbook_bytes(holding(*tables))))
    assert [[cell.value for cell in sheet[4]] for sheet in book] == [["{=1+1}", None, 0.123456]] * 4


def test_a_csv_runs_no_formula_and_keeps_numbers_and_chinese(tmp_path):
    names = pd.Index(["=1+1", "温度", " @SUM(A1)", "-5"], name="+name")
    frame = pd.DataFrame({"-x": [-1.5, 2, 3, 4], "kind": pd.Categorical(["=a", "b", None, "\t=c"])}, names)
    write_csv(frame, tmp_path / "t.csv")
    content = (tmp_path / "t.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig")))) == [
        ["'+name", "'-x", "kind"],
        ["'=1+1", "-1.5", "'=a"],
        ["温度", "2.0", "b"],
        ["' @SUM(A1)", "3.0", ""],
        ["-5", "4.0", "'\t=c"],
    ]
    assert frame.index[0] == "=1+1"


def test_the_terminal_shows_names_as_typed(awkward, awkward_names, summary_of):
    text = summary_text(summary_of(awkward), 200)
    assert [name for name in (*awkward_names, ":smile:") if name not in text] == []


def test_the_terminal_gets_no_control_characters():
    name = "a\x1b[2Jb\nc"
    assert summary_text(holding(Text(name), Table("", [name], [[name]]))).count("a [2Jb c") == 3


def test_chinese_fills_its_lines_and_keeps_numbers_whole():
    sentence = "在未参与训练的样本上，它解释了 61% 的变异，均方根误差为 0.0272。" * 4
    lines = summary_text(holding(Text(sentence)), 40).splitlines()[2:]
    assert "".join(lines).replace(" ", "") == sentence.replace(" ", "")
    assert all(32 <= cell_len(line) <= 40 and line[0] not in "，。" for line in lines[:-1])
    assert sum(line.count("0.0272") for line in lines) == 4
