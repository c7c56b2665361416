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

_OPENING = np.array([1e-3, 0.01, 0.04, 0.12, 0.35])  # of the loss's scale
_QUANTILES = np.array([0, 0.02, 0.06, 0.15, 0.3, 0.7, 0.85, 0.94, 0.98, 1])
_EITHER_SIDE = np.array([1 - 1e-9, 1 + 1e-9])


class PriceSearch:
    """Bounds on the worst-case risk for each row of `weights`, shape (rows, points).

    `opening` holds the first prices to try. Any will do, and good ones save most of the later rounds.
    """

    def __init__(
        self, scored: ScoredPoints, weights: Array, metric: Metric, opening: Array | None = None
    ) -> None:
        self._scored, self._weights, self._metric = scored, weights, metric
        self._nominal = weights @ scored.losses
        # No price above the loss's range can overspend.
        rows, least, most = len(weights), FREE * scored.local_scale, 1.01 * scored.scale
        # The price, cost and gain of the nearest response on each side of the budget.
        self._under = np.array([[np.inf], [0.0], [0.0]]).repeat(rows, axis=1)
        self._over = np.array([[least], [np.inf], [0.0]]).repeat(rows, axis=1)
        self.lower, self.upper = self._nominal.copy(), np.full(rows, np.inf)
        prices = _OPENING * scored.local_scale if opening is None else opening
        self._respond(np.unique(np.append(prices, (least, most)).clip(least, most)), slice(None))

    def _estimates(self, rows: Array | slice) -> Array:
        """Three guesses at each row's price, within its bracket."""
        (dear, spent, gained), (cheap, overspent, overgained) = self._under[:, rows], self._over[:, rows]
        with np.errstate(all="ignore"):
            # The chord lands exactly on a kink. The secant converges fast where there is none.
            chord = (overgained - gained) / (overspent - spent)
            secant = secant_price(dear, spent, cheap, overspent)
        return np.fmin(np.fmax([chord, secant, np.sqrt(cheap * dear)], cheap), dear)

    def likely_prices(self) -> Array:
        """An opening for a similar hypothesis: close round the first row's price, and across those of the rest."""
        chords, secants, _ = self._estimates(slice(None))
        likely = np.sort(chords if self._metric.order == 1 else secants)
        spread = likely[(_QUANTILES * (likely.size - 1)).astype(int)]
        return np.concatenate([chords[0] * _EITHER_SIDE, secants[:1], spread])

    def tighten(self, rows: Array, effort: int) -> None:
        """Narrow the bounds of `rows` by trying about `effort` more prices, which all rows share."""
        prices = self._estimates(rows)
        if prices.size > effort:
            shared = np.unique(prices[:2] if rows.size > effort else prices)
            prices = np.append(prices[:, 0], shared[shared.size // (2 * effort) :: -(-shared.size // effort)])
        self._respond(np.unique(prices), rows)

    def _respond(self, prices: Array, rows: Array | slice) -> None:
        _, gains, costs = self._scored.best_moves(prices, self._metric)
        spent, gained = (np.concatenate([costs, gains]) @ self._weights[rows].T).reshape(2, prices.size, -1)
        under, over, columns = self._under[:, rows], self._over[:, rows], np.arange(spent.shape[1])

        def response(at: Array) -> Array:
            places = at * columns.size + columns
            return np.array([prices.take(at), spent.take(places), gained.take(places)])

        too_cheap = (spent > BUDGET).sum(axis=0)  # prices ascend, so these come first
        above, below = (
            response(np.minimum(too_cheap, prices.size - 1)),
            response(np.maximum(too_cheap - 1, 0)),
        )
        under = np.where((above[1] <= BUDGET) & (above[0] <= under[0]), above, under)
        over = np.where((below[1] > BUDGET) & (below[0] >= over[0]), below, over)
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
