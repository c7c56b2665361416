"""Constraints of the interior-point method, each with its own slacks and dual variables.

One iteration asks each block, in this order, to `linearise`, to `follow` the predictor step,
to `correct` towards the central path, to `follow` the corrected step, and to `advance`.
"""

import math
from typing import Protocol

import numpy as np

from wdro_viz.core.convex.matrices import sparse_if_quicker
from wdro_viz.core.types import Array


class Constraint(Protocol):
    weight: float  # the block's share of the duality gap on the central path
    gap: float  # slack · dual, as of `linearise`

    def linearise(self, matrix: Array, gradient: Array) -> None:
        """Add the block's terms to the Newton matrix and to the objective's gradient."""

    def follow(self, step: Array) -> tuple[float, float]:
        """Take in a step of the unknowns. Returns 1 / the longest feasible length, primal and dual."""

    def correct(self, target: float, damping: float) -> Array:
        """The addition to the Newton system's right side that aims each product slack · dual at `target`.

        `damping` is the predictor's length, which says how far its second-order term can be trusted.
        """

    def advance(self, primal: float, dual: float) -> None:
        """Go these lengths along the last step followed."""

    def dual_gradient(self) -> Array:
        """Aᵀy for the current dual variables y. At the optimum these sum to the objective's gradient."""


def _least(values: Array) -> float:
    return values.item(values.argmin())  # thrice as quick as min() on a small array


class Orthant:
    """The algebra of positive slacks of any shape, shared by the blocks that have them."""

    def __init__(self, slack: Array, dual: Array, barrier_weights: Array | float) -> None:
        self.slack, self.dual, self.barrier_weights = slack, dual, np.full(slack.shape, barrier_weights)
        self.weight = float(self.barrier_weights.sum())

    def _barrier_curvature(self) -> Array:
        """Start an iteration, and return each slack's weight in the Newton matrix."""
        self.gap = float(np.vdot(self.slack, self.dual))
        self.correction: Array | None = None
        return self.dual / self.slack

    def _follow_slack(self, slack_step: Array) -> tuple[float, float]:
        self.slack_step = slack_step
        self.ratio = slack_step / self.slack
        if self.correction is None:  # the predictor has Δdual/dual = −1 − Δslack/slack
            return -_least(self.ratio), 1 + self.ratio.item(self.ratio.argmax())
        self.dual_ratio = self.correction / self.dual
        self.dual_ratio -= self.ratio
        return -_least(self.ratio), 1 - _least(self.dual_ratio)

    def _correction(self, target: float, damping: float) -> Array:
        correction = self.ratio + 1
        correction *= self.dual
        correction *= self.slack_step
        correction *= damping
        correction += target * self.barrier_weights
        correction /= self.slack
        self.correction = correction
        return correction

    def advance(self, primal: float, dual: float) -> None:
        self.slack += primal * self.slack_step
        self.dual *= dual * self.dual_ratio + (1 - dual)


class Inequalities(Orthant):
    """matrix @ z + offset ≥ 0."""

    def __init__(self, matrix: Array, offset: Array, start: Array, weight: float) -> None:
        slack = matrix @ start + offset
        super().__init__(slack, weight / slack.size / slack, weight / slack.size)
        self.matrix = sparse_if_quicker(matrix)

    def linearise(self, matrix: Array, gradient: Array) -> None:
        product = (self.matrix.T * self._barrier_curvature()) @ self.matrix
        matrix += product if isinstance(product, np.ndarray) else product.toarray()

    def follow(self, step: Array) -> tuple[float, float]:
        return self._follow_slack(self.matrix @ step)

    def correct(self, target: float, damping: float) -> Array:
        return self._correction(target, damping) @ self.matrix

    def dual_gradient(self) -> Array:
        return self.dual @ self.matrix


class SecondOrderCone:
    """s = matrix @ z + offset has s[0] ≥ ‖s[1:]‖₂. Steps are taken in Nesterov-Todd scaling."""

    def __init__(self, matrix: Array, offset: Array, start: Array, weight: float) -> None:
        self.matrix, self.weight = matrix, weight
        self.signs = np.full(len(matrix), -1.0)
        self.signs[0] = 1.0
        self.mirror = np.diag(self.signs)
        self.slack = matrix @ start + offset
        self.dual = weight * self.signs * self.slack / self._form(self.slack, self.slack)
        self.vectors = np.empty((3, len(matrix)))  # together, so that one product gives all their forms
        self.point, self.slack_step, self.dual_step = self.vectors  # all three are scaled

    def _form(self, left: Array, right: Array) -> float:
        return float(left.dot(self.signs * right))

    def linearise(self, matrix: Array, gradient: Array) -> None:
        mirrored = self.signs * self.slack
        slack_size, dual_size = float(mirrored.dot(self.slack)), self._form(self.dual, self.dual)
        self.gap = float(self.slack.dot(self.dual))
        if min(slack_size, dual_size, self.gap) <= 0:
            raise FloatingPointError("rounding has put the iterate on the cone")
        slack_size, dual_size = math.sqrt(slack_size), math.sqrt(dual_size)
        self.size = slack_size * dual_size
        length = math.sqrt(2 + 2 * self.gap / self.size)
        axis = mirrored / (slack_size * length) + self.dual / (dual_size * length)
        axis[0] += 1
        self.scaling = axis[:, None].dot((axis / axis[0])[None]) - self.mirror
        self.scaling *= math.sqrt(dual_size / slack_size)
        self.scaling.dot(self.slack, out=self.point)  # the scaled slack is also the scaled dual
        self.scaled = self.scaling.dot(self.matrix)
        self.aim = -self.point
        matrix += self.scaled.T.dot(self.scaled)

    def follow(self, step: Array) -> tuple[float, float]:
        self.step = step
        self.scaled.dot(step, out=self.slack_step)
        np.subtract(self.aim, self.slack_step, out=self.dual_step)
        forms = self.vectors.dot(self.mirror).dot(self.vectors.T).tolist()
        (_, primal, dual), (_, primal_size, _), (_, _, dual_size) = forms
        return (
            (math.sqrt(max(primal**2 - primal_size * self.size, 0.0)) - primal) / self.size,
            (math.sqrt(max(dual**2 - dual_size * self.size, 0.0)) - dual) / self.size,
        )

    def correct(self, target: float, damping: float) -> Array:
        # Solve point ∘ correction = target·e − Δslack ∘ Δdual, where ∘ is the cone's Jordan product.
        _, slack_first, dual_first = self.vectors[:, 0].tolist()
        wanted = np.dot((-damping * dual_first, -damping * slack_first), self.vectors[1:])
        wanted[0] = target * self.weight - damping * self.slack_step.dot(self.dual_step)
        first = self._form(self.point, wanted) / self.size
        correction = (wanted - first * self.point) / self.point[0]
        correction[0] = first
        self.aim = correction - self.point
        return correction.dot(self.scaled)

    def advance(self, primal: float, dual: float) -> None:
        self.slack += self.matrix.dot(primal * self.step)
        # Built from the whole new dual, so that rounding in the scaling cannot add to the dual residual.
        self.dual += dual * (self.scaling.dot(self.dual_step + self.point) - self.dual)

    def dual_gradient(self) -> Array:
        return self.dual.dot(self.matrix)
