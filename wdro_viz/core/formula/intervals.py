"""Interval arithmetic: each function gives the least and greatest value that an operation can take."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np


class Interval(NamedTuple):
    """Many intervals at once. The ends are arrays or scalars that broadcast together."""

    low: Any
    high: Any


Rule = Callable[..., Interval]


def hull(*values: Any) -> Interval:
    """The smallest interval round these values. NaN, as from 0·∞, is passed over."""
    return Interval(reduce(np.fmin, values), reduce(np.fmax, values))


def _unbounded_where(condition: Any, interval: Interval) -> Interval:
    return Interval(np.where(condition, -np.inf, interval.low), np.where(condition, np.inf, interval.high))


def holds_zero(x: Interval) -> Any:
    return (x.low <= 0) & (x.high >= 0)


def rising(function: Callable[..., Any], start: float = -np.inf) -> Rule:
    """The rule for a function that never falls in any argument, and is defined from `start` on."""

    def rule(*operands: Interval) -> Interval:
        return Interval(*(function(*(np.maximum(x[end], start) for x in operands)) for end in (0, 1)))

    return rule


def add(x: Interval, y: Interval) -> Interval:
    return Interval(x.low + y.low, x.high + y.high)


def subtract(x: Interval, y: Interval) -> Interval:
    return Interval(x.low - y.high, x.high - y.low)


def negative(x: Interval) -> Interval:
    return Interval(-x.high, -x.low)


def multiply(x: Interval, y: Interval) -> Interval:
    return hull(*(a * b for a in x for b in y))


def divide(x: Interval, y: Interval) -> Interval:
    return _unbounded_where(holds_zero(y), hull(*(np.divide(a, b) for a in x for b in y)))


def absolute(x: Interval) -> Interval:
    return Interval(np.maximum(np.maximum(x.low, -x.high), 0.0), np.maximum(-x.low, x.high))


def cosh(x: Interval) -> Interval:
    return rising(np.cosh)(absolute(x))


def power(base: Interval, exponent: Interval) -> Interval:
    """On either side of a base of 0, a power is monotone in each argument."""
    nearest_zero = np.minimum(np.maximum(0.0, base.low), base.high)
    found = hull(*(np.power(a, b) for a in (*base, nearest_zero) for b in exponent))
    return _unbounded_where((base.low < 0) & (base.high >= 0) & (exponent.low < 0), found)


def modulo(x: Interval, y: Interval) -> Interval:
    turns = rising(np.floor)(divide(x, y))
    within, anywhere = hull(*(np.mod(a, b) for a in x for b in y)), hull(0.0, *y)
    return Interval(*(np.where(turns.low == turns.high, a, b) for a, b in zip(within, anywhere, strict=True)))


def _passes(x: Interval, phase: float, period: float) -> Any:
    return np.floor((x.high - phase) / period) >= np.ceil((x.low - phase) / period)


def _wave(function: Callable[[Any], Any], crest: float) -> Rule:
    def rule(x: Interval) -> Interval:
        low, high = hull(*map(function, x))
        return Interval(
            np.where(_passes(x, crest + np.pi, 2 * np.pi), -1.0, low),
            np.where(_passes(x, crest, 2 * np.pi), 1.0, high),
        )

    return rule


sin, cos = _wave(np.sin, np.pi / 2), _wave(np.cos, 0.0)


def tan(x: Interval) -> Interval:
    return _unbounded_where(_passes(x, np.pi / 2, np.pi), hull(*map(np.tan, x)))


def truth(x: Interval) -> Interval:
    """0 for false and 1 for true, where every number but 0 is true."""
    return Interval(1.0 - holds_zero(x), 1.0 * ((x.low != 0) | (x.high != 0)))


def untruth(x: Interval) -> Interval:
    return subtract(Interval(1.0, 1.0), truth(x))


def comparison(function: Callable[[Any, Any], Any]) -> Rule:
    """The rule for a comparison of two operands, which depends on the sign of their difference alone."""

    def rule(x: Interval, y: Interval) -> Interval:
        low, high = subtract(x, y)
        return hull(
            *(1.0 * function(gap, 0.0) for gap in (low, high, np.minimum(np.maximum(0.0, low), high)))
        )

    return rule


def choose(condition: Interval, chosen: Interval, otherwise: Interval) -> Interval:
    picks = (
        np.where(case, a, b) for case in truth(condition) for a, b in zip(chosen, otherwise, strict=True)
    )
    return hull(*picks)
