"""The squared loss."""

import math
from typing import Any

import numpy as np

from wdro_viz.core.convex.terms import SIZE_OF_SCORE, Objective, Surface
from wdro_viz.core.losses.base import ORDERS, ConvexLoss
from wdro_viz.core.losses.scores import ScorePlan, Scores, ScoreShift, multiplier_at_order_two
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.types import Array


def _shifted_square(sizes: Array, u: float, weights: Array) -> Surface:
    """(e + u)², the loss at p = ∞ with e = |residual|."""
    errors = sizes + u
    slope = 2 * weights * errors
    return Surface(float(slope @ errors) / 2, slope, slope.sum(), 2 * weights, 1.0)


class Squared(ConvexLoss):
    key = "squared"
    name = "Squared"
    kind = "residual"
    formula = "r²"
    story = "Large misses hurt most: plain ERM picks the mean."
    turning_points = (0.0,)
    orders = ORDERS
    default_order = 2.0
    lipschitz = math.inf
    penalty_orders = (2.0,)
    penalised_formula = "(√(E ℓ) + {})²"

    def function(self, scores: Array) -> Array:
        return np.square(scores)

    def penalised(self, nominal_risk: Any, reach: Any) -> Any:
        return (np.sqrt(nominal_risk) + reach) ** 2

    def steepest_side(self, scores: Array) -> Array:
        return np.zeros(scores.size)

    def best_constant(self, y: Array, mean: float) -> tuple[float, Array]:
        return mean, 2 * (mean - y)

    def attack(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        """At p = 2 each residual grows in proportion to itself."""
        reach, error = ball.radius * scores.dual_norm, math.sqrt(scores.mean(scores.values**2))
        if ball.order == 1 and not reach:
            return ScorePlan(error**2, math.inf)
        if ball.order != 2:
            return super().attack(scores, ball)
        if not error:
            return ScorePlan(reach**2, scores.dual_norm**2, [ScoreShift(1.0, reach)])
        multiplier = multiplier_at_order_two(2 * (error + reach) * scores.dual_norm, ball.radius)
        return ScorePlan((error + reach) ** 2, multiplier, [ScoreShift(1.0, reach * (scores.values / error))])

    def objective(self, ball: AmbiguitySet, unit: float) -> Objective:
        if ball.order == math.inf:
            return Objective(math.inf, unit**2, SIZE_OF_SCORE, surface=_shifted_square)
        # This is the root of the risk, which is at most 1, so an error in it counts up to twice in the risk.
        return Objective(1, 2 * unit**2, is_root_mean_square=True)
