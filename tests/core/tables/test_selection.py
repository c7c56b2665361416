import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from wdro_viz.core.tables import label_classes, numeric_columns, parse_table, select_columns

TEXT = """a;b;same;drink;kind;none
1,5;10;0,1;thé;x;
2,5;oops;0,1;café;y;
3,5;30;0,1;café;z;
;40;0,1;thé;x;
5,5;50,5;0,1;;y;
6,5;80;0,1;thé;NA;
"""


@pytest.fixture
def frame():
    return parse_table(TEXT)


def test_a_few_stray_words_leave_a_column_usable(frame):
    assert numeric_columns(frame) == ["a", "b", "same"]


def test_incomplete_rows_are_left_out_and_counted(frame):
    chosen = select_columns(frame, ["b", "a"], "drink")
    assert chosen.X.tolist() == [[10, 1.5], [30, 3.5], [80, 6.5]]
    assert chosen.y.tolist() == [1, -1, 1]
    assert (chosen.task, chosen.class_names, chosen.rows_left_out) == ("classification", ("café", "thé"), 3)
    assert (chosen.means.tolist(), chosen.scales.tolist()) == ([0, 0], [1, 1])


def test_one_class_against_the_rest(frame):
    assert label_classes(frame, "kind") == ["x", "y", "z"]
    chosen = select_columns(frame, ["same"], "kind", positive="x")
    assert (chosen.y.tolist(), chosen.class_names) == ([1, -1, -1, 1, -1], ("not x", "x"))
    assert select_columns(frame, ["same"], "kind", positive="NA").y.tolist() == [-1] * 5 + [1]
    assert select_columns(frame, ["a"], "drink", positive="café").class_names == ("thé", "café")


def test_numeric_classes_sort_as_numbers():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "y": [10, 9, np.nan, 10]})
    assert select_columns(frame, ["x"], "y").class_names == ("9", "10")
    assert select_columns(frame, ["x"], "y", positive=9).y.tolist() == [-1, 1, -1]


def test_standardising_agrees_with_scikit_learn(frame):
    raw = select_columns(frame, ["a", "same"], "b")
    chosen = select_columns(frame, ["a", "same"], "b", task="regression", standardise=True)
    scaler = StandardScaler().fit(raw.X)
    assert raw.task == "regression"
    np.testing.assert_allclose(chosen.X, scaler.transform(raw.X), atol=1e-14)
    np.testing.assert_allclose([chosen.means, chosen.scales], [scaler.mean_, scaler.scale_])
    np.testing.assert_allclose([chosen.y.mean(), chosen.y.std()], [0, 1], atol=1e-14)
    np.testing.assert_allclose(chosen.y * chosen.label_scale + chosen.label_mean, raw.y)
    assert not chosen.X[:, 1].any()


@pytest.mark.parametrize("unit", [1e-300, 1, 5e307])
def test_standardising_works_in_any_unit(unit):
    chosen = select_columns(pd.DataFrame({"x": [unit, 3 * unit, np.inf]}), ["x"], standardise=True)
    np.testing.assert_allclose(chosen.X[:, 0], [-1, 1])
    assert (chosen.y, chosen.rows_left_out) == (None, 1)


def test_frames_from_elsewhere():
    frame = pd.DataFrame(
        {
            "flag": [True, False, True],
            "count": pd.array([1, None, 3], dtype="Int64"),
            "mixed": [1.5, "2", None],
            "day": pd.date_range("2024-01-01", periods=3),
            "group": pd.Categorical(["b", "a", "b"]),
        }
    )
    assert numeric_columns(frame) == ["flag", "count", "mixed"]
    assert numeric_columns(pd.concat([frame, frame])) == ["flag", "count", "mixed"]
    assert select_columns(frame, ["flag"], "group").y.tolist() == [1, -1, 1]


@pytest.mark.parametrize(
    ("features", "options", "message"),
    [
        (["drink"], {}, '"drink".*such as "thé"'),
        (["none"], {}, '"none" is empty'),
        (["c"], {}, 'no column "c"'),
        ([], {}, "No feature"),
        (["a", "a"], {}, "twice"),
        (["a"], {"label": "a"}, "twice"),
        (["a"], {"label": "same"}, 'only one class, "0.1"'),
        (["a"], {"label": "kind"}, "3 classes.*positive"),
        (["a"], {"label": "kind", "positive": "w"}, 'class "w"'),
        (["a"], {"label": "none"}, "No row is left"),
        (["a"], {"label": "drink", "task": "regression"}, "regression target"),
        (["a"], {"task": "regression"}, "needs a label"),
        (["a"], {"label": "b", "task": "ranking"}, "task must be"),
    ],
)
def test_refusals_name_the_cause(frame, features, options, message):
    with pytest.raises(ValueError, match=message):
        select_columns(frame, features, **options)


def test_a_mark_for_a_gap_does_not_turn_two_classes_into_a_quantity():
    frame = pd.DataFrame({"x": [1.5, 2.5, 0.5, 4.0], "y": ["0", "1", "?", "1"]})
    chosen = select_columns(frame, ["x"], "y")
    assert (chosen.task, chosen.y.tolist()) == ("classification", [-1, 1, 1])


@pytest.mark.parametrize(("stray", "classes"), [(1, ("0", "1")), (10, ("not other", "other"))])
def test_a_rare_word_among_two_numbers_is_a_gap_and_not_the_class_to_learn(stray, classes):
    frame = pd.DataFrame({"x": np.linspace(0.5, 9, 40 + stray), "y": ["0", "1"] * 20 + ["other"] * stray})
    chosen = select_columns(frame)
    assert (chosen.class_names, chosen.rows_left_out) == (classes, stray * (stray == 1))
    assert select_columns(frame, positive="other").class_names == ("not other", "other")
