from functools import cache

import numpy as np
import pandas as pd
import pytest

from weighin.pipeline.analysis import analyze_dataset
from weighin.pipeline.recipes import RECIPES, make_recipe, run_recipe
from weighin.report.blocks import Figure, Table, Text, cell_text
from weighin.report.figures.render import draw
from weighin.report.sections.recipe import recipe_details, recipe_lead
from weighin.report.words import Words
from weighin.tables.load import load_table
from weighin.tables.roles import assign_roles


@cache
def analysed(*targets):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"flow": rng.uniform(1, 3, 200), "offset": rng.normal(size=200)})
    frame = frame.assign(kelvin=rng.normal(298, 0.1, 200), line=rng.choice(["A", "B", "C"], 200))
    frame["y"] = 4 * frame.flow - frame.offset + rng.normal(0, 0.2, 200)
    frame["grade"] = np.where(frame.flow + rng.normal(0, 0.1, 200) > 2, "优", "差")
    dataset = assign_roles(load_table(frame), targets=targets, drop=sorted({"y", "grade"} - {*targets}))
    return dataset, analyze_dataset(dataset)


def blocks(name, settings=(), targets=("y",), lang="en"):
    dataset, findings = analysed(*targets)
    quick = {"repeats": 2, "size_repeats": 1, "training.epochs": 200}
    found, say = run_recipe(dataset, make_recipe(name, quick | dict(settings))), Words(lang)
    details = [block for section in recipe_details(found, findings, say) for block in section.blocks]
    return recipe_lead(found, findings, say).blocks, details


def of(kind, some):
    return [block for block in some if isinstance(block, kind)]


def warnings(some):
    return " ".join(text.text for text in of(Text, some) if text.tone == "warning")


def test_the_methods_numbers_lead_and_the_verdict_stands_beside_them():
    lead, details = blocks("pso-garson")
    assert lead[0].text.startswith("By Garson")
    table = of(Table, lead)[0]
    kelvin = dict(zip(table.columns, next(row for row in table.rows if row[0] == "kelvin"), strict=True))
    assert kelvin["Garson share"].value > 5
    assert (kelvin["Held-out verdict"], kelvin["Held-out share"].value) == ("no evidence", 0)
    assert "“kelvin”, for which held-out rows show no evidence" in warnings(lead)
    assert "overrates “line”" in warnings(lead)
    figures = {figure.name: draw(figure) for figure in of(Figure, details)}
    assert set(figures) == {
        f"recipe-{one}" for one in ("importance", "direction", "ranks", "repeats", "search")
    }
    widths = [bar.get_width() for bar in figures["recipe-importance"].axes[0].patches]
    assert widths == pytest.approx([row[1].value for row in table.rows])


def test_miv_says_where_its_step_misleads():
    text = warnings(blocks("miv", {"keep": 1})[0])
    assert "Values of “offset” are often negative" in text
    assert "takes “kelvin” beyond" in text
    assert "keeps “line”" in text
    assert "“offset”, which held-out rows show to matter" in text


def test_the_three_networks_are_compared_and_changed_settings_marked():
    lead, details = blocks("ga-sensitivity", {"keep": 2}, targets=("grade",))
    compared = [[cell_text(cell) for cell in row[:2]] for row in of(Table, lead)[1].rows]
    assert compared == [["BP", "4"], ["GA-BP", "4"], ["SA-GA-BP", "2"]]
    tables = {table.title: table for table in of(Table, details)}
    assert sorted(row[0] for row in tables["Accuracy by class"].rows) == ["优", "差"]
    assert ("keep", "2", "0") in tables["The method's settings"].rows


def test_a_ranking_from_networks_that_learnt_nothing_is_called_meaningless():
    assert "means nothing" in warnings(blocks("miv", {"training.epochs": 0, "target_stretch": 0.1})[0])
    assert "means nothing" not in warnings(blocks("miv")[0])


def test_scores_on_training_rows_are_called_so():
    assert blocks("miv", {"test": 0})[0][1].text.startswith("No rows were held out.")


@pytest.mark.parametrize("name", RECIPES)
def test_several_targets_in_chinese_have_figures_and_tables_of_their_own(name):
    lead, details = blocks(name, {"randomisations": 3, "repeats": 1}, targets=("y", "grade"), lang="zh")
    for names in (
        [one.name for one in of(Figure, details)],
        [one.title for one in of(Table, [*lead, *details])],
    ):
        assert len(set(names)) == len(names) > 2
    cells = [cell_text(cell) for table in of(Table, [*lead, *details]) for row in table.rows for cell in row]
    assert not [text for text in cells + [one.text for one in of(Text, details)] if "nan" in text]
    assert lead[0].text.startswith("按")
