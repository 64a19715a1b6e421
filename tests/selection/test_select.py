import numpy as np
import pandas as pd
import pytest

import weighin
from weighin import InputError


def table(rows=120, inputs=6, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, inputs)), columns=[f"x{at + 1}" for at in range(inputs)])
    return frame, rng.normal(size=rows)


def select(*arguments, **keywords):
    return weighin.select(*arguments, jobs=1, **keywords)


@pytest.fixture(scope="module")
def plant():
    frame, noise = table()
    frame["twin"] = frame.x1 + 0.02 * frame.pop("x6")
    frame["产线"] = np.random.default_rng(1).choice(["A", "B", "C"], len(frame))
    frame["y"] = 1000 + 2 * frame.x1 + 1.5 * frame.x2**2 + 3 * (frame["产线"] == "B") + 0.3 * noise
    frame.loc[:1, "y"] = np.nan
    return frame, select(frame, target="y")


def test_the_default_keeps_what_is_needed_and_one_of_two_twins(plant):
    frame, found = plant
    twin = next(name for name in found.inputs if name in ("x1", "twin"))
    assert set(found.inputs) == {twin, "x2", "产线"}
    assert found.table.loc[twin, "stand_ins"] == list({"x1", "twin"} - {twin})
    assert found.table.loc["x2", ["frequency", "stand_ins"]].tolist() == [1, []]
    assert found.score > 0.9 > found.path.loc[2, "score"] > 0 > found.path.loc[0, "score"]
    assert (found.predict(frame[found.inputs]) - frame.y).abs().mean() < 0.4
    assert list(found.unlabelled.index) == [1, 2]


def test_a_saved_selection_predicts_the_same_and_marks_doubtful_rows(plant, tmp_path):
    frame, found = plant
    loaded = weighin.load(found.save(tmp_path / "run", lang="zh"))
    assert loaded.predict(frame).equals(found.predict(frame))
    assert loaded.headline() == found.headline()
    assert "产线" in (tmp_path / "run/selection.csv").read_text("utf-8")
    assert {path.stem for path in (tmp_path / "run/figures").iterdir()} == {"path", "frequency", "fit"}
    marked = loaded.predict_table(frame[:2].assign(x2=[0, 99], x3=99, 产线=["new", "A"]))
    assert marked.outside_range.tolist() == ["", "x2"]
    assert marked.unseen_category.tolist() == ["产线", ""]
    with pytest.raises(InputError, match="x2"):
        loaded.predict(frame.drop(columns="x2"))


def test_forced_inputs_stay_and_count_and_jobs_change_nothing():
    frame, noise = table(60)
    y = frame.x1 + 0.5 * frame.x2 + 0.1 * noise
    found, again = (weighin.select(frame, y, keep=2, force="x5", jobs=jobs) for jobs in (1, 2))
    assert found.inputs == ["x1", "x5"]
    assert all("x5" in inputs for inputs in found.path["inputs"][1:])
    assert found.headline() == again.headline()


@pytest.mark.parametrize("measure", ["effect", "garson", "miv_sd"])
def test_the_top_of_a_measure_goes_by_size_not_sign(measure):
    frame, noise = table(80)
    found = select(frame, frame.x2 - 2 * frame.x4 + 0.1 * noise, keep=2, by=measure)
    assert found.inputs == ["x2", "x4"]
    assert measure in repr(found)


def test_inputs_that_act_only_together_or_in_waves_are_found():
    frame, noise = table(300, 8)
    assert select(frame, frame.x3 * frame.x7 + 0.1 * noise, keep=2).inputs == ["x3", "x7"]
    assert select(frame, np.cos(4 * frame.x2) + 0.2 * frame.x5 + 0.1 * noise, keep=1).inputs == ["x2"]


def test_the_path_runs_from_small_sets_to_large_whatever_is_kept():
    X = np.random.default_rng(0).normal(size=(60, 6))
    chosen = weighin.select(X, X[:, :3].sum(axis=1), keep=3)
    assert list(chosen.path.index) == [0, 1, 2, 3, 4, 5]
    assert chosen.plot("path").axes[0].get_xlim()[0] < 1


def test_noise_gives_no_inputs_and_no_score():
    frame, noise = table(60, 100)
    nothing, three = select(frame, noise), select(frame, noise, keep=3)
    assert nothing.inputs == []
    assert nothing.predict(frame).to_numpy() == pytest.approx(noise.mean())
    assert max(nothing.score, three.score) < 0
    assert "Nothing was chosen" in repr(nothing)
    assert "Do not rely" in repr(three)


def test_classes_keep_their_labels_and_several_numbers_share_a_set():
    frame, noise = table(90, 4)
    frame["grade"] = np.where(frame.x3 > 0, "好", "差")
    found = select(frame, target="grade", keep=1)
    assert found.inputs == ["x3"]
    assert (found.predict(frame) == frame.grade).mean() > 0.95
    frame = frame.assign(a=frame.x1 + 0.1 * noise, b=500 * frame.x4)
    both = select(frame, target=["a", "b"], drop="grade", keep=2)
    assert both.inputs == ["x1", "x4"]
    assert (both.predict(frame).b - frame.b).abs().mean() < 20
    with pytest.raises(InputError, match="alone"):
        select(frame, target=["a", "grade"])


def test_a_category_is_kept_for_its_use_and_not_for_its_many_levels():
    frame, noise = table(150, 3)
    rng = np.random.default_rng(2)
    frame["site"], frame["shift"] = rng.choice(list("ABC"), 150), rng.choice(list("abcdefghijkl"), 150)
    assert select(frame, frame.x1 + 0.3 * frame.x2 + 0.5 * noise, keep=2).inputs == ["x1", "x2"]
    kind = np.where(frame.x1 + 0.6 * (frame.site == "A") > 0, "high", "low")
    assert select(frame, kind, keep=2).inputs == ["x1", "site"]


def test_exact_copies_gaps_and_a_leak_do_no_harm():
    frame, noise = table(40, 2)
    frame = frame.assign(copy=frame.x1, total=frame.x1 + frame.x2, y=3 * frame.x1 + 0.01 * noise)
    frame.loc[:3, "x2"] = np.nan
    found = select(frame, target="y", keep=4)
    assert found.score > 0.95
    assert "all but equals the target" in " ".join(repr(found).split())


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"keep": 0}, "whole number"),
        ({"keep": 2.5}, "whole number"),
        ({"keep": 7}, "only 6"),
        ({"keep": 1, "force": ["x1", "x2"]}, "too few"),
        ({"force": "x1", "drop": "x1"}, "cannot be forced"),
        ({"by": "magic"}, "Unknown measure"),
    ],
)
def test_bad_requests_are_refused_by_name(keywords, message):
    with pytest.raises(InputError, match=message):
        select(*table(20), **keywords)
