"""Fits that must not be thrown by an outlier, by solver noise or by the order of columns, and a fair ϱ = 0."""

import math

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import wdro_viz as wv
from tests.oracles.fits import make_data
from wdro_viz.core.linear import search

ANGLES = np.linspace(0, 2 * np.pi, 20_001)
DIRECTIONS = np.array([np.cos(ANGLES), np.sin(ANGLES)])


def noisy_diagonal(n=500):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 2))
    return X, np.sign(X.sum(axis=1) + 0.3 * rng.normal(size=n))


@pytest.mark.parametrize("loss", ["zero-one", "ramp"])
@pytest.mark.parametrize("stray", [99999, -1e9])
@pytest.mark.parametrize("cell", [(3, 0), (7, 1), (9, slice(None))])
def test_one_wild_cell_costs_the_search_one_row_at_most(loss, stray, cell):
    X, y = noisy_diagonal()
    clean = wv.fit(X, y, loss, 0.003)
    X[cell] = stray
    model = wv.fit(X, y, loss, 0.003)
    assert model.risk <= wv.attack(X, y, clean.coef, clean.intercept, loss, 0.003).risk + 1e-3
    assert model.converged and model.gap <= 0.01


def test_a_search_that_runs_out_of_work_says_so(monkeypatch):
    monkeypatch.setattr(search, "_WORK", 100)
    model = wv.fit(*noisy_diagonal(), "ramp", 0.1, 2)
    assert model.gap > 0.01 and not model.converged
    assert "did not converge" in model.status


@pytest.mark.parametrize("loss", ["hinge", "logistic", "zero-one"])
@pytest.mark.parametrize("norm", [1, 2, math.inf])
def test_plain_erm_on_separable_data_has_the_widest_margin(loss, norm):
    data, dual = wv.datasets.load("fragile"), {1: math.inf, 2: 2, math.inf: 1}[norm]
    w, b = cp.Variable(2), cp.Variable()
    steepness = cp.Problem(cp.Minimize(cp.norm(w, dual)), [cp.multiply(data.y, data.X @ w + b) >= 1]).solve()
    model = wv.fit(data.X, data.y, loss, 0, norm=norm)
    margin = (data.y * model.decision_function(data.X)).min() / np.linalg.norm(model.coef, dual)
    assert margin == pytest.approx(1 / steepness, rel=2e-3)


@pytest.mark.parametrize("loss", ["squared", "absolute"])
def test_plain_regression_with_more_features_than_rows_has_the_least_norm(loss):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(6, 15)) * rng.uniform(0.2, 5, 15), rng.normal(size=6)
    least = np.linalg.pinv(X - X.mean(axis=0)) @ (y - y.mean())
    assert wv.fit(X, y, loss, 0).coef == pytest.approx(least, abs=1e-4)


@pytest.mark.parametrize("name", ["rare", "fragile", "iris-all", "gapminder"])
@pytest.mark.parametrize("order", [1, 2, math.inf])
@pytest.mark.parametrize("norm", [1, 2, math.inf])
def test_no_weight_is_solver_noise(name, order, norm):
    data = wv.datasets.load(name)
    for loss in ("hinge", "logistic") if data.class_names else ("absolute", "squared"):
        weights = np.abs(wv.coefficient_path(data.X, data.y, [0.05, 0.1, 0.5, 2], loss, order, norm).coefs)
        assert not ((weights > 0) & (weights < 1e-4)).any()


def test_a_frame_is_matched_by_its_column_names():
    X, y = noisy_diagonal(100)
    frame = pd.DataFrame(X * [1, -5], columns=["a", "b"])
    model = wv.fit(frame, y)
    labels = model.predict(frame.to_numpy())
    assert (model.predict(frame[["b", "a"]]) == labels).all()
    assert model.predict(frame.iloc[0][["b", "a"]]) == labels[0]
    with pytest.raises(ValueError, match="fitted on a, b"):
        model.predict(frame.rename(columns={"b": "c"}))


@pytest.mark.parametrize(("label", "risk"), [(1, 0), (True, 0), (0, 3), (-1, 3), (False, 3)])
def test_rows_of_one_class_can_be_attacked(label, risk):
    assert wv.attack([2, 2], [label] * 2, [1], radius=0).risk == risk


def test_a_lone_word_needs_its_side():
    with pytest.raises(ValueError, match="classes="):
        wv.attack([2, 2], ["cat"] * 2, [1])


@pytest.mark.parametrize("loss", ["hinge", "logistic", "zero-one"])
@pytest.mark.parametrize(("n", "seed"), [(20, 1), (50, 4), (200, 5)])
def test_plain_erm_on_a_fragile_feature_matches_a_sweep_for_the_widest_margin(loss, n, seed):
    data = wv.datasets.load("fragile", n=n, seed=seed)
    along = data.X @ DIRECTIONS
    widest = (along[data.y > 0].min(axis=0) - along[data.y < 0].max(axis=0)).max() / 2
    model = wv.fit(data.X, data.y, loss, 0)
    margin = (data.y * model.decision_function(data.X)).min() / np.linalg.norm(model.coef)
    assert margin == pytest.approx(widest, rel=2e-3) and (model.risk == 0 or loss == "logistic")


@pytest.mark.parametrize("seed", range(20))
def test_tied_and_collinear_points_do_not_stop_the_search_converging(seed):
    data = wv.datasets.load("iris", seed=seed)
    model = wv.fit(data.X, data.y, "zero-one", 0)
    along = (data.X @ DIRECTIONS[:, 1::7]).T
    ranks = along.argsort(axis=1)
    mistakes = (data.y < 0).sum() + data.y[ranks].cumsum(axis=1)[:, :-1]
    least = mistakes[np.diff(np.sort(along), axis=1) > 1e-9].min() / data.y.size
    assert model.converged and model.risk <= least + 1e-12


def test_an_outlier_in_a_column_of_flags_does_not_widen_the_ramp():
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    y, X = np.sign(x + 0.3 * rng.normal(size=500)), np.column_stack([x, rng.random(500) < 0.15])
    clean = wv.fit(X, y, "ramp", 0.003).risk
    X[0, 1] = 99_999
    assert wv.fit(X, y, "ramp", 0.003).risk == pytest.approx(clean, abs=0.005)


def test_named_weights_and_rows_go_by_their_names():
    X, y = pd.DataFrame({"a": [-2.0, -1, 1, 2], "b": [1.0, -1, 1, -1]}), [0, 0, 1, 1]
    weights = pd.Series({"b": 0.0, "a": 1.0})
    assert wv.attack(X, y, weights, radius=0.1).risk == pytest.approx(0.1)
    assert wv.attack_curve(X, y, weights, 0, [0]) == [0]
    with pytest.raises(ValueError, match="fitted on a, b"):
        wv.fit(X, y).predict(pd.Series({"b": 1.0, "c": 2.0}))


@pytest.mark.parametrize("loss", ["absolute", "huber", "pinball"])
@pytest.mark.parametrize(("radius", "order"), [(0, 1), (0.01, 1), (0.01, 2), (0.05, math.inf)])
@pytest.mark.parametrize("sentinel", [999_999_999, -1e12])
def test_the_size_of_an_outlier_in_y_does_not_move_a_lipschitz_fit(loss, radius, order, sentinel):
    X, y = make_data(loss, 60, 2)
    near, far = (
        wv.fit(X, np.append(value, y[1:]), loss, radius, order)
        for value in (math.copysign(50, sentinel), sentinel)
    )
    assert far.converged and far.coef == pytest.approx(near.coef, abs=2e-3)


def test_a_far_row_that_lies_on_the_line_is_still_fitted():
    x = np.append(np.linspace(-1, 1, 30), 1e6)
    assert wv.fit(x, 2 * x, "absolute", 0.01).coef == pytest.approx([2])


def test_an_outlier_does_not_make_other_rows_tie_with_the_pinballs_kink():
    found = wv.attack(range(5), [-1, -1, -1, -1, 1e8], [0.001], 0, "pinball", 1000)
    assert found.moved.tolist() == [False] * 4 + [True]


def test_a_fit_that_the_radius_has_flattened_says_so():
    assert "constant" in wv.fit(*make_data("squared", 30, 2), "squared", 50).status
