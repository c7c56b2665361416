"""Solve one worst case: bracket the optimal price, then mix the best responses at the bracket's two ends."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from wdro_viz.core.metric import Metric
from wdro_viz.core.types import Array

BUDGET = 1 + 1e-12  # in units of radius^order; the slack absorbs rounding in a budget that is spent exactly
FREE = 1e-12  # of the loss's scale: a budget left over at this price is worth nothing

ORDINARY_RANGE = 100.0  # up to this, tolerances are shares of the loss's whole range

_NUDGE = 1e-10  # keeps a price off a tie, where rounding would decide who moves
_GAP = 2e-9  # of the price, which is at most what the adversary gains
_AROUND = (0.9, 1 - 1e-5, 1 + 1e-5, 1.1)  # a guess at the price
_ROUGHLY = (0.8513, 1.1207)
_MAX_ROUNDS = 200
_EPS = float(np.finfo(float).eps)


class BestMoves(NamedTuple):
    """Where each point goes, the loss it gains and what that costs, all per unit of mass."""

    targets: Array
    gains: Array
    costs: Array


class Movable(Protocol):
    """Points under a loss, on the line or in the plane: all that the search for a price asks of them."""

    positions: Array
    losses: Array
    diameter: float  # of the support
    scale: float  # the loss's range

    @property
    def local_scale(self) -> float: ...

    @property
    def peaks(self) -> Array:
        """The highest loss that each point could reach."""

    def losses_at(self, targets: Array) -> Array: ...

    def loss_at(self, point: int, target: Any) -> float: ...

    def partway(self, point: int, near: Any, far: Any, distance: float, /) -> Any:
        """The place between two of a point's targets that is this far from it."""

    def best_moves(self, prices: Array, metric: Metric, /) -> BestMoves:
        """The most profitable move of each point at each positive price; shapes start with (prices, points)."""


class TransportPlan(NamedTuple):
    """Every point's target. One point may also send the share `split_share` of its mass elsewhere."""

    targets: Array
    price: float = 0.0
    ceiling: float | None = None
    split_point: int | None = None
    split_target: Any = 0.0
    split_share: float = 0.0

    def law(self, scored: Movable, weights: Array) -> dict[str, Any]:
        """The moves, with the split one last, and their risk. Keys other than "origins" are fields of a `WorstCase`."""
        origins, masses, targets = np.arange(weights.size), weights, self.targets.copy()
        targets[weights == 0] = scored.positions[weights == 0]
        losses = scored.losses_at(targets)
        if (point := self.split_point) is not None:
            origins, targets = np.append(origins, point), np.concatenate([targets, [self.split_target]])
            losses = np.append(losses, scored.loss_at(point, self.split_target))
            masses = np.append(weights, weights[point] * self.split_share)
            masses[point] -= masses[-1]
        risk = float(min(max(masses @ losses, losses.min()), losses.max()))
        return {
            "origins": origins,
            "targets": targets,
            "masses": masses,
            "risk": risk,
            "nominal_risk": float(min(max(weights @ scored.losses, scored.losses.min()), risk)),
            "gap": 0.0 if self.ceiling is None else max(self.ceiling - risk, 0.0),
        }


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


def local_scale(scale: float, losses: Array) -> float:
    """The yardstick for tolerances: the loss's range, unless that dwarfs the loss at the points."""
    if scale <= ORDINARY_RANGE:
        return scale
    return min(scale, ORDINARY_RANGE * max(float(np.median(np.abs(losses))), 1.0))


def secant_price(dear: Any, spent: Any, cheap: Any, overspent: Any) -> Any:
    """Where spending would meet the budget if it were a power of the price, as it is on a straight slope."""
    return cheap * (dear / cheap) ** (1 / (1 - np.log(spent) / np.log(overspent)))


def opening_prices(scale: Any, metric: Metric, diameter: float) -> list[Any]:
    guess = scale * min(max(metric.unit / diameter, 4 * FREE), 0.25)
    # Irrational factors keep the first prices off the ties that round data make.
    return [0.5772 * guess, math.pi * guess]


def optimal_plan(
    scored: Movable, weights: Array, metric: Metric, near: float = 0.0, rough: float = 0.0
) -> TransportPlan:
    """`near` is a close guess at the price, and `rough` a loose one. They save rounds, and any will do."""
    noise = 4 * _EPS * (weights @ np.abs(scored.losses) + scored.local_scale)
    nominal, free, nothing = float(weights @ scored.losses), FREE * scored.local_scale, np.zeros(weights.size)
    # No price above the loss's range can overspend.
    under = _Response(2 * scored.scale, np.float64(0), 0.0, scored.positions, nothing, nothing)
    over = best = None
    prices = opening_prices(scored.local_scale, metric, scored.diameter)
    if free < near < scored.scale:
        prices = [near * factor for factor in _AROUND]
    elif free < rough < scored.scale:
        prices = [rough * factor for factor in _ROUGHLY]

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
    scored: Movable, weights: Array, metric: Metric, under: _Response, over: _Response, noise: float
) -> TransportPlan:
    """A law between the two responses in which at most one point splits, and only if it must."""
    upgraded, point, share, price, _ = _mix(under, over, weights, steady=True)
    targets = under.targets.copy()
    targets[upgraded] = over.targets[upgraded]
    if share == 0:
        return TransportPlan(targets)
    near, far = under.targets[point], over.targets[point]
    cost = under.costs[point] + share * (over.costs[point] - under.costs[point])
    gain = under.gains[point] + share * (over.gains[point] - under.gains[point])
    partway = scored.partway(point, near, far, metric.unit * cost ** (1 / metric.order))
    shortfall = gain + scored.losses[point] - scored.loss_at(point, partway)
    if weights[point] * shortfall <= _NUDGE * price + noise:
        targets[point] = partway
        return TransportPlan(targets)
    return TransportPlan(targets, split_point=point, split_target=far, split_share=share)
