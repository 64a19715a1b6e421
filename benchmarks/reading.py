"""Time and memory to read a clean CSV, beside `pandas.read_csv`; and the time that tables in memory take.

Each reading runs in a process of its own. Memory is the rise in that process's peak during the call.
"""

import argparse
import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from weighin.tables.load import load_table, table_from_arrays
from weighin.tables.roles import assign_roles

READERS = {
    "pandas.read_csv": pd.read_csv,
    "weighin": load_table,
    "weighin, with roles": lambda path: assign_roles(load_table(path), targets=["c10"]),
}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def write_csv(path: Path, rows: int) -> None:
    values = np.random.default_rng(0).normal(size=(rows, 20))
    np.savetxt(path, values, "%.6f", ",", header=",".join(f"c{at + 1}" for at in range(20)), comments="")


def measure(reader: str, path: Path) -> tuple[float, float]:
    before, start = peak_megabytes(), time.process_time()
    READERS[reader](path)
    return time.process_time() - start, peak_megabytes() - before


def compare_readers(rows: int, repeats: int) -> None:
    fresh = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        path = Path(folder) / "clean.csv"
        fresh.apply(write_csv, (path, rows))
        runs = [[fresh.apply(measure, (reader, path)) for reader in READERS] for _ in range(repeats)]
    medians = np.median(runs, axis=0)
    print(f"| {rows:,} x 20 CSV | CPU s | memory MB | time ratio | memory ratio |\n|---|---|---|---|---|")
    for reader, (seconds, memory), ratios in zip(READERS, medians, medians / medians[0], strict=True):
        print(f"| {reader} | {seconds:.2f} | {memory:.0f} | {ratios[0]:.2f} | {ratios[1]:.2f} |")


def time_arrays() -> None:
    print("\n| array to roles | CPU ms |\n|---|---|")
    for shape in [(200, 5), (60, 2_000), (1_000_000, 20)]:
        values = np.random.default_rng(0).normal(size=shape)
        times = []
        for _ in range(5):
            start = time.process_time()
            table, targets = table_from_arrays(values, values[:, 0] + 1)
            assign_roles(table, targets=targets)
            times.append(time.process_time() - start)
        print(f"| {shape[0]:,} x {shape[1]:,} | {1000 * statistics.median(times):.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    compare_readers(arguments.rows, arguments.repeats)
    time_arrays()
