"""Public tables, which the project does not ship. They are read from ../shared/data."""

from pathlib import Path

import pandas as pd

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

# File, the target's position, and the positions of columns that are not inputs.
TABLES = {
    "concrete": ("tables/concrete.xls", 8, []),
    "enb2012": ("tables/enb2012.xlsx", 8, [9]),
    "airfoil": ("tables/airfoil.dat", 5, []),
    "wine_red": ("tables/wine_red.csv", 11, []),
    "gas_turbine": ("tables/gas_turbine_2015.csv", 10, [9]),
    "zhengqi": ("tables/zhengqi_train.txt", 38, []),
    "landsat": ("tables/landsat_sat.trn", 36, []),
    "refinery": ("as-saved/refinery_325.xlsx", 11, [0, 1, 10]),
}


def real_table(name):
    """The inputs as a frame and the target as an array; landsat's target is classes."""
    import weighin

    path, target, unused = TABLES[name]
    frame = weighin.read_table(SHARED / path)
    y = frame.iloc[:, target].to_numpy(float)
    X = pd.DataFrame(frame.drop(columns=frame.columns[[target, *unused]]))
    return X, y.astype(int).astype(str) if name == "landsat" else y
