"""The Wasserstein ball: mass moves, and the mean of distance^p is at most radius^p."""

import math

import numpy as np

from wdro_viz.core.line.bounds import ExactRisks, RiskBounds
from wdro_viz.core.line.moves import SMALLEST_UNIT, Metric
from wdro_viz.core.line.plan import TransportPlan, optimal_plan
from wdro_viz.core.line.pricing import FREE, PriceSearch
from wdro_viz.core.line.scoring import BestMoves, Points, ScoredPoints
from wdro_viz.core.problem import AmbiguitySet, Atoms
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array


def _metric(scored: ScoredPoints, radius: float, order: float) -> Metric:
    """Costs in units of the radius, kept within the range where they are meaningful floats."""
    low, high = scored.points.support
    return Metric(order, min(max(radius, SMALLEST_UNIT), 2 * (high - low)))


def power(base: float, exponent: float) -> float:
    """base^exponent, held between 1e-300 and 1e300 unless the base is 0."""
    if base == 0:
        return 0.0**exponent
    size = exponent * math.log10(base)
    return base**exponent if abs(size) < 300 else 10 ** math.copysign(300, size)


def moves_at(
    scored: ScoredPoints, multipliers: Array, radius: float, order: float
) -> tuple[BestMoves, Array]:
    """Each point's best move at each finite λ, and the envelope φ_λ there; shapes are (λ, points).

    Costs are distance^p.
    """
    low, high = scored.points.support
    metric = _metric(scored, radius or high - low, order)
    unit_cost = power(metric.unit, order)
    prices = multipliers * unit_cost
    cheapest = FREE * scored.local_scale * power(metric.unit / (high - low), order)
    targets, gains, costs = scored.best_moves(np.maximum(prices, max(cheapest, 1e-300)), metric)
    with np.errstate(over="ignore"):
        return BestMoves(targets, gains, costs * unit_cost), scored.losses + gains - prices[:, None] * costs


class WassersteinBall:
    key = "wasserstein"
    name = "Wasserstein"

    def solve(self, scored: ScoredPoints, weights: Array, radius: float, order: float) -> WorstCase:
        points = scored.points
        multiplier: float | None
        if order == math.inf:
            plan, multiplier = TransportPlan(scored.best_within(radius)), None
        elif radius == 0:
            plan, multiplier = TransportPlan(points.positions), math.inf
        else:
            metric = _metric(scored, radius, order)
            plan = optimal_plan(scored, weights, metric)
            multiplier = plan.price / power(metric.unit, order)

        origins, masses = np.arange(weights.size), weights
        targets = np.where(weights > 0, plan.targets, points.positions)
        losses = scored.losses_at(targets)
        if (point := plan.split_point) is not None:
            origins, targets = np.append(origins, point), np.append(targets, plan.split_target)
            losses = np.append(losses, scored.hypothesis(plan.split_target, points.labels[point]))
            masses = np.append(weights, weights[point] * plan.split_share)
            masses[point] -= masses[-1]
        risk = min(max(float(masses @ losses), losses.min()), losses.max())
        return scored.worst_case(
            WorstCase,
            weights,
            AmbiguitySet(radius, order, points.support),
            origins,
            targets,
            masses,
            risk=float(risk),
            nominal_risk=float(min(max(weights @ scored.losses, scored.losses.min()), risk)),
            multiplier=multiplier,
            gap=0.0 if plan.ceiling is None else max(plan.ceiling - float(risk), 0.0),
        )

    def psi(self, found: WorstCase, z: Array, multiplier: float | None, label: int) -> Array:
        radius, order = found.radius, found.order
        if multiplier == math.inf:
            return found.hypothesis(z, label) + (math.inf if radius else 0.0)
        at_z = ScoredPoints(
            found.hypothesis, Points.of(Atoms(z, np.zeros(z.size), np.full(z.size, label)), found.support)
        )
        if multiplier is None:
            return at_z.points.listed(at_z.losses_at(at_z.best_within(radius)))
        _, envelope = moves_at(at_z, np.array([multiplier]), radius, order)
        return at_z.points.listed(envelope[0] + multiplier * power(radius, order))

    def bounds(self, scored: ScoredPoints, weights: Array, radius: float, order: float) -> RiskBounds:
        if radius == 0:
            return ExactRisks(weights @ scored.losses)
        if order == math.inf:
            return ExactRisks(weights @ scored.losses_at(scored.best_within(radius)))
        return PriceSearch(scored, weights, _metric(scored, radius, order))
