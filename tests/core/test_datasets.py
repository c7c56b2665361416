import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import wdro_viz as wv
from wdro_viz.core import datasets

SYNTHETIC = [key for key, preset in datasets.PRESETS.items() if not preset.credit]
REAL_ROWS = {"iris": 100, "iris-all": 100, "tips": 244, "gapminder": 142}


@pytest.mark.parametrize("name", SYNTHETIC)
def test_growing_n_keeps_the_earlier_rows_and_the_test_rows(name):
    small, large = datasets.load(name, 8, seed=3), datasets.load(name, 40, seed=3)
    assert small.X.shape == (8, len(small.feature_names))
    assert np.array_equal(small.X, large.X[:8]) and np.array_equal(small.y, large.y[:8])
    assert np.array_equal(small.X_test, large.X_test)
    assert not np.isin(small.X, small.X_test).any()
    assert not np.array_equal(small.X, datasets.load(name, 8, seed=4).X)


@pytest.mark.parametrize("name", REAL_ROWS)
def test_real_data_is_whole_standardised_and_credited(name):
    data = datasets.load(name)
    X = np.vstack([data.X, data.X_test])
    assert X.shape == (REAL_ROWS[name], len(data.feature_names))
    assert X.mean(axis=0) == pytest.approx(0, abs=1e-12) and X.std(axis=0) == pytest.approx(1)
    assert data.y_test.size == int(0.3 * len(X))
    assert datasets.PRESETS[name].credit


def test_iris_agrees_with_scikit_learn():
    data, reference = datasets.load("iris"), load_iris()
    X, y = np.vstack([data.X, data.X_test]), np.concatenate([data.y, data.y_test])
    petals = reference.data[50:, 2:]
    petals = (petals - petals.mean(axis=0)) / petals.std(axis=0)
    assert np.sort(X[y > 0], axis=0) == pytest.approx(np.sort(petals[50:], axis=0))


def test_real_data_loads_neither_plotly_nor_pandas():
    code = (
        "import sys; from wdro_viz.core import datasets; datasets.load('tips');"
        "print({'plotly', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_split_uses_each_row_once_and_keeps_a_lone_class_for_training():
    frame = pd.DataFrame({"x": np.arange(21.0), "y": ["a"] * 20 + ["b"]})
    data = datasets.split(wv.select_columns(frame, ["x"], "y"), seed=1)
    assert sorted([*data.X[:, 0], *data.X_test[:, 0]]) == list(range(21))
    assert data.y_test.tolist() == [-1] * 6 and data.held_out


def test_too_few_rows_to_hold_out_is_flagged():
    frame = pd.DataFrame({"x": [1.0, 2, 3], "y": ["a", "b", "b"]})
    data = datasets.split(wv.select_columns(frame, ["x"], "y"))
    assert not data.held_out and data.y.size == data.y_test.size == 3


@pytest.mark.parametrize(
    ("arguments", "cause"), [(("clouds",), "Choose one of"), (("rare", 1), "n "), (("iris", 20, -1), "seed")]
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        datasets.load(*arguments)


def test_a_split_needs_a_label():
    with pytest.raises(ValueError, match="no label"):
        datasets.split(wv.select_columns(pd.DataFrame({"x": [1.0, 2]}), ["x"]))
