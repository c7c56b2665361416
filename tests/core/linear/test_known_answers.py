"""Published values, closed forms, and trouble that users of other tools have met."""

import math

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_iris

from wdro_viz.core.convex import interior
from wdro_viz.core.linear import attack, fit

INF = math.inf
POINTS = np.array([-1.0, 0.0, 2.0])
SEPARABLE = ([-2, -1, 1, 2], [-1, -1, 1, 1])


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def iris():
    X, y = load_iris(return_X_y=True)
    return standardised(X[y > 0]), y[y > 0]


def diabetes():
    return tuple(map(standardised, load_diabetes(return_X_y=True, scaled=False)))


@pytest.mark.parametrize(
    ("data", "loss", "order", "label_cost", "risk"),
    [
        (iris, "logistic", 1, INF, 0.38497504),
        (iris, "logistic", 1, 1, 0.52268260),
        (iris, "hinge", 1, INF, 0.28435418),
        (iris, "hinge", 1, 1, 0.48960638),
        (diabetes, "absolute", 1, INF, 0.61387840),
        (diabetes, "absolute", 1, 1, 0.65893882),
        (diabetes, "squared", 2, INF, 0.55844579),
    ],
)
def test_reference_values(data, loss, order, label_cost, risk, check_law):
    model = fit(*data(), loss, 0.1, order, 2, label_cost)
    assert model.converged
    assert model.risk == pytest.approx(risk, abs=5e-8)
    check_law(model, *data(), loss, 0.1, order, 2, label_cost)


def test_hinge_shares_the_budget_and_logistic_escapes():
    hinge, logistic = fit(*iris(), "hinge"), fit(*iris(), "logistic")
    moves = np.linalg.norm(hinge.targets - hinge.sources, axis=1)
    assert hinge.attained
    assert np.count_nonzero(moves) > 10
    assert moves[moves > 0] == pytest.approx(moves.max())
    assert not logistic.attained
    assert "not attained" in logistic.status
    assert logistic.escape.budget == pytest.approx(0.1)


@pytest.mark.parametrize(("norm", "risk"), [(2, 2.25), (1, 1.96), (INF, 2.89)])
def test_order_is_not_the_ground_norm(norm, risk):
    found = attack([[0, 0]], [1], [3, 4], 0, "squared", 0.1, 2, norm)
    assert found.risk == pytest.approx(risk)
    assert np.linalg.norm(found.targets[0], norm) == pytest.approx(0.1)


def test_separable_data():
    plain = fit(*SEPARABLE, "logistic", 0)
    assert plain.separable
    assert not plain.attained
    assert "infimum is not attained" in plain.status
    assert plain.risk < 1e-9
    assert fit(*SEPARABLE, "hinge", 0.1).risk == pytest.approx(0.1)
    assert fit(*SEPARABLE, "hinge", 0.1).attained
    assert np.min(
        fit(*SEPARABLE, "hinge", 0).decision_function(SEPARABLE[0]) * SEPARABLE[1]
    ) == pytest.approx(1)


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize(("radius", "separable"), [(0.5, True), (1.0, True), (1.1, False)])
def test_logistic_has_no_best_model_while_the_balls_are_separable(radius, separable, norm):
    assert fit(*SEPARABLE, "logistic", radius, INF, norm).separable == separable


def test_partly_separable_data():
    model = fit([-1, 0, 0, 0, 1], [0, 0, 1, 1, 1], "logistic", 0)
    assert model.separable
    assert model.risk == pytest.approx((math.log(3) + 2 * math.log(1.5)) / 5)
    assert not fit([-1, 0, 0.1, 0.2, 100], [0, 1, 0, 1, 1], "logistic", 0).separable


@pytest.mark.parametrize("order", [1, 2, INF])
def test_huge_margins_do_not_overflow(order, check_law):
    X, y = [1000, 1000], [1, -1]
    found = attack(X, y, [1], 0, "logistic", 0.1, order)
    assert found.nominal_risk == 500
    check_law(found, X, y, "logistic", 0.1, order)


def test_convex_lipschitz_loss_pays_its_slope_only_at_order_one():
    first, second = (attack(POINTS, [1] * 3, [2], 0, "hinge", 0.5, p, classes=(-1, 1)) for p in (1, 2))
    assert (first.risk, first.multiplier) == pytest.approx((7 / 3, 2))
    assert second.risk == pytest.approx(2.14983, abs=1e-5)


@pytest.mark.parametrize("order", [1, 2])
def test_hinge_is_linear_when_every_point_is_active(order):
    found = attack(POINTS, [1] * 3, [-2], -9, "hinge", 0.5, order, classes=(-1, 1))
    assert found.risk == pytest.approx(10 + 5 / 3)
    assert found.multiplier == pytest.approx(2 / (order * 0.5 ** (order - 1)))
    assert found.targets[:, 0] == pytest.approx(POINTS + 0.5)


@pytest.mark.parametrize("order", [1, 2, INF])
def test_absolute_residual(order):
    assert attack(POINTS, [0] * 3, [1], 0, "absolute", 0.5, order).risk == pytest.approx(1.5)


def test_squared_residual():
    found = attack(POINTS, [0] * 3, [1], 0, "squared", 0.5, 2)
    assert (found.risk, found.multiplier) == pytest.approx((3.207661, 3.581989))


@pytest.mark.parametrize(
    ("order", "radius", "risk", "multiplier"),
    [
        (1, 0.05, 7 / 12, 10 / 3),
        (1, 0.2, 11 / 12, 5 / 3),
        (1, 0.4, 1, 0),
        (2, 0.2, 19 / 24, 25 / 9),
        (2, 0.4, 1, 0),
    ],
)
def test_zero_one_takes_the_nearest_points_first(order, radius, risk, multiplier):
    found = attack([0, 0.1, -0.3, 0.6], [1, 1, -1, 1], [7], 0, "0-1", radius, order)
    assert (found.risk, found.multiplier) == pytest.approx((risk, multiplier))


def test_squared_loss_at_order_one_is_infinite_unless_constant():
    found = attack(POINTS, [0, 1, 5], [1], 0, "squared", 1e-6, order=1)
    assert found.risk == found.escape.risk == INF
    assert (found.escape.index, found.escape.direction[0]) == (2, -1)
    model = fit(POINTS, [0, 1, 5], "squared", 1e-6, order=1)
    assert (model.coef[0], model.intercept, model.risk) == pytest.approx((0, 2, 14 / 3))
    assert "constant" in model.status


def test_hinge_escapes_when_no_point_is_active():
    found = attack([0], ["no"], [1], -2, "hinge", 0.3, classes=("no", "yes"))
    assert (found.risk, found.attained) == (pytest.approx(0.3), False)
    assert found.escape.direction[0] == 1


def test_a_solve_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(interior, "MAX_ITERATIONS", 4)
    model = fit(*iris())
    assert not model.converged
    assert "did not converge" in model.status
    assert 1e-6 < model.risk - 0.28435418 <= model.gap


@pytest.mark.parametrize("loss", ["huber", "squared"])
@pytest.mark.parametrize("norm", [1, 2, math.inf])
@pytest.mark.parametrize("unit", [1, 100])
def test_the_choice_among_exact_fits_is_still_exact(loss, norm, unit):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 12)), unit * rng.normal(size=12)
    model, flattest = fit(X, y, loss, 0, norm=norm), fit(X, y, "absolute", 0, norm=norm)
    assert model.risk < 1e-22 * unit**2
    assert model.coef == pytest.approx(flattest.coef, abs=1e-3 * unit)
    assert ((model.coef == 0) == (flattest.coef == 0)).all()


@pytest.mark.parametrize("loss", ["huber", "logistic"])
def test_a_repeated_column_costs_no_accuracy(loss):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 2)), rng.normal(size=30)
    y = y > 0 if loss == "logistic" else y
    assert fit(X[:, [0, 1, 1]], y, loss, 0).risk == pytest.approx(fit(X, y, loss, 0).risk, rel=1e-12)
