"""The dual away from its optimum, and the worst-case risk as a function of the radius."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.line.wasserstein import WassersteinBall, moves_at
from wdro_viz.core.line.worst_case import solve_again
from wdro_viz.core.metric import power
from wdro_viz.core.plan import BestMoves
from wdro_viz.core.plane import attacking
from wdro_viz.core.records import Result
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, ignore_progress, in_turn

_BATCH = 1 << 20


def require_transport(solution: WorstCase) -> None:
    if (ambiguity := solution.problem.ball.ambiguity) != WassersteinBall.key:
        raise ValueError(f"This needs a Wasserstein ball, where mass moves, and not {ambiguity!r}.")


def best_response(solution: WorstCase, multiplier: float) -> BestMoves:
    """What each point does when budget costs `multiplier` and is not rationed."""
    moves, _ = moves_at(solution.scored, np.array([multiplier]), solution.radius, solution.order)
    return BestMoves(*(part[0] for part in moves))


@dataclass(frozen=True, eq=False, repr=False)
class DualCurve(Result):
    """At each λ: the mean envelope E φ_λ, and what the best responses spend. Neither depends on the radius."""

    multipliers: Array
    envelope: Array
    spent: Array
    order: float
    radius: float  # of the solve that it came from, which `plot` draws

    def ceilings(self, radius: float) -> Array:
        """E ψ_λ = λϱ^p + E φ_λ."""
        with np.errstate(over="ignore"):
            return np.minimum(self.envelope + self.multipliers * power(radius, self.order), 1e300)


@checks_results
def dual_curve(solution: WorstCase, multipliers: Any, progress: Progress = ignore_progress) -> DualCurve:
    """The dual objective E ψ_λ = λϱ^p + E φ_λ, at any prices λ.

    Args:
        solution: A result of `worst_case`, `attack_model` or `train`, for a Wasserstein ball of finite order.
        multipliers: The prices, none negative.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        A `DualCurve`, whose `ceilings(radius)` gives E ψ_λ at any radius.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> wv.dual_curve(found, [1, 10]).ceilings(0.05).round(3).tolist()
        [0.65, 0.5]
    """
    if solution.multiplier is None:
        raise ValueError("The dual curve needs a finite order.")
    multipliers = checks.vector("multipliers", multipliers)
    if multipliers.min() < 0:
        raise ValueError("multipliers cannot be negative.")
    require_transport(solution)
    problem = solution.problem
    if problem.ball.is_box:
        surveys = attacking.surveys_of(problem, solution.hypothesis)
        each = (
            attacking.envelope(surveys, problem.sample, problem.ball, price)
            for price, _ in in_turn(multipliers, progress)
        )
        envelope, spent = np.transpose([np.array(pair) @ problem.sample.probabilities for pair in each])
    else:
        weights = solution.scored.points.weights
        batches = _batches(solution.scored, multipliers, solution.radius, solution.order, progress)
        envelope, spent = np.hstack(
            [[envelopes @ weights, moves.costs @ weights] for moves, envelopes in batches]
        )
    return DualCurve(multipliers, envelope, spent, solution.order, solution.radius)


def _batches(
    scored: ScoredPoints, multipliers: Array, radius: float, order: float, progress: Progress
) -> Iterator[tuple[BestMoves, Array]]:
    step = max(1, _BATCH // scored.losses.size)
    for start, _ in in_turn(range(0, multipliers.size, step), progress):
        yield moves_at(scored, multipliers[start : start + step], radius, order)


def envelope_table(
    hypotheses: Sequence[Hypothesis],
    points: Points,
    multipliers: Array,
    order: float,
    progress: Progress,
    mean: bool = False,
) -> Array:
    """φ_{λ,f} at the sorted points, of shape (hypotheses, multipliers, points); or its `mean` over them."""
    table = np.empty((len(hypotheses), multipliers.size, *(() if mean else points.weights.shape)))
    for row, (member, stage) in zip(table, in_turn(hypotheses, progress), strict=True):
        batches = _batches(ScoredPoints(member, points), multipliers, 0.0, order, stage)
        row[:] = np.concatenate(
            [envelopes @ points.weights if mean else envelopes for _, envelopes in batches]
        )
    return table


@checks_results
def risk_curve(solution: WorstCase, radii: Any, order: float, progress: Progress = ignore_progress) -> Array:
    """The worst-case risk of the same loss and sample at other radii.

    Args:
        solution: A result of `worst_case`, `attack_model` or `train`, for a Wasserstein ball.
        radii, order: The radii, and the order p for all of them.
        progress: Told the fraction done. It may raise, which abandons the work.

    Returns:
        One risk for each radius.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> wv.risk_curve(found, [0, 0.1], order=1).round(3).tolist()
        [0.0, 0.5]
    """
    require_transport(solution)
    problem, order = solution.problem, checks.order(order)
    radii = checks.vector("radii", radii)
    balls = ({"radius": checks.radius(radius), "order": order} for radius, _ in in_turn(radii, progress))
    if not problem.ball.is_box:
        return np.array([solve_again(solution, **ball).risk for ball in balls])
    surveys = attacking.surveys_of(problem, solution.hypothesis)
    return np.array(
        [attacking.solve(problem.within(**ball), solution.hypothesis, surveys).risk for ball in balls]
    )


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
    weights, budget = solution.scored.points.weights, power(solution.radius, solution.order)
    torn = np.abs(bold.targets - shy.targets) > 1e-4 * (high - low)
    return bool(
        torn.sum() > 1
        and shy.costs @ weights < budget * (1 - 1e-6)
        and budget * (1 + 1e-6) < bold.costs @ weights
    )
