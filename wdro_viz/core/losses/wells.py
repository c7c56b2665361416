"""Bounded residual losses. They are not convex, and linear models do not take them."""

import numpy as np

from wdro_viz.core.losses.base import Loss
from wdro_viz.core.types import Array


class Band(Loss):
    key = "band"
    name = "0-1 tolerance band"
    kind = "residual"
    formula = "1 if |r| ≥ 1, else 0"
    story = "A part is scrapped when it misses its nominal size θ by 1 or more."
    quantity, reading = "size of the part", "1 if scrapped"
    breakpoints = (-1.0, 1.0)
    turning_points = (0.0,)

    def function(self, scores: Array) -> Array:
        return (np.abs(scores) >= 1).astype(float)


class Welsch(Loss):
    key = "welsch"
    name = "Welsch (smooth, non-convex)"
    noun = "Welsch loss"
    kind = "residual"
    formula = "1 − exp(−r²)"
    story = "A smooth well that stops caring about far outliers."
    turning_points = (0.0,)

    def function(self, scores: Array) -> Array:
        return -np.expm1(-np.square(scores))
