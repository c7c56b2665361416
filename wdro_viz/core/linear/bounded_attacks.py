"""Worst cases of the 0-1 and ramp losses.

`risks` scores many models at once for the search, and `plan` builds one model's law from the same formulas.
Here margins are rows of an array in the order of attack, cut off below at 0, where both losses are 1.
"""

import math

import numpy as np

from wdro_viz.core.linear.convex_attacks import margin_order_infinity
from wdro_viz.core.linear.plan import Move, Plan, in_order
from wdro_viz.core.linear.settings import Settings
from wdro_viz.core.types import Array


def _costs(margins: Array, steepness: float, settings: Settings) -> Array:
    """What it costs to make each point an error, by the shorter of moving and flipping."""
    distances = margins / steepness if steepness else np.where(margins > 0, math.inf, 0.0)
    if settings.label_cost < math.inf:
        distances = np.minimum(distances, settings.label_cost)
    return distances**2 if settings.order == 2 else distances


def _attack_order(steepness: float, settings: Settings) -> slice:
    """Turns rising margins into falling gain for the cost. Cheap flips gain most far up the ramp."""
    cheap_flips = settings.label_cost < math.inf and settings.label_cost * steepness < 1
    return slice(None, None, -1 if cheap_flips and settings.loss.key == "ramp" else 1)


def _knapsack(costs: Array, budget: float) -> Array:
    """How many points the budget buys, in order and the last in part."""
    size = costs.shape[1]
    spent = costs.cumsum(axis=1)
    whole = np.count_nonzero(spent <= budget, axis=1)
    models = np.arange(len(costs))
    left = budget - np.where(whole, spent[models, whole - 1], 0.0)
    return whole + left / np.where(whole < size, costs[models, np.minimum(whole, size - 1)], math.inf)


def _entry_shift(margins: Array) -> Array:
    """Ramp at p = 2: the common shift at which a point first gains by moving."""
    return np.where(margins <= 2, 2 * np.maximum(margins - 1, 0.0), margins**2 / 2)


def _ramp_order_two(margins: Array, budget: float) -> tuple[Array, Array]:
    """How many points move, and the common shift s: each of them moves by min(s, margin)."""
    count, size = margins.shape
    models = np.arange(count)
    squares = np.zeros((count, size + 1))
    np.cumsum(margins**2, axis=1, out=squares[:, 1:])

    def cost(movers: Array, shift: Array) -> Array:
        arrived = np.minimum(np.count_nonzero(margins < shift[:, None], axis=1), movers)
        return squares[models, arrived] + (movers - arrived) * np.minimum(shift, margins[:, -1]) ** 2

    whole = np.zeros(count, dtype=int)
    for bit in reversed(range(size.bit_length())):
        trial = np.minimum(whole + (1 << bit), size)
        whole = np.where(cost(trial, _entry_shift(margins[models, trial - 1])) <= budget, trial, whole)
    waiting = margins[models, np.minimum(whole, size - 1)]
    entry = np.where(whole < size, _entry_shift(waiting), waiting)
    # Either the next point enters in part, or the budget runs out at a shorter shift.
    left = budget - cost(whole, entry)
    part = np.where((left > 0) & (whole < size), left, 0.0) / np.maximum(
        np.minimum(entry, waiting) ** 2, 1e-300
    )
    travelling = whole[:, None] - np.arange(size)
    levels = np.where(travelling > 0, budget - squares[:, :-1], 0.0) / np.maximum(travelling, 1)
    return whole + part, np.where(left >= 0, entry, np.sqrt(levels.max(axis=1)))


def _spend(margins: Array, steepness: float, settings: Settings) -> tuple[Array, Array, Array | None]:
    """For p < ∞, each model's risk, the number of points that it loses, and the ramp's shift at p = 2."""
    size = margins.shape[1]
    budget = size * settings.radius**settings.order
    if settings.loss.key == "ramp" and settings.order == 2:
        amount, shift = _ramp_order_two(margins, budget * steepness**2)
        gains = np.minimum(margins, 1.0) - (margins - shift[:, None]).clip(0.0, 1.0)
    else:
        amount, shift = _knapsack(_costs(margins, steepness, settings), budget), None
        if settings.loss.key == "zero-one":
            return amount / size, amount, None
        gains = np.minimum(margins, 1.0)
    shares = (amount[:, None] - np.arange(size)).clip(0.0, 1.0)
    kept = np.minimum(margins, 1.0).sum(axis=1) - np.einsum("ij,ij->i", shares, gains)
    return 1 - kept / size, amount, shift


def risks(margins: Array, steepness: float, settings: Settings) -> Array:
    """The worst-case risks of models of one steepness, from margins of shape (models, n) in any order."""
    if settings.order == math.inf and settings.label_cost <= settings.radius:
        return np.ones(len(margins))
    if settings.order == math.inf or not settings.radius:
        return settings.loss.function(margins - settings.radius * steepness).mean(axis=1)
    rising = np.maximum(margins, 0.0)
    rising.sort(axis=1)
    return _spend(rising[:, _attack_order(steepness, settings)], steepness, settings)[0]


def plan(margins: Array, steepness: float, settings: Settings) -> Plan:
    depths = np.maximum(margins, 0.0)
    flips = depths > (settings.label_cost * steepness if settings.label_cost < math.inf else math.inf)
    if settings.order == math.inf:
        if settings.loss.key == "ramp":
            return margin_order_infinity(margins, steepness, settings)
        shares = 1.0 * (_costs(depths, steepness, settings) <= settings.radius)
        return Plan(shares.mean(), 0.0, (Move(1 - shares), Move(shares, -depths * ~flips, flips)))
    ranking = np.argsort(depths, kind="stable")[_attack_order(steepness, settings)]
    risk, amount, shift = _spend(depths[None, ranking], steepness, settings)
    shares = in_order(ranking, amount[0])
    if shift is not None:
        spare = amount[0] == margins.size and shift[0] >= depths.max()
        multiplier = 0.0 if spare else steepness**2 / (2 * shift[0]) if shift[0] else math.inf
        depths = np.minimum(depths, shift[0])
    elif amount[0] < margins.size:
        marginal = depths[ranking[int(amount[0])], None]
        multiplier = ((1 - settings.loss.function(marginal)) / _costs(marginal, steepness, settings))[0]
    else:
        multiplier = 0.0
    return Plan(risk[0], multiplier, (Move(1 - shares), Move(shares, -depths * ~flips, flips)))
