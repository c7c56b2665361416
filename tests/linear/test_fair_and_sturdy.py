"""Fits that must not be thrown by an outlier, by solver noise or by the order of columns, and a fair ϱ = 0."""

import math

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

import wdro_viz as wv
from wdro_viz.core.linear import search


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
