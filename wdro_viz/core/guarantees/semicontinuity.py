"""Whether a loss takes the higher value at each of its jumps.

Probes cannot tell z > 1 from z ≥ 1, so a formula is judged by its form, and only what follows is claimed.
"""

import ast
from typing import NamedTuple

import numpy as np

from wdro_viz.core.formula.parsing import parse_formula
from wdro_viz.core.guarantees.finite_class import LossClass
from wdro_viz.core.losses import find_loss
from wdro_viz.core.losses.base import Loss
from wdro_viz.core.types import Array

_RISING = {"sqrt", "exp", "log", "ln", "log1p", "atan", "sinh", "tanh", "clip"}
_RISING |= {"min", "max", "minimum", "maximum"}


class Sides(NamedTuple):
    """Whether a function is known to be upper semicontinuous, and lower semicontinuous."""

    upper: bool
    lower: bool

    def flipped(self) -> "Sides":
        return Sides(self.lower, self.upper)


_CONTINUOUS, _UNKNOWN = Sides(True, True), Sides(False, False)
_CLOSED, _OPEN = Sides(True, False), Sides(False, True)


def _all(*parts: Sides) -> Sides:
    return Sides(all(part.upper for part in parts), all(part.lower for part in parts))


def _if_continuous(*parts: Sides) -> Sides:
    return _CONTINUOUS if _all(*parts) == _CONTINUOUS else _UNKNOWN


def _compared(op: ast.cmpop, difference: Sides) -> Sides:
    if isinstance(op, ast.Eq | ast.NotEq):
        difference = _if_continuous(difference)
    elif isinstance(op, ast.Lt | ast.LtE):
        difference = difference.flipped()
    return _all(difference, _CLOSED if isinstance(op, ast.GtE | ast.LtE | ast.Eq) else _OPEN)


class _Reader:
    """Reads a formula's tree. The signs of its factors are probed across the support, at every θ."""

    def __init__(self, family: LossClass) -> None:
        ends = np.concatenate([np.linspace(*family.support, 1025) * label for label in family.labels])
        self._z, self._thetas = np.broadcast_arrays(ends, family.thetas[:, None])

    def _values(self, node: ast.expr) -> Array:
        return parse_formula(ast.unparse(node).replace(" ** ", "^"))(self._z, self._thetas)

    @staticmethod
    def _scaled(part: Sides, factor: Array) -> Sides:
        if (factor >= 0).all():
            return part
        return part.flipped() if (factor <= 0).all() else _if_continuous(part)

    def _condition(self, node: ast.expr) -> Sides:
        """Any nonzero number counts as true, so only a 0 or a 1 keeps its sides."""
        is_logical = isinstance(node, ast.Compare | ast.BoolOp) or isinstance(
            getattr(node, "op", None), ast.Not
        )
        return self.sides(node) if is_logical else _UNKNOWN

    def _product(self, left: ast.expr, right: ast.expr) -> Sides:
        first, second = self.sides(left), self.sides(right)
        if first == second == _CONTINUOUS:
            return _CONTINUOUS
        return _all(self._scaled(first, self._values(right)), self._scaled(second, self._values(left)))

    def _choice(self, test: ast.expr, chosen: ast.expr, otherwise: ast.expr) -> Sides:
        branches = _if_continuous(self.sides(chosen), self.sides(otherwise))
        return _all(
            branches, self._scaled(self._condition(test), self._values(chosen) - self._values(otherwise))
        )

    def sides(self, node: ast.expr) -> Sides:
        if not any(isinstance(part, ast.Name) and part.id == "z" for part in ast.walk(node)):
            return _CONTINUOUS
        match node:
            case ast.Name():
                return _CONTINUOUS
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._condition(operand).flipped()
            case ast.UnaryOp(op=op, operand=operand):
                return self.sides(operand).flipped() if isinstance(op, ast.USub) else self.sides(operand)
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return _all(self.sides(left), self.sides(right))
            case ast.BinOp(left=left, op=ast.Sub(), right=right):
                return _all(self.sides(left), self.sides(right).flipped())
            case ast.BinOp(left=left, op=ast.Mult(), right=right):
                return self._product(left, right)
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                return _all(
                    self._scaled(self.sides(left), self._values(right)), _if_continuous(self.sides(right))
                )
            case ast.BinOp(left=left, op=ast.Pow(), right=right) if (self._values(right) > 0).all():
                return _if_continuous(self.sides(left), self.sides(right))
            case ast.BoolOp(values=values):
                return _all(*map(self._condition, values))
            case ast.Compare(left=left, ops=ops, comparators=rest):
                parts = [self.sides(part) for part in (left, *rest)]
                links = zip(ops, parts, parts[1:], strict=False)
                return _all(*(_compared(op, _all(first, second.flipped())) for op, first, second in links))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self._choice(test, body, otherwise)
            case ast.Call(func=ast.Name(id="where"), args=[test, body, otherwise]):
                return self._choice(test, body, otherwise)
            case ast.Call(func=ast.Name(id=name), args=arguments) if name != "sign":
                inner = _all(*map(self.sides, arguments))
                if name in ("floor", "ceil"):
                    return _all(inner, _CLOSED if name == "floor" else _OPEN)
                return inner if name in _RISING else _if_continuous(inner)
        return _UNKNOWN


def _tops_its_breakpoints(loss: Loss) -> bool:
    places = np.array(loss.breakpoints)
    beside = loss.function(np.nextafter(places, [[-np.inf], [np.inf]]))
    return bool((loss.function(places) >= beside - 1e-12).all())


def is_upper_semicontinuous(family: LossClass) -> bool | None:
    """True or False where that is known for the class, and None where the formula's form does not say."""
    if not any(loss.has_jump for member in family.members for loss in family.traces(member)):
        return True
    if entry := find_loss(family.loss):
        return _tops_its_breakpoints(entry)
    try:
        with np.errstate(all="ignore"):
            sides = _Reader(family).sides(parse_formula(family.loss).tree)
    except ValueError:  # a part, written out again, may pass the limit on length
        return None
    return True if sides.upper else False if sides.lower else None
