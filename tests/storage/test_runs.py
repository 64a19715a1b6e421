"""The fixture runs of each format, opened whole and after seeded damage."""

import json
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest

import weighin
from weighin.storage.folders import digest
from weighin.storage.runs import FORMAT

FIXTURES = Path(__file__).parent / "runs"
RUNS = sorted(index.parent for index in FIXTURES.glob("*/*/result.json"))
ODD_VALUES = [None, True, -1, 10**400, 0.5, "", "x", [], [[]], {}, {"$record": "Scale"}, {"$array": "run"}]
ODD_VALUES += [{"$same": "run"}, {"$float": "nan"}, {"$pairs": [[[], 1]]}, {"$record": []}]


def test_todays_format_has_fixtures():
    assert any(run.parent.name == f"format-{FORMAT}" for run in RUNS)


@pytest.mark.parametrize("folder", RUNS, ids=lambda run: f"{run.parent.name}/{run.name}")
def test_a_run_of_each_format_opens_and_predicts_as_it_did(folder):
    expected = json.loads((folder.parent / "expected.json").read_text())
    run = weighin.load(folder)
    predicted = pd.DataFrame(run.predict(pd.DataFrame(expected["rows"])))
    pd.testing.assert_frame_equal(predicted, pd.DataFrame(expected["predictions"][folder.name]), rtol=1e-9)
    assert run.score == pytest.approx(json.loads((folder / "result.json").read_bytes())["score"])
    assert ("B1" if folder.name == "bands" else "温度") in repr(run)


def damage_bytes(content, rng):
    at = rng.randrange(len(content) if rng.random() < 0.7 else 200)
    noise = rng.randbytes(rng.choice([1, 1, 8]))
    return rng.choice([content[:at], content[:at] + noise + content[at + len(noise) :], content[at:]])


def damage_tree(content, rng):
    tree = node = json.loads(content)
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key]) or rng.random() < 0.15:
            break
        node = node[key]
    if rng.random() < 0.25:
        del node[key]
    else:
        node[key] = rng.choice(ODD_VALUES)
    return json.dumps(tree).encode()


@pytest.mark.parametrize("resealed", [False, True])
def test_a_damaged_run_opens_or_is_refused(tmp_path, resealed):
    """Resealing mends the checksums, so that the damage reaches the parsers."""
    folder = shutil.copytree(FIXTURES / f"format-{FORMAT}/recipe", tmp_path / "run")
    whole = {path: path.read_bytes() for path in sorted(folder.iterdir())}
    table, rng, refused = weighin.load(folder).table, random.Random(resealed), 0
    for _ in range(150):
        path = rng.choice([path for path in whole if not resealed or path.name != "result.json"])
        damage = damage_tree if path.suffix == ".json" and rng.random() < 0.8 else damage_bytes
        path.write_bytes(damage(whole[path], rng))
        if resealed:
            index = json.loads(whole[folder / "result.json"])
            index["weighin"]["files"][path.name] = digest(path)
            (folder / "result.json").write_text(json.dumps(index))
        try:
            run = weighin.load(folder)
            assert resealed or run.table.equals(table)
        except weighin.InputError:
            refused += 1
        path.write_bytes(whole[path])
    assert 50 < refused < 150
