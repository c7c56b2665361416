"""Losses that are the highest of a few straight lines. Their attacks and programs follow from the lines."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np

from wdro_viz.core.convex.terms import Objective
from wdro_viz.core.losses.base import ORDERS, TIE, ConvexLoss
from wdro_viz.core.losses.scores import ScorePlan, Scores, ScoreShift, multiplier_at_order_two, usual_size
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.types import Array


def _highest(lines: Sequence[tuple[float, float]], scores: Array) -> tuple[Array, Any]:
    """The height and the slope of the highest line at each score."""
    (slopes, offset), *others = lines
    heights = slopes * scores + offset
    for slope, offset in others:
        other = slope * scores + offset
        heights, slopes = np.maximum(heights, other), np.where(other > heights, slope, slopes)  # type: ignore[assignment]
    return heights, slopes


class PiecewiseLinearLoss(ConvexLoss):
    lines: tuple[tuple[float, float], ...]  # the slope and the offset of each
    label_cost_orders = (1.0,)

    def __init__(self) -> None:
        crossings = [
            ((b - d) / (c - a) + 0.0, a, b) for (a, b), (c, d) in combinations(self.lines, 2) if a != c
        ]
        on_top = {at for at, a, b in crossings if self.function(np.array(at)) <= a * at + b + 1e-12}
        self.breakpoints, slopes = tuple(sorted(on_top)), [slope for slope, _ in self.lines]
        if (
            not (min(slopes) <= 0 <= max(slopes) and self.breakpoints)
            or self.function(np.array(self.breakpoints)).min() < -1e-12
        ):
            raise TypeError(
                f"The highest of the lines of {type(self).__name__} must have a corner, and never be negative."
            )

        sizes = {abs(slope) for slope, _ in self.lines}
        self.lipschitz, self._gentlest = max(sizes), min(sizes) * (len(sizes) > 1)
        self._steep = [line for line in self.lines if abs(line[0]) == self.lipschitz]
        self._gentle = [line for line in self.lines if line not in self._steep] or self._steep
        self.orders = ORDERS if len(sizes) <= 2 else (1.0, math.inf)  # the closed form has two kinds of move
        self.penalty_orders = ORDERS if len(sizes) == 1 else (1.0,)
        super().__init__()

    def function(self, scores: Array) -> Array:
        return reduce(np.maximum, (slope * scores + offset for slope, offset in self.lines))

    @property
    def steepest_sides(self) -> tuple[float, ...]:
        return tuple(math.copysign(1, slope) for slope, _ in self._steep)

    def steepest_side(self, scores: Array) -> Array:
        heights, slopes = _highest(self._steep, scores)
        if self._gentle is self._steep:
            return np.sign(slopes)
        tie = TIE * (max(abs(offset) for _, offset in self.lines) or usual_size(scores))
        return np.sign(slopes) * (heights >= self.function(scores) - tie)

    def bends_at(self, scores: Array, tolerance: float) -> Array:
        return (np.abs(scores - np.array(self.breakpoints)[:, None]) < tolerance).any(axis=0)

    def attack(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        """At p = 2 a point on a line of slope a shifts by 2ua, for one u. Those nearest a steep line take it."""
        if ball.order != 2:
            return super().attack(scores, ball)
        reach, span = ball.radius * scores.dual_norm, self.lipschitz**2 - self._gentlest**2
        (steep, steep_slopes), (gentle, gentle_slopes) = (
            _highest(lines, scores.values) for lines in (self._steep, self._gentle)
        )
        thresholds = (gentle - steep) / span  # the u from which each point prefers the steep line
        shares = 1.0 * (thresholds <= 0)
        if reach:
            # If a share q takes it, spending the budget means u = reach / (2 √(gentlest² + q · span)).
            ranking = np.argsort(thresholds, kind="stable")
            rms_slopes = reach / 2 / np.maximum(thresholds[ranking], reach / (4 * self.lipschitz))
            affordable = scores.total_weight * (rms_slopes**2 - self._gentlest**2) / span
            shares = scores.shares(ranking, np.minimum(scores.weights[ranking].cumsum(), affordable).max())
        rms_slope = math.sqrt(self._gentlest**2 + scores.mean(shares) * span)
        step = reach and reach / rms_slope
        return ScorePlan(
            scores.mean(shares * steep + (1 - shares) * gentle) + reach * rms_slope,
            multiplier_at_order_two(scores.dual_norm * rms_slope, ball.radius),
            [ScoreShift(1 - shares, step * gentle_slopes), ScoreShift(shares, step * steep_slopes)],
        )

    def objective(self, ball: AmbiguitySet, unit: float) -> Objective:
        lines = [(slope, offset / unit) for slope, offset in self.lines]
        pieces = [(slope, 0.0, offset) for slope, offset in lines]
        if ball.order in self.penalty_orders:
            if self.classifies and ball.label_cost < math.inf:
                pieces += [
                    (-slope, -ball.label_cost / ball.radius, offset) for slope, offset in lines if slope
                ]
            return Objective(1, unit, pieces, scale=self.lipschitz)
        # The best shift along a line of slope a gains a²u at p = 2, and |a|u at p = ∞.
        shifted = [(slope, slope**2 if ball.order == 2 else abs(slope), offset) for slope, offset in lines]
        # Where that is the same as lowering every score, it solves faster so.
        if all(gain == -slope for slope, gain, _ in shifted):
            return Objective(ball.order, unit, pieces, shift=-1.0)
        return Objective(ball.order, unit, shifted)


class Hinge(PiecewiseLinearLoss):
    key = "hinge"
    name = "Hinge"
    kind = "margin"
    formula = "max(0, 1 − m)"
    story = "The support vector machine pays for every step short of a margin of 1."
    lines = ((0.0, 0.0), (-1.0, 1.0))

    def function(self, scores: Array) -> Array:
        return np.maximum(1 - scores, 0.0)  # the same as from `lines`, in fewer passes


class Absolute(PiecewiseLinearLoss):
    key = "absolute"
    name = "Absolute"
    kind = "residual"
    formula = "|r|"
    story = "Place a depot so that the mean trip is short: plain ERM picks a median."
    lines = ((1.0, 0.0), (-1.0, 0.0))

    def function(self, scores: Array) -> Array:
        return np.abs(scores)


class Pinball(PiecewiseLinearLoss):
    key = "pinball"
    name = "Pinball (newsvendor)"
    kind = "residual"
    formula = "max(0.8 r, −0.2 r)"
    story = "Stock θ papers for a demand z: a lost sale costs more than an unsold copy."
    quantity = "demand"
    lines = ((0.8, 0.0), (-0.2, 0.0))
