"""Find the price at which the best moves spend exactly the budget, for many weightings at once.

Best moves at one price give a point (cost, gain) on a concave frontier, and the price is its slope there.
A response under budget and one over it bound the worst case from both sides: their mixture is an attack,
and each tangent is a dual ceiling.
"""

import numpy as np

from wdro_viz.core.line.cells import group_members
from wdro_viz.core.line.shifts import ScoredClass
from wdro_viz.core.metric import Metric
from wdro_viz.core.plan import BUDGET, FREE, opening_prices, secant_price
from wdro_viz.core.types import Array, Progress, in_turn

_BATCH = 1 << 16  # prices × points, or prices × weightings, held at once
_FAST = 30  # times narrower in one step


class PriceSearch:
    """Bounds on the worst-case risk of each member of a class under each row of `weights`.

    One such pair is known by its place in the flattened bounds.
    """

    def __init__(self, scored: ScoredClass, weights: Array, metric: Metric) -> None:
        self._scored, self._weights, self._metric = scored, weights, metric
        self._nominal = scored.losses @ weights.T
        self.lower, self.upper = self._nominal.copy(), np.full(self._nominal.shape, np.inf)
        self._asked_gaps = np.full(self.lower.size, np.inf)  # when each pair last gave its guesses
        # The price, cost and gain of the nearest response on each side of the budget.
        self._under, self._over = np.zeros((2, 3, self.lower.size))
        self._under[0] = 1.01 * scored.scales.repeat(len(weights))  # no higher price can overspend
        self._over[0], self._over[1] = FREE * scored.local_scales.repeat(len(weights)), np.inf

    def _guesses(self, pairs: Array) -> Array:
        """Shape (guesses, pairs): prices within each pair's bracket."""
        (dear, spent, gained), (cheap, overspent, overgained) = self._under[:, pairs], self._over[:, pairs]
        with np.errstate(all="ignore"):
            # The chord lands exactly on a kink. The secant converges fast where there is none.
            chord = (overgained - gained) / (overspent - spent)
            secant = secant_price(dear, spent, cheap, overspent)
            # With one side unknown, go a little past where a straight slope would meet the budget.
            stride = 1.3 * (1 - 1 / self._metric.order) or 1.0
            lower = dear * np.maximum(0.9 * spent**stride, 1 / 7)
            higher = np.where(spent > 0, np.inf, 1.1 * cheap * overspent**stride)
        between = np.where(overspent < np.inf, np.minimum(np.sqrt(cheap) * np.sqrt(dear), higher), lower)
        guesses = np.array(
            [chord, np.where((cheap < secant) & (secant < dear * (1 - 1e-12)), secant, between)]
        )
        is_new = self.upper.take(pairs) == np.inf
        if is_new.any():
            scales = self._scored.local_scales[pairs[is_new] // len(self._weights)]
            guesses[:, is_new] = opening_prices(scales, self._metric, self._scored.diameter)
        return np.fmin(np.fmax(guesses, cheap), dear)

    def tighten(self, is_open: Array, effort: int, progress: Progress) -> None:
        """Each member tries the guesses of up to `effort` of its open weightings, and all of those learn from them."""
        pairs, counts = np.flatnonzero(is_open), is_open.sum(axis=1)
        asked, firsts = np.minimum(counts, effort), counts.cumsum() - counts
        members, ranks = group_members(asked)
        askers = pairs[firsts[members] + ranks * counts[members] // asked[members]]
        guesses = self._guesses(askers)
        if self._metric.order > 1:
            # Kinks are then few. One chord in four is enough, and none while the secant closes the gap fast.
            gaps = self.upper.take(askers) - self.lower.take(askers)
            is_fast = (_FAST * gaps < self._asked_gaps[askers]) & (self._over[1, askers] < np.inf)
            self._asked_gaps[askers] = gaps
            guesses[0] = np.where(is_fast | (ranks % 4 > 0), guesses[1], guesses[0])
        tried = np.unique(members + 1j * guesses)  # by member, and then by price
        members, prices = tried.real.astype(int), tried.imag.copy()

        starts = np.unique(members.searchsorted(members[:: max(_BATCH // max(self._weights.shape), 1)]))
        for rows, _ in in_turn(list(map(slice, starts, [*starts[1:], members.size])), progress):
            first, last = members[rows][[0, -1]]
            self._respond(members[rows], prices[rows], pairs[firsts[first] : firsts[last] + counts[last]])

    def _respond(self, members: Array, prices: Array, pairs: Array) -> None:
        owners = pairs // len(self._weights)
        columns = pairs - owners * len(self._weights)
        is_used = np.zeros(len(self._weights), dtype=bool)
        is_used[columns] = True
        weights, columns = self._weights[is_used], (is_used.cumsum() - 1)[columns]
        responses = self._scored.responses(members, prices, self._metric)
        spent, gained = (responses.reshape(2 * prices.size, -1) @ weights.T).reshape(2, -1)

        # Spending falls as the price rises, so bisection finds the last price that is too cheap.
        edges = members.searchsorted(np.arange(len(self.lower) + 1))
        first, last = edges[owners], edges[owners + 1] - 1
        too_cheap = first - 1
        for power in reversed(range(int(np.diff(edges).max()).bit_length())):
            trial = np.minimum(too_cheap + (1 << power), last)
            too_cheap = np.where(spent[trial * len(weights) + columns] > BUDGET, trial, too_cheap)

        ceiling = np.full(pairs.size, np.inf)
        for side, rows, is_under in (
            (self._under, np.minimum(too_cheap + 1, last), True),
            (self._over, np.maximum(too_cheap, first), False),
        ):
            places = rows * len(weights) + columns
            price, cost, gain = prices[rows], spent[places], gained[places]
            ceiling = np.minimum(ceiling, gain + price * (1 - cost))
            known = side[0][pairs]
            is_nearer = (
                (cost <= BUDGET) & (price <= known) if is_under else (cost > BUDGET) & (price >= known)
            )
            (nearer,) = is_nearer.nonzero()
            changed = pairs[nearer]
            for kept, found in zip(side, (price, cost, gain), strict=True):
                kept[changed] = found[nearer]

        under, over = self._under.take(pairs, axis=1), self._over.take(pairs, axis=1)
        attack = under[2] + (over[2] - under[2]) * (np.maximum(1 - under[1], 0) / (over[1] - under[1]))
        # Between prices this close, whatever gap is left is rounding.
        ceiling = np.where(under[0] <= over[0] * (1 + 1e-13), attack, ceiling)
        nominal, lower, upper = self._nominal.take(pairs), self.lower.ravel(), self.upper.ravel()
        lower[pairs] = nominal + attack
        # A ceiling rests on the traced loss, so it may dip below an attack on the true one.
        upper[pairs] = np.maximum(np.minimum(upper[pairs], nominal + ceiling), nominal + attack)
