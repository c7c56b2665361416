"""Newton's method for the fits that are smooth away from w = 0: the quick way when it works."""

import math
from collections.abc import Callable

import numpy as np

from wdro_viz.core.convex import terms
from wdro_viz.core.convex.coordinates import Coordinates
from wdro_viz.core.convex.interior import Solution, factorise, tolerance
from wdro_viz.core.convex.programs import least_squares
from wdro_viz.core.convex.rows import weighted_gram
from wdro_viz.core.linear.settings import Settings
from wdro_viz.core.types import Array, Progress

MAX_ITERATIONS = 100
# Many halved steps mean a kink is near, and another method must take over. Plain ERM has no kink.
_HALVINGS_WITH_KINK = 12
_HALVINGS_WITHOUT = 1_000

# The value, gradient and Hessian at a point.
Expansion = tuple[float, Array, Array]


def _minimise(
    expand: Callable[[Array], Expansion], point: Array, kinked: bool, progress: Progress
) -> Solution:
    """The gap is the squared Newton decrement: twice the fall that the quadratic model still promises."""
    solution, halvings = Solution(point, math.inf), 0
    try:
        value, gradient, hessian = expand(point)
        for iteration in range(MAX_ITERATIONS):
            progress(iteration / (iteration + 4))
            step = factorise(hessian)(-gradient)
            decrement = -gradient.dot(step)
            solution = Solution(point, decrement)
            if decrement < tolerance(value) / 100:
                return Solution(point + step, decrement) if step.dot(step) < 1e-6 else solution
            while (trial := expand(point + step))[0] > value + gradient.dot(step) / 10:
                step, halvings = step / 2, halvings + 1
                if halvings > (_HALVINGS_WITH_KINK if kinked else _HALVINGS_WITHOUT):
                    return Solution(point, math.inf)
            point, (value, gradient, hessian) = point + step, trial
    except FloatingPointError:
        return Solution(solution.unknowns, math.inf)
    return solution


def _norm(square: float, half_gradient: Array, half_hessian: Array) -> Expansion:
    """The square root of a quadratic function."""
    if square < 1e-200:
        raise FloatingPointError("a norm has no derivative at 0")
    size = math.sqrt(square)
    gradient = half_gradient / size
    return size, gradient, (half_hessian - gradient[:, None] * gradient) / size


def _metric(coordinates: Coordinates, settings: Settings) -> Array:
    """The matrix M with zᵀMz = (ϱ‖w‖₂)², for z = (v, c)."""
    metric = np.zeros((len(coordinates.design),) * 2)
    metric[:-1, :-1] = settings.radius**2 * coordinates.basis.T.dot(coordinates.basis)
    return metric


def logistic(coordinates: Coordinates, settings: Settings, progress: Progress) -> Solution:
    """Frozen labels and the Euclidean norm at p = 1 or ∞, or a radius of 0."""
    design, size = coordinates.design, coordinates.design.shape[1]
    metric = _metric(coordinates, settings)

    def expand(point: Array) -> Expansion:
        margins = point.dot(design)
        if settings.radius:
            pull = metric.dot(point)
            reach, slope, bend = _norm(pull.dot(point), pull, metric)
        if settings.radius and settings.order > 1:
            curve, shifted = terms.logistic(margins - reach), design - slope[:, None]
            hessian = weighted_gram(shifted, curve.curvature) - curve.slope.sum() * bend
            return curve.total / size, shifted.dot(curve.slope) / size, hessian / size
        curve = terms.logistic(margins)
        value, gradient = curve.total / size, design.dot(curve.slope) / size
        hessian = weighted_gram(design, curve.curvature) / size
        return (
            (value + reach, gradient + slope, hessian + bend)
            if settings.radius
            else (value, gradient, hessian)
        )

    # The first Newton step from 0, with a ridge in place of the norm's kink.
    ridged = 4 * metric
    ridged[:-1, :-1] += coordinates.gram
    ridged[-1, -1] = 1.0
    return _minimise(expand, factorise(ridged)(2 * design.sum(axis=1) / size), settings.radius > 0, progress)


def squared(coordinates: Coordinates, settings: Settings, progress: Progress) -> Solution:
    """The root of the risk at p = 2 with the Euclidean norm, or at a radius of 0."""
    root, fitted, rest = least_squares(coordinates)
    gram, metric = coordinates.gram, _metric(coordinates, settings)[:-1, :-1]

    def expand(point: Array) -> Expansion:
        misfit, pull = root.dot(point) - fitted, metric.dot(point)
        error = _norm(misfit.dot(misfit) + rest**2, misfit.dot(root), gram)
        reach = _norm(pull.dot(point), pull, metric)
        return error[0] + reach[0], error[1] + reach[1], error[2] + reach[2]

    ridge = factorise(gram + metric)(fitted.dot(root))
    if not settings.radius:
        solution = Solution(ridge, 0.0)
    elif rest < 1e-6:  # an exact fit is a kink
        solution = Solution(ridge, math.inf)
    else:
        solution = _minimise(expand, ridge, True, progress)
    return Solution(np.append(solution.unknowns, 0.0), solution.gap)
