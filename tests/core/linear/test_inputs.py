"""The forms that data may take, and the messages for those it may not."""

import math

import numpy as np
import pandas as pd
import pytest

from tests.oracles.fits import make_data
from wdro_viz.core.linear import SUPPORTED, attack, fit

X, Y = make_data("hinge", 30, 2)


@pytest.mark.parametrize("labels", [("cat", "dog"), (0, 1), (False, True), (2.5, 7.0)])
@pytest.mark.parametrize("wrap", [list, pd.Series, pd.DataFrame, pd.Categorical, lambda y: y[:, None]])
def test_any_two_labels_in_any_container(labels, wrap):
    y = np.where(Y > 0, labels[1], labels[0])
    model, plain = fit(pd.DataFrame(X), wrap(y), label_cost=0.3), fit(X, Y, label_cost=0.3)
    assert model.risk == pytest.approx(plain.risk)
    assert model.predict(X).tolist() == [labels[int(sign > 0)] for sign in plain.predict(X)]
    assert set(model.target_labels) == set(labels)


def test_flat_features_and_a_column_of_responses():
    model = fit([0, 1, 2], [[1], [3], [5]], "squared", 0)
    assert model.predict([3, 4]) == pytest.approx([7, 9])
    assert fit(X, Y).predict(X[0]).shape == (1,)


@pytest.mark.parametrize("loss", ["absolute", "squared"])
@pytest.mark.parametrize("radius", [0, 0.1])
def test_one_row_is_fitted_exactly(loss, radius):
    model = fit([[1, 2]], [5], loss, radius, 2)
    assert model.converged
    assert (model.risk, model.intercept) == pytest.approx((0, 5), abs=1e-9)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"y": np.ones(30)}, "only one class"),
        ({"y": np.arange(30)}, "30 classes"),
        ({"y": Y[:-1]}, "30 rows but y has 29"),
        ({"y": []}, "y has 0"),
        ({"y": np.c_[Y, Y]}, "one flat list"),
        ({"y": [None, *Y[1:]]}, "missing"),
        ({"y": [math.nan, *Y[1:]]}, "missing"),
        ({"y": pd.array([None, *"ab" * 14, "a"], dtype="string")}, "missing"),
        ({"y": np.array([1, "a"] * 15, dtype=object)}, "mixes"),
        ({"y": ["a", "b"] * 15, "loss": "squared"}, "real numbers"),
        ({"X": X * math.nan}, "NaN"),
        ({"X": X[:, :, None]}, "shape"),
        ({"X": X * 1e200}, "other units"),
        ({"X": np.ones((30, 1001))}, "limits"),
        ({"X": np.c_[X, X], "loss": "0-1"}, "one or two dimensions"),
        ({"loss": "welsch"}, "hinge, logistic"),
        ({"loss": abs}, "no loss"),
        ({"radius": -1}, "negative"),
        ({"order": 1.5}, "1, 2, inf"),
        ({"norm": 3}, "1, 2, inf"),
        ({"label_cost": 0}, "positive"),
        ({"label_cost": 1, "order": 2}, "only at order 1"),
        ({"label_cost": 1, "loss": "squared"}, "no order"),
        ({"ramp_width": 0}, "positive"),
    ],
)
def test_bad_input_names_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        fit(**{"X": X, "y": Y} | changes)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"coef": [1, 2, 3]}, "model has 3"),
        ({"intercept": [1, 2]}, "one number"),
        ({"classes": (0, 1)}, "every label"),
    ],
)
def test_a_bad_model_names_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        attack(X, Y, **{"coef": [1, 2]} | changes)


@pytest.mark.parametrize("loss", SUPPORTED)
def test_progress_rises_to_one_and_can_abandon_the_work(loss):
    seen = []
    fit(X, Y, loss, 0.05, progress=seen.append)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)

    def abandon(_fraction):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        fit(X, Y, loss, 0.05, progress=abandon)
