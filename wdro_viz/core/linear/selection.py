"""Fits over a range of radii: the coefficient path, and a radius chosen by cross-validation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.holdout import is_least, least_loss_radius
from wdro_viz.core.linear.attacking import risk_of
from wdro_viz.core.linear.fitting import best_model
from wdro_viz.core.linear.posing import (
    ModelClass,
    loss_of,
    nominal_risk,
    pose,
    read_model_class,
    read_radii,
    without_weightless_rows,
)
from wdro_viz.core.linear.search import default_width
from wdro_viz.core.problem import Problem
from wdro_viz.core.records import Result
from wdro_viz.core.types import Array, Progress, ignore_progress, in_turn

MAX_FOLDS = 100


@dataclass(frozen=True, eq=False, repr=False)
class CoefficientPath(Result):
    """One fit for each radius, in the order given."""

    _SHOWN = ("radii", "coefs", "risks")

    feature_names: tuple[Any, ...] | None  # of a DataFrame
    radii: Array  # (r,)
    coefs: Array  # (r, d)
    intercepts: Array  # (r,)
    risks: Array  # (r,)
    nominal_risks: Array  # (r,)
    converged: Array  # (r,)
    separable: Array  # (r,): no best model exists, and the size of the coefficients means nothing


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    """The plain loss on held-out rows, for each radius."""

    _SHOWN = ("radius", "cautious_radius", "radii", "mean_losses", "converged")

    radii: Array  # (r,)
    fold_losses: (
        Array  # (folds, r); with row weights, each fold's loss is scaled by its weight against the mean
    )
    mean_losses: Array  # (r,)
    standard_errors: Array  # (r,): the folds' standard deviation over √folds
    radius: float  # the least mean loss; the smallest such radius on a tie
    cautious_radius: float  # the largest radius within one standard error of the least mean loss
    converged: bool  # every fit did


def coefficient_path(
    X: Any,
    y: Any,
    radii: Any,
    loss: str = "hinge",
    order: float | None = None,
    norm: float = 2,
    label_cost: float = math.inf,
    progress: Progress = ignore_progress,
    *,
    weights: Any = None,
    fit_intercept: bool = True,
    ramp_width: float | None = None,
) -> CoefficientPath:
    """The model that `fit` gives at each of several radii.

    Args:
        X, y, loss, order, norm, label_cost, progress, weights, fit_intercept, ramp_width: As for `fit`.
        radii: The radii.

    Returns:
        A `CoefficientPath`.

    Example:
        >>> import wdro_viz as wv
        >>> X, y = [-2, -1, 1, 2], [0, 0, 1, 1]
        >>> wv.coefficient_path(X, y, radii=[0.1, 2]).coefs.round(3).tolist()
        [[1.0], [0.0]]
    """
    problem = pose(X, y, loss, 0, order, norm, label_cost, weights)
    return path_of(problem, read_model_class(fit_intercept, ramp_width), read_radii(radii), progress)


def path_of(
    problem: Problem, models: ModelClass, radii: Sequence[float], progress: Progress
) -> CoefficientPath:
    rows = []
    for radius, stage in in_turn(radii, progress):
        model, known = best_model(problem.within(radius=radius), models, stage)
        risks = risk_of(problem.within(radius=radius), model), nominal_risk(problem, model)
        rows.append((radius, *model, *risks, known.converged, known.separable))
    progress(1.0)
    return CoefficientPath(problem.names.features, *map(np.array, zip(*rows, strict=True)))


def _deal(problem: Problem, folds: int, seed: int) -> Array:
    """A fold for each row, at random, with each class spread evenly over the folds."""
    size, y = problem.sample.weights.size, problem.sample.labels
    if folds > size:
        raise ValueError(f"There are {folds} folds for {size} rows. Use fewer folds or more rows.")
    shuffled = checks.generator(seed).permutation(size)
    if y is not None and loss_of(problem).classifies:
        if size - abs(y.sum()) < 4:
            raise ValueError("Cross-validation needs at least two rows of each class. Add rows.")
        shuffled = shuffled[np.argsort(y[shuffled], kind="stable")]
    return np.argsort(shuffled) % folds


def cross_validate(
    X: Any,
    y: Any,
    radii: Any,
    loss: str = "hinge",
    order: float | None = None,
    norm: float = 2,
    label_cost: float = math.inf,
    folds: int = 5,
    seed: int = 0,
    progress: Progress = ignore_progress,
    *,
    weights: Any = None,
    fit_intercept: bool = True,
    ramp_width: float | None = None,
) -> CrossValidation:
    """Choose a radius: fit on all folds but one, and score the plain loss on the fold left out.

    Args:
        X, y, loss, order, norm, label_cost, progress, weights, fit_intercept, ramp_width: As for `fit`.
        radii: The radii to try.
        folds, seed: The number of folds, and the seed that deals the rows to them, class by class.

    Returns:
        A `CrossValidation`.

    Example:
        >>> import wdro_viz as wv
        >>> X, y = [-2, -1, 1, 2], [0, 0, 1, 1]
        >>> wv.cross_validate(X, y, radii=[0.1, 5], folds=2).radius
        0.1
    """
    problem = pose(X, y, loss, 0, order, norm, label_cost, weights)
    folds = checks.whole_number("folds", folds, 2, MAX_FOLDS)
    return validate(
        problem, read_model_class(fit_intercept, ramp_width), read_radii(radii), folds, seed, progress
    )


def validate(
    problem: Problem, models: ModelClass, radii: Sequence[float], folds: int, seed: int, progress: Progress
) -> CrossValidation:
    problem = without_weightless_rows(problem)
    dealt = _deal(problem, folds, seed)
    grid = np.array(radii)
    losses = np.empty((folds, len(radii)))
    converged = True
    # All folds share one ramp.
    models = models._replace(ramp_width=models.ramp_width or default_width(problem.sample))
    for fold, stage in in_turn(range(folds), progress):
        kept, held_out = (
            replace(problem, sample=problem.sample.take(rows)) for rows in (dealt != fold, dealt == fold)
        )
        for column, (radius, report) in enumerate(in_turn(radii, stage)):
            model, known = best_model(kept.within(radius=radius), models, report)
            losses[fold, column], converged = nominal_risk(held_out, model), converged and known.converged
    progress(1.0)

    # Each fold counts by its rows' mean weight, so that a fold of light rows does not count as much as any other.
    fold_weights = np.bincount(dealt, problem.sample.weights) / np.bincount(dealt)
    losses *= (fold_weights / fold_weights.mean())[:, None]
    means, errors = losses.mean(axis=0), losses.std(axis=0, ddof=1) / math.sqrt(folds)
    return CrossValidation(
        radii=grid,
        fold_losses=losses,
        mean_losses=means,
        standard_errors=errors,
        radius=float(least_loss_radius(grid, means)),
        cautious_radius=float(grid[is_least(means) | (means <= means.min() + errors[means.argmin()])].max()),
        converged=converged,
    )
