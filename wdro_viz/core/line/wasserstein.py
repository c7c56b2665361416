"""The Wasserstein ball: mass moves, and the mean of distance^p is at most radius^p."""

import math
from functools import partial

import numpy as np

from wdro_viz.core.line.bounds import ExactRisks, RiskBounds
from wdro_viz.core.line.moves import SMALLEST_UNIT, Metric
from wdro_viz.core.line.plan import Plan, optimal_plan
from wdro_viz.core.line.pricing import FREE, PriceSearch
from wdro_viz.core.line.scoring import Moves, Points, ScoredPoints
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


def moves_at(scored: ScoredPoints, multipliers: Array, radius: float, order: float) -> tuple[Moves, Array]:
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
        return Moves(targets, gains, costs * unit_cost), scored.losses + gains - prices[:, None] * costs


def _psi(
    scored: ScoredPoints, radius: float, order: float, z: Array, multiplier: float | None, label: int
) -> Array:
    if multiplier == math.inf:
        return scored.hypothesis(z, label) + (math.inf if radius else 0.0)
    at_z = ScoredPoints(scored.hypothesis, Points.arrange(z, np.full(z.size, label), scored.points.support))
    values = np.empty(z.size)
    if multiplier is None:
        values[at_z.points.rows] = at_z.losses_at(at_z.best_within(radius))
    else:
        _, envelope = moves_at(at_z, np.array([multiplier]), radius, order)
        values[at_z.points.rows] = envelope[0] + multiplier * power(radius, order)
    return values


class WassersteinBall:
    key = "wasserstein"
    name = "Wasserstein"

    def solve(self, scored: ScoredPoints, weights: Array, radius: float, order: float) -> WorstCase:
        points = scored.points
        multiplier: float | None
        if order == math.inf:
            plan, multiplier = Plan(scored.best_within(radius)), None
        elif radius == 0:
            plan, multiplier = Plan(points.positions), math.inf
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
        parcels = points.rows[origins].argsort(kind="stable")
        origins = origins[parcels]
        return WorstCase(
            risk=float(risk),
            nominal_risk=float(min(max(weights @ scored.losses, scored.losses.min()), risk)),
            multiplier=multiplier,
            gap=0.0 if plan.ceiling is None else max(plan.ceiling - float(risk), 0.0),
            sources=points.positions[origins],
            targets=targets[parcels],
            masses=masses[parcels],
            indices=points.rows[origins],
            labels=points.labels[origins],
            radius=radius,
            order=order,
            ambiguity=self.key,
            scored=scored,
            _psi=partial(_psi, scored, radius, order),
        )

    def bounds(self, scored: ScoredPoints, weights: Array, radius: float, order: float) -> RiskBounds:
        if radius == 0:
            return ExactRisks(weights @ scored.losses)
        if order == math.inf:
            return ExactRisks(weights @ scored.losses_at(scored.best_within(radius)))
        return PriceSearch(scored, weights, _metric(scored, radius, order))
