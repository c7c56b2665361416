"""Fits of the hinge, logistic, absolute and squared losses."""

import math
from dataclasses import replace

import numpy as np

from wdro_viz.core.convex import interior, newton
from wdro_viz.core.convex.coordinates import Coordinates, make_coordinates
from wdro_viz.core.convex.programs import make_program
from wdro_viz.core.linear.attacking import risk_of
from wdro_viz.core.linear.model import Model
from wdro_viz.core.linear.sample import Sample
from wdro_viz.core.linear.settings import Settings
from wdro_viz.core.types import Array, Progress

_ACCEPTED_GAP = 3e-7  # in `Coordinates`, where a constant model has a risk of about 1
_NEGLIGIBLE = 1e-3  # a coefficient that moves the scores less than this may be zero
_SETTLED = 12.0  # a margin whose logistic loss is about 0


def _constant(sample: Sample, settings: Settings) -> Model | None:
    """The best constant model of a smooth loss with frozen labels, if no other model beats it.

    None does if the gradient in w is within what the adversary charges for the first bit of slope.
    """
    response = sample.response
    mean = response.mean()
    if settings.loss.key == "logistic":
        intercept, slopes = 2 * math.atanh(mean), (response - mean) / 2
    else:
        intercept, slopes = mean, response - mean
    if settings.order == 1:
        charge = 1.0 if settings.classifies else math.inf
    else:
        charge = math.sqrt(slopes @ slopes / slopes.size) if settings.order == 2 else np.abs(slopes).mean()
    gradient = slopes @ (sample.features - sample.features[0]) / slopes.size
    if np.linalg.norm(gradient, settings.norm) > (settings.radius * charge if settings.radius else 0.0):
        return None
    return Model(np.zeros(gradient.size), float(intercept))


def _solve(coordinates: Coordinates, settings: Settings, progress: Progress) -> interior.Solution:
    key, plain = settings.loss.key, not settings.radius
    frozen_euclidean = settings.norm == 2 and settings.label_cost == math.inf
    quick = None
    if key == "logistic" and (plain or (frozen_euclidean and settings.order != 2)):
        quick = newton.logistic(coordinates, settings, progress)
    elif key == "squared" and (plain or (frozen_euclidean and settings.order == 2)):
        quick = newton.squared(coordinates, settings, progress)
    if quick and (plain or quick.gap < interior.TOLERANCE):
        return quick
    solution = interior.minimise(make_program(coordinates, settings), progress)
    if solution.gap <= _ACCEPTED_GAP:
        return solution
    # Bold steps can jam against a cone when the optimum is far away, as on nearly separable data.
    second = interior.minimise(make_program(coordinates, settings), progress, caution=0.5)
    return second if second.gap < solution.gap else solution


def _with_exact_zeros(
    sample: Sample, coordinates: Coordinates, settings: Settings, model: Model, progress: Progress
) -> Model:
    """An interior point only nears zero. Drop such coefficients, if that costs no more than its accuracy."""
    coef, intercept = model.coef, model.intercept
    faint = np.abs(coef) < _NEGLIGIBLE * coordinates.unit / coordinates.scale
    if not coef[faint].any():
        return model
    trials = []
    if faint.all():  # the intercept made up for the noise, so it is found again
        flat = fit_convex(replace(sample, features=0 * sample.features[:, :1]), settings, progress)
        trials += [(np.zeros_like(coef), level) for level in (round(flat.intercept, 6), flat.intercept)]
    for dropped in (faint, np.abs(coef) < _NEGLIGIBLE**2 * coordinates.unit / coordinates.scale):
        trials.append(
            (np.where(dropped, 0.0, coef), intercept + float(coef[dropped] @ coordinates.centre[dropped]))
        )
    risk = risk_of(sample, coef, intercept, settings)
    for trial in trials:
        if (cost := risk_of(sample, *trial, settings) - risk) <= model.gap + interior.TOLERANCE * risk:
            return Model(*trial, gap=model.gap + max(cost, 0.0))
    return model


def _is_pinned(sample: Sample, coordinates: Coordinates, settings: Settings, model: Model) -> bool:
    """Whether no other weights fit the sample as well. A loss with a kink needs enough rows on it."""
    if coordinates.basis.shape[1] < np.count_nonzero(np.ptp(sample.features, axis=0)):
        return False
    if not settings.loss.breakpoints:
        return True
    distances = np.abs(sample.scores(model.coef, model.intercept) - settings.loss.breakpoints[0])
    on_kink = coordinates.design[:, distances < 1e-6 * coordinates.unit]
    return on_kink.size > 0 and np.linalg.matrix_rank(on_kink) == len(on_kink)


def _recedes(coordinates: Coordinates, settings: Settings, unknowns: Array) -> bool:
    """Whether the logistic risk falls for ever along some direction, at p = ∞ or a radius of 0.

    Then the rows that this direction separates have by now a loss near 0, and the other rows' margins
    do not change along it. So it is the part of the model that those other rows do not see.
    """

    def attacked_design(model: Array) -> Array:
        push = settings.radius * settings.steepest_direction(coordinates.model(model)[0]) @ coordinates.basis
        return coordinates.design - np.append(push, 0.0)[:, None]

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


def fit_convex(sample: Sample, settings: Settings, progress: Progress) -> Model:
    key = settings.loss.key
    frozen = settings.label_cost == math.inf or not settings.radius
    if key in ("logistic", "squared") and frozen and (constant := _constant(sample, settings)):
        return constant
    coordinates = make_coordinates(sample, settings.radius)
    solution = _solve(coordinates, settings, progress)
    coef, intercept = coordinates.model(solution.unknowns)
    gap = solution.gap * coordinates.unit
    if key == "squared":  # at p = 2 the gap is that of the root of the risk, which is at most `unit`
        gap *= coordinates.unit * (2 if settings.order == 2 else 1)
    model = _with_exact_zeros(sample, coordinates, settings, Model(coef, intercept, gap), progress)
    coef, intercept, gap = model.coef, model.intercept, model.gap
    unpaid = not settings.radius or settings.order == math.inf  # a steeper model costs nothing by itself
    if key == "hinge" and unpaid:
        least = sample.scores(coef, intercept).min() - settings.radius * settings.steepness(coef)
        if least > 1:  # every steeper copy also has risk 0, so return the flattest
            coef, intercept = coef / least, intercept / least
    separable = key == "logistic" and unpaid and _recedes(coordinates, settings, solution.unknowns)
    # No loss is negative, so a classifier whose risk is next to nothing is optimal, however it was found.
    converged = solution.gap <= _ACCEPTED_GAP or (
        settings.classifies and risk_of(sample, coef, intercept, settings) <= _ACCEPTED_GAP
    )
    unique = settings.radius > 0 or _is_pinned(sample, coordinates, settings, model)
    return Model(coef, intercept, gap, converged, separable, unique=unique)
