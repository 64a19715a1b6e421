"""Seeded random tables in random layouts read back as they were, and damaged files never crash the reader."""

import csv
import io
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import scipy.io
from pandas.testing import assert_frame_equal

from weighin.errors import InputError
from weighin.tables.formats import text
from weighin.tables.roles import assign_roles

SEEDS = range(150)
NAMES = ["flow", "heat", "Pressure drop", "pH", "浓度", "产量", "débit", "age", "speed", "load", "y", "cost"]
PIECES = [
    *',;\t\n\r" .-%#/:0e|\0',
    "NA",
    "1,5",
    "inf",
    "1e999",
    "2024-13-45",
    "1/2/03",
    "Total",
    "温",
    "９",
    "\n\n",
]


def random_table(rng):
    rows, columns = int(rng.integers(14, 70)), {}
    for place, name in enumerate(rng.permutation(NAMES)[: rng.integers(2, 9)].tolist()):
        kind = rng.choice(["real", "whole", "label", "date"], p=[0.55, 0.2, 0.15, 0.1]) if place else "real"
        if kind == "real":
            values = (rng.normal(rng.choice([0, 5]), 1, rows) * 10.0 ** rng.integers(0, 4)).round(2)
            values[2:-1][rng.random(rows - 3) < rng.choice([0, 0.1])] = np.nan
        elif kind == "whole":
            values = rng.integers(0, rng.choice([3, 5000]), rows)
        elif kind == "label":
            values = pd.Categorical(rng.choice(["east", "north bank", "甲"], rows))
        else:
            values = pd.date_range("2023-01-20", periods=rows, unit="us")
        columns[name] = values
    return pd.DataFrame(columns)[rng.permutation(list(columns))]


def random_rows(frame, rng, spell):
    """The table laid out, and the frame that should be read from it."""
    width, turned = frame.shape[1], rng.random() < 0.1
    rows = [[spell(cell) for cell in row] for row in frame.astype(object).to_numpy()]
    if turned:
        return list(map(list, zip(frame.columns, *rows, strict=True))), frame
    header = [frame.columns.tolist()]
    style = rng.choice(["one", "none", "units", "two"], p=[0.4, 0.2, 0.2, 0.2])
    if style == "none":
        header, frame = [], frame.set_axis([f"x{at + 1}" for at in range(width)], axis=1)
    elif style == "units":
        header.append(rng.choice(["kg", "m/s", "(°C)", "%", "mg/L"], width).tolist())
    elif style == "two":
        header.insert(0, [f"tag {letter}" for letter in "abcdefgh"[:width]])
    if rng.random() < 0.3:
        rows.insert(rng.integers(3, len(rows)), [])
    above = [[], [["Plant report"]], [[], ["Plant report, week 3"], []], [["Operator:", "Li"], []]][
        rng.integers(4)
    ]
    below = [[], [["Source: log book"]], [[], ["Checked by Wu"], ["2 rows lost"]]][rng.integers(3)]
    margin = [None] * int(rng.choice([0, 0, 2]))
    return [margin + row for row in above + header + rows + below], frame


def as_text(frame, rng):
    separator, decimal = [",.", ";.", ";,", "\t.", "\t,", ",,"][rng.integers(6)]
    number, blank = (
        rng.choice(["{:.2f}", "{:,.2f}", " {:.2f} "]),
        rng.choice(["", "NA", "?", "/", "-", "#N/A"]),
    )
    day = rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y"])
    swap = str.maketrans(".,", ",." if decimal == "," else ".,")

    def spell(cell):
        if isinstance(cell, float):
            return blank if cell != cell else number.format(cell).translate(swap)
        return cell.strftime(day) if isinstance(cell, pd.Timestamp) else cell

    rows, expected = random_rows(frame, rng, spell)
    if rng.random() < 0.5:
        rows = [row + [None] * (max(map(len, rows)) - len(row)) for row in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=rng.choice(["\n", "\r\n", "\r"])).writerows(rows)
    return file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), expected


@pytest.mark.parametrize("seed", SEEDS)
def test_random_layouts_read_back(read, workbook, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    frame = random_table(rng)
    monkeypatch.setattr(text, "BULK_BYTES", rng.choice([0, 10**9]))
    if rng.random() < 0.25:
        rows, expected = random_rows(frame, rng, lambda cell: cell)
        content = workbook({"data": rows})
    else:
        content, expected = as_text(frame, rng)
    assert_frame_equal(read(content).frame, expected, check_exact=True)


def read_or_refuse(read, content, chance):
    choices = {"header_row": [0, 1, 3], "range": ["B2:D9", "A:B", "5:50"], "transpose": [True, False]}
    choices |= {"categorical": [(1,)], "numeric": [(2,)], "decimal": [",", "."]}
    options = {name: chance.choice(values) for name, values in choices.items() if chance.random() < 0.1}
    with suppress(InputError):
        table = read(content, **options)
        assert table.frame.shape == (len(table.row_numbers), len(table.reading.columns))
        assert table.frame.columns.is_unique
        dataset = assign_roles(table, targets=[chance.randint(1, table.frame.shape[1])])
        assert len(dataset.inputs) + len(dataset.unlabelled) == len(table.frame)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_text_gives_a_table_or_a_refusal(read, monkeypatch, seed):
    rng, chance = np.random.default_rng(seed), random.Random(seed)
    monkeypatch.setattr(text, "BULK_BYTES", chance.choice([0, 10**9]))
    frame = random_table(rng)
    content = chance.choice([frame.to_csv(), frame.to_string(), frame.T.to_csv(sep=";"), ""])
    for _ in range(chance.choice([1, 5, 50])):
        at = chance.randint(0, len(content))
        content = content[:at] + chance.choice(PIECES) + content[at + chance.choice([0, 0, 1, 40]) :]
    read_or_refuse(read, content, chance)
    cells = [
        [chance.choice([*PIECES[4:], "", "", "1", "2.5", "a"]) for _ in range(seed % 15)]
        for _ in range(seed % 13)
    ]
    read_or_refuse(read, "\n".join(map(",".join, cells)), chance)


@pytest.mark.parametrize("seed", SEEDS[:60])
def test_damaged_binary_files_give_a_table_or_a_refusal(read, workbook, seed):
    rng, chance, file = np.random.default_rng(seed), random.Random(seed), io.BytesIO()
    values = rng.random((20, 3))
    writers = [
        lambda: file.write(workbook({"data": values.tolist()})),
        lambda: scipy.io.savemat(file, {"X": values, "y": values[:, 0]}, do_compression=True),
        lambda: scipy.io.savemat(file, {"X": values[:2], "s": {"c": np.array(["a", "bc"], object)}}),
        lambda: np.save(file, values),
        lambda: np.savez_compressed(file, X=values),
        lambda: pd.DataFrame(values, columns=list("abc")).to_parquet(file),
    ]
    writers[seed % len(writers)]()
    content = bytearray(file.getvalue())
    for _ in range(chance.choice([0, 1, 10])):
        content[chance.randrange(len(content))] = chance.randrange(256)
    read_or_refuse(read, bytes(content[: chance.choice([None, chance.randrange(len(content))])]), chance)
