"""Newton's method, for the Euclidean norm and at most one kink a row: the quick way when it works."""

import math
from collections.abc import Callable

import numpy as np

from wdro_viz.core.convex import interior
from wdro_viz.core.convex.coordinates import Coordinates
from wdro_viz.core.convex.interior import Iterate, tolerance
from wdro_viz.core.convex.matrices import factorise
from wdro_viz.core.convex.programs import least_squares, penalty_matrix, ridge_fit
from wdro_viz.core.convex.rounding import RoundedRows, RowExpansion, can_round
from wdro_viz.core.convex.rows import weighted_gram
from wdro_viz.core.convex.terms import Objective
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.types import Array, Progress

# Many halved steps mean the norm's kink is near, and another method must take over. Plain ERM has no kink.
_HALVINGS_WITH_KINK = 12
_HALVINGS_WITHOUT = 1_000

# The value, gradient and Hessian at a point.
Expansion = tuple[float, Array, Array]


def _minimise(
    expand: Callable[[Array], Expansion],
    point: Array,
    kinked: bool,
    progress: Progress,
    follow: Callable[[Array, float, float], float] | None = None,
) -> Iterate:
    """The gap is the squared Newton decrement, twice the fall that the quadratic model still promises.

    `follow` takes each step, its decrement and the gap aimed at, and returns what to add to the gap.
    """
    solution, halvings = Iterate(point, math.inf), 0
    try:
        value, gradient, hessian = expand(point)
        for iteration in range(interior.MAX_ITERATIONS):
            progress(iteration / (iteration + 4))
            step, aim = factorise(hessian)(-gradient), tolerance(value) / (10 if follow else 100)
            fall = decrement = -float(gradient.dot(step))
            if kinked and decrement > 1e30:
                raise FloatingPointError("the Hessian is singular, and the step could overflow")
            solution = Iterate(point, decrement + (follow(step, decrement, aim) if follow else 0.0))
            if solution.gap < aim:
                return Iterate(point + step, solution.gap) if step.dot(step) < 1e-6 else solution
            while (trial := expand(point + step))[0] > value - fall / 10:
                step, fall, halvings = step / 2, fall / 2, halvings + 1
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


class _Risk:
    """An `Objective` as a function of (v, c), with u = t. At order 2, u is one more unknown."""

    def __init__(self, coordinates: Coordinates, objective: Objective, ball: AmbiguitySet) -> None:
        radius, self.objective = objective.scale * ball.radius, objective
        self.design, self.base = coordinates.design, coordinates.base
        self.weights = coordinates.weights / coordinates.weights.sum()
        self.metric, self.start = penalty_matrix(coordinates, radius), ridge_fit(coordinates, radius)
        # The risk has a corner where w = 0, or where moving y starts to pay more than moving x.
        self.floor = radius and radius / ball.label_cost / coordinates.unit + 1e-100
        self.limit = objective.saturation[0] if objective.saturation else math.inf
        if objective.order == 2:
            u = min(math.sqrt(abs(self.start @ self.metric @ self.start)), self.limit / 2)
            self.start, metric = np.append(self.start, u), self.metric
            self.design = np.vstack([self.design, 0 * self.weights])
            self.metric, self.u_gradient = np.zeros((self.start.size,) * 2), np.eye(self.start.size)[-1]
            self.metric[:-1, :-1] = metric
        if objective.pieces:
            self.rounded, self.reversals = RoundedRows(objective, self.weights, self.start.size), 0

    def _rows(self, scores: Array, u: float) -> RowExpansion:
        """The rows' terms, whose scores move by `shift` times u."""
        curve_at, shift = self.objective.curve, self.objective.shift
        scores = scores + shift * u if shift else scores
        rows = (
            (curve_at(scores, self.weights), 0.0, None, 0.0) if curve_at else self.rounded.expand(scores, u)
        )
        if not shift:
            return rows
        curve, u_slope, mixed, u_curvature = rows
        moved = shift * curve.curvature
        if mixed is not None:
            moved += mixed
            u_curvature += shift * mixed.sum()
        return curve, u_slope + shift * curve.slope.sum(), moved, u_curvature + shift * moved.sum()

    def expand(self, point: Array) -> Expansion:
        order, half_gradient = self.objective.order, self.metric.dot(point)
        square = abs(float(half_gradient.dot(point)))  # t²
        self.u = u = point.item(-1) if order == 2 else math.sqrt(square)
        if not 0 <= u <= self.limit:
            return math.inf, point, point
        if u < self.floor:
            raise FloatingPointError("the risk has a corner here")
        (value, slopes, curvatures), u_slope, mixed, u_curvature = self._rows(
            point.dot(self.design) + self.base, u
        )
        gradient, hessian = self.design.dot(slopes), weighted_gram(self.design, curvatures)
        if not self.floor:  # plain ERM
            return value, gradient, hessian
        if order == math.inf and self.objective.pieces and value < 1e-4:
            raise FloatingPointError("many models may have no risk, and an interior point is a central one")

        # Either penalty adds a multiple of the metric to the Hessian, and the rest goes through u.
        edge = 0.0 if mixed is None else self.design.dot(mixed)
        if order == 2:
            penalty, bend = square / (4 * u), 1 / (2 * u)
            gradient, edge = gradient + bend * half_gradient, edge - bend / u * half_gradient
            u_slope, u_curvature = u_slope - penalty / u, u_curvature + 2 * penalty / u**2
        else:
            penalty, u_slope = u * (order == 1), u_slope + (order == 1)
            self.u_gradient, bend = half_gradient / u, u_slope / u
            u_curvature -= bend
        cross = self.u_gradient[:, None].dot((edge + u_curvature / 2 * self.u_gradient)[None])
        return (
            value + penalty,
            gradient + u_slope * self.u_gradient,
            hessian + bend * self.metric + cross + cross.T,
        )

    def follow(self, step: Array, decrement: float, aim: float) -> float:
        score_step, u_step = step.dot(self.design), float(self.u_gradient.dot(step))
        self.reversals += self.objective.order != 2 and u_step < -self.u
        if self.reversals > 2:
            raise FloatingPointError("the steps keep passing w = 0, where the best model may well be")
        if self.objective.shift:
            score_step += self.objective.shift * u_step
        return self.rounded.follow(score_step, decrement, aim)


def _minimise_root(coordinates: Coordinates, radius: float, progress: Progress) -> Iterate:
    root, fitted, rest = least_squares(coordinates)
    gram, rank = coordinates.gram, len(coordinates.gram)
    metric = penalty_matrix(coordinates, radius)[:rank, :rank]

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
    """None if the fit is not of the kind that this method solves."""
    is_handled = ball.radius and can_round(objective) if objective.pieces else not objective.slope
    if not is_handled or (ball.radius and ball.norm != 2):
        return None
    if objective.is_root_mean_square:
        return _minimise_root(coordinates, ball.radius, progress)
    risk = _Risk(coordinates, objective, ball)
    follow = risk.follow if objective.pieces else None
    return _minimise(risk.expand, risk.start, ball.radius > 0, progress, follow)
