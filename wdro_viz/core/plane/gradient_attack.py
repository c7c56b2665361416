"""The usual attack on a network, for comparison: projected gradient ascent from the points, on the same budget."""

import math
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core.plane.hypothesis import hypothesis_of
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Array

STEPS = 60
PACES = np.array([0.1, 0.5, 2.5])  # the first step's length, in radii; all are tried


class Ascent(NamedTuple):
    targets: Array  # one for each point
    risk: float


def _projected(shifts: Array, weights: Array, order: float) -> Array:
    """Shifts of shape (2, runs, n), shortened until each run's mean length^p is at most 1.

    This is the Euclidean projection at p = 1, 2 and ∞. At other orders it has the same fixed points.
    """
    lengths = np.hypot(*shifts) + 1e-300
    if order == math.inf:
        return shifts / np.maximum(lengths, 1)
    # Newton's method on the ball's multiplier. The spending is convex in it, so no step goes too far.
    kept, pull = lengths, (lengths / lengths.max(axis=1, keepdims=True)) ** (order - 1)
    for _ in range(8):
        size = (kept**order @ weights) ** (1 / order)
        rate = ((kept > 0) * kept ** (order - 1) * pull) @ weights
        excess = np.maximum(size - 1, 0) * size ** (order - 1) / (rate + 1e-300)
        kept = np.maximum(kept - excess[:, None] * pull, 0)
    return shifts * kept / (lengths * np.maximum(kept**order @ weights, 1)[:, None] ** (1 / order))


def gradient_attack(problem: Problem, model: Any) -> Ascent:
    """The best law that any run passes through. It moves whole points, each the way that its own slope leads."""
    (positions, weights, labels), ball = problem.sample, problem.ball
    hypothesis, (low, high) = hypothesis_of(problem, model), np.transpose(ball.box)
    radius, nudges = min(ball.radius, 2 * math.hypot(*(high - low))), 1e-7 * np.diag(high - low)
    best = Ascent(positions, float(hypothesis.losses(positions, labels) @ weights))
    shifts = np.zeros((2, PACES.size, len(positions)))
    for step in range(STEPS if radius else 0):
        targets = np.clip(positions + radius * shifts.transpose(1, 2, 0), low, high)
        losses, *beside = hypothesis.losses(
            np.array([targets, *(targets + nudge for nudge in nudges)]), labels
        )
        if (risks := losses @ weights).max() > best.risk:
            best = Ascent(targets[risks.argmax()], float(risks.max()))
        slopes = (beside - losses) / nudges.diagonal()[:, None, None]
        sizes = np.hypot(*slopes)
        # Where each point has a budget of its own, it steps at full length however faint its slope.
        slopes /= (sizes if ball.order == math.inf else np.sqrt(sizes**2 @ weights)[:, None]) + 1e-300
        stepped = (targets - positions).transpose(2, 0, 1) / radius + (1 - step / STEPS) * PACES[
            :, None
        ] * slopes
        shifts = _projected(stepped, weights, ball.order)
    return best
