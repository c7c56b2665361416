"""Checks that every loss in the catalogue inherits, and that a loss which lacks a part is refused."""

import ast
import math

import numpy as np
import pytest
from scipy.optimize import minimize

import wdro_viz as wv
from tests.harness import ROOT
from tests.oracles.fits import make_data
from wdro_viz.core.losses import CATALOGUE, SUPPORTED
from wdro_viz.core.losses.base import ConvexLoss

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
    ("key", "order"), [(key, order) for key in CONVEX for order in SUPPORTED[key].orders]
)
def test_the_program_minimises_what_the_attack_measures(key, order):
    """Nelder–Mead sees the attack alone, so this needs no oracle for the loss."""
    X, y = make_data(key, 20, 1)
    X, y = X + 1, y if SUPPORTED[key].classifies else 3 * y

    def risk(weights):
        return min(wv.attack(X, y, weights[:1], weights[1], key, 0.15, order).risk, 1e9)

    model = wv.fit(X, y, key, 0.15, order)
    found = minimize(risk, [model.coef[0], model.intercept], method="Nelder-Mead", options={"fatol": 1e-9})
    assert model.converged and model.risk <= found.fun + 1e-6
    if order in SUPPORTED[key].penalty_orders:
        assert model.risk == pytest.approx(
            SUPPORTED[key].penalised(model.nominal_risk, 0.15 * abs(model.coef[0]))
        )


def test_a_loss_that_lacks_a_part_is_refused():
    class Unfinished(ConvexLoss):
        def function(self, scores):
            return np.abs(scores)

    with pytest.raises(TypeError, match="objective"):
        Unfinished()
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
