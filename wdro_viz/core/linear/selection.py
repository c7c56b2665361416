"""Fits over a range of radii: the coefficient path, and a radius chosen by cross-validation."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.linear.attacking import read_radii, risk_of
from wdro_viz.core.linear.fitting import read_width, solve
from wdro_viz.core.linear.model import Model
from wdro_viz.core.linear.sample import Sample, read_sample
from wdro_viz.core.linear.search import default_width
from wdro_viz.core.linear.settings import Settings, read_settings
from wdro_viz.core.types import Array, Progress, ignore_progress

MAX_FOLDS = 100


@dataclass(frozen=True, eq=False)
class CoefficientPath:
    """One fit for each radius, in the order given."""

    radii: Array  # (r,)
    coefs: Array  # (r, d)
    intercepts: Array  # (r,)
    risks: Array  # (r,)
    nominal_risks: Array  # (r,)
    converged: Array  # (r,)
    separable: Array  # (r,): no best model exists, and the size of the coefficients means nothing


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """The plain loss on held-out rows, for each radius."""

    radii: Array  # (r,)
    fold_losses: Array  # (folds, r)
    mean_losses: Array  # (r,)
    standard_errors: Array  # (r,): the folds' standard deviation over √folds
    radius: float  # the least mean loss; the smallest such radius on a tie
    cautious_radius: float  # the largest radius within one standard error of the least mean loss
    converged: bool  # every fit did


def _portion(progress: Progress, part: int, parts: int) -> Progress:
    """The progress of one of several equal parts of the work."""
    return lambda fraction: progress((part + fraction) / parts)


def _solve_each(
    sample: Sample, balls: list[Settings], width: float | None, progress: Progress
) -> list[Model]:
    models = []
    for part, ball in enumerate(balls):
        models.append(solve(sample, ball, width, _portion(progress, part, len(balls))))
        progress((part + 1) / len(balls))
    return models


def _plain_risk(sample: Sample, model: Model, settings: Settings) -> float:
    return settings.loss.function(sample.scores(model.coef, model.intercept)).mean()


def coefficient_path(
    X: Any,
    y: Any,
    radii: Any,
    loss: str = "hinge",
    order: float = 1,
    norm: float = 2,
    label_cost: float = math.inf,
    progress: Progress = ignore_progress,
    *,
    ramp_width: float | None = None,
) -> CoefficientPath:
    """The model that `fit` gives at each of `radii`."""
    settings = read_settings(loss, 0.0, order, norm, label_cost)
    sample = read_sample(X, y, settings.classifies)
    balls = read_radii(radii, settings)
    models = _solve_each(sample, balls, read_width(ramp_width), progress)
    return CoefficientPath(
        radii=np.array([ball.radius for ball in balls]),
        coefs=np.array([model.coef for model in models]),
        intercepts=np.array([model.intercept for model in models]),
        risks=np.array(
            [
                risk_of(sample, model.coef, model.intercept, ball)
                for model, ball in zip(models, balls, strict=True)
            ]
        ),
        nominal_risks=np.array([_plain_risk(sample, model, settings) for model in models]),
        converged=np.array([model.converged for model in models]),
        separable=np.array([model.separable for model in models]),
    )


def _deal(sample: Sample, folds: int, seed: int) -> Array:
    """A fold for each row, at random, with each class spread evenly over the folds."""
    size = sample.response.size
    if folds > size:
        raise ValueError(f"There are {folds} folds for {size} rows. Use fewer folds or more rows.")
    shuffled = np.random.default_rng(seed).permutation(size)
    if sample.classes is not None:
        if size - abs(sample.response.sum()) < 4:
            raise ValueError("Cross-validation needs at least two rows of each class. Add rows.")
        shuffled = shuffled[np.argsort(sample.response[shuffled], kind="stable")]
    return np.argsort(shuffled) % folds


def cross_validate(
    X: Any,
    y: Any,
    radii: Any,
    loss: str = "hinge",
    order: float = 1,
    norm: float = 2,
    label_cost: float = math.inf,
    folds: int = 5,
    seed: int = 0,
    progress: Progress = ignore_progress,
    *,
    ramp_width: float | None = None,
) -> CrossValidation:
    """Fit at each radius on all folds but one, and score the plain loss on the fold left out."""
    settings = read_settings(loss, 0.0, order, norm, label_cost)
    sample = read_sample(X, y, settings.classifies)
    balls = read_radii(radii, settings)
    folds = checks.whole_number("folds", folds, 2, MAX_FOLDS)
    dealt = _deal(sample, folds, checks.whole_number("seed", seed, 0, 2**32 - 1))
    width = read_width(ramp_width) or default_width(sample)  # one ramp for all folds
    losses, converged = np.empty((folds, len(balls))), True
    for fold in range(folds):
        models = _solve_each(sample.take(dealt != fold), balls, width, _portion(progress, fold, folds))
        held_out = sample.take(dealt == fold)
        losses[fold] = [_plain_risk(held_out, model, settings) for model in models]
        converged &= all(model.converged for model in models)
    grid = np.array([ball.radius for ball in balls])
    means, errors = losses.mean(axis=0), losses.std(axis=0, ddof=1) / math.sqrt(folds)
    # Radii that give one model differ by the solver's accuracy, which must not pick among them.
    least = means.min() * (1 + 1e-6) + 1e-9 * means.max()
    return CrossValidation(
        radii=grid,
        fold_losses=losses,
        mean_losses=means,
        standard_errors=errors,
        radius=float(grid[means <= least].min()),
        cautious_radius=float(grid[means <= least + errors[means.argmin()]].max()),
        converged=converged,
    )
