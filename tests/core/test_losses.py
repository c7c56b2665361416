"""Checks that every loss in the catalogue inherits, and that a loss which lacks a part is refused."""

import ast
import math

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import minimize

import wdro_viz as wv
from tests.harness import ROOT
from tests.oracles.fits import make_data
from wdro_viz.core.convex.terms import Curve, Objective
from wdro_viz.core.losses import CATALOGUE, SUPPORTED
from wdro_viz.core.losses.base import ConvexLoss, Loss
from wdro_viz.core.losses.piecewise import Hinge, PiecewiseLinearLoss

SCORES = np.linspace(-60, 60, 12_001)
CONVEX = [key for key, loss in SUPPORTED.items() if loss.convex]


@pytest.mark.parametrize("key", CATALOGUE)
def test_a_loss_is_not_negative_and_a_margin_loss_never_rises(key):
    values = CATALOGUE[key].function(SCORES)
    assert values.min() >= 0
    assert not CATALOGUE[key].classifies or np.diff(values).max() <= 0


@pytest.mark.parametrize("key", CONVEX)
def test_what_a_convex_loss_declares_is_true(key):
    loss = SUPPORTED[key]
    slopes = np.diff(loss.function(SCORES)) / np.diff(SCORES)
    assert np.diff(slopes).min() > -1e-8
    assert loss.lipschitz == math.inf or np.abs(slopes).max() == pytest.approx(loss.lipschitz)
    sides = loss.steepest_side(SCORES)
    assert (loss.function(SCORES + sides) - loss.function(SCORES))[sides != 0] == pytest.approx(
        loss.lipschitz
    )
    if loss.classifies:
        assert (loss.function(SCORES) == 0).tolist() == (loss.zero_from <= SCORES).tolist()


@pytest.mark.parametrize(
    ("key", "order", "label_cost"),
    [(key, p, math.inf) for key in CONVEX for p in SUPPORTED[key].orders]
    + [(key, p, 0.7) for key in CONVEX for p in SUPPORTED[key].label_cost_orders],
)
def test_the_program_minimises_what_the_attack_measures(key, order, label_cost):
    """Nelder–Mead sees the attack alone, so this needs no oracle for the loss."""
    X, y = make_data(key, 20, 1)
    X, y = X + 1, y if SUPPORTED[key].classifies else 3 * y

    def risk(weights):
        return min(wv.attack(X, y, weights[:1], weights[1], key, 0.15, order, 2, label_cost).risk, 1e9)

    model = wv.fit(X, y, key, 0.15, order, 2, label_cost)
    found = minimize(risk, [model.coef[0], model.intercept], method="Nelder-Mead", options={"fatol": 1e-9})
    assert model.converged and model.risk <= found.fun + 1e-6
    if order in SUPPORTED[key].penalty_orders and label_cost == math.inf:
        assert model.risk == pytest.approx(
            SUPPORTED[key].penalised(model.nominal_risk, 0.15 * abs(model.coef[0]))
        )


def test_a_loss_that_lacks_a_part_is_refused():
    class Unfinished(ConvexLoss):
        def function(self, scores):
            return np.abs(scores)

    with pytest.raises(TypeError, match="objective"):
        Unfinished()
    with pytest.raises(TypeError, match="must define formula, key, kind, name, story"):
        type("Nameless", (Loss,), {"function": abs})()
    with pytest.raises(TypeError, match="never be negative"):
        type(
            "Negative",
            (Hinge,),
            {"lines": ((0.0, -1.0), (-2.0, 0.0)), "function": PiecewiseLinearLoss.function},
        )()
    with pytest.raises(ValueError, match="no loss 'welsch'"):
        wv.fit([0, 1], [0, 1], "welsch")


def test_nothing_branches_on_the_name_of_a_loss():
    def names_a_loss(node):
        return any(isinstance(part, ast.Constant) and part.value in CATALOGUE for part in ast.walk(node))

    for path in (ROOT / "wdro_viz").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            assert not (isinstance(node, ast.Compare | ast.MatchValue) and names_a_loss(node)), (
                path,
                node.lineno,
            )


class SmoothHinge(ConvexLoss):
    """It has no curvature at a margin of 0, where the solvers start."""

    key = name = formula = story = "smooth-hinge"
    kind, breakpoints, lipschitz = "margin", (0.0, 1.0), 1.0

    def function(self, scores):
        slopes = np.clip(1 - scores, 0, 1)
        return slopes * (1 - scores - slopes / 2)

    def steepest_side(self, scores):
        return -1.0 * (scores <= 0)

    def objective(self, ball, unit):
        def curve(scores, weights):
            curvature = weights * ((scores > 0) & (scores < 1))
            return Curve(weights @ self.function(scores), -weights * np.clip(1 - scores, 0, 1), curvature)

        return Objective(ball.order, unit, curve=curve, shift=-1.0 * (ball.order == math.inf))


@pytest.mark.parametrize(
    ("radius", "order", "norm"), [(0, 1, 2), (0.1, 1, 2), (0.1, 1, 1), (0.1, math.inf, 2)]
)
def test_a_new_smooth_loss_is_fitted_and_takes_no_label_cost_that_it_did_not_ask_for(
    radius, order, norm, monkeypatch
):
    for registry in (CATALOGUE, SUPPORTED):
        monkeypatch.setitem(registry, "smooth-hinge", SmoothHinge())
    X, y = make_data("hinge", 40, 2)
    coef, intercept = cp.Variable(2), cp.Variable()
    margins, reach = cp.multiply(y, X @ coef + intercept), radius * cp.norm(coef, {1: "inf", 2: 2}[norm])
    risk = cp.sum(cp.huber(cp.pos(1 - margins + reach * (order > 1)))) / 80 + reach * (order == 1)
    model = wv.fit(X, y, "smooth-hinge", radius, order, norm)
    assert model.converged and model.risk == pytest.approx(
        cp.Problem(cp.Minimize(risk)).solve(cp.CLARABEL), abs=1e-6
    )
    with pytest.raises(ValueError, match="label_cost"):
        wv.fit(X, y, "smooth-hinge", label_cost=1)
