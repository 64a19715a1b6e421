import json
import pickle

import numpy as np
import pandas as pd
import pytest

import weighin
from weighin import InputError

COLUMNS = ["verdict", "effect", "effect_low", "effect_high", "share", "direction", "p_value", "group"]


@pytest.fixture(scope="module")
def frame():
    """y follows a, b and the line; z follows c; each kind has its own driver."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "c"], index=np.arange(200) * 3 + 7)
    frame["line"] = rng.choice(["north", "南"], 200)
    frame["y"] = 1000 + 3 * frame.a - frame.b + 2 * (frame.line == "north") + rng.normal(0, 0.2, 200)
    frame["z"] = 2 * frame.c + rng.normal(0, 0.2, 200)
    frame["kind"] = np.where(frame.a > 0.4, 7, np.where(frame.b > 0, 2, 1))
    frame.loc[frame.index[:2], ["y", "z"]] = np.nan
    return frame


@pytest.fixture(scope="module")
def both(frame):
    return weighin.analyze(frame, target=["y", "z"], drop="kind", jobs=1)


@pytest.fixture(scope="module")
def kinds(frame):
    return weighin.analyze(frame, target="kind", drop=["y", "z"], task="classes", jobs=1)


def test_the_table_has_the_agreed_columns_in_order_of_share(both):
    table = both["y"].table
    assert list(table.columns) == COLUMNS
    assert table.index[0] == "a" and table.index[-1] == "c" and table.share.is_monotonic_decreasing
    assert table.effect["a"] == pytest.approx(3, rel=0.15)
    assert table.direction["b"] < -0.9 and np.isnan(table.direction["line"])
    assert table.verdict["c"] == "no evidence"


def test_several_targets_pool_their_views(both, frame):
    assert list(both) == ["y", "z"]
    assert both.score == pytest.approx((both["y"].score + both["z"].score) / 2)
    assert both["z"].importance("garson").idxmax() == "c"
    pd.testing.assert_series_equal(
        both.importance("garson"), sum(both[t].importance("garson") for t in both) / 2
    )
    assert both.predict(frame)["z"].equals(both["z"].predict(frame))
    assert both.curve("a").loc["y"].equals(both["y"].curve("a"))
    with pytest.raises(InputError, match="yy"):
        both["yy"]


def test_changing_a_table_leaves_the_result_alone(both):
    table, effects = both["y"].table, both["y"].importance()
    table.iloc[:, 1] = effects.iloc[:] = -1.0
    assert both["y"].table.effect.min() == 0


def test_curves_and_control_are_in_the_users_units(both, frame):
    y = both["y"]
    curve = y.curve("A")
    assert np.polyfit(curve.index, curve["mean"], 1) == pytest.approx([3, 1001], abs=0.3)
    assert y.curve("line")["mean"].pipe(lambda mean: mean["north"] - mean["南"]) == pytest.approx(2, abs=0.2)
    control = y.control(tolerance=1.5)
    assert control.index[0] == "a" and control.spread_removed["a"] == pytest.approx(56, abs=7)
    assert control.high["a"] - control.low["a"] == pytest.approx(1, rel=0.15)
    assert (control.advice["a"], control.advice["c"]) == ("tighten", "relax")
    assert y.control(tolerance=1e-4).advice["c"] == "undecided"
    assert (y.interactions().strength < 0.2).all()


def test_held_out_rows_carry_their_numbers(both, frame):
    held = both["z"].held_out
    assert held.actual.to_numpy() == pytest.approx(frame.z.to_numpy()[held.index - 1])
    assert (held.actual - held.predicted).std() < 0.3


def test_classes_keep_their_labels(kinds, frame):
    assert kinds.classes == [1, 2, 7]
    assert (kinds.predict(frame) == frame.kind).mean() > 0.95
    assert kinds[7].table.index[0] == "a" and kinds[7].table.share["a"] > 80
    assert kinds[7].importance("miv_sd")["a"] > 0 > kinds["1"].importance("miv_sd")["b"]
    probabilities = kinds.predict_proba(frame)
    assert probabilities.sum(axis=1).to_numpy() == pytest.approx(1)
    assert kinds[7].predict(frame).equals(probabilities[7])
    assert (kinds.held_out.actual == kinds.held_out.predicted).mean() > 0.9
    assert kinds.curve("a").loc[7].equals(kinds[7].curve("a"))
    with pytest.raises(InputError, match="Choose from 1, 2, 7"):
        kinds[3]


def test_predictions_match_columns_by_name_and_keep_the_index(both, frame):
    predicted = both["y"].predict(frame[["line", "c", "b", "a"]].rename(columns={"a": " A"}))
    assert predicted.name == "y" and predicted.index.equals(frame.index)
    assert (predicted - frame.y).abs().max() < 1
    row = frame.iloc[5]
    for one in (frame[5:6], row, row.to_dict(), row.tolist()[:4]):
        assert both["y"].predict(one).tolist() == pytest.approx([predicted.iloc[5]], rel=1e-12)
    with pytest.raises(InputError, match=r"lacks 'b'.*'line'"):
        both.predict(frame[["a", "c"]])


def test_doubtful_rows_are_marked(both):
    rows = pd.DataFrame(
        {"a": [0, 9, 0, None], "b": [0, -9, 0, 0], "c": 0, "line": ["南", "南", "west", "南"]}
    )
    table = both.predict_table(rows)
    assert table.outside_range.tolist() == ["", "a; b", "", ""]
    assert table.unseen_category.tolist() == ["", "", "line", ""]
    assert table.missing_input.tolist() == ["", "", "", "a"]
    assert table.y[3] == pytest.approx(1001, abs=0.5)


def test_rows_with_no_target_are_predicted(both, frame):
    assert both.unlabelled.index.tolist() == [1, 2]
    assert both.unlabelled.y.to_numpy() == pytest.approx(both.predict(frame[:2]).y.to_numpy())


def test_unnamed_columns_do_not_shift_when_the_target_is_left_out():
    inputs = np.random.default_rng(0).normal(size=(60, 2))
    table = np.column_stack([5 * inputs[:, 0], inputs, np.ones(60)])
    result = weighin.analyze(table, target=1, jobs=1)
    expected = result.predict(table)
    assert np.corrcoef(expected, table[:, 0])[0, 1] > 0.99
    assert result.predict(table[:, 1:]).equals(expected) and result.predict(inputs).equals(expected)
    with pytest.raises(InputError, match="no names to match"):
        result.predict(inputs[:, :1])


@pytest.mark.parametrize("view", ["both", "kinds", "one class"])
def test_a_saved_run_gives_identical_answers(view, both, kinds, frame, tmp_path):
    result = {"both": both, "kinds": kinds, "one class": kinds[2]}[view]
    loaded = weighin.load(result.save(tmp_path / "run", report=False))
    assert loaded.table.equals(result.table) and loaded.score == result.score
    assert loaded.predict_table(frame).equals(result.predict_table(frame))
    assert loaded.importance("permutation").equals(result.importance("permutation"))
    assert repr(loaded) == repr(result)
    saved = json.loads((tmp_path / "run/result.json").read_bytes())
    assert list(saved)[:2] == ["table", "score"] and saved["table"][0]["input"] == result.table.index[0]
    assert pd.read_csv(tmp_path / "run/importance.csv", index_col=0).columns.tolist() == COLUMNS
    assert (tmp_path / "run/predictions.csv").exists() == (view == "both")


def test_a_result_draws_itself(both):
    assert both["y"].plot().axes
    assert "<table" in both._repr_html_()
    assert repr(pickle.loads(pickle.dumps(both))) == repr(both)
    assert "结论" in repr(both["y"].styled(lang="zh")) and "结论" not in repr(both["y"])


def test_a_recipe_leaves_the_table_and_takes_over_measures_and_predictions(both, frame):
    settings = {"repeats": 2, "sizes": (), "swarm.generations": 5}
    result = weighin.analyze(
        frame, target=["y", "z"], drop="kind", recipe="pso-garson", settings=settings, jobs=1
    )
    assert both.recipe is None and result.table.equals(both.table)
    y = result["y"]
    assert y.recipe.settings["repeats"] == len(y.recipe.networks) == 2 and y.recipe.score > 0.9
    assert y.importance("garson").to_dict() == pytest.approx(y.recipe.table["garson"].to_dict())
    assert not y.predict(frame).equals(both["y"].predict(frame))
    assert (y.predict(frame) - frame.y).abs().mean() < 0.5


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"target": None}, "The columns are"),
        ({"y": np.zeros(200)}, "not both"),
        ({"seed": -1}, "seed"),
        ({"order": "random"}, "Unknown order"),
        ({"lang": "fr"}, "Unknown language"),
        ({"tolerance": 0}, "positive"),
        ({"tolerance": {"w": 1}}, "'w'"),
        ({"settings": {"hidden": 3}}, "name one"),
        ({"recipe": "miv", "settings": {"hiden": 3}}, "Did you mean hidden"),
    ],
)
def test_bad_options_are_refused_before_training(frame, keywords, message):
    with pytest.raises(InputError, match=message):
        weighin.analyze(frame, **{"target": "y", **keywords}, progress=lambda *_: pytest.fail("it trained"))
