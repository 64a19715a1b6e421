import numpy as np
import pytest
from scipy.io import savemat

from weighin import InputError
from weighin.imaging.classify import matching_bands
from weighin.imaging.files import map_files, open_labelled, open_scene
from weighin.imaging.scene import About, band_names

CUBE = np.arange(4 * 5 * 3).reshape(4, 5, 3)
LABELS = np.arange(20).reshape(4, 5) % 3
MAP_INFO = "{UTM, 1, 1, 500000, 4000000, 30, 30, 13, North, WGS-84}"


def cells(scene):
    return scene.read(slice(0, scene.about.lines), range(len(scene.about.names)))


def write_envi(folder, interleave="bsq", order=0, extra=""):
    axes = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[interleave]
    (folder / "a.img").write_bytes(b"skip" + CUBE.transpose(axes).astype("<>"[order] + "i2").tobytes())
    (folder / "a.hdr").write_text(
        f"ENVI\nsamples = 5\nlines   = 4\nbands = 3\nheader offset = 4\ndata type = 2\n; bands = 9\n"
        f"interleave = {interleave.upper()}\nbyte order = {order}\nmap info = {MAP_INFO}\n{extra}"
    )
    return folder / "a.hdr"


@pytest.mark.parametrize(("interleave", "order"), [("bsq", 0), ("bil", 1), ("bip", 0)])
def test_envi_in_every_layout(tmp_path, interleave, order):
    extra = "band names = {\n red, red,\n nir}\nwavelength = {1,\n2, 3}\nbbl = {1,0,1}\ndata ignore value = 7"
    scene = open_scene(write_envi(tmp_path, interleave, order, extra))
    np.testing.assert_array_equal(cells(scene), np.where(CUBE == 7, np.nan, CUBE))
    assert len(set(scene.about.names)) == 3
    assert (scene.about.names[2], scene.about.wavelengths, scene.about.bad) == ("nir", (1, 2, 3), (1,))


def test_an_envi_map_has_the_coordinates_of_its_image(tmp_path):
    rasterio = pytest.importorskip("rasterio")
    place = open_scene(write_envi(tmp_path)).about.place
    for suffix, content in map_files(LABELS.astype(np.uint8), "ENVI", place).items():
        (tmp_path / f"map{suffix}").write_bytes(content)
    with rasterio.open(tmp_path / "a.img") as image, rasterio.open(tmp_path / "map.img") as written:
        assert (written.crs, written.transform) == (image.crs, image.transform)
        assert written.transform.c == 500000
        np.testing.assert_array_equal(written.read(1), LABELS)


def test_damaged_files_are_refused(tmp_path):
    header = write_envi(tmp_path)
    (tmp_path / "a.img").write_bytes(bytes(20))
    (tmp_path / "b.npy").write_bytes(b"not an array")
    with pytest.raises(InputError, match="20 bytes"):
        open_scene(header)
    header.write_text("ENVI\nsamples = 5")
    with pytest.raises(InputError, match="lines"):
        open_scene(header)
    with pytest.raises(InputError, match="damaged"):
        open_scene(tmp_path / "b.npy")


def test_arrays_are_found_in_a_workspace_and_turned_to_fit_their_labels(tmp_path):
    path = tmp_path / "all.mat"
    savemat(path, {"cube": np.moveaxis(CUBE, 2, 0), "truth": LABELS, "guess": 0 * LABELS, "gain": 2.0})
    with pytest.raises(InputError, match="--variable"):
        open_labelled(path, path)
    scene, labels = open_labelled(path, path, ["truth"])
    np.testing.assert_array_equal(cells(scene), CUBE)
    np.testing.assert_array_equal(labels, LABELS)


@pytest.mark.parametrize(
    ("labels", "message"), [(LABELS.T, "4 x 5"), (LABELS / 2, "whole"), (-LABELS, "whole")]
)
def test_unfit_labels_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        open_labelled(CUBE, labels)


def test_bands_of_a_new_image_are_matched_by_wavelength_then_name_then_position():
    def about(names=None, wavelengths=(), unit=""):
        return About("", "ENVI", 1, 1, names or band_names(3), wavelengths, unit)

    trained = about(("blue", "red", "nir"), (480, 660, 830), "nm")
    assert matching_bands(trained, ["nir"], about(None, (0.83, 0.66, 0.48), "µm")) == [0]
    assert matching_bands(trained, ["nir"], about(("red", "nir"))) == [1]
    assert matching_bands(trained, ["nir"], about()) == [2]
    for new in (about(None, (480, 660, 900), "nm"), about(("red", "swir")), about(band_names(4))):
        with pytest.raises(InputError, match="bands"):
            matching_bands(trained, ["nir"], new)


def test_real_scenes(shared):
    envi = open_scene(shared / "data/images/can_tmr.hdr")
    assert cells(envi).shape == (400, 640, 6)
    assert cells(envi)[0, 0].tolist() == [10, 14, 18, 33, 24, 18]
    assert (envi.about.names[5], envi.about.wavelengths[0], envi.about.unit) == ("TM Band 7", 0.485, "µm")
    rasterio = pytest.importorskip("rasterio")
    tiff = open_scene(shared / "data/images/L7_ETMs.tif")
    assert cells(tiff).shape == (352, 349, 6)
    assert cells(tiff)[0, 0].tolist() == [69, 56, 46, 79, 86, 46]
    assert rasterio.CRS.from_wkt(tiff.about.place.crs).to_epsg() == 31985
    assert tiff.about.place.transform[0] == pytest.approx(28.5)
