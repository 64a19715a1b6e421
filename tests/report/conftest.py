"""Small analyses that the report's tests share, and a check on the layout of a figure."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import weighin
from weighin.report.files import write_report
from weighin.report.provenance import current_provenance
from weighin.report.summary import summarize

AWKWARD_NAMES = ("<script>alert(1)</script>", "$x_1$", "[red]", "../a", "=1+1", "发酵罐温度")
LONG_NAMES = tuple(f"Temperature of the second reactor's cooling jacket at sensor {end}" for end in "AB")


def _summary(result, **options):
    findings = getattr(result, "findings", result)
    return summarize(findings, provenance=current_provenance("weighin analyze t.csv -t y"), **options)


@pytest.fixture(scope="session")
def summary_of():
    return _summary


@pytest.fixture(scope="session")
def awkward_names():
    return AWKWARD_NAMES


@pytest.fixture(scope="session")
def plant():
    example = weighin.example()
    return weighin.analyze(example.frame.head(300), target=example.target, jobs=1)


@pytest.fixture(scope="session")
def awkward():
    """Ten inputs, with names that are markup, mathematics, paths, formulas, Chinese or very long."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 9)), columns=[*AWKWARD_NAMES, *LONG_NAMES, "idle"])
    target = frame.iloc[:, :8] @ np.linspace(3, 1, 8) + 2 * frame.iloc[:, 0] * frame.iloc[:, 1]
    frame["kind"] = rng.choice(["$a^$", "<b>"], 200)
    frame["$y^$ :smile:"] = 1e5 + target + 3 * (frame.kind == "<b>") + rng.normal(0, 0.3, 200)
    return weighin.analyze(frame, target="$y^$ :smile:", jobs=1)


@pytest.fixture(scope="session")
def awkward_folder(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "run"
    write_report(_summary(awkward, tolerance=2.0), folder)
    return folder


@pytest.fixture(scope="session")
def classes():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(240, 3)), columns=["a", "b", "idle"])
    frame["crop"] = np.where(frame.a > 0.4, "水稻", np.where(frame.b > 0, "wheat", "maize"))
    return weighin.analyze(frame, target="crop", jobs=1)


@pytest.fixture(scope="session")
def targets():
    """Four targets, of which the last is noise; x3 is a twin of x2."""
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(rng.normal(size=(120, 4)), columns=["x1", "x2", "x3", "idle"])
    frame["x3"] = 2 * frame.x2 + 1
    signals = {"up": 2 * frame.x1, "down": -2 * frame.x1, "both": frame.x1 + 3 * frame.x2, "noise": 0}
    frame = frame.assign(**{name: signal + rng.normal(0, 0.1, 120) for name, signal in signals.items()})
    return weighin.analyze(frame, target=list(signals), jobs=1)


def _layout_faults(figure):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    renderer, boxes = FigureCanvasAgg(figure).get_renderer(), []
    draw_text = renderer.draw_text

    def record(gc, x, y, line, font, angle, **options):
        width, height, descent = renderer.get_text_width_height_descent(line, font, ismath=False)
        assert not options.get("ismath"), line
        y = renderer.height - y
        across, up = (x, x + width), (y - descent, y - descent + height)
        if angle:
            across, up = (x + descent - height, x + descent), (y, y + width)
        boxes.append((line, np.array([across, up])))
        draw_text(gc, x, y, line, font, angle, **options)

    renderer.draw_text = record
    figure.draw(renderer)
    assert boxes
    size = np.array([renderer.width, renderer.height])
    outside = [line for line, box in boxes if (box[:, 0] < -1).any() or (box[:, 1] > size + 1).any()]
    overlaps = [
        (first, second)
        for (first, a), (second, b) in combinations(boxes, 2)
        if (np.minimum(a[:, 1], b[:, 1]) - np.maximum(a[:, 0], b[:, 0]) > 2).all()
    ]
    return outside + overlaps


@pytest.fixture(scope="session")
def layout_faults():
    """The lines of text that are drawn outside a figure, and the pairs drawn over each other."""
    return _layout_faults
