"""Each refusal comes from a process with too little memory and time to have read the table."""

import io
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from weighin.errors import InputError
from weighin.tables import limits
from weighin.tables.load import load_table
from weighin.tables.roles import assign_roles

CAPPED = """
import resource, sys
import chardet, matio, numpy, pyarrow.parquet
from weighin.errors import InputError
from weighin.tables.load import load_table
from weighin.tables.roles import assign_roles

used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for source in sys.argv[1:]:
    try:
        table = load_table(numpy.broadcast_to(0.5, (5_000_000, 100)) if source == "array" else source)
        assign_roles(table, targets=["y"])
        print("read")
    except InputError as error:
        print(error)
"""


def sparse_file(path, size, start=b""):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)


def far_ods_cell(path):
    row = '<table:table-row table:number-rows-repeated="1000000">{}</table:table-row>'
    cell = '<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("META-INF/manifest.xml", "")
        archive.writestr("content.xml", f"<table:table>{row.format(cell)}</table:table>")


def large_when_unpacked(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.getinfo("xl/workbook.xml").file_size = limits.MAX_UNPACKED_BYTES + 1


def large_array(path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 300)}
    )
    sparse_file(path, header.tell() + 8 * 300 * 10**6, header.getvalue())


def large_matlab(path):
    import h5py

    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("X", (400, 10**6), float, chunks=True).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def many_labels(path, header):
    """As indicators, these would take 1.6 GB."""
    path.write_text(header + "".join(f"\nsite {at % 1001},{at % 977 / 7}" for at in range(200_000)))


CASES = {
    "file size": (lambda path: sparse_file(path, limits.MAX_FILE_BYTES + 1), "limit of 4 GB"),
    "rows": (lambda path: path.write_bytes(b"1,2\n" * (limits.MAX_ROWS + 2000)), "over 10,000,000 lines"),
    "columns": (lambda path: path.write_text(("1.5," * 30_000 + "2\n") * 12), "limit is 20,000"),
    "one line": (lambda path: sparse_file(path, 2**30, b"1,2"), "limit of 64 MB"),
    "far cell": (far_cell, "limit is 30,000,000"),
    "far ods cell": (far_ods_cell, "limit is 30,000,000"),
    "unpacked": (large_when_unpacked, "limit of 2 GB"),
    "cells": (large_array, "limit is 200,000,000"),
    "matlab": (large_matlab, "limit of 2 GB"),
    "categories": (lambda path: many_labels(path, "site,y"), "1,001 categories; the limit is 1,000"),
    "classes": (lambda path: many_labels(path, "y,x"), "limit is 200 classes"),
    "parquet": (
        lambda path: pd.DataFrame({"a": np.zeros(limits.MAX_ROWS + 1, bool)}).to_parquet(path),
        "limit is 10,000,000",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_refusals_come_before_the_memory_is_spent(tmp_path):
    for name, (write, _) in CASES.items():
        write(tmp_path / name)
    command = [sys.executable, "-c", CAPPED, *CASES, "array"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    expected = [message for _, message in CASES.values()] + ["limit is 200,000,000"]
    for message, line in zip(expected, run.stdout.splitlines(), strict=True):
        assert message in line


def test_formatting_far_from_the_table_is_no_reason_to_refuse(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["a", 1, 2])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert load_table(tmp_path / "a.xlsx").frame.shape == (2, 1)


def test_categories_and_classes():
    table = load_table({"many": [f"c{at % 1001}" for at in range(5000)], "y": np.arange(5000.0)})
    with pytest.raises(InputError, match="1,001 categories; the limit is 1,000"):
        assign_roles(table, targets=["y"])
    with pytest.raises(InputError, match="limit is 200 classes"):
        assign_roles(table, targets=["many"])
