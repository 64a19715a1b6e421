import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import weighin
from weighin import InputError
from weighin.imaging import scene as scenes
from weighin.imaging.example import DIPS, example_scene
from weighin.imaging.experiment import draw_split
from weighin.imaging.files import open_labelled
from weighin.imaging.pixels import block_side, labelled_pixels, spatial_folds
from weighin.imaging.survey import kappa
from weighin.selection.findings import Request
from weighin.selection.nested import choose
from weighin.selection.problem import Problem
from weighin.tasks import Runner, generator

NUMBERS = np.array([0, 1, 10, 300])


def fields():
    """Three classes in square fields, told apart by bands 2 and 5. Band 6 is constant."""
    rng = np.random.default_rng(0)
    kinds = np.kron(rng.permutation(24).reshape(4, 6) % 4, np.ones((5, 5), int))
    cube = rng.normal(1000, 20, (20, 30, 6))
    cube[..., 1] += 200 * (kinds == 2)
    cube[..., 4] += 200 * (kinds == 3)
    cube[..., 5] = 1
    return cube.astype(np.int16), NUMBERS[kinds]


def held_out_pixels():
    scene, labels = open_labelled(*fields())
    pixels = labelled_pixels(scene, labels, range(6))
    side = block_side(pixels)
    return scene, pixels, side, spatial_folds(pixels, side, 5, generator(0))


def test_no_block_is_on_both_sides_of_a_split():
    _, pixels, side, folds = held_out_pixels()
    blocks = [tuple(place) for place in pixels.places // side]
    assert side >= 4
    assert pd.Series(folds.fold).groupby(pd.Series(blocks)).nunique().max() == 1
    assert all(set(pixels.observed[rows]) == {0, 1, 2} for rows in folds.held_out())
    split = draw_split(pixels.observed, folds, 3, 0.1, generator(0))
    assert not {blocks[at] for at in split.seen} & {blocks[at] for at in split.test}


def test_a_fold_selects_from_its_training_pixels_only():
    """Band 1 is made to give the class away, but only in the pixels that one fold holds out."""
    scene, pixels, _, folds = held_out_pixels()
    values = pixels.values.copy()
    values[:, 1:] += np.random.default_rng(0).normal(0, 400, values[:, 1:].shape)
    planted = values.copy()
    planted[folds.fold == 0, 0] += 500 * (pixels.observed[folds.fold == 0] + 1)
    problem = Problem(
        pixels.encoding(scene.about.names), values, pixels.target, pixels.observed[:, None], folds
    )
    plain, leaky = (choose(replace(problem, values=one), Request(1), Runner(1)) for one in (values, planted))
    assert leaky.picks[1:, 0].all()
    assert not leaky.picks[0, 0]
    np.testing.assert_array_equal(leaky.picks[0], plain.picks[0])


@pytest.fixture(scope="module")
def tiff_run(tmp_path_factory):
    rasterio, folder = pytest.importorskip("rasterio"), tmp_path_factory.mktemp("scene")
    cube, labels = fields()
    cube[0, :10] = -9999
    place = {"crs": "EPSG:32650", "transform": rasterio.Affine(10, 0, 400_000, 0, -10, 4_400_000)}
    with rasterio.open(
        folder / "a.tif", "w", "GTiff", 30, 20, 6, dtype="int16", nodata=-9999, **place
    ) as file:
        file.write(np.moveaxis(cube, 2, 0))
        file.descriptions = ("蓝", "绿", "红", "近红外", "短波红外", "质量")
    np.save(folder / "labels.npy", labels)
    found = weighin.bands(folder / "a.tif", folder / "labels.npy", jobs=1)
    found.save(folder / "run")
    return folder, found


def test_names_class_numbers_and_coordinates_are_kept(tiff_run):
    import rasterio

    (folder, found), labels = tiff_run, fields()[1]
    labels[0, :10] = 0
    assert (found.inputs, found.numbers) == (["绿", "短波红外"], [2, 5])
    assert found.confusion.sum(axis=1).to_dict() == {one: (labels == one).sum() for one in NUMBERS[1:]}
    assert min(found.score, found.kappa, *found.class_accuracy) > 0.98
    assert "质量" in repr(found)
    with rasterio.open(folder / "a.tif") as image, rasterio.open(folder / "run/map.tif") as written:
        assert (written.crs, written.transform, written.nodata) == (image.crs, image.transform, 0)
        classes = written.read(1)
    assert (classes == 0).sum() == (classes[0, :10] == 0).sum() == 10
    assert (classes == labels)[labels > 0].mean() > 0.99


def test_a_saved_run_classifies_a_new_image_alike_in_any_tiles(tiff_run, monkeypatch):
    folder, found = tiff_run
    loaded = weighin.load(folder / "run")
    monkeypatch.setattr(scenes, "_TILE_PIXELS", 90)
    np.testing.assert_array_equal(loaded.classify(folder / "a.tif"), found.map)
    np.testing.assert_array_equal(loaded.classify(np.moveaxis(fields()[0], 2, 0))[1:], found.map[1:])
    with pytest.raises(InputError, match="would replace"):
        loaded.predict_file(str(folder / "a.tif"), folder / "a.tif")
    (folder / "pixels.csv").write_text("短波红外,绿\n1000,1200\n1200,1000\n", "utf-8")
    assert loaded.predict_file(str(folder / "pixels.csv"), None)["class"].tolist() == [10, 300]


def test_the_predict_command_writes_a_map(tiff_run):
    folder, _ = tiff_run
    command = [sys.executable, "-m", "weighin", "predict", "run", "a.tif", "-o", "new.tif", "--json"]
    counts = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    assert sum(row["pixels"] for row in counts) == 590
    assert (folder / "new.tif").read_bytes() == (folder / "run/map.tif").read_bytes()


def test_the_example_gives_its_dips_and_the_published_experiment(tmp_path):
    scene, labels = example_scene(24, 36, 51, field=6)
    settings = {"repeats": 2, "genetic.generations": 2, "training.epochs": 10}
    found = weighin.bands(
        scene, labels, keep=4, recipe="ga-sensitivity", settings=settings, jobs=1, lang="zh"
    )
    chosen = found.table.query("chosen").wavelength.to_numpy()
    assert all(np.abs(chosen - dip).min() < 40 for dip in DIPS)
    published = weighin.load(found.save(tmp_path, report=False)).headline()["recipe"]
    variances = scene.read(slice(0, 24), range(51)).var(axis=(0, 1))
    assert published["numbers"] == sorted(np.argsort(-variances)[:10] + 1)
    assert sum(published["kept_rate"]) == 4
    assert found.score > published["accuracy"]["screened"]["held_out"]["overall"] + 0.1
    assert "SA-GA-BP" in repr(found)
    assert any("稳定性" in table.title for table in found.summary.tables)


def test_a_class_in_one_block_is_pointed_out():
    cube, labels = fields()
    labels[:2, :2] = 7
    assert "The class 7 lies in one fold" in repr(weighin.bands(cube, labels, keep=1, only="2,5", jobs=1))


def test_kappa_matches_a_worked_example():
    assert kappa(np.array([[20, 5], [10, 15]])) == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"block": 20}, "smaller --block"),
        ({"force": 6}, "B6 was left out"),
        ({"only": 9}, "no band 9"),
        ({"drop": "1-6"}, "No band is left"),
        ({"recipe": "miv"}, "ga-sensitivity"),
    ],
)
def test_bad_requests_are_refused_by_name(keywords, message):
    with pytest.raises(InputError, match=message):
        weighin.bands(*fields(), **keywords)
