"""The operations that a formula may use: each one's value, its interval rule, and where it changes fast."""

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core.formula import intervals
from wdro_viz.core.formula.intervals import Interval, Rule, holds_zero, rising


class Alarm(NamedTuple):
    """For each cell, whether an operation may hide a feature in it, and whether it is worth a probe anyway."""

    unsettled: Any
    notable: Any = False


class Operation(NamedTuple):
    value: Callable[..., Any]
    rule: Rule
    alarm: Callable[..., Alarm] | None = None  # takes the operands' intervals; None for a polynomial
    arity: int | None = 1  # None takes two or more, a pair at a time


def _at_zero(x: Interval, *_others: Interval) -> Alarm:
    return Alarm(holds_zero(x) & (x.low < x.high))


def _either_at_zero(x: Interval, y: Interval) -> Alarm:
    return Alarm(_at_zero(x).unsettled | _at_zero(y).unsettled)


def _where_equal(first: Interval, *others: Interval) -> Alarm:
    return Alarm(reduce(np.logical_or, (_at_zero(intervals.subtract(first, x)).unsettled for x in others)))


def _at_whole_numbers(x: Interval) -> Alarm:
    return Alarm((np.floor(x.high) >= np.ceil(x.low)) & (x.low < x.high))


def _on_scale(scale: Callable[[Any], Any]) -> Callable[[Interval], Alarm]:
    """For a smooth function that has no fine detail within one unit of `scale`, a rising map of its argument."""

    def alarm(x: Interval) -> Alarm:
        low, high = scale(x.low), scale(x.high)
        return Alarm(high - low > 1, np.floor(low) < np.floor(high))

    return alarm


_exponential = _on_scale(lambda u: np.clip(u, -750, 750) / 8)  # past that, exp is 0 or overflows
_saturating = _on_scale(lambda u: np.arcsinh(u) / 2)
_periodic = _on_scale(lambda u: u / 4)
_magnitude = _on_scale(lambda u: np.log(np.clip(u, 1e-300, 1e300)) / 4)


def _near_zero(x: Interval) -> Alarm:
    return _magnitude(intervals.absolute(x))


def _power_alarm(base: Interval, exponent: Interval) -> Alarm:
    if np.ndim(exponent.low) == 0 and exponent.low == exponent.high and exponent.low in range(9):
        return Alarm(False)
    logarithm = rising(np.log)(Interval(*np.clip(intervals.absolute(base), 1e-300, 1e300)))
    steep, small = _exponential(intervals.multiply(logarithm, exponent)), _near_zero(base)
    return Alarm(steep.unsettled | small.unsettled, steep.notable | small.notable)


def _as_number(operation: Callable[..., Any]) -> Callable[..., Any]:
    """Truth values are 0.0 or 1.0, and stay undefined where an operand is."""

    def apply(*operands: Any) -> Any:
        return np.where(reduce(np.logical_or, map(np.isnan, operands)), np.nan, operation(*operands))

    return apply


def _comparison(function: Callable[[Any, Any], Any]) -> Operation:
    return Operation(_as_number(function), intervals.comparison(function), _where_equal)


def _connective(function: Callable[[Any, Any], Any], pick: Callable[[Any, Any], Any]) -> Operation:
    return Operation(
        _as_number(function),
        lambda x, y: rising(pick)(intervals.truth(x), intervals.truth(y)),
        _either_at_zero,
    )


def _choose(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return np.where(np.isnan(condition), np.nan, np.where(condition, chosen, otherwise))


def _monotone(function: Callable[..., Any], alarm: Callable[..., Alarm], start: float = -np.inf) -> Operation:
    return Operation(function, rising(function, start), alarm)


OPERATORS: dict[type, Operation] = {
    ast.Add: Operation(np.add, intervals.add),
    ast.Sub: Operation(np.subtract, intervals.subtract),
    ast.Mult: Operation(np.multiply, intervals.multiply),
    ast.Div: Operation(np.divide, intervals.divide, lambda _x, y: _near_zero(y)),
    ast.Pow: Operation(np.power, intervals.power, _power_alarm),
    ast.Mod: Operation(np.mod, intervals.modulo, lambda x, y: _at_whole_numbers(intervals.divide(x, y))),
    ast.And: _connective(np.logical_and, np.minimum),
    ast.Or: _connective(np.logical_or, np.maximum),
    ast.USub: Operation(np.negative, intervals.negative),
    ast.UAdd: Operation(np.positive, lambda x: x),
    ast.Not: Operation(_as_number(np.logical_not), intervals.untruth, _at_zero),
    ast.Lt: _comparison(np.less),
    ast.LtE: _comparison(np.less_equal),
    ast.Gt: _comparison(np.greater),
    ast.GtE: _comparison(np.greater_equal),
    ast.Eq: _comparison(np.equal),
    ast.NotEq: _comparison(np.not_equal),
}
_LOG = _monotone(np.log, _near_zero, start=0)
_MIN, _MAX = (_monotone(pick, _where_equal)._replace(arity=None) for pick in (np.minimum, np.maximum))
FUNCTIONS: dict[str, Operation] = {
    "abs": Operation(np.abs, intervals.absolute, _at_zero),
    "sqrt": _monotone(np.sqrt, _near_zero, start=0),
    "exp": _monotone(np.exp, _exponential),
    "log": _LOG,
    "ln": _LOG,
    "log1p": _monotone(np.log1p, lambda x: _near_zero(Interval(x.low + 1, x.high + 1)), start=-1),
    "sin": Operation(np.sin, intervals.sin, _periodic),
    "cos": Operation(np.cos, intervals.cos, _periodic),
    "tan": Operation(np.tan, intervals.tan, lambda x: _near_zero(intervals.cos(x))),
    "atan": _monotone(np.arctan, _saturating),
    "sinh": _monotone(np.sinh, _exponential),
    "cosh": Operation(np.cosh, intervals.cosh, _exponential),
    "tanh": _monotone(np.tanh, _saturating),
    "sign": _monotone(np.sign, _at_zero),
    "floor": _monotone(np.floor, _at_whole_numbers),
    "ceil": _monotone(np.ceil, _at_whole_numbers),
    "min": _MIN,
    "max": _MAX,
    "minimum": _MIN,
    "maximum": _MAX,
    "clip": _monotone(np.clip, _where_equal)._replace(arity=3),
    "where": Operation(_choose, intervals.choose, _at_zero, arity=3),
}
