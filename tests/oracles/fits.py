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
    loss: str, margins: Any, reach: Any, order: float, fee: float, slopes: Array | None
) -> tuple[Any, list[Any]]:
    """The objective and constraints, for reach = ϱ‖w‖_* and fee = κ/ϱ."""
    size = margins.size
    worst: Any
    function = (lambda m: cp.pos(1 - m)) if loss == "hinge" else (lambda m: cp.logistic(-m))
    if order == 1 and fee == math.inf:
        return reach + cp.sum(function(margins)) / size, []
    bound = cp.Variable()
    if order == math.inf:
        return cp.sum(function(margins - bound)) / size, [reach <= bound]
    if order == 1:
        if loss == "hinge":
            worst = cp.maximum(0, 1 - margins, 1 + margins - fee * bound)
        else:
            worst = function(margins) + cp.pos(margins - fee * bound)
        return bound + cp.sum(worst) / size, [reach <= bound]
    level = cp.Variable()
    budget = cp.quad_over_lin(bound, 4 * level)
    if loss == "hinge":
        return budget + cp.sum(function(margins - level)) / size, [reach <= bound]
    assert slopes is not None, "the logistic loss at p = 2 has no conic form, so it needs tangents"
    worst, free = cp.Variable(size), cp.Variable(size)
    tangents = [worst >= entr(a) + entr(1 - a) - cp.multiply(a, free) + level * a**2 for a in slopes]
    return budget + cp.sum(worst) / size, [reach <= bound, free == margins, *tangents]


def cvxpy_fit(
    X: Array,
    y: Array,
    loss: str,
    radius: float,
    order: float = 1,
    norm: float = 2,
    label_cost: float = math.inf,
    slopes: Array | None = None,
    **options: Any,
) -> tuple[float, Array, float]:
    """The least risk, w and b, for y = ±1 in classification. `options` go to Clarabel.

    The logistic loss at p = 2 is replaced by its tangents with the slopes −`slopes`, of shape
    (tangents, n). That gives a lower bound, which is exact if they touch at the worst case.
    """
    coef, intercept = cp.Variable(X.shape[1]), cp.Variable()
    predicted = X @ coef + intercept
    reach = radius * cp.norm(coef, DUAL_NORMS[norm])
    constraints: list[Any] = []
    rooted = loss == "squared" and order == 2
    if loss == "absolute":
        if label_cost < math.inf:
            reach = cp.maximum(reach, radius / label_cost)
        objective = cp.norm1(y - predicted) / y.size + reach
    elif rooted:
        objective = cp.norm2(y - predicted) / math.sqrt(y.size) + reach
    elif loss == "squared":
        bound = cp.Variable()
        objective, constraints = (
            cp.sum(cp.square(cp.abs(y - predicted) + cp.pos(bound))) / y.size,
            [reach <= bound],
        )
    else:
        fee, order = (label_cost / radius, order) if radius else (math.inf, 1)
        objective, constraints = _margin_objective(loss, cp.multiply(y, predicted), reach, order, fee, slopes)
    problem = cp.Problem(cp.Minimize(objective), constraints)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        value = problem.solve(solver=cp.CLARABEL, **options)
    return value**2 if rooted else value, np.asarray(coef.value), float(np.asarray(intercept.value))


def make_data(loss: str, size: int, features: int, seed: int = 0, noise: float = 1.0) -> tuple[Array, Array]:
    """Normal features and a noisy linear response, or its sign for a margin loss."""
    generator = np.random.default_rng(seed)
    X, direction = generator.normal(size=(size, features)), generator.normal(size=features)
    y = 2 * X @ direction / np.linalg.norm(direction) + 0.3 + noise * generator.normal(size=size)
    return X, np.sign(y) if CATALOGUE[loss].kind == "margin" else y
