"""Newton's method for the fits that are smooth away from w = 0: the quick way when it works."""

import math
from collections.abc import Callable

import numpy as np

from wdro_viz.core.convex.coordinates import Coordinates
from wdro_viz.core.convex.interior import Iterate, tolerance
from wdro_viz.core.convex.matrices import factorise
from wdro_viz.core.convex.programs import least_squares
from wdro_viz.core.convex.rows import weighted_gram
from wdro_viz.core.convex.terms import Objective
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.types import Array, Progress

MAX_ITERATIONS = 100
# Many halved steps mean a kink is near, and another method must take over. Plain ERM has no kink.
_HALVINGS_WITH_KINK = 12
_HALVINGS_WITHOUT = 1_000

# The value, gradient and Hessian at a point.
Expansion = tuple[float, Array, Array]


def _minimise(
    expand: Callable[[Array], Expansion], point: Array, kinked: bool, progress: Progress
) -> Iterate:
    """The gap is the squared Newton decrement: twice the fall that the quadratic model still promises."""
    solution, halvings = Iterate(point, math.inf), 0
    try:
        value, gradient, hessian = expand(point)
        for iteration in range(MAX_ITERATIONS):
            progress(iteration / (iteration + 4))
            step = factorise(hessian)(-gradient)
            decrement = -gradient.dot(step)
            solution = Iterate(point, decrement)
            if decrement < tolerance(value) / 100:
                return Iterate(point + step, decrement) if step.dot(step) < 1e-6 else solution
            while (trial := expand(point + step))[0] > value + gradient.dot(step) / 10:
                step, halvings = step / 2, halvings + 1
                if halvings > (_HALVINGS_WITH_KINK if kinked else _HALVINGS_WITHOUT):
                    return Iterate(point, math.inf)
            point, (value, gradient, hessian) = point + step, trial
    except FloatingPointError:
        return Iterate(solution.unknowns, math.inf)
    return solution


def _norm(square: float, half_gradient: Array, half_hessian: Array) -> Expansion:
    """The square root of a quadratic function."""
    if square < 1e-200:
        raise FloatingPointError("a norm has no derivative at 0")
    size = math.sqrt(square)
    gradient = half_gradient / size
    return size, gradient, (half_hessian - gradient[:, None] * gradient) / size


def _metric(coordinates: Coordinates, radius: float) -> Array:
    """The matrix M with zᵀMz = (ϱ‖w‖₂)², for z = (v, c)."""
    rank, metric = len(coordinates.gram), np.zeros((len(coordinates.design),) * 2)
    metric[:rank, :rank] = radius**2 * coordinates.basis.T.dot(coordinates.basis)
    return metric


def _minimise_curve(
    coordinates: Coordinates, objective: Objective, radius: float, progress: Progress
) -> Iterate:
    design, probabilities = coordinates.design, coordinates.weights / coordinates.weights.sum()
    metric = _metric(coordinates, objective.scale * radius)
    curve_at = objective.curve
    rank = len(coordinates.gram)
    assert curve_at

    def expand(point: Array) -> Expansion:
        scores, rows = point.dot(design) + coordinates.base, design
        if radius:
            half_gradient = metric.dot(point)
            reach, slope, bend = _norm(half_gradient.dot(point), half_gradient, metric)
        if radius and objective.shift:
            scores, rows = scores + objective.shift * reach, design + objective.shift * slope[:, None]
        curve = curve_at(scores, probabilities)
        value, gradient, hessian = curve.total, rows.dot(curve.slope), weighted_gram(rows, curve.curvature)
        if not radius:
            return value, gradient, hessian
        if objective.order == 1:
            return value + reach, gradient + slope, hessian + bend
        return value, gradient, hessian + objective.shift * curve.slope.sum() * bend

    # The first Newton step from 0, with a ridge in place of the norm's kink.
    _, (slope,), (curvature,) = curve_at(np.zeros(1), np.ones(1))
    moments = np.eye(len(design))
    moments[:rank, :rank] = coordinates.gram
    start = factorise(max(curvature, abs(slope) / 2) * moments + metric)(-slope * design.dot(probabilities))
    return _minimise(expand, start, radius > 0, progress)


def _minimise_root(coordinates: Coordinates, radius: float, progress: Progress) -> Iterate:
    root, fitted, rest = least_squares(coordinates)
    gram, rank = coordinates.gram, len(coordinates.gram)
    metric = _metric(coordinates, radius)[:rank, :rank]

    def expand(point: Array) -> Expansion:
        misfit, half_gradient = root.dot(point) - fitted, metric.dot(point)
        error = _norm(misfit.dot(misfit) + rest**2, misfit.dot(root), gram)
        reach = _norm(half_gradient.dot(point), half_gradient, metric)
        return error[0] + reach[0], error[1] + reach[1], error[2] + reach[2]

    ridge = factorise(gram + metric)(fitted.dot(root))
    if not radius:
        solution = Iterate(ridge, 0.0)
    elif rest < 1e-6:  # an exact fit is a kink
        solution = Iterate(ridge, math.inf)
    else:
        solution = _minimise(expand, ridge, True, progress)
    return Iterate(np.append(solution.unknowns, 0.0), solution.gap)


def minimise(
    coordinates: Coordinates, objective: Objective, ball: AmbiguitySet, progress: Progress
) -> Iterate | None:
    """None if the objective has a kink away from w = 0."""
    is_frozen_euclidean = ball.norm == 2 and ball.label_cost == math.inf and objective.order != 2
    if objective.pieces or objective.slope or (ball.radius and not is_frozen_euclidean):
        return None
    if objective.is_root_mean_square:
        return _minimise_root(coordinates, ball.radius, progress)
    return _minimise_curve(coordinates, objective, ball.radius, progress)
