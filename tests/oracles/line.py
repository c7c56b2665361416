"""Independent solvers for the worst case on the line, on a grid of targets."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog, minimize_scalar

from wdro_viz.core.types import Array


def transport_lp(values: Array, costs: Array, weights: Array, budget: float) -> float:
    """The primal in HiGHS. `costs` has shape (points, targets), and `values` broadcasts to it."""
    points, targets = costs.shape
    result = linprog(
        -np.broadcast_to(values, costs.shape).ravel(),
        A_ub=sparse.csr_array(costs.reshape(1, -1) / budget),
        b_ub=[1.0],
        A_eq=sparse.kron(sparse.eye(points), np.ones((1, targets)), format="csr"),
        b_eq=weights,
        method="highs",
    )
    return float(-result.fun)


def dense_dual(values: Array, costs: Array, weights: Array, budget: float, tolerance: float = 1e-8) -> float:
    """The dual on the full table, minimised over λ by Brent's method."""
    cap = np.ptp(values) / budget

    def ceiling(multiplier: float) -> float:
        return float(multiplier * budget + weights @ (values - multiplier * costs).max(axis=1))

    found = minimize_scalar(ceiling, bounds=(0, cap), method="bounded", options={"xatol": tolerance * cap})
    return float(min(found.fun, ceiling(0.0)))
