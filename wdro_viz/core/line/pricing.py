"""Find the price at which the best moves spend exactly the budget, for many weightings at once.

Best moves at one price give a point (cost, gain) on a concave frontier, and the price is its slope there.
A response under budget and one over it bound the worst case from both sides: their mixture is an attack,
and each tangent is a dual ceiling.
"""

import numpy as np

from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.metric import Metric
from wdro_viz.core.plan import BUDGET, FREE, secant_price
from wdro_viz.core.types import Array

_OPENING = np.array([FREE, 1e-3, 0.01, 0.04, 0.12, 0.35])


class PriceSearch:
    """Bounds on the worst-case risk for each row of `weights`, shape (rows, points)."""

    def __init__(self, scored: ScoredPoints, weights: Array, metric: Metric) -> None:
        self._scored, self._weights, self._metric = scored, weights, metric
        self._nominal = weights @ scored.losses
        rows = len(weights)
        # The price, cost and gain of the nearest response on each side of the budget.
        self._under = np.array([[np.inf], [0.0], [0.0]]).repeat(rows, axis=1)
        self._over = np.array([[FREE * scored.local_scale], [np.inf], [0.0]]).repeat(rows, axis=1)
        self.lower, self.upper = self._nominal.copy(), np.full(rows, np.inf)
        # No price above the loss's range can overspend.
        self._respond(np.append(_OPENING * scored.local_scale, 1.01 * scored.scale), np.arange(rows))

    def tighten(self, rows: Array, effort: int) -> None:
        """Narrow the bounds of `rows` by trying about `effort` more prices, which all rows share."""
        (dear, spent, gained), (cheap, overspent, overgained) = self._under[:, rows], self._over[:, rows]
        with np.errstate(all="ignore"):
            # The chord lands exactly on a kink. The secant converges fast where there is none.
            chord = (overgained - gained) / (overspent - spent)
            secant = secant_price(dear, spent, cheap, overspent)
        prices = np.fmin(np.fmax([chord, secant, np.sqrt(cheap * dear)], cheap), dear)
        if prices.size > effort:
            shared = np.unique(prices[:2] if rows.size > effort else prices)
            prices = np.append(prices[:, 0], shared[shared.size // (2 * effort) :: -(-shared.size // effort)])
        self._respond(np.unique(prices), rows)

    def _respond(self, prices: Array, rows: Array) -> None:
        _, gains, costs = self._scored.best_moves(prices, self._metric)
        weights = self._weights if rows.size == len(self._weights) else self._weights[rows]
        spent, gained = (np.concatenate([costs, gains]) @ weights.T).reshape(2, prices.size, rows.size)
        under, over = self._under[:, rows], self._over[:, rows]

        too_cheap = (spent > BUDGET).sum(axis=0)  # prices ascend, so these come first
        columns = np.arange(rows.size)
        at = np.minimum(too_cheap, prices.size - 1)
        response = np.array([prices[at], spent[at, columns], gained[at, columns]])
        under = np.where((response[1] <= BUDGET) & (response[0] <= under[0]), response, under)
        at = np.maximum(too_cheap - 1, 0)
        response = np.array([prices[at], spent[at, columns], gained[at, columns]])
        over = np.where((response[1] > BUDGET) & (response[0] >= over[0]), response, over)
        self._under[:, rows], self._over[:, rows] = under, over

        attack = under[2] + (over[2] - under[2]) * (np.maximum(1 - under[1], 0) / (over[1] - under[1]))
        ceiling = (gained + prices[:, None] * (1 - spent)).min(axis=0)
        nominal = self._nominal[rows]
        self.lower[rows] = nominal + attack
        # Between prices this close, whatever gap is left is rounding.
        closed = under[0] <= over[0] * (1 + 1e-13)
        ceiling = np.minimum(self.upper[rows], nominal + np.where(closed, attack, ceiling))
        # A ceiling rests on the traced loss, so it may dip below an attack on the true one.
        self.upper[rows] = np.maximum(ceiling, nominal + attack)
