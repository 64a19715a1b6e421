import numpy as np
import pytest

import weighin
from weighin.imaging.example import example_scene
from weighin.report.figures.render import draw


def neighbours():
    scene, labels = example_scene(18, 42, 51)
    return weighin.bands(scene, labels, keep=3, force="8-10", only="1-12,40", jobs=1, lang="zh")


def noise_in_a_tall_scene():
    rng = np.random.default_rng(0)
    return weighin.bands(rng.normal(size=(40, 5, 2)), rng.integers(1, 11, (40, 5)), jobs=1)


@pytest.mark.parametrize("run", [neighbours, noise_in_a_tall_scene])
def test_no_text_of_a_band_report_is_cut_off_or_overlaps(run, layout_faults):
    figures = run().summary.figures
    assert {"map", "spectra", "fit", "path"} <= {figure.name for figure in figures}
    assert [fault for figure in figures for fault in layout_faults(draw(figure))] == []
