"""Minimax ERM: the linear model with the least worst-case risk."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from wdro_viz.core.linear.attacking import attack_model
from wdro_viz.core.linear.convex_fits import fit_convex, with_scores_of
from wdro_viz.core.linear.posing import (
    LinearModel,
    ModelClass,
    loss_of,
    mean_label,
    nominal_risk,
    pose,
    read_model_class,
    scores_of,
    without_weightless_rows,
)
from wdro_viz.core.linear.search import search, spread_of
from wdro_viz.core.losses.base import ConvexLoss
from wdro_viz.core.losses.piecewise import Absolute, Hinge
from wdro_viz.core.problem import Problem
from wdro_viz.core.results import Fit, Optimality
from wdro_viz.core.types import Progress, ignore_progress

_TINY_RADIUS_FACTORS = (0.3, 3e-3, 3e-5)  # times the features' spread, over the number of rows
_SAME_RISK = 1e-7  # of a constant model's; no solver here is more exact
_MANY_ROWS = 2_000  # past this, boundaries that make the fewest mistakes, if any, all but coincide
_SURE_MARGIN = 25.0  # its logistic loss is 10⁻¹¹


def best_model(problem: Problem, models: ModelClass, progress: Progress) -> tuple[LinearModel, Optimality]:
    """The best model, without the work of building its worst case."""
    problem, done = without_weightless_rows(problem), 0.0

    def advance(fraction: float) -> None:
        """A second method may take over from the first, and progress must not run backwards."""
        nonlocal done
        done = max(done, fraction)
        progress(done)

    advance(0.0)
    found = _any_minimiser(problem, models, advance)
    return found if problem.ball.radius else _limit_at_zero(problem, models, *found, advance)


def _any_minimiser(
    problem: Problem, models: ModelClass, progress: Progress
) -> tuple[LinearModel, Optimality]:
    return (fit_convex if loss_of(problem).convex else search)(problem, models, progress)


def _limit_at_zero(
    problem: Problem, models: ModelClass, plain: LinearModel, known: Optimality, progress: Progress
) -> tuple[LinearModel, Optimality]:
    """Of the models with the least empirical risk, the one that minimax ERM tends to as the radius falls to 0.

    Any other would be an arbitrary baseline. On separable data this is the boundary of widest margin.
    """
    least, loss = nominal_risk(problem, plain), loss_of(problem)
    if loss.classifies and scores_of(problem, plain).min() > 0 and (known.separable or least <= _SAME_RISK):
        widest = _at_tiny_radius(replace(problem, loss=Hinge.key), models, 0.0, progress)
        if widest and (margin := scores_of(problem, widest).min()) > 0:
            if not isinstance(loss, ConvexLoss):  # a search holds the length of w
                length, widest_length = problem.ball.dual_norm(np.array([plain.coef, widest.coef]))
                return widest.times(length / widest_length), known
            wanted = _SURE_MARGIN if loss.zero_from == math.inf else loss.zero_from * (1 + 1e-9) or 1.0
            return widest.times(wanted / margin), known
    is_crowded = known.resolution and least > 0 and problem.sample.weights.size > _MANY_ROWS
    if known.unique or known.separable or is_crowded or not plain.coef.any():
        return plain, known
    near = _at_tiny_radius(problem, models, least, progress)
    if not (near or loss.classifies):  # exact fits have one limit, which the absolute loss reaches soonest
        near = _at_tiny_radius(replace(problem, loss=Absolute.key), models, 0.0, progress)
    if not near:
        return plain, known
    # Even a tiny radius pulls a smooth loss off its least value.
    near = with_scores_of(problem, models, plain, near)
    return near, replace(known, gap=known.gap + max(nominal_risk(problem, near) - least, 0.0))


def _at_tiny_radius(
    problem: Problem, models: ModelClass, least: float, progress: Progress
) -> LinearModel | None:
    """Minimax ERM at a radius so small that its empirical risk is still `least`, if one can be found."""
    loss = loss_of(problem)
    level = 0.0 if loss.classifies else mean_label(problem) * models.has_intercept
    constant = nominal_risk(problem, LinearModel(np.zeros(problem.sample.positions.shape[1]), level))
    unit = spread_of(problem.sample) / problem.sample.weights.sum()
    # Any such radius gives a convex loss its limit. For the others it must also move no more than one point.
    for factor in _TINY_RADIUS_FACTORS[0 if loss.convex else 1 :]:
        nearly_plain = problem.within(radius=factor * unit, order=loss.default_order, label_cost=math.inf)
        near, known = _any_minimiser(nearly_plain, models, progress)
        if not known.converged:
            break
        if nominal_risk(problem, near) - least <= _SAME_RISK * constant:
            return near
    return None


def _notes(problem: Problem, model: LinearModel, known: Optimality) -> Iterator[str]:
    loss, ball = loss_of(problem), problem.ball
    if not known.converged:
        yield "The solver did not converge. The risk is right for this model, but a better one may exist."
    if known.separable:
        yield (
            "The infimum is not attained: a boundary separates the classes, wholly or in part, so the risk "
            "keeps falling as the coefficients grow. Their size is only where the solver stopped."
        )
    if ball.radius and loss.has_infinite_risk(ball.order):
        yield f"At p = 1 every non-constant model has infinite worst-case {loss.noun}, so the best model is a constant."
    elif ball.radius and not model.coef.any():
        yield "At this radius the best model is a constant. The radius is in the units of X, so check their scale."
    if known.resolution:
        yield f"A search ruled out any boundary whose risk is more than {known.gap:.2g} lower."
    if loss.holds_width and model.coef.any():
        yield f"The ramp's width is held at a distance of {1 / ball.dual_norm(model.coef):.3g}."


def as_fit(problem: Problem, model: LinearModel, known: Optimality) -> Fit:
    worst = attack_model(problem, model)
    revised: dict[str, Any] = {
        "gap": min(known.gap, worst.risk),  # no loss is negative
        "notes": (*_notes(problem, model, known), *worst.notes),
    }
    return Fit(**vars(worst) | vars(known) | revised)


def fit(
    X: Any,
    y: Any,
    loss: str = "hinge",
    radius: float = 0.1,
    order: float | None = None,
    norm: float = 2,
    label_cost: float = math.inf,
    progress: Progress = ignore_progress,
    *,
    weights: Any = None,
    fit_intercept: bool = True,
    ramp_width: float | None = None,
) -> Fit:
    """Minimax ERM: the linear model w·x + b with the least worst-case risk.

    That is min over (w, b) of sup E_Q loss, over the laws Q within `radius` of the sample in W_p.

    Args:
        X: Shape (n, d), or (n,) for one feature. Features may move anywhere in R^d.
        y: Shape (n,). Any two labels for a margin loss, of which the greater is positive; else numbers.
        loss: "hinge", "logistic", "zero-one" or "ramp"; or "absolute", "squared", "huber" or "pinball".
        radius: ϱ. At 0 this is plain ERM, and of its minimisers the limit as ϱ falls to 0.
        order: p, which is 1, 2 or inf. By default it is 2 for the squared loss and otherwise 1.
        norm: The length of a move in x: 1, 2 or inf.
        label_cost: The distance of one flip, or of one unit of y. inf freezes the labels.
        progress: Told the fraction done. It may raise, which abandons the work.
        weights: The rows' masses, scaled to sum to 1. Whole numbers act as repeated rows.
        fit_intercept: If False, b is 0.
        ramp_width: The ramp loss holds 1/‖w‖_* at this; by default a quarter of the features' spread.

    Returns:
        A `Fit`: the model, with its worst case.

    Example:
        >>> import wdro_viz as wv
        >>> model = wv.fit([-2, -1, 1, 2], ["cat", "cat", "dog", "dog"], "hinge", radius=0.1)
        >>> round(model.risk, 6), model.predict([3]).tolist()
        (0.1, ['dog'])
    """
    problem = pose(X, y, loss, radius, order, norm, label_cost, weights)
    found = as_fit(problem, *best_model(problem, read_model_class(fit_intercept, ramp_width), progress))
    progress(1.0)
    return found
