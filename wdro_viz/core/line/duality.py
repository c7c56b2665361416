"""The dual away from its optimum, and the worst-case risk as a function of the radius."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.line.scoring import Moves
from wdro_viz.core.line.wasserstein import WassersteinBall, moves_at, power
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, ignore_progress

_BATCH = 1 << 20


def require_transport(solution: WorstCase) -> None:
    if solution.ambiguity != WassersteinBall.key:
        raise ValueError(f"This needs a Wasserstein ball, where mass moves, and not {solution.ambiguity!r}.")


def point_weights(solution: WorstCase) -> Array:
    """The sample's weights, in the order of `solution.scored.points`."""
    require_transport(solution)
    return np.bincount(solution.indices, solution.masses)[solution.scored.points.rows]


def best_response(solution: WorstCase, multiplier: float) -> Moves:
    """What each point does when budget costs `multiplier` and is not rationed."""
    moves, _ = moves_at(solution.scored, np.array([multiplier]), solution.radius, solution.order)
    return Moves(*(part[0] for part in moves))


@dataclass(frozen=True, eq=False)
class DualCurve:
    """At each λ: the mean envelope E φ_λ, and what the best responses spend. Neither depends on the radius."""

    multipliers: Array
    envelope: Array
    spent: Array
    order: float

    def ceilings(self, radius: float) -> Array:
        """E ψ_λ = λϱ^p + E φ_λ."""
        with np.errstate(over="ignore"):
            return np.minimum(self.envelope + self.multipliers * power(radius, self.order), 1e300)


def dual_curve(solution: WorstCase, multipliers: Any, progress: Progress = ignore_progress) -> DualCurve:
    """The dual of a Wasserstein solve of finite order, at each of `multipliers`."""
    if solution.multiplier is None:
        raise ValueError("The dual curve needs a finite order.")
    multipliers = checks.vector("multipliers", multipliers)
    if multipliers.min() < 0:
        raise ValueError("multipliers cannot be negative.")
    weights, totals = point_weights(solution), []
    step = max(1, _BATCH // weights.size)
    for start in range(0, len(multipliers), step):
        progress(start / len(multipliers))
        moves, envelope = moves_at(
            solution.scored, multipliers[start : start + step], solution.radius, solution.order
        )
        totals.append([envelope @ weights, moves.costs @ weights])
    envelope, spent = np.concatenate(totals, axis=1)
    return DualCurve(multipliers, envelope, spent, solution.order)


def risk_curve(
    solution: WorstCase, radii: Array, order: float, progress: Progress = ignore_progress
) -> Array:
    """The worst-case risk of the same loss and sample at each of `radii`."""
    weights, ball, risks = point_weights(solution), WassersteinBall(), np.empty(len(radii))
    for index, radius in enumerate(radii):
        progress(index / len(radii))
        risks[index] = ball.solve(solution.scored, weights, checks.radius(radius), checks.order(order)).risk
    return risks


def marginal_risk(solution: WorstCase) -> float | None:
    """λ*·p·ϱ^(p−1), a slope of the risk against the radius; None where there is no finite λ*."""
    if solution.multiplier is None or solution.multiplier == math.inf:
        return None
    return solution.multiplier * solution.order * power(solution.radius, solution.order - 1)


def has_ties(solution: WorstCase) -> bool:
    """Whether several points are torn at λ* and the budget serves only some, so that other laws are as bad."""
    if not solution.multiplier or solution.multiplier == math.inf:
        return False
    bold, shy = (best_response(solution, solution.multiplier * factor) for factor in (1 - 1e-8, 1 + 1e-8))
    low, high = solution.support
    weights, budget = point_weights(solution), power(solution.radius, solution.order)
    torn = np.abs(bold.targets - shy.targets) > 1e-4 * (high - low)
    return bool(
        torn.sum() > 1
        and shy.costs @ weights < budget * (1 - 1e-6)
        and budget * (1 + 1e-6) < bold.costs @ weights
    )
