import gzip

import pytest

from weighin.errors import InputError
from weighin.tables.load import load_table
from weighin.tables.records import ReadOptions
from weighin.tables.roles import assign_roles


def test_no_such_file(tmp_path):
    (tmp_path / "plant.csv").touch()
    with pytest.raises(InputError, match=r"no file.*Did you mean 'plant\.csv'"):
        load_table(tmp_path / "plnt.csv")
    with pytest.raises(InputError, match="is a folder"):
        load_table(tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("a,b,c\n", "no rows"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0), "archive"),
        ("<html><table><tr><td>1</td></tr></table></html>", "HTML"),
        ('[{"a": 1}]', "JSON"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"MATLAB 5.0 MAT-file" + bytes(20), "damaged"),
        (b"\x93NUMPY\x01", "damaged"),
    ],
)
def test_what_is_no_table(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("name", "target", "shape", "first_row", "aside"),
    [
        ("tables/concrete.xls", 9, (1030, 8), 2, {}),
        ("tables/enb2012.xlsx", "9-10", (768, 8), 2, {}),
        ("tables/ccpp.xlsx", "PE", (9568, 4), 2, {}),
        ("tables/airfoil.dat", 6, (1503, 5), 1, {}),
        ("tables/wine_red.csv", "quality", (1599, 11), 2, {}),
        ("tables/auto_mpg.data", 1, (398, 7), 1, {"x9": "id"}),
        ("tables/penguins.csv", "body_mass_g", (342, 7), 2, {}),
        ("tables/landsat_sat.trn", 37, (4435, 36), 1, {}),
        ("tables/gas_turbine_2015.csv", "CO", (7384, 10), 2, {}),
        ("tables/debutanizer.txt", "y", (2394, 7), 2, {}),
        ("tables/zhengqi_train.txt", "target", (2888, 38), 2, {}),
        ("tables/spectra_data.mat", "octane", (60, 401), 1, {}),
        ("tables/tecator.csv", "fat", (240, 124), 2, {"id": "id"}),
        ("images/radar_v73.mat", "sampleLabels", (350, 33), 1, {"x2": "constant"}),
        ("as-saved/penicillin.xlsx", "青霉素浓度", (900, 7), 3, {}),
        ("as-saved/refinery_325.xlsx", "RON损失", (325, 367), 4, {"样本编号": "id", "时间": "date"}),
        ("as-saved/pv_title_rows.xlsx", "12:00", (59, 8), 12, {"日期": "date"}),
        ("as-saved/enzyme_16.xlsx", "实际酶活", (16, 5), 2, {"组号": "id", "预测酶活": "empty"}),
        ("as-saved/mine_sheets.xlsx", "类别", (21, 15), 2, {"x1": "id"}),
        ("as-saved/no_header_7in_9out.xlsx", "8-16", (1653, 7), 1, {}),
        ("as-saved/pv_gbk.csv", "功率", (2760, 5), 2, {"时间": "date"}),
        ("as-saved/wastewater.csv", "电单耗", (353, 14), 2, {"x1": "date"}),
        ("as-saved/nir_octane.xlsx", "辛烷值", (50, 401), 2, {"样本ID": "id"}),
        ("as-saved/apron_lighting.xlsx", "1-4", (315, 8), 2, {}),
        (
            "as-saved/forest_legend.xlsx",
            "GGE",
            (11, 9),
            2,
            {"Country/Variation": "id", "FPPTAW": "empty", "FAOW": "empty", "FCA": "empty"},
        ),
    ],
)
def test_real_files(shared, name, target, shape, first_row, aside):
    dataset = assign_roles(load_table(shared / "data" / name), targets=[target])
    assert (dataset.inputs.shape, dataset.row_numbers[0], dict(dataset.set_aside)) == (
        shape,
        first_row,
        aside,
    )
    assert not any(column.strays for column in dataset.reading.columns)


def test_the_real_file_that_needs_an_option(shared):
    path = shared / "data/as-saved/pt_matrices.mat"
    with pytest.raises(InputError, match="--variable"):
        load_table(path)
    frame = load_table(path, ReadOptions(variables=("P", "T"))).frame
    assert frame.shape == (135, 6)
    assert frame.iloc[0].tolist() == pytest.approx(
        [0.738636, 0.75, 0.725, 0.779545, 0.665909, 0.734659], abs=1e-6
    )
