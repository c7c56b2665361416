"""The 0-1 and ramp fits beside brute force."""

import math

import numpy as np
import pytest

from tests.oracles.fits import make_data
from wdro_viz.core.linear import attack, fit
from wdro_viz.core.losses import SUPPORTED
from wdro_viz.core.problem import AmbiguitySet

INF = math.inf
BALLS = [
    ("zero-one", 0.0, 1, 2, INF),
    ("zero-one", 0.03, 1, 2, INF),
    ("zero-one", 0.03, 1, 1, 0.3),
    ("zero-one", 0.15, 2, INF, INF),
    ("zero-one", 0.15, 2, 2, 0.4),
    ("zero-one", 0.2, INF, 1, INF),
    ("ramp", 0.0, 1, 2, INF),
    ("ramp", 0.03, 1, INF, 0.3),
    ("ramp", 0.15, 2, 2, INF),
    ("ramp", 0.2, INF, 1, INF),
]


def brute_force(X, y, ball, width):
    loss, radius, order, norm, label_cost = ball
    laws = AmbiguitySet(radius, order, norm=norm, label_cost=label_cost)
    angles = np.linspace(0, 2 * np.pi, 180 if X.shape[1] == 2 else 2, endpoint=False)
    least = 1.0
    for direction in np.column_stack([np.cos(angles), np.sin(angles)])[:, : X.shape[1]]:
        along = X @ direction / laws.dual_norm(direction)
        offsets = np.linspace(along.min() - 1, along.max() + 1, 20_000 // angles.size)[:, None]
        margins = y * (along - offsets) / width
        risks = SUPPORTED[loss].risks(margins, np.ones(y.size), 1 / width, laws)
        least = min(least, risks.min())
    alone = attack(margins[risks.argmin()] * y * width, y, [1 / width], 0, *ball).risk
    assert risks.min() == pytest.approx(alone)
    return least


@pytest.mark.parametrize("ball", BALLS)
@pytest.mark.parametrize("features", [1, 2])
@pytest.mark.parametrize("seed", [0, 1])
def test_no_boundary_on_a_fine_grid_is_better(ball, features, seed, check_law):
    X, y = make_data(ball[0], 40, features, seed)
    X = X @ np.array([[1, 0.5], [0, 2]])[:features, :features]
    y[X[:, 0] > 1.3] *= -1  # a second local minimum
    model = fit(X, y, *ball, ramp_width=0.4)
    check_law(model, X, y, *ball)
    assert model.risk <= brute_force(X, y, ball, 0.4) + 1e-6
    assert model.gap < 0.01
    assert f"ruled out any boundary whose risk is more than {model.gap:.2g} lower" in model.status


@pytest.mark.parametrize("loss", ["zero-one", "ramp"])
@pytest.mark.parametrize(("unit", "origin"), [(1e-6, 0), (1e6, 0), (1, 1e6)])
def test_units_and_origin_do_not_matter(loss, unit, origin):
    X, y = make_data(loss, 60, 2)
    assert fit(X * unit + origin, y, loss, 0.02 * unit).risk == pytest.approx(fit(X, y, loss, 0.02).risk)


def test_a_narrow_gap_between_uneven_columns_is_found():
    X, y = make_data("zero-one", 300, 2, noise=0)
    model = fit(X * [1e-6, 1e6], y, "zero-one", 0)
    assert model.risk == model.gap == 0
    assert np.array_equal(model.predict(X * [1e-6, 1e6]), y)


@pytest.mark.parametrize("radius", [0, 0.02])
def test_a_constant_column_changes_nothing(radius):
    x, y = make_data("zero-one", 50, 1)
    padded = np.column_stack([np.full(50, 3.0), x])
    assert fit(padded, y, "zero-one", radius).risk == pytest.approx(fit(x, y, "zero-one", radius).risk)


@pytest.mark.parametrize("X", [[0, 1, 2, 3], [1, 1, 1, 1]])
def test_a_large_radius_gives_the_majority_class(X):
    model = fit(X, ["a", "a", "a", "b"], "ramp", 10)
    assert (model.risk, model.coef[0], model.predict([3])[0]) == (0.25, 0, "a")


def test_the_ramp_keeps_its_width():
    X, y = make_data("ramp", 50, 2)
    assert np.abs(fit(X, y, "ramp", 0.01, norm=INF, ramp_width=0.5).coef).sum() == pytest.approx(2)
    assert 1 / abs(fit(X[:, 1], y, "ramp", 0).coef[0]) == pytest.approx(X[:, 1].std() / 4)


def test_a_search_of_many_rows_stays_within_its_gap():
    X, y = make_data("zero-one", 100, 2)
    few, many = fit(X, y, "zero-one", 0.02), fit(np.tile(X, (200, 1)), np.tile(y, 200), "zero-one", 0.02)
    assert many.risk - many.gap <= few.risk
    assert many.risk == pytest.approx(few.risk, abs=1e-3)


@pytest.mark.parametrize("loss", ["zero-one", "ramp"])
@pytest.mark.parametrize(("radius", "order"), [(0, 1), (0.05, 1), (0.15, 2), (0.2, INF)])
@pytest.mark.slow
def test_whole_weights_are_repeated_rows(loss, radius, order):
    X, y = make_data(loss, 30, 2)
    X, counts = (
        X.round(),
        np.random.default_rng(0).integers(0, 5, 30),
    )  # rounding makes twins of opposite label
    weighted, repeated = (
        fit(X, y, loss, radius, order, weights=counts),
        fit(X.repeat(counts, 0), y.repeat(counts), loss, radius, order),
    )
    assert weighted.risk == pytest.approx(repeated.risk, abs=1e-5)


@pytest.mark.parametrize("loss", ["zero-one", "ramp"])
@pytest.mark.parametrize("features", [1, 2])
@pytest.mark.parametrize("radius", [0, 0.1])
def test_a_boundary_through_the_origin_beats_every_angle(loss, features, radius):
    X, y = make_data(loss, 30, features)
    model = fit(X + 0.4, y, loss, radius, fit_intercept=False, ramp_width=0.5)
    angles = np.linspace(0, 2 * np.pi, 720 if features == 2 else 2, endpoint=False)
    coefs = 2 * np.column_stack([np.cos(angles), np.sin(angles)])[:, :features]
    assert model.intercept == 0 and model.converged
    assert model.risk <= min(attack(X + 0.4, y, coef, 0, loss, radius).risk for coef in coefs) + 1e-7
