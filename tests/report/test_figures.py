import warnings
from functools import partial

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weighin
from weighin import InputError
from weighin.measures.curves import Curve
from weighin.report.blocks import Figure
from weighin.report.figures.curves import Panel, draw_curves
from weighin.report.figures.labels import fit, text_width, tick_label, wrap
from weighin.report.figures.render import draw, encode
from weighin.report.plot import plot


@pytest.mark.parametrize(("name", "lang"), [("awkward", "en"), ("classes", "zh")])
def test_no_text_is_cut_off_overlapped_missing_or_read_as_mathematics(
    name, lang, request, summary_of, layout_faults
):
    """A missing glyph is a warning, and so an error here."""
    summary = summary_of(request.getfixturevalue(name), lang=lang)
    with warnings.catch_warnings(action="error"):
        faults = {block.name: layout_faults(draw(block)) for block in summary.figures}
    assert {name: found for name, found in faults.items() if found} == {}


def test_the_layout_check_sees_faults(layout_faults):
    def careless(canvas):
        axes = canvas.plot("x", "y")
        for x, text in ((0.5, "first"), (0.52, "second"), (1.0, "over the edge")):
            axes.text(x, 0.5, text)

    assert layout_faults(draw(Figure("chart", "", careless))) == ["over the edge", ("first", "second")]


@pytest.mark.parametrize("limits", [(298.0001, 298.0004), (-3e12, 8e12), (1e-9, 4e-9), (-123456, -123455)])
def test_long_tick_labels_get_room(limits, layout_faults):
    def panels(canvas):
        for axes in canvas.panels(3):
            axes.plot(limits, limits)
            canvas.label(
                axes, "a label that is much too long for one line of a panel", "and another, also long"
            )

    assert layout_faults(draw(Figure("chart", "", panels))) == []


def test_long_names_that_differ_at_the_end_stay_distinct(awkward, summary_of):
    labels = [text.get_text() for text in plot(summary_of(awkward), "importance").axes[0].texts]
    assert sorted(label[-1] for label in labels if label.startswith("Temperature")) == ["A", "B"]
    assert {"$x_1$", "[red]", "发酵罐温度"} <= set(labels)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.text("ab (温", max_size=6), min_size=1, max_size=5, unique=True), st.floats(0.8, 2))
def test_fitted_labels_fit_and_differ(middles, width):
    labels = list({"x" * 40 + " ".join(f"<{middle}>".split()) + "y" * 40 for middle in middles})
    for fitted in (fit(labels, width), wrap(labels, width)):
        assert len(set(fitted)) == len(labels)
        assert max(map(text_width, fitted)) <= width + 1e-9


def test_tick_labels():
    assert [tick_label(tick) for tick in (0.1 + 0.2, -0.0, -2e6, 5e-7)] == ["0.3", "0", "−2e6", "5e−7"]


def test_drawing_changes_neither_the_result_nor_the_users_settings(plant, summary_of):
    table, first = plant.table, encode(plot(summary_of(plant), "curves"), "png")
    theirs = {"font.size": 20.0, "text.usetex": True, "axes.grid": True, "figure.autolayout": True}
    with matplotlib.rc_context(theirs):
        assert encode(plot(summary_of(plant), "curves"), "png") == first
        assert {key: matplotlib.rcParams[key] for key in theirs} == theirs
    assert plant.table.equals(table)


def test_a_figure_can_be_saved_by_the_user(awkward, summary_of, tmp_path):
    figure = plot(summary_of(awkward), "curves")
    with warnings.catch_warnings(action="error"):
        figure.savefig(tmp_path / "curves.png", dpi=50)
    assert isinstance(figure, matplotlib.figure.Figure)
    assert figure._repr_png_()[0].startswith(b"\x89PNG")


def test_no_share_is_drawn_past_a_hundred_percent(summary_of):
    X = np.random.default_rng(0).normal(size=(60, 3))
    (axes,) = plot(summary_of(weighin.analyze(X[:, :2], X[:, 0] + X[:, 2])), "importance").axes
    assert max(np.nanmax(line.get_xdata()) for line in axes.lines) == max(axes.get_xticks()) == 100


def test_bars_are_the_shares(plant, summary_of):
    (bars,) = plot(summary_of(plant), "importance").axes[0].collections
    lengths = [path.vertices[:, 0].max() for path in bars.get_paths()]
    assert lengths == pytest.approx(np.trim_zeros(plant.table.share.to_numpy()))


def test_an_unknown_kind_names_the_known_ones(classes, summary_of):
    with pytest.raises(InputError, match="importance, classes, direction"):
        plot(summary_of(classes), "pie")


def test_many_levels_with_long_names_stay_apart(layout_faults):
    levels, heights = tuple(f"Sampling site {at}" for at in range(14)), np.linspace(0, 1, 14)[:, None]
    panel = Panel("site", Curve(np.arange(14.0), heights, heights, heights, levels), np.arange(14.0))
    block = Figure("chart", "", partial(draw_curves, panels=[panel] * 4, lines={0: ""}, ylabel="y"))
    assert layout_faults(draw(block)) == []
