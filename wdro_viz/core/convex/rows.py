"""The part of a convex program that grows with the number of rows.

Each row has a score s = z @ design + base, and may have an unknown of its own that is eliminated
from the Newton system. So an iteration costs one weighted Gram matrix, however many rows there are.
"""

from typing import Protocol

import numpy as np

from wdro_viz.core.convex.cones import Constraint, Orthant
from wdro_viz.core.convex.terms import Objective
from wdro_viz.core.types import Array

# Rows at a time in a Gram matrix, so that the weighted copy stays in the processor's cache.
_CHUNK = 2048


def weighted_gram(design: Array, weights: Array) -> Array:
    """design @ diag(weights) @ design.T"""
    if weights.size <= _CHUNK or design.size <= 32 * _CHUNK:
        return (design * weights).dot(design.T)
    roots = np.sqrt(weights)
    chunks = (design[:, at : at + _CHUNK] * roots[at : at + _CHUNK] for at in range(0, weights.size, _CHUNK))
    return sum((chunk @ chunk.T for chunk in chunks), np.zeros((len(design), len(design))))


class RowTerms(Constraint, Protocol):
    """A block that also carries the rows' part of the objective."""

    curved: bool

    def value(self) -> float: ...

    def trial(self, length: float) -> float:
        """Evaluate the objective this far along the step. Returns its excess over the tangent."""


class SmoothRows:
    """The terms of an `Objective` that has a curve and no pieces."""

    weight = gap = 0.0
    curved = True

    def __init__(
        self, design: Array, base: Array | float, weights: Array, objective: Objective, start: Array
    ) -> None:
        assert objective.curve
        self.design, self.weights, self.curve_at = design, weights, objective.curve
        self.scores = start[: len(design)] @ design + base
        self.curve = self.curve_at(self.scores, weights)
        self.zeros = np.zeros_like(start)

    def value(self) -> float:
        return self.curve.total

    def linearise(self, matrix: Array, gradient: Array) -> None:
        width = len(self.design)
        # Where the loss is straight, the floor keeps a step short enough for the line search to mend.
        curvature = np.maximum(self.curve.curvature, 1e-4 * np.abs(self.curve.slope))
        matrix[:width, :width] += weighted_gram(self.design, curvature)
        self.gradient = self.design @ self.curve.slope
        gradient[:width] += self.gradient

    def follow(self, step: Array) -> tuple[float, float]:
        self.step = step[: len(self.design)]
        return 0.0, 0.0

    def correct(self, target: float, damping: float) -> Array:
        return self.zeros

    def trial(self, length: float) -> float:
        self.next_scores = self.scores + (length * self.step) @ self.design
        self.next_curve = self.curve_at(self.next_scores, self.weights)
        return self.next_curve.total - self.curve.total - length * (self.gradient @ self.step)

    def advance(self, primal: float, dual: float) -> None:
        self.scores, self.curve = self.next_scores, self.next_curve

    def dual_gradient(self) -> Array:
        gradient = self.zeros.copy()
        gradient[: len(self.design)] = -self.gradient
        return gradient


class KinkedRows(Orthant):
    """The terms of an `Objective` that has pieces. The shared unknown u is the last one that `design` covers."""

    def __init__(
        self, design: Array, base: Array | float, weights: Array, objective: Objective, start: Array
    ) -> None:
        self.design, self.weights = design, weights
        self.curve_at, self.surface_at = objective.curve, objective.surface
        self.width, self.unknowns = len(design), start.size
        self.alpha, self.beta, gamma = np.array(objective.pieces).T.copy()
        self.curved = bool(objective.curve or objective.surface)
        self.coupled = bool(objective.surface or self.beta.any())
        self.ones = np.ones(self.alpha.size)

        self.scores, self.shared = start[: self.width] @ design + base, start[self.width - 1]
        heights = self.alpha[:, None] * self.scores + (self.beta * self.shared + gamma)[:, None]
        self.own = heights.max(axis=0) + 0.5
        slack = self.own - heights
        self._evaluate(self.scores, self.own, self.shared)
        self.curve, self.surface = self.next_curve, self.next_surface
        super().__init__(slack, 1 / slack / (1 / slack).sum(axis=0) * self._own_slope(), weights)

    def _evaluate(self, scores: Array, own: Array, shared: float) -> None:
        self.next_curve = self.curve_at(scores, self.weights) if self.curve_at else None
        self.next_surface = self.surface_at(own, shared, self.weights) if self.surface_at else None

    def _own_slope(self) -> Array:
        return self.surface.slope if self.surface else self.weights

    def value(self) -> float:
        return (self.surface.total if self.surface else self.own.dot(self.weights)) + (
            self.curve.total if self.curve else 0
        )

    def _gather(self, on_scores: Array, on_shared: float) -> Array:
        """A gradient in the scores and in u, as a gradient in the unknowns."""
        gradient = np.zeros(self.unknowns)
        gradient[: self.width] = self.design.dot(on_scores)
        gradient[self.width - 1] += on_shared
        return gradient

    def linearise(self, matrix: Array, gradient: Array) -> None:
        # Eliminating e leaves the weighted covariance of the pieces' slopes. Sums about the mean
        # keep it accurate when one weight is 1e20 times another.
        barrier, surface, width = self._barrier_curvature(), self.surface, self.width
        total = self.ones.dot(barrier)
        if surface:
            total += surface.curvature
        self.inverse_curvature = 1 / total
        self.mean_alpha = self.alpha.dot(barrier) * self.inverse_curvature
        self.off_alpha = self.mean_alpha - self.alpha[:, None]
        weighted = barrier * self.off_alpha
        curvature = self.ones.dot(weighted * self.off_alpha)
        slope, shared_slope = self.mean_alpha * self._own_slope(), 0.0
        if self.coupled:
            pull = self.beta.dot(barrier) - (surface.curvature * surface.tilt if surface else 0.0)
            self.mean_beta = pull * self.inverse_curvature
            self.off_beta = self.mean_beta - self.beta[:, None]
            mixed = self.ones.dot(weighted * self.off_beta)
            corner = np.vdot(barrier * self.off_beta, self.off_beta)
            shared_slope = self.mean_beta.dot(self._own_slope())
            if surface:
                lean = self.mean_beta + surface.tilt
                bent = surface.curvature * self.mean_alpha
                curvature += bent * self.mean_alpha
                mixed += bent * lean
                corner += (surface.curvature * lean).dot(lean)
                shared_slope += surface.shared_slope
            edge = self.design.dot(mixed)
            matrix[width - 1, :width] += edge
            matrix[:width, width - 1] += edge
            matrix[width - 1, width - 1] += corner
        if self.curve:
            curvature += self.curve.curvature
            slope += self.curve.slope
        matrix[:width, :width] += weighted_gram(self.design, curvature)
        gradient += self._gather(slope, shared_slope)
        self.own_right_side = -self._own_slope()

    def follow(self, step: Array) -> tuple[float, float]:
        self.score_step, self.shared_step = step[: self.width].dot(self.design), step[self.width - 1]
        self.own_base_step = self.own_right_side * self.inverse_curvature
        slack_step = self.off_alpha * self.score_step
        slack_step += self.own_base_step
        if self.coupled:
            slack_step += self.off_beta * self.shared_step
        return self._follow_slack(slack_step)

    def correct(self, target: float, damping: float) -> Array:
        correction = self._correction(target, damping)
        self.own_right_side = self.ones.dot(correction) - self._own_slope()
        on_shared = np.vdot(self.off_beta, correction) if self.coupled else 0.0
        return self._gather(self.ones.dot(self.off_alpha * correction), on_shared)

    def _own_step(self) -> Array:
        step = self.own_base_step + self.mean_alpha * self.score_step
        return step + self.mean_beta * self.shared_step if self.coupled else step

    def trial(self, length: float) -> float:
        scores, own, shared = length * self.score_step, length * self._own_step(), length * self.shared_step
        self._evaluate(self.scores + scores, self.own + own, self.shared + shared)
        excess = 0.0
        if self.curve and self.next_curve:
            excess += self.next_curve.total - self.curve.total - self.curve.slope.dot(scores)
        if self.surface and self.next_surface:
            tangent = self.surface.slope.dot(own) + self.surface.shared_slope * shared
            excess += self.next_surface.total - self.surface.total - tangent
        return excess

    def advance(self, primal: float, dual: float) -> None:
        super().advance(primal, dual)
        self.own += primal * self._own_step()
        if self.curved:
            self.scores += primal * self.score_step
            self.shared += primal * self.shared_step
            self.curve, self.surface = self.next_curve, self.next_surface

    def dual_gradient(self) -> Array:
        on_scores = self.alpha.dot(self.dual) + (self.curve.slope if self.curve else 0.0)
        on_shared = self.beta.dot(self.dual).sum() + (self.surface.shared_slope if self.surface else 0.0)
        return -self._gather(on_scores, on_shared)
