"""Rows with one kink each, made smooth for Newton's method: |s| becomes √(s² + width²), and the width shrinks.

Each row keeps its own estimate of the slope of |s|, as in a primal-dual method. Without it a row at the kink
would lose its curvature whenever the width shrinks, and the steps would overshoot.
"""

import math

import numpy as np

from wdro_viz.core.convex.terms import SIZE_OF_SCORE, Curve, Objective
from wdro_viz.core.types import Array

# The mean term with its derivatives in each s; its derivative in u; in u and each s, unless 0; and twice in u.
RowExpansion = tuple[Curve, float, Array | None, float]


def can_round(objective: Objective) -> bool:
    if objective.curve or len(objective.pieces) != 2 or any(on_u for _, on_u, _ in objective.pieces):
        return False
    return not objective.surface or objective.pieces == SIZE_OF_SCORE


class RoundedRows:
    def __init__(self, objective: Objective, weights: Array, unknowns: int) -> None:
        # The higher of two lines is the line midway between them, plus a multiple of the distance to the kink.
        (slope, _, offset), (other_slope, _, other_offset) = objective.pieces
        self.kink = (other_offset - offset) / (slope - other_slope)
        self.line_slopes = weights * ((slope + other_slope) / 2 + objective.slope)
        self.line_offset = (offset + other_offset) / 2
        self.size_slopes = weights * (abs(slope - other_slope) / 2)
        self.weights, self.surface_at = weights, objective.surface
        self.width, self.duals, self.share_at_kink = 0.25, np.zeros(weights.size), unknowns / weights.size

    def expand(self, scores: Array, u: float) -> RowExpansion:
        self.distances = scores - self.kink if self.kink else scores
        self.sizes = np.sqrt(self.distances * self.distances + self.width**2)
        self.signs = self.distances / self.sizes
        self.bends = (1.0 - self.duals * self.signs) / self.sizes
        in_u: tuple[float, Array | None, float] = 0.0, None, 0.0
        if self.surface_at:
            total, self.size_slopes, u_slope, curvature, tilt = self.surface_at(self.sizes, u, self.weights)
            tilted, curvatures = curvature * tilt, curvature * self.signs**2 + self.size_slopes * self.bends
            in_u = u_slope, tilted * self.signs, float((tilted * tilt).sum())
        else:
            total, curvatures = self.size_slopes.dot(self.sizes), self.size_slopes * self.bends
        total += self.line_offset + self.line_slopes.dot(scores)
        return Curve(total, self.size_slopes * self.signs + self.line_slopes, curvatures), *in_u

    def follow(self, score_step: Array, decrement: float, aim: float) -> float:
        """Take in a Newton step. Returns the rows' duality gap, or inf while the decrement is above `aim`."""
        wanted = self.signs + self.bends * score_step
        self.duals = np.minimum(np.maximum(wanted, -1.0), 1.0)
        # Narrow the kink until the rounding costs about as much as the step gains.
        cost = self.width * (self.width + self.share_at_kink)
        self.width *= min(max(0.6 * math.sqrt(abs(decrement) / cost), 0.01), 1.0)
        if decrement >= aim:
            return math.inf
        # Either end of the step may be returned, so both count. So does what was clipped from a dual.
        after = self.distances + score_step
        gaps = self.sizes + np.abs(after) - self.duals * (self.distances + after)
        return float(self.size_slopes.dot(gaps + np.abs(wanted - self.duals)))
