"""Worst cases of the convex losses. Each takes the scores, ‖w‖_* > 0 or a label cost, and the settings."""

import math

import numpy as np

from wdro_viz.core.line.worst_case import worst_case
from wdro_viz.core.linear.plan import Move, Plan, in_order, price
from wdro_viz.core.linear.settings import Settings
from wdro_viz.core.types import Array

# A fitted model sits on ties (a margin of 1, a flip worth just its cost) only to the solver's accuracy.
_TIE = 1e-7


def margin_order_one(margins: Array, steepness: float, settings: Settings) -> Plan:
    """Hinge or logistic: flip the labels that pay more than moving does, then move with what is left."""
    loss, size, budget = settings.loss.function, margins.size, settings.radius
    losses = loss(margins)
    risk, multiplier = losses.mean(), steepness
    flipped = np.zeros(size)
    if settings.label_cost < math.inf:
        gains = loss(-margins) - losses
        worthwhile = int((gains > steepness * settings.label_cost * (1 - _TIE)).sum())
        affordable = size * budget / settings.label_cost
        ranking = np.argsort(-margins, kind="stable")
        flipped = in_order(ranking, min(worthwhile, affordable))
        risk += flipped @ gains / size
        if affordable < worthwhile:
            multiplier = max(steepness, gains[ranking[int(affordable)]] / settings.label_cost)
        budget = max(affordable - worthwhile, 0.0) * settings.label_cost / size
    gain = budget * steepness
    # Only the hinge has a stretch of slope exactly −1. All the mass on that stretch shares the move.
    limit = 1 + _TIE if settings.loss.key == "hinge" else -math.inf
    steep = margins <= limit
    steep_flipped = -margins <= limit
    mass = ((1 - flipped) @ steep + flipped @ steep_flipped) / size
    shift = -gain / mass if mass else 0.0
    moves = (Move(1 - flipped, shift * steep), Move(flipped, shift * steep_flipped, True))
    if gain and not mass:
        return Plan(risk + gain, multiplier, moves, escape_budget=budget, escape_risk=gain)
    return Plan(risk + gain, multiplier, moves)


def margin_order_infinity(margins: Array, steepness: float, settings: Settings) -> Plan:
    """Any falling loss: each point that can raise its loss goes the whole radius."""
    shift = settings.radius * steepness
    losses = settings.loss.function(margins - shift)
    return Plan(losses.mean(), 0.0, (Move(1.0, -shift * (losses > settings.loss.function(margins))),))


def hinge_order_two(margins: Array, steepness: float, settings: Settings) -> Plan:
    """The share q with the least margins moves by ϱ/√q, and the best q maximises a concave function."""
    size, reach = margins.size, settings.radius * steepness
    ranking = np.argsort(margins, kind="stable")
    slack = np.maximum(margins[ranking] - 1, reach / 2)
    if not reach:
        slope = steepness * math.sqrt((margins <= 1).mean())
        return Plan(settings.loss.function(margins).mean(), price(slope, 0.0, 2))
    # A point with slack s is worth moving while the shift reach/√q is at least 2s.
    amount = np.minimum(np.arange(1, size + 1), size * (reach / (2 * slack)) ** 2).max()
    shares = in_order(ranking, amount)
    root = math.sqrt(amount / size)
    risk = shares @ (1 - margins) / size + reach * root
    moves = (Move(1 - shares), Move(shares, -reach / root))
    return Plan(risk, price(steepness * root, settings.radius, 2), moves)


def logistic_order_two(margins: Array, steepness: float, settings: Settings) -> Plan:
    """There is no closed form, so the engine for the line attacks the margins, with a radius of ϱ‖w‖_*."""
    loss, reach, size = settings.loss.function, settings.radius * steepness, margins.size
    if not reach:
        return Plan(loss(margins).mean(), math.inf)
    longest = 2 * max(reach, np.abs(margins).max()) + 1  # no best move is longer
    found = worst_case(loss, margins, reach, 2, (margins.min() - longest, margins.max() + 1))
    shifts = found.targets - found.sources
    shifts *= reach / max(reach, math.sqrt(found.masses @ shifts**2))  # rounding can overspend a tiny budget
    moves = []
    for parcels in (~found.splits, found.splits):
        rows = found.indices[parcels]
        moves.append(
            Move(*(np.bincount(rows, each[parcels], size) for each in (size * found.masses, shifts)))
        )
    return Plan(found.risk, (found.multiplier or 0.0) * steepness**2, tuple(moves))


def _outwards(residuals: Array) -> Array:
    return np.where(residuals < 0, -1.0, 1.0)


def absolute(residuals: Array, steepness: float, settings: Settings) -> Plan:
    """Every point goes ϱ away from the model, in x or in y, whichever is cheaper."""
    slope = max(steepness, 1 / settings.label_cost)
    shift = settings.radius * slope
    return Plan(
        np.abs(residuals).mean() + shift,
        price(slope, settings.radius, settings.order),
        (Move(1.0, shift * _outwards(residuals)),),
        shifts_labels=slope > steepness,
    )


def squared(residuals: Array, steepness: float, settings: Settings) -> Plan:
    reach = settings.radius * steepness
    error = math.sqrt(residuals @ residuals / residuals.size)
    if settings.order == 1:
        if not reach:
            return Plan(error**2, math.inf)
        return Plan(math.inf, math.inf, escape_budget=settings.radius, escape_risk=math.inf)
    shifts = reach * (residuals / error if settings.order == 2 and error else _outwards(residuals))
    multiplier = price(2 * (error + reach) * steepness, settings.radius, 2) if error else steepness**2
    return Plan(np.square(residuals + shifts).mean(), multiplier, (Move(1.0, shifts),))
