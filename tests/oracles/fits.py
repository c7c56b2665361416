"""The convex fits written for CVXPY with Clarabel: the peer of the benchmark and the oracle of the tests."""

import math
import warnings
from typing import Any

import cvxpy as cp
import numpy as np
from scipy.special import entr

from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.types import Array

DUAL_NORMS: dict[float, Any] = {1: math.inf, 2: 2, math.inf: 1}


def _margin_objective(
    loss: str, margins: Any, reach: Any, order: float, fee: float, slopes: Array | None, mass: Array
) -> tuple[Any, list[Any]]:
    """The objective and constraints, for reach = ϱ‖w‖_* and fee = κ/ϱ."""
    function = (lambda m: cp.pos(1 - m)) if loss == "hinge" else (lambda m: cp.logistic(-m))
    if order == 1 and fee == math.inf:
        return reach + mass @ function(margins), []
    bound = cp.Variable()
    if order == math.inf:
        return mass @ function(margins - bound), [reach <= bound]
    if order == 1:
        if loss == "hinge":
            worst = cp.maximum(0, 1 - margins, 1 + margins - fee * bound)
        else:
            worst = function(margins) + cp.pos(margins - fee * bound)
        return bound + mass @ worst, [reach <= bound]
    level = cp.Variable()
    budget = cp.quad_over_lin(bound, 4 * level)
    if loss == "hinge":
        return budget + mass @ function(margins - level), [reach <= bound]
    assert slopes is not None, "the logistic loss at p = 2 has no conic form, so it needs tangents"
    worst, free = cp.Variable(mass.size), cp.Variable(mass.size)
    tangents = [worst >= entr(a) + entr(1 - a) - cp.multiply(a, free) + level * a**2 for a in slopes]
    return budget + mass @ worst, [reach <= bound, free == margins, *tangents]


_RESIDUAL_LOSSES = {  # each with its steepest slope
    "absolute": (cp.abs, 1.0),
    "pinball": (lambda r: cp.maximum(0.8 * r, -0.2 * r), 0.8),
    "huber": (lambda r: cp.huber(r) / 2, 1.0),
    "squared": (cp.square, math.inf),
}
LOSSES = {"hinge", "logistic", *_RESIDUAL_LOSSES}


def _residual_objective(
    loss: str, residuals: Any, reach: Any, order: float, mass: Array
) -> tuple[Any, list[Any]]:
    """For the squared loss at p = 2, this is the root of the risk."""
    function, steepest = _RESIDUAL_LOSSES[loss]
    if loss == "squared" and order != math.inf:
        return cp.norm2(cp.multiply(np.sqrt(mass), residuals)) + reach, []
    if order == 1 or loss == "absolute":
        return mass @ function(residuals) + steepest * reach, []
    bound, level = cp.Variable(), cp.Variable()
    if order == math.inf and loss == "pinball":
        return mass @ cp.maximum(function(residuals + bound), function(residuals - bound)), [reach <= bound]
    if order == math.inf:
        return mass @ function(cp.abs(residuals) + cp.pos(bound)), [reach <= bound]
    budget = cp.quad_over_lin(bound, 4 * level)
    if loss == "pinball":
        return budget + mass @ cp.maximum(0.8 * residuals + 0.64 * level, -0.2 * residuals + 0.04 * level), [
            reach <= bound
        ]
    # The dual of the maximum over |a| ≤ 1 of a r − (1 − 2·level) a²/2.
    inner, bend = cp.Variable(mass.size), cp.Variable()
    smooth = cp.quad_over_lin(cp.multiply(np.sqrt(mass), inner), 2 * bend) + (bend - 1) / 2 + level
    return budget + smooth + mass @ cp.abs(residuals - inner), [reach <= bound, bend >= 1 - 2 * level]


def cvxpy_fit(
    X: Array,
    y: Array,
    loss: str,
    radius: float,
    order: float = 1,
    norm: float = 2,
    label_cost: float = math.inf,
    slopes: Array | None = None,
    weights: Array | None = None,
    fit_intercept: bool = True,
) -> tuple[float, Array, float]:
    """The least risk, w and b, for y = ±1 in classification.

    The logistic loss at p = 2 is replaced by its tangents with the slopes −`slopes`, of shape
    (tangents, n). That gives a lower bound, which is exact if they touch at the worst case.
    """
    coef, intercept = cp.Variable(X.shape[1]), cp.Variable() if fit_intercept else cp.Constant(0)
    mass = np.full(y.size, 1 / y.size) if weights is None else weights / weights.sum()
    predicted, reach = X @ coef + intercept, radius * cp.norm(coef, DUAL_NORMS[norm])
    fee, order = (label_cost / radius, order) if radius else (math.inf, 1)
    if loss in _RESIDUAL_LOSSES:
        reach = cp.maximum(reach, 1 / fee) if fee < math.inf else reach
        objective, constraints = _residual_objective(loss, y - predicted, reach, order, mass)
    else:
        objective, constraints = _margin_objective(
            loss, cp.multiply(y, predicted), reach, order, fee, slopes, mass
        )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        value = cp.Problem(cp.Minimize(objective), constraints).solve(solver=cp.CLARABEL)
    is_root = loss == "squared" and order != math.inf
    return value**2 if is_root else value, np.asarray(coef.value), float(np.asarray(intercept.value))


def make_data(loss: str, size: int, features: int, seed: int = 0, noise: float = 1.0) -> tuple[Array, Array]:
    """Normal features and a noisy linear response, or its sign for a margin loss."""
    generator = np.random.default_rng(seed)
    X, direction = generator.normal(size=(size, features)), generator.normal(size=features)
    y = 2 * X @ direction / np.linalg.norm(direction) + 0.3 + noise * generator.normal(size=size)
    return X, np.sign(y) if CATALOGUE[loss].kind == "margin" else y
