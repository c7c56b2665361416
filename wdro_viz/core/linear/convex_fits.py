"""Fits of the convex losses."""

import math
from dataclasses import replace

import numpy as np

from wdro_viz.core.convex import interior, newton
from wdro_viz.core.convex.coordinates import Coordinates, make_coordinates
from wdro_viz.core.convex.interior import Iterate
from wdro_viz.core.convex.programs import make_program
from wdro_viz.core.convex.terms import Objective
from wdro_viz.core.linear.attacking import risk_of
from wdro_viz.core.linear.posing import LinearModel, ModelClass, loss_of, mean_label, scores_of
from wdro_viz.core.losses.base import ConvexLoss
from wdro_viz.core.losses.scores import usual_size
from wdro_viz.core.problem import AmbiguitySet, Problem
from wdro_viz.core.results import Optimality
from wdro_viz.core.types import Array, Progress, ignore_progress

_ACCEPTED_GAP = 3e-7  # of the objective, where a constant model has about 1
# A coefficient that moves the scores less than this may be zero: after an interior point, and after Newton's method.
_NEGLIGIBLE, _ROUNDING = 1e-3, 1e-6
_FENCE = 100  # times y's usual deviation from its median
_SETTLED = 12.0  # a margin at which such a loss as the logistic is about 0


def _constant(problem: Problem, loss: ConvexLoss, has_intercept: bool) -> LinearModel | None:
    """The best constant model of a smooth loss with frozen labels, if no other model beats it.

    No model beats it if the gradient in w is within what the adversary charges for the first bit of slope.
    """
    (X, probabilities, y), ball = problem.sample, problem.ball
    assert y is not None
    if not (constant := loss.best_constant(y, mean_label(problem) * has_intercept)):
        return None
    intercept, slopes = constant
    if ball.order == 1:
        charge = loss.lipschitz
    else:
        charge = (
            math.sqrt(probabilities @ slopes**2) if ball.order == 2 else float(probabilities @ np.abs(slopes))
        )
    gradient = (probabilities * slopes) @ (X - X[0] * has_intercept)
    if np.linalg.norm(gradient, ball.norm) > (ball.radius and ball.radius * charge):
        return None
    return LinearModel(np.zeros(gradient.size), float(intercept))


def _by_interior_point(
    coordinates: Coordinates, objective: Objective, ball: AmbiguitySet, progress: Progress
) -> Iterate:
    found = interior.minimise(make_program(coordinates, objective, ball), progress)
    if found.gap <= _ACCEPTED_GAP:
        return found
    # Long steps can stall against a cone when the optimum is far away, as on nearly separable data.
    second = interior.minimise(make_program(coordinates, objective, ball), progress, caution=0.5)
    return second if second.gap < found.gap else found


def _with_exact_zeros(
    problem: Problem,
    models: ModelClass,
    coordinates: Coordinates,
    model: LinearModel,
    gap: float,
    negligible: float,
) -> tuple[LinearModel, float]:
    """A solver only nears zero. Drop such coefficients, if that costs no more than its accuracy."""
    (coef, intercept), units = model, coordinates.unit / coordinates.scale
    small = np.abs(coef) < negligible * units
    if not coef[small].any():
        return model, gap
    trials = []
    if small.all():  # the intercept made up for the noise, so it is found again
        featureless = problem.sample._replace(positions=0 * problem.sample.positions[:, :1])
        level = fit_convex(replace(problem, sample=featureless), models, ignore_progress)[0].intercept
        trials += [LinearModel(np.zeros_like(coef), each) for each in (round(level, 6), level)]
    for dropped in (small, np.abs(coef) < _ROUNDING * units):
        trials.append(
            LinearModel(
                np.where(dropped, 0.0, coef), intercept + float(coef[dropped] @ coordinates.centre[dropped])
            )
        )
    risk = risk_of(problem, model)
    for trial in trials:
        if (cost := risk_of(problem, trial) - risk) <= gap + interior.TOLERANCE * risk:
            return trial, gap + max(cost, 0.0)
    return model, gap


def _is_unique(problem: Problem, loss: ConvexLoss, coordinates: Coordinates, model: LinearModel) -> bool:
    """Whether no other weights have as low an empirical risk."""
    if len(coordinates.gram) < np.count_nonzero(np.ptp(problem.sample.positions, axis=0)):
        return False
    bending = loss.bends_at(scores_of(problem, model), 1e-6 * coordinates.unit)
    if bending.all() or not bending.any():
        return bool(bending.any())
    return bool(np.linalg.matrix_rank(coordinates.design[:, bending]) == len(coordinates.design))


def with_scores_of(
    problem: Problem, models: ModelClass, exact: LinearModel, near: LinearModel
) -> LinearModel:
    """`near`, moved just enough to agree with the minimiser `exact` where the loss is curved, as all minimisers do."""
    loss, X, used = loss_of(problem), problem.sample.positions, near.coef != 0
    if not (isinstance(loss, ConvexLoss) and used.any()):
        return near
    X = X[loss.bends_at(scores_of(problem, exact), 0.0)]
    if not X.size:
        return near
    centre = X[:, used].mean(axis=0) * models.has_intercept
    design = np.column_stack([X[:, used] - centre, np.full(len(X), float(models.has_intercept))])
    sizes = np.where(design.any(axis=0), np.abs(design).max(axis=0), 1.0)
    step, coef = np.linalg.lstsq(design / sizes, exact(X) - near(X), rcond=1e-10)[0] / sizes, near.coef.copy()
    coef[used] += step[:-1]
    moved = LinearModel(coef, float(near.intercept + step[-1] * models.has_intercept - step[:-1] @ centre))
    return min(near, moved, key=lambda model: risk_of(problem, model))


def _recedes(coordinates: Coordinates, ball: AmbiguitySet, unknowns: Array) -> bool:
    """Whether the risk falls for ever along some direction, for a margin loss that never reaches 0.

    Then the rows that this direction separates have by now a loss near 0, and the other rows' margins
    do not change along it. So it is the part of the model that those other rows do not see.
    """

    def attacked_design(model: Array) -> Array:
        shift = ball.radius * ball.steepest_direction(coordinates.model(model)[0]) @ coordinates.basis
        return coordinates.design - np.pad(shift, (0, len(coordinates.design) - shift.size))[:, None]

    unknowns = unknowns[: len(coordinates.design)]
    design = attacked_design(unknowns)
    margins = unknowns @ design
    if margins.min() > 0 or margins.max() < _SETTLED:
        return bool(margins.min() > 0)
    others = design[:, margins < _SETTLED]
    variances, axes = np.linalg.eigh(others @ others.T)
    unseen = axes[:, variances < 1e-13 * variances[-1]]
    direction = unseen @ (unknowns @ unseen)
    gains = direction @ attacked_design(direction)
    return bool(gains.max() > 1 and gains.min() > -1e-6)


def _solve(problem: Problem, models: ModelClass, progress: Progress) -> tuple[LinearModel, Optimality]:
    loss, ball = loss_of(problem), problem.ball if problem.ball.radius else AmbiguitySet(0.0)
    assert isinstance(loss, ConvexLoss)
    if ball.label_cost == math.inf and (constant := _constant(problem, loss, models.has_intercept)):
        return constant, Optimality()
    coordinates = make_coordinates(problem.sample, loss.classifies, models.has_intercept, ball.radius)
    if not coordinates.design.size:
        return LinearModel(np.zeros(len(coordinates.basis)), 0.0), Optimality()

    objective = loss.objective(ball, coordinates.unit)
    found, negligible = newton.minimise(coordinates, objective, ball, progress), _ROUNDING
    if not found or (ball.radius and found.gap >= interior.TOLERANCE):
        found, negligible = _by_interior_point(coordinates, objective, ball, progress), _NEGLIGIBLE
    model = LinearModel(*coordinates.model(found.unknowns))
    model, gap = _with_exact_zeros(
        problem, models, coordinates, model, found.gap * objective.unit, negligible
    )

    # At p = ∞ or a radius of 0, a steeper classifier costs nothing by itself.
    is_free = loss.classifies and (not ball.radius or ball.order == math.inf)
    separable = is_free and loss.zero_from == math.inf and _recedes(coordinates, ball, found.unknowns)
    if is_free and 0 < loss.zero_from < math.inf:
        least = scores_of(problem, model).min() - ball.radius * ball.dual_norm(model.coef)
        if least > loss.zero_from:  # the flattest of the copies that have risk 0
            model = model.times(loss.zero_from / least)

    # No loss is negative, so a classifier whose risk is next to nothing is optimal, however it was found.
    converged = found.gap <= _ACCEPTED_GAP or (loss.classifies and risk_of(problem, model) <= _ACCEPTED_GAP)
    unique = ball.radius > 0 or _is_unique(problem, loss, coordinates, model)
    return model, Optimality(gap=float(gap), converged=bool(converged), separable=separable, unique=unique)


def fit_convex(problem: Problem, models: ModelClass, progress: Progress) -> tuple[LinearModel, Optimality]:
    """Solvers are exact to a share of the risk, which a huge outlier in y swamps.

    Far out, a Lipschitz loss is straight, so pulling such rows in changes the best model only if it followed them.
    """
    model, known = _solve(problem, models, progress)
    loss = loss_of(problem)
    y = np.asarray(problem.sample.labels)
    if loss.classifies or loss.lipschitz == math.inf:
        return model, known
    middle = np.partition(y, y.size // 2)[y.size // 2]
    fence = _FENCE * max(usual_size(y - middle), *map(abs, loss.breakpoints), 0.0)
    if np.abs(y - middle).max() <= 10 * fence:
        return model, known
    pulled_in = problem.sample._replace(labels=y.clip(middle - fence, middle + fence))
    rival, rival_known = _solve(replace(problem, sample=pulled_in), models, progress)
    if risk_of(problem, rival) > risk_of(problem, model) * (1 + 1e-14):
        return model, known
    return rival, replace(rival_known, gap=known.gap, converged=known.converged or rival_known.converged)
