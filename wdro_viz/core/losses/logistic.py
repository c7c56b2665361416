"""The logistic loss, with the derivatives that its programs need."""

import math

import numpy as np

from wdro_viz.core.convex.terms import SIZE_OF_SCORE, Curve, Objective, Surface
from wdro_viz.core.losses.base import ORDERS, ConvexLoss
from wdro_viz.core.losses.scores import ScorePlan, Scores, ScoreShift
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.types import Array

_MAX_ROUNDS = 60


def _curve(margins: Array, weights: Array) -> Curve:
    """The loss and both derivatives, from one exponential."""
    odds = np.exp(-np.abs(margins))
    likelier = 1 / (1 + odds)
    rarer = odds * likelier
    total = (np.log1p(odds) - np.minimum(margins, 0.0)).dot(weights)
    return Curve(total, -weights * np.where(margins < 0, likelier, rarer), weights * rarer * likelier)


def _best_logit(distances: Array, u: float) -> Array:
    """The largest root x of x − u tanh(x/2) = e. The left side is convex, so Newton falls to it."""
    logit = distances + u
    if u < 2:
        logit = np.minimum(logit, distances / (1 - u / 2))
    for _ in range(_MAX_ROUNDS):
        tilt = np.tanh(logit / 2)
        step = (logit - u * tilt - distances) / np.maximum(1 - u / 2 + u / 2 * tilt**2, 1e-12)
        logit -= step
        if step.max() < 1e-8:  # the error after a step is about its square
            break
    return logit


def _envelope(distances: Array, u: float, weights: Array) -> Surface:
    """The p = 2 envelope of the logistic loss ℓ, less (u − m)/2. With H the binary entropy,

        sup_s ℓ(m − s) − s²/(4u) = max_a a(u − m) + H(a) − u a(1 − a).

    For u > 2 the best a jumps across ½ at m = u. In e = |u − m| and u there is no such kink.
    """
    logit = _best_logit(distances, u)
    odds = np.exp(-logit)
    rarer = odds / (1 + odds)
    variance = rarer * (1 - rarer)
    slope = 0.5 - rarer
    spread = weights @ variance
    total = weights @ (slope * distances + np.log1p(odds) + logit * rarer) - u * spread
    curvature = variance / np.maximum(1 - 2 * u * variance, 1e-12)
    return Surface(total, weights * slope, -spread, weights * curvature, 2 * slope)


class Logistic(ConvexLoss):
    key = "logistic"
    name = "Logistic"
    kind = "margin"
    formula = "log(1 + exp(−m))"
    story = "Logistic regression pays for its surprise at the true label."
    orders = ORDERS
    label_cost_orders = (1.0,)
    lipschitz = 1.0
    is_likelihood = True

    def function(self, scores: Array) -> Array:
        return np.log1p(np.exp(-np.abs(scores))) - np.minimum(scores, 0.0)  # thrice as fast as np.logaddexp

    def steepest_side(self, scores: Array) -> Array:
        return np.zeros(scores.size)

    def best_constant(self, y: Array, mean: float) -> tuple[float, Array]:
        return 2 * math.atanh(mean), (mean - y) / 2

    def attack(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        """At p = 2 there is no closed form, so the solver for the line attacks the margins."""
        if ball.order != 2:
            return super().attack(scores, ball)
        from wdro_viz.core.line.worst_case import worst_case  # that solver reads the catalogue

        margins, reach = scores.values, ball.radius * scores.dual_norm
        if not reach:
            return ScorePlan(scores.mean(self.function(margins)), math.inf)
        longest = 2 * max(reach, np.abs(margins).max()) + 1  # no best move is longer
        found = worst_case(
            self.function, margins, reach, 2, (margins.min() - longest, margins.max() + 1), scores.weights
        )
        shifts = found.targets - found.sources
        # Rounding can overspend a tiny budget.
        shifts *= reach / max(reach, math.sqrt(found.masses @ shifts**2))
        shares = found.masses / found.problem.sample.probabilities[found.indices]
        moves = [
            ScoreShift(
                *(np.bincount(found.indices[chosen], each[chosen], margins.size) for each in (shares, shifts))
            )
            for chosen in (~found.splits, found.splits)
        ]
        return ScorePlan(found.risk, (found.multiplier or 0.0) * scores.dual_norm**2, moves)

    def objective(self, ball: AmbiguitySet, unit: float) -> Objective:
        if ball.order == 2:
            return Objective(2, unit, SIZE_OF_SCORE, surface=_envelope, shift=-1.0, slope=-0.5)
        if ball.order == math.inf:
            return Objective(math.inf, unit, curve=_curve, shift=-1.0)
        if ball.label_cost == math.inf:
            return Objective(1, unit, curve=_curve)
        # A flip adds ℓ(−m) − ℓ(m) = m.
        return Objective(1, unit, [(0.0, 0.0, 0.0), (1.0, -ball.label_cost / ball.radius, 0.0)], curve=_curve)
