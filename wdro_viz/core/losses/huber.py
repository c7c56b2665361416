"""The Huber loss. Its worst cases come from its form as the maximum over |a| ≤ 1 of a r − a²/2.

At p = 2, a shift s costs s²/(4u). The best is 2ua, which turns a²/2 into (1 − 2u) a²/2.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from wdro_viz.core.convex.terms import SIZE_OF_SCORE, Objective, Surface
from wdro_viz.core.losses.base import ORDERS, TIE, ConvexLoss
from wdro_viz.core.losses.scores import ScorePlan, Scores, ScoreShift, multiplier_at_order_two
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.types import Array

_TINY = 1e-200  # stands for a residual of 0, which still needs a side to move to
_ROOT_TOLERANCE = 1e-15


def _surface(order: float, width: float, sizes: Array, u: float, weights: Array) -> Surface:
    """The loss under attack at e = |residual|, where the quadratic part has this `width`.

    It is divided by min(width, 1), so that it is about 1 at e = 1. At p = 2, u is scaled to start inside that part.
    """
    height = 1 / min(width, 1.0)
    rate = height / 2 if order == 2 else 0.0
    sizes, bend = sizes + u * (order == math.inf), 1 - rate * u
    is_inside = sizes < bend * width
    slopes = np.where(is_inside, sizes / max(bend, _TINY), width)
    weights = height * weights
    tilt = rate * slopes if order == 2 else 1.0 * (order == math.inf)
    shared_slope = (weights * slopes * tilt).sum() / (2 if order == 2 else 1)
    total = float(weights @ (slopes * (sizes - bend * slopes / 2)))
    return Surface(total, weights * slopes, shared_slope, weights * is_inside / max(bend, _TINY), tilt)


def _falling_root(function: Callable[[float], float], low: float, high: float) -> float:
    """Where a falling function crosses 0, or `low` if it starts below. Ridders' method, which at least bisects."""
    ends = [(low, function(low)), (high, function(high))]
    while ends[0][1] > 0 > ends[1][1] and ends[1][0] - ends[0][0] > _ROOT_TOLERANCE * (1 - ends[0][0]):
        (low, above), (high, below) = ends
        at_middle = function(middle := (low + high) / 2)
        guess = middle + (middle - low) * at_middle / math.hypot(
            at_middle, math.sqrt(above) * math.sqrt(-below)
        )
        for place, value in sorted([(middle, at_middle), (guess, function(guess))]):
            ends[int(value <= 0)] = place, value
            if value <= 0:
                break
    return min(ends, key=lambda end: abs(end[1]))[0]


class Huber(ConvexLoss):
    key = "huber"
    name = "Huber"
    noun = "Huber loss"
    kind = "residual"
    formula = "r²/2 if |r| ≤ 1, else |r| − ½"
    story = "Squared for small misses and linear for outliers."
    breakpoints = (-1.0, 1.0)
    turning_points = (0.0,)
    orders = ORDERS
    label_cost_orders = (1.0,)
    lipschitz = 1.0

    def function(self, scores: Array) -> Array:
        size = np.abs(scores)
        return np.where(size <= 1, size**2 / 2, size - 0.5)

    def steepest_side(self, scores: Array) -> Array:
        return np.sign(scores) * (np.abs(scores) >= 1 - TIE)

    def bends_at(self, scores: Array, tolerance: float) -> Array:
        return np.abs(scores) < 1

    def attack(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        """At p = 2 each residual grows in proportion to the slope where it lands."""
        if ball.order != 2:
            return super().attack(scores, ball)
        sizes, reach = np.maximum(np.abs(scores.values), _TINY), ball.radius * scores.dual_norm

        def slopes_at(log_bend: float) -> tuple[Array, float]:
            """The slopes where 1 − 2u = exp(log_bend), and their root mean square."""
            bend = math.exp(log_bend)
            slopes = np.minimum(sizes, bend) / bend
            return slopes, slopes.max() * math.sqrt(scores.mean((slopes / slopes.max()) ** 2))

        def overspending(log_bend: float) -> float:
            return -math.expm1(log_bend) * slopes_at(log_bend)[1] - reach

        # Below the smallest size, every slope is 1.
        slopes, rms_slope = slopes_at(_falling_root(overspending, math.log(_TINY) - 1, 0.0))
        shifts = np.copysign(reach * (slopes / rms_slope), scores.values)
        multiplier = multiplier_at_order_two(scores.dual_norm * rms_slope, ball.radius)
        return ScorePlan(
            scores.mean(self.function(scores.values + shifts)), multiplier, [ScoreShift(1.0, shifts)]
        )

    def objective(self, ball: AmbiguitySet, unit: float) -> Objective:
        width, risk_unit = 1 / unit, unit * min(unit, 1.0)
        plain = Objective(ball.order, risk_unit, SIZE_OF_SCORE, surface=partial(_surface, ball.order, width))
        if ball.order == 2:
            return plain._replace(scale=2.0, saturation=(2 * min(width, 1.0), max(width, 1.0) ** 2 / 4))
        return plain._replace(scale=max(width, 1.0)) if ball.order == 1 else plain
