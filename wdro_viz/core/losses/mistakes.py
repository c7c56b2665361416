"""The 0-1 and ramp losses, which are 1 on a mistake and are fitted by a search over boundaries.

The search scores many models at once. So here an array has one row a model, with its points in the order
of attack. A point's depth is its margin, or 0 if that is negative. Weights have one row if all are equal.
"""

import math
from abc import abstractmethod
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wdro_viz.core.losses.base import ORDERS, LinearLoss
from wdro_viz.core.losses.scores import ScorePlan, Scores, ScoreShift
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.types import Array


def _at(table: Array, columns: Array) -> Array:
    """One entry for each model, from its own row or from the one that all share."""
    return table[np.arange(len(table)), columns]


def _sums_before(values: Array) -> Array:
    """Running sums that start from 0, so with one more column."""
    sums = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=sums[:, 1:])
    return sums


class _Weights(NamedTuple):
    each: Array
    before: Array  # the running sums of `each`, from 0

    @classmethod
    def of(cls, each: Array) -> "_Weights":
        return cls(each, _sums_before(each))

    @property
    def total(self) -> float:
        return float(self.before[0, -1])


@lru_cache(maxsize=1)
def _equal_weights(size: int) -> _Weights:
    """A search asks for these thousands of times."""
    return _Weights.of(np.ones((1, size)))


def _costs(depths: Array, dual_norm: float, ball: AmbiguitySet) -> Array:
    """What it costs to make each point a mistake, by the shorter of moving and flipping."""
    distances = depths / dual_norm if dual_norm else np.where(depths > 0, math.inf, 0.0)
    if ball.label_cost < math.inf:
        distances = np.minimum(distances, ball.label_cost)
    return distances**2 if ball.order == 2 else distances


def _knapsack(costs: Array, weights: _Weights, budget: float) -> Array:
    """The weight that the budget buys: points in order, and the last in part."""
    spent = costs * weights.each
    spent.cumsum(axis=1, out=spent)
    # The first point that is not bought whole.
    last = np.minimum(np.count_nonzero(spent <= budget, axis=1), costs.shape[1] - 1)
    left = budget - np.where(last, _at(spent, last - 1), 0.0)
    part = np.where(
        _at(spent, last) <= budget, _at(weights.each, last), left / np.maximum(_at(costs, last), 1e-300)
    )
    return _at(weights.before, last) + part


class MistakeLoss(LinearLoss):
    kind = "margin"
    convex = False

    @abstractmethod
    def _spend(
        self, depths: Array, weights: _Weights, dual_norm: float, ball: AmbiguitySet
    ) -> tuple[Array, Array, Array | None]:
        """For p < ∞: each model's risk, the weight that is attacked, and any limit on the shifts."""

    def _attack_order(self, dual_norm: float, ball: AmbiguitySet) -> slice:
        """Turns rising depths into falling gain for the cost."""
        return slice(None)

    def risks(self, margins: Array, weights: Array, dual_norm: float, ball: AmbiguitySet) -> Array:
        """The worst-case risks of models of one ‖w‖_*, from margins of shape (models, n) in any order."""
        if ball.order == math.inf and ball.label_cost <= ball.radius:
            return np.ones(len(margins))
        if ball.order == math.inf or not ball.radius:
            return self.function(margins - ball.radius * dual_norm) @ weights / weights.sum()
        depths, order = np.maximum(margins, 0.0), self._attack_order(dual_norm, ball)
        is_equal = weights.min() == 1
        ranked = (
            _equal_weights(weights.size)
            if is_equal
            else _Weights.of(weights[depths.argsort(axis=1)[:, order]])
        )
        depths.sort(axis=1)
        return self._spend(depths[:, order], ranked, dual_norm, ball)[0]

    def attack(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        depths, dual_norm = np.maximum(scores.values, 0.0), scores.dual_norm
        flips = depths > (ball.label_cost * dual_norm if ball.label_cost < math.inf else math.inf)
        if ball.order == math.inf:
            shares = 1.0 * (_costs(depths, dual_norm, ball) <= ball.radius)
            risk, multiplier = scores.mean(shares), 0.0
        else:
            ranking = np.argsort(depths, kind="stable")[self._attack_order(dual_norm, ball)]
            (risk,), (attacked,), limits = self._spend(
                depths[None, ranking], _Weights.of(scores.weights[None, ranking]), dual_norm, ball
            )
            shares = scores.shares(ranking, attacked)
            spared = depths[ranking[scores.weights[ranking].cumsum() > attacked]][
                :1
            ]  # the marginal point, if any
            if limits is None:
                multiplier = ((1 - self.function(spared)) / _costs(spared, dual_norm, ball)).sum()
            elif spared.size or limits[0] < depths.max():
                multiplier = dual_norm**2 / (2 * limits[0]) if limits[0] else math.inf
                depths = np.minimum(depths, limits[0])
            else:
                multiplier = 0.0
        moves = ScoreShift(1 - shares), ScoreShift(shares, -depths * ~flips, flips)
        return ScorePlan(risk, multiplier, moves, lands_on_jump=self.lipschitz == math.inf)


class ZeroOne(MistakeLoss):
    key = "zero-one"
    name = "0-1"
    formula = "1 if m ≤ 0, else 0"
    story = "A point on the wrong side of the threshold, or on it, is one mistake."
    breakpoints = (0.0,)
    label_cost_orders = ORDERS
    lipschitz = math.inf
    is_scale_free = True

    def function(self, scores: Array) -> Array:
        return (scores <= 0).astype(float)

    def _spend(
        self, depths: Array, weights: _Weights, dual_norm: float, ball: AmbiguitySet
    ) -> tuple[Array, Array, None]:
        total = weights.total
        attacked = _knapsack(_costs(depths, dual_norm, ball), weights, total * ball.radius**ball.order)
        return attacked / total, attacked, None


def _entry_shift(depths: Array) -> Array:
    """Ramp at p = 2: the common shift at which a point first gains by moving."""
    return np.where(depths <= 2, 2 * np.maximum(depths - 1, 0.0), depths**2 / 2)


def _ramp_at_order_two(depths: Array, weights: _Weights, budget: float) -> tuple[Array, Array]:
    """The weight that moves, and the common shift s: each point that moves goes min(s, depth)."""
    (count, size), masses, squares = depths.shape, weights.before, _sums_before(weights.each * depths**2)

    def cost(movers: Array, shift: Array) -> Array:
        arrived = np.minimum(np.count_nonzero(depths < shift[:, None], axis=1), movers)
        return (
            _at(squares, arrived)
            + (_at(masses, movers) - _at(masses, arrived)) * np.minimum(shift, depths[:, -1]) ** 2
        )

    whole = np.zeros(count, dtype=int)
    for bit in reversed(range(size.bit_length())):
        trial = np.minimum(whole + (1 << bit), size)
        whole = np.where(cost(trial, _entry_shift(_at(depths, trial - 1))) <= budget, trial, whole)
    waiting = _at(depths, np.minimum(whole, size - 1))
    entry = np.where(whole < size, _entry_shift(waiting), waiting)

    # Either the next point enters in part, or the budget runs out at a shorter shift.
    left = budget - cost(whole, entry)
    part = np.where((left > 0) & (whole < size), left, 0.0) / np.maximum(
        np.minimum(entry, waiting) ** 2, 1e-300
    )
    travelling = _at(masses, whole)[:, None] - masses[:, :-1]
    squared_shifts = (budget - squares[:, :-1]) / np.where(travelling > 0, travelling, math.inf)
    return _at(masses, whole) + part, np.where(
        left >= 0, entry, np.sqrt(squared_shifts.max(axis=1, initial=0))
    )


class Ramp(MistakeLoss):
    key = "ramp"
    name = "Ramp"
    formula = "min(1, max(0, 1 − m))"
    story = "A mistake costs 1, and a narrow escape costs part of that."
    breakpoints = (0.0, 1.0)
    label_cost_orders = (1.0,)
    lipschitz = 1.0

    def function(self, scores: Array) -> Array:
        return np.clip(1 - scores, 0.0, 1.0)

    def attack(self, scores: Scores, ball: AmbiguitySet) -> ScorePlan:
        return (
            self._attack_at_order_infinity(scores, ball)
            if ball.order == math.inf
            else super().attack(scores, ball)
        )

    def _attack_order(self, dual_norm: float, ball: AmbiguitySet) -> slice:
        """If a flip is cheaper than crossing the ramp, the deepest points gain most for their cost."""
        return slice(None, None, -1 if ball.label_cost < math.inf and ball.label_cost * dual_norm < 1 else 1)

    def _spend(
        self, depths: Array, weights: _Weights, dual_norm: float, ball: AmbiguitySet
    ) -> tuple[Array, Array, Array | None]:
        total, headroom = weights.total, np.minimum(depths, 1.0)
        if ball.order == 2:
            attacked, limits = _ramp_at_order_two(depths, weights, total * (ball.radius * dual_norm) ** 2)
            gains = headroom - (depths - limits[:, None]).clip(0.0, 1.0)
        else:
            attacked = _knapsack(_costs(depths, dual_norm, ball), weights, total * ball.radius)
            limits = None
            gains = headroom
        taken = attacked[:, None] - weights.before[:, :-1]
        np.minimum(np.maximum(taken, 0.0, out=taken), weights.each, out=taken)
        return 1 - (np.vecdot(headroom, weights.each) - np.vecdot(taken, gains)) / total, attacked, limits
