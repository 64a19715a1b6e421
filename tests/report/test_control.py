"""The figures in the table, against the exact values for a known function."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import weighin
from weighin.report.control import controls
from weighin.report.view import View
from weighin.report.words import Words


class Formula:
    def __init__(self, function):
        self.function = function

    def predict(self, rows):
        return self.function(*np.asarray(rows, float).T)


def table(function, tolerance):
    """Name -> (spread removed in percent, range, suggestion), on a full grid over -1 to 1."""
    steps = np.linspace(-1, 1, 21)
    rows = pd.DataFrame(
        np.stack(np.meshgrid(steps, steps, [-1, 0, 1]), -1).reshape(-1, 3), columns=list("abc")
    )
    summary = weighin.explain(Formula(function), rows, tolerance=tolerance).summary
    (found,) = [one for one in summary.tables if one.title == "Tighten or relax"]
    return {row[0]: (row[2].value, row[3], row[4]) for row in found.rows}, steps


def ends(text):
    return [float(end) for end in text.split(" to ")]


def test_a_linear_function():
    found, _ = table(lambda a, b, c: 4 * a - 3 * b, tolerance=1.2)
    assert [found[name][0] for name in "abc"] == pytest.approx([40, 20, 0], abs=1e-6)
    assert ends(found["a"][1]) == [-0.3, 0.3]
    assert ends(found["b"][1]) == [-0.4, 0.4]
    assert found["a"][2] == "tighten"
    assert found["c"][1:] == ("-1* to 1*", "can relax")


def test_a_quadratic_function():
    found, steps = table(lambda a, b, c: 8 * a**2 + b, tolerance=2.0)
    parts = np.array([np.var(8 * steps**2), np.var(steps)])
    assert [found[name][0] for name in "ab"] == pytest.approx(100 * (1 - np.sqrt(1 - parts / parts.sum())))
    assert ends(found["a"][1]) == [-0.5, 0.5]
    assert found["b"][1:] == ("-1* to 1*", "can relax")


def test_an_input_with_no_evidence_is_relaxed_only_if_its_interval_fits_the_tolerance(plant):
    view = View(plant.findings, plant.findings.targets[0], Words())
    high = plant.table.effect_high["Humidity (%)"]
    loose, tight = (
        next(one for one in controls(view, tolerance) if one.factor.name == "Humidity (%)")
        for tolerance in (3 * high, high)
    )
    assert loose.advice == "relax"
    assert (tight.advice, tight.leeways) == ("undecided", ())


def test_a_model_that_fails_advises_nothing(plant):
    view = View(plant.findings, replace(plant.findings.targets[0], predictive=False), Words())
    assert {one.advice for one in controls(view, 100.0)} == {"undecided"}
