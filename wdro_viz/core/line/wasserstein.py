"""The Wasserstein ball: mass moves, and the mean of distance^p is at most radius^p."""

import math

import numpy as np

from wdro_viz.core.line.bounds import ExactRisks, RiskBounds
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.pricing import PriceSearch
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.line.shifts import ScoredClass
from wdro_viz.core.metric import Metric, power
from wdro_viz.core.plan import FREE, BestMoves, TransportPlan, optimal_plan
from wdro_viz.core.problem import AmbiguitySet, Atoms
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array


def moves_at(
    scored: ScoredPoints, multipliers: Array, radius: float, order: float
) -> tuple[BestMoves, Array]:
    """Each point's best move at each finite λ, and the envelope φ_λ there; shapes are (λ, points).

    Costs are distance^p.
    """
    metric = Metric.of(order, radius or scored.diameter, scored.diameter)
    unit_cost = power(metric.unit, order)
    with np.errstate(over="ignore"):
        prices = np.minimum(multipliers * unit_cost, 1e300)
    cheapest = FREE * scored.local_scale * power(metric.unit / scored.diameter, order)
    targets, gains, costs = scored.best_moves(np.maximum(prices, max(cheapest, 1e-300)), metric)
    with np.errstate(over="ignore"):
        return BestMoves(targets, gains, costs * unit_cost), scored.losses + gains - prices[:, None] * costs


class WassersteinBall:
    key = "wasserstein"
    name = "Wasserstein"

    def solve(
        self, scored: ScoredPoints, weights: Array, radius: float, order: float, near: float = 0.0
    ) -> WorstCase:
        points = scored.points
        multiplier: float | None
        if order == math.inf:
            plan, multiplier = TransportPlan(scored.best_within(radius)), None
        elif radius == 0:
            plan, multiplier = TransportPlan(points.positions), math.inf
        else:
            metric = Metric.of(order, radius, scored.diameter)
            rough = 0.0 if near else scored.price_on_slopes(weights, metric)
            plan = optimal_plan(scored, weights, metric, near * power(metric.unit, order), rough)
            multiplier = plan.price / power(metric.unit, order)

        ball = AmbiguitySet(radius, order, points.support)
        return scored.worst_case(WorstCase, weights, ball, multiplier=multiplier, **plan.law(scored, weights))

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

    def bounds(self, scored: ScoredClass, weights: Array, radius: float, order: float) -> RiskBounds:
        if radius == 0:
            return ExactRisks(scored.losses @ weights.T)
        if order == math.inf:
            return ExactRisks(scored.highest_within(radius) @ weights.T)
        return PriceSearch(scored, weights, Metric.of(order, radius, scored.diameter))
