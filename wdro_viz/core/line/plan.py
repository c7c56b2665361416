"""Solve one worst case: bracket the optimal price, then mix the best responses at the bracket's two ends."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core.line.moves import Metric
from wdro_viz.core.line.pricing import BUDGET, FREE, secant_price
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.types import Array

_NUDGE = 1e-10  # keeps a price off a tie, where rounding would decide who moves
_GAP = 2e-9  # of the price, which is at most what the adversary gains
_MAX_ROUNDS = 200
_EPS = float(np.finfo(float).eps)


class TransportPlan(NamedTuple):
    """Every point's target. One point may also send the share `split_share` of its mass elsewhere."""

    targets: Array
    price: float = 0.0
    ceiling: float | None = None
    split_point: int | None = None
    split_target: float = 0.0
    split_share: float = 0.0


class _Response(NamedTuple):
    """Every point's best move at one price, and their totals."""

    price: Any
    spent: Any
    gained: float
    targets: Array
    gains: Array
    costs: Array

    @property
    def ceiling(self) -> float:
        return float(self.gained + self.price * (1 - self.spent))


class _Mixture(NamedTuple):
    """The response under budget, with as many points upgraded to the response over budget as the rest buys."""

    upgraded: Array
    marginal: int  # the first point that cannot be upgraded whole
    share: float  # how much of it can
    price: float  # its gain per cost
    gained: float


def optimal_plan(scored: ScoredPoints, weights: Array, metric: Metric) -> TransportPlan:
    noise = 4 * _EPS * (weights @ np.abs(scored.losses) + scored.local_scale)
    nominal, free, nothing = float(weights @ scored.losses), FREE * scored.local_scale, np.zeros(weights.size)
    # No price above the loss's range can overspend.
    under = _Response(2 * scored.scale, np.float64(0), 0.0, scored.points.positions, nothing, nothing)
    over = best = None
    low, high = scored.points.support
    guess = scored.local_scale * min(max(metric.unit / (high - low), 4 * FREE), 0.25)
    # Irrational factors keep the first prices off the ties that round data make.
    prices = [0.5772 * guess, math.pi * guess]

    def responses(prices: list[float]) -> Iterator[_Response]:
        tried = np.array(prices)
        moves = scored.best_moves(tried, metric)
        return map(_Response, tried, moves.costs @ weights, moves.gains @ weights, *moves)

    for _ in range(_MAX_ROUNDS):
        for response in responses(prices):
            if response.spent <= BUDGET and response.price <= under.price:
                under = response
            elif response.spent > BUDGET and (over is None or response.price >= over.price):
                over = response
            best = response if best is None or response.ceiling < best.ceiling else best
        assert best is not None
        if over is None:
            if under.price <= free:
                # At a high order a peak can be out of reach although the budget has no better use.
                at_the_top = (
                    weights @ (scored.peaks - scored.losses - under.gains)
                    <= _GAP * scored.local_scale + noise
                )
                return TransportPlan(under.targets, 0.0 if at_the_top else free, nominal + under.ceiling)
            prices = [free, under.price / 7]
            continue
        mixture = _mix(under, over, weights, steady=False)
        if best.ceiling - mixture.gained <= _GAP * best.price + noise or under.price <= over.price * (
            1 + 4 * _NUDGE
        ):
            break
        # The marginal upgrade lands exactly on a kink. The secant converges fast where there is none.
        marginal = mixture.price * (1 + _NUDGE)
        if not over.price < marginal < under.price:
            marginal = min(max(mixture.price, over.price * (1 + 2 * _NUDGE)), under.price * (1 - 2 * _NUDGE))
        if under.spent > 0:
            prices = [marginal, secant_price(under.price, under.spent, over.price, over.spent)]
        else:
            prices = [marginal, math.sqrt(under.price) * math.sqrt(over.price)]
    assert over is not None and best is not None
    if mixture.share == 0 and mixture.price > 0:
        # The budget is spent exactly, so λ* may be an interval. Prefer the price of the next move.
        following = next(responses([mixture.price]))
        best = following if following.ceiling <= best.ceiling + noise else best
    return _as_plan(scored, weights, metric, under, over, noise)._replace(
        price=mixture.price if abs(mixture.price / best.price - 1) < 4 * _NUDGE else float(best.price),
        ceiling=nominal + best.ceiling,
    )


def _mix(under: _Response, over: _Response, weights: Array, steady: bool) -> _Mixture:
    """Buy upgrades in order of gain per cost.

    With `steady`, the cheapest goes first among equals. That order does not depend on the radius, so
    the picture holds still as the radius moves.
    """
    extra_cost = over.costs - under.costs
    (queue,) = (weights * extra_cost > 0).nonzero()
    extra_cost, extra_gain = extra_cost[queue], (over.gains - under.gains)[queue]
    worth = extra_gain / extra_cost
    ranks, masses = (-worth).argsort(), weights[queue]
    if steady:
        ranked = worth[ranks]
        tiers = np.concatenate([[0], (ranked[1:] < ranked[:-1] * (1 - 10 * _NUDGE)).cumsum()])
        if tiers[-1] + 1 < tiers.size:
            ranks = ranks[np.lexsort((ranks, extra_cost[ranks], tiers))]
    spending = (masses * extra_cost)[ranks].cumsum()
    count = min(int(spending.searchsorted(BUDGET - under.spent, side="right")), ranks.size - 1)
    bought, last = ranks[:count], ranks[count]
    left_over = 1 - under.spent - (spending[count - 1] if count else 0.0)
    share = min(left_over / (masses[last] * extra_cost[last]), 1.0) if left_over > BUDGET - 1 else 0.0
    gained = under.gained + masses[bought] @ extra_gain[bought] + share * masses[last] * extra_gain[last]
    return _Mixture(queue[bought], int(queue[last]), float(share), float(worth[last]), float(gained))


def _as_plan(
    scored: ScoredPoints, weights: Array, metric: Metric, under: _Response, over: _Response, noise: float
) -> TransportPlan:
    """A law between the two responses in which at most one point splits, and only if it must."""
    upgraded, point, share, price, _ = _mix(under, over, weights, steady=True)
    targets = under.targets.copy()
    targets[upgraded] = over.targets[upgraded]
    if share == 0:
        return TransportPlan(targets)
    source, far = scored.points.positions[point], over.targets[point]
    cost = under.costs[point] + share * (over.costs[point] - under.costs[point])
    gain = under.gains[point] + share * (over.gains[point] - under.gains[point])
    partway = source + math.copysign(
        min(metric.unit * cost ** (1 / metric.order), abs(far - source)), far - source
    )
    partway = min(max(partway, scored.points.support[0]), scored.points.support[1])
    shortfall = gain + scored.losses[point] - scored.hypothesis(partway, scored.points.labels[point])
    if weights[point] * shortfall <= _NUDGE * price + noise:
        targets[point] = partway
        return TransportPlan(targets)
    return TransportPlan(targets, split_point=point, split_target=float(far), split_share=share)
