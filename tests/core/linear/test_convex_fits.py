"""Every convex combination beside CVXPY with Clarabel, on ordinary and awkward data."""

import math

import numpy as np
import pytest
from scipy.special import expit, logit

import wdro_viz as wv
from tests.oracles.fits import LOSSES, cvxpy_fit, make_data
from wdro_viz.core.linear import NORMS, SUPPORTED, attack, fit

INF = math.inf
PROBLEMS = [
    (loss, order, label_cost)
    for loss, support in SUPPORTED.items()
    for order in support.orders
    for label_cost in ((INF, 0.7) if order in support.label_cost_orders else (INF,))
    if loss in LOSSES and (loss, order) != ("squared", 1)
]
every_problem = pytest.mark.parametrize(("loss", "order", "label_cost"), PROBLEMS)
every_norm = pytest.mark.parametrize("norm", NORMS)


def awkward(name, loss):
    """X, y and a radius."""
    X, y = make_data(loss, 40, 3, seed=len(name))
    return {
        "ordinary": (X, y, 0.1),
        "plain": (X, y, 0.0),
        "tiny radius": (X, y, 1e-7),
        "huge radius": (X, y, 30.0),
        "one feature": (X[:, :1], y, 0.05),
        "uneven columns": (X * [1e-3, 1, 1e3], y, 0.01),
        "redundant columns": (np.column_stack([X, X[:, 0], np.full(40, 0.1), X[:, 1] - X[:, 2]]), y, 0.05),
        "ties": (X.round(), y.round(), 0.25),
        "noiseless": (*make_data(loss, 30, 2, noise=0), 0.01),
        "wide": (*make_data(loss, 8, 15), 0.1),
    }[name]


def tangents(model, y):
    """Slopes of the logistic loss at the worst-case targets, where tangents make CVXPY's bound exact."""
    slopes = expit(-y[model.indices] * model.decision_function(model.targets))
    rows = np.arange(y.size)
    ends = slopes[[np.searchsorted(model.indices, rows), np.searchsorted(model.indices, rows, "right") - 1]]
    near = expit(logit(ends[0]) + np.array([[-1e-2], [1e-2]]))
    return np.vstack([ends, near, 1 - ends[0]])


@every_problem
@every_norm
@pytest.mark.parametrize(
    "name",
    [
        "ordinary",
        "plain",
        "tiny radius",
        "huge radius",
        "one feature",
        "uneven columns",
        "redundant columns",
        "ties",
        "noiseless",
        "wide",
    ],
)
def test_agrees_with_cvxpy(name, loss, order, label_cost, norm, check_law):
    X, y, radius = awkward(name, loss)
    ball = (loss, radius, order, norm, label_cost)
    model = fit(X, y, *ball)
    assert model.converged
    check_law(model, X, y, *ball)
    risk, coef, intercept = cvxpy_fit(
        X, y, *ball, tangents(model, y) if loss == "logistic" and order == 2 else None
    )
    assert model.risk == pytest.approx(risk, rel=1e-6, abs=1e-6)
    assert model.risk - model.gap <= attack(X, y, coef, intercept, *ball).risk + 1e-9


@every_problem
@every_norm
@pytest.mark.parametrize(("unit", "origin"), [(1e-6, 0), (1e6, 0), (1, 1e6), (1e-6, -1)])
def test_units_and_origin_do_not_matter(unit, origin, loss, order, label_cost, norm):
    X, y, radius = awkward("redundant columns", loss)
    moved = fit(X * unit + origin, y, loss, radius * unit, order, norm, label_cost * unit)
    assert moved.converged
    assert moved.risk == pytest.approx(fit(X, y, loss, radius, order, norm, label_cost).risk, rel=1e-7)


@pytest.mark.parametrize(("loss", "power"), [("absolute", 1), ("squared", 2)])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_units_of_the_response_scale_the_risk(unit, loss, power):
    X, y = make_data(loss, 50, 3)
    scaled = fit(X, (y + 1e6) * unit, loss, order=2)
    assert scaled.risk / unit**power == pytest.approx(fit(X, y, loss, order=2).risk, rel=1e-7)


@pytest.mark.parametrize("loss", ["hinge", "logistic", "absolute", "squared"])
def test_plain_erm_ignores_the_scale_of_each_column_and_its_copies(loss):
    X, y = make_data(loss, 60, 3)
    stretched = np.column_stack([X * [1e-6, 1, 1e6], X[:, 1] + 1e6])
    assert fit(stretched, y, loss, 0).risk == pytest.approx(fit(X, y, loss, 0).risk, rel=1e-7)


@every_problem
def test_a_huge_radius_or_constant_features_give_an_exactly_constant_model(loss, order, label_cost):
    X, y = make_data(loss, 41, 2)
    assert not fit(X, y, loss, 50, order).coef.any()
    for radius in (0, 0.1):
        model = fit(np.full((41, 2), 0.1), y, loss, radius, order, 2, label_cost)
        assert model.converged
        assert not model.coef.any()


def test_the_maximum_norm_gives_exact_zeros():
    assert 0 < np.count_nonzero(fit(*make_data("hinge", 200, 12), "hinge", 0.1, norm=INF).coef) < 12


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
def test_more_rows_than_one_chunk(loss):
    X, y = make_data(loss, 300, 20)
    assert fit(np.tile(X, (15, 1)), np.tile(y, 15), loss).risk == pytest.approx(fit(X, y, loss).risk)


@every_norm
def test_very_cheap_labels_leave_the_plain_absolute_fit(norm):
    X, y = make_data("absolute", 41, 2)
    model = fit(X, y, "absolute", 0.1, 1, norm, 1e-12)
    assert model.converged
    assert model.nominal_risk == pytest.approx(fit(X, y, "absolute", 0).risk)


@pytest.mark.parametrize("radius", [0, 1e-4])
def test_separable_heavy_tailed_data_converge(radius):
    generator = np.random.default_rng(0)
    for seed in range(40):
        X, y = make_data("logistic", 40, 25, seed, noise=0)
        X *= np.exp(2 * generator.normal(size=(40, 1)))
        assert fit(X, y, "logistic", radius, label_cost=20).converged


@pytest.mark.parametrize(
    ("loss", "order", "label_cost"),
    [
        *((loss, order, INF) for loss in ("hinge", "absolute", "huber") for order in (1, 2, INF)),
        ("absolute", 1, 1.0),
        ("pinball", 1, INF),
        ("squared", INF, INF),
    ],
)
def test_newtons_method_solves_ordinary_fits_with_one_kink_a_row(monkeypatch, loss, order, label_cost):
    """The slower method takes over when it fails, which would hide a mistake in its derivatives."""
    monkeypatch.delattr("wdro_viz.core.convex.interior.minimise")
    arguments = (*make_data(loss, 300, 5), loss, 0.1, order, 2, label_cost)
    steps = []
    assert fit(*arguments, progress=steps.append).risk == pytest.approx(cvxpy_fit(*arguments)[0], rel=1e-7)
    assert len(steps) < 25


def test_many_features_with_a_polyhedral_norm():
    X, y = make_data("hinge", 30, 120)
    assert fit(X, y, norm=INF).risk == pytest.approx(cvxpy_fit(X, y, "hinge", 0.1, norm=INF)[0], abs=1e-6)


@every_problem
@every_norm
@pytest.mark.parametrize("name", ["ordinary", "plain", "redundant columns", "ties", "wide"])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_weights_and_a_fit_through_the_origin_agree_with_cvxpy(
    name, fit_intercept, loss, order, label_cost, norm, check_law
):
    X, y, radius = awkward(name, loss)
    X, weights = X + 0.7, np.random.default_rng(1).lognormal(0, 1.5, y.size)
    ball, options = (
        (loss, radius, order, norm, label_cost),
        {"weights": weights, "fit_intercept": fit_intercept},
    )
    model = fit(X, y, *ball, **options)
    assert model.converged and (fit_intercept or model.intercept == 0)
    check_law(model, X, y, *ball, weights)
    slopes = tangents(model, y) if loss == "logistic" and order == 2 else None
    assert model.risk == pytest.approx(cvxpy_fit(X, y, *ball, slopes, **options)[0], rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("order", [1, 2, INF])
@pytest.mark.parametrize("radius", [0, 0.01, 0.3])
def test_huber_is_absolute_for_a_large_response_and_squared_for_a_small_one(order, radius):
    X, y = make_data("huber", 60, 3)
    large, small = (fit(X, y * unit, "huber", radius, order) for unit in (1e8, 1e-6))
    assert large.converged and small.converged
    assert large.risk / 1e8 == pytest.approx(fit(X, y, "absolute", radius, order).risk, rel=1e-6)
    assert small.risk / 1e-12 == pytest.approx(fit(X, y, "squared", radius, order).risk / 2, rel=1e-6)


def test_of_the_boundaries_with_no_risk_a_central_one_is_chosen():
    X, y = make_data("hinge", 30, 2, noise=0)
    direction = fit(X, y, radius=0).coef
    X += 0.4 * np.outer(y, direction / np.linalg.norm(direction))
    central, widest = (
        (y * model.decision_function(X)).min() / np.linalg.norm(model.coef)
        for model in (fit(X, y, radius=0.1, order=INF), fit(X, y, radius=0))
    )
    assert central > 0.8 * widest


def test_huber_at_order_two_converges_for_a_minute_response():
    X, y = make_data("huber", 60, 3)
    assert fit(X, y * 1e-30, "huber", 50, 2).converged


def test_plain_pinball_leaves_a_fifth_of_the_rows_above_it():
    X, y = make_data("pinball", 500, 2)
    assert (y > fit(X, y, "pinball", 0).predict(X)).mean() == pytest.approx(0.2, abs=0.01)


def test_the_squared_loss_takes_order_two_unless_told():
    X, y = make_data("squared", 30, 2)
    model = fit(X, y, "squared")
    assert model.order == 2 and model.coef.all()
    assert attack(X, y, model.coef, model.intercept, "squared").risk == model.risk
    assert wv.coefficient_path(X, y, [0.1], "squared").risks == pytest.approx([model.risk])


@pytest.mark.parametrize(
    ("loss", "order"), [("hinge", 1), ("logistic", 2), ("huber", 2), ("absolute", "inf")]
)
def test_numpy_alone_gives_the_fit_that_scipy_does(monkeypatch, loss, order):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 6)) * 10.0 ** np.arange(-3, 3)
    X[:, 0] = X[:, 1]
    y = np.sign(X[:, 3] + rng.normal(size=200))
    expected = wv.fit(X, y, loss=loss, radius=0.05, order=float(order))
    monkeypatch.setattr("wdro_viz.core.convex.matrices.HAS_SCIPY", False)
    found = wv.fit(X, y, loss=loss, radius=0.05, order=float(order))
    assert found.converged
    assert found.risk == pytest.approx(expected.risk, rel=1e-7)
