"""The terms that each row adds to a convex objective, with their derivatives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wdro_viz.core.types import Array

_MAX_ROUNDS = 60


class Curve(NamedTuple):
    """Σ f(s) over the scores s."""

    total: float
    slope: Array
    curvature: Array


class Surface(NamedTuple):
    """Σ g(e, u) over the rows' own unknowns e. Each row's Hessian is curvature · (1, tilt)ᵀ(1, tilt)."""

    total: float
    slope: Array  # in e
    shared_slope: float  # of the sum, in u
    curvature: Array | float
    tilt: Array | float


CurveFunction = Callable[[Array], Curve]
SurfaceFunction = Callable[[Array, float], Surface]


def logistic(margins: Array) -> Curve:
    """The catalogue's logistic loss and both derivatives, from one exponential."""
    odds = np.exp(-np.abs(margins))
    likelier = 1 / (1 + odds)
    rarer = odds * likelier
    total = np.log1p(odds).sum() - np.minimum(margins, 0.0).sum()
    return Curve(total, -np.where(margins < 0, likelier, rarer), rarer * likelier)


def shifted_square(sizes: Array, reach: float) -> Surface:
    """(e + u)², the squared loss at p = ∞ with e = |residual|."""
    errors = sizes + reach
    return Surface(float(errors @ errors), 2 * errors, 2 * errors.sum(), 2.0, 1.0)


def _best_logit(distances: Array, reach: float) -> Array:
    """The largest root x of x − u tanh(x/2) = e. The left side is convex, so Newton falls to it."""
    logit = distances + reach
    if reach < 2:
        logit = np.minimum(logit, distances / (1 - reach / 2))
    for _ in range(_MAX_ROUNDS):
        tilt = np.tanh(logit / 2)
        step = (logit - reach * tilt - distances) / np.maximum(1 - reach / 2 + reach / 2 * tilt**2, 1e-12)
        logit -= step
        if step.max() < 1e-8:  # the error after a step is about its square
            break
    return logit


def logistic_envelope(distances: Array, reach: float) -> Surface:
    """The p = 2 envelope of the logistic loss ℓ, less (u − m)/2. With H the binary entropy,

        sup_s ℓ(m − s) − s²/(4u) = max_a a(u − m) + H(a) − u a(1 − a).

    For u > 2 the best a jumps across ½ at m = u. In e = |u − m| and u there is no such kink.
    """
    logit = _best_logit(distances, reach)
    odds = np.exp(-logit)
    rarer = odds / (1 + odds)
    variance = rarer * (1 - rarer)
    slope = 0.5 - rarer
    spread = variance.sum()
    total = slope @ distances + np.log1p(odds).sum() + logit @ rarer - reach * spread
    return Surface(total, slope, -spread, variance / np.maximum(1 - 2 * reach * variance, 1e-12), 2 * slope)
