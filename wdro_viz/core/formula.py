"""Typed losses. A formula is parsed into a tree of whitelisted NumPy operations and never run as code."""

import ast
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from wdro_viz.core.types import Array

MAX_LENGTH = 300
MAX_DEPTH = 40

_SIGN_PROBES = 1025
_MAX_LANDMARKS = 256

Term = Callable[[Array, float], Any]  # (z, theta) -> an array or a scalar


def _truth(operation: Callable[..., Any]) -> Callable[..., Any]:
    """Comparisons give 0.0 or 1.0, and stay undefined where an operand is."""

    def apply(*operands: Any) -> Any:
        return np.where(reduce(np.logical_or, map(np.isnan, operands)), np.nan, operation(*operands))

    return apply


def _choose(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return np.where(np.isnan(condition), np.nan, np.where(condition, chosen, otherwise))


_AND, _OR = _truth(np.logical_and), _truth(np.logical_or)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.BitAnd: _AND,
    ast.BitOr: _OR,
    ast.And: _AND,
    ast.Or: _OR,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: _truth(np.logical_not),
    ast.Lt: _truth(np.less),
    ast.LtE: _truth(np.less_equal),
    ast.Gt: _truth(np.greater),
    ast.GtE: _truth(np.greater_equal),
    ast.Eq: _truth(np.equal),
    ast.NotEq: _truth(np.not_equal),
}
# name: (operation, number of arguments); None takes two or more.
FUNCTIONS: dict[str, tuple[Callable[..., Any], int | None]] = {
    "abs": (np.abs, 1),
    "sqrt": (np.sqrt, 1),
    "exp": (np.exp, 1),
    "log": (np.log, 1),
    "ln": (np.log, 1),
    "log1p": (np.log1p, 1),
    "sin": (np.sin, 1),
    "cos": (np.cos, 1),
    "tan": (np.tan, 1),
    "atan": (np.arctan, 1),
    "sinh": (np.sinh, 1),
    "cosh": (np.cosh, 1),
    "tanh": (np.tanh, 1),
    "sign": (np.sign, 1),
    "floor": (np.floor, 1),
    "ceil": (np.ceil, 1),
    "min": (np.minimum, None),
    "max": (np.maximum, None),
    "minimum": (np.minimum, None),
    "maximum": (np.maximum, None),
    "clip": (np.clip, 3),
    "where": (_choose, 3),
}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_SPELLINGS = str.maketrans(
    {"^": "**", "−": "-", "×": "*", "·": "*", "≥": ">=", "≤": "<=", "θ": "theta", "π": "pi", "²": "**2"}
)


@dataclass(frozen=True)
class Formula:
    """A loss typed in `z` and optionally `theta`."""

    text: str
    tree: ast.expr
    uses_theta: bool
    _term: Term
    _switches: tuple[Term, ...]  # the loss may jump, kink or spike where one of these changes sign

    def __call__(self, z: Array, theta: float = 0.0) -> Array:
        with np.errstate(all="ignore"):
            return self._term(z, theta) + np.zeros(z.shape)

    def landmarks(self, support: tuple[float, float], theta: float) -> Array:
        """Where the formula's parts change sign: these reveal features too narrow for any grid."""
        grid = np.linspace(*support, _SIGN_PROBES)
        with np.errstate(all="ignore"):
            roots = [_roots(switch, grid, theta) for switch in self._switches]
        return np.concatenate([np.empty(0), *roots])[:_MAX_LANDMARKS]


def _roots(term: Term, grid: Array, theta: float) -> Array:
    values = term(grid, theta) + np.zeros(grid.shape)
    (cells,) = np.nonzero(np.abs(np.diff(np.sign(values))) > 0)
    cells = cells[:_MAX_LANDMARKS]
    low, high = grid[cells], grid[cells + 1]
    older, older_value, newer, newer_value = low, values[cells], high, values[cells + 1]
    for _ in range(6):
        moving = (newer_value != older_value) & (newer_value != 0)
        if not moving.any():
            break
        step = np.where(moving, newer_value * (newer - older) / (newer_value - older_value), 0.0)
        older, older_value, newer = newer, newer_value, np.clip(newer - step, low, high)
        newer_value = term(newer, theta)
    return newer[np.isfinite(newer)]


def parse_formula(text: str) -> Formula:
    """Parse `text`, or raise ValueError with the reason."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH}.")
    if not text.strip():
        raise ValueError("The formula is empty. Try, for example, abs(z - theta).")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(text.translate(_SPELLINGS).split()), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(
            "The formula is not a complete expression. Check the brackets, write products with * "
            "as in 2*z, and write |z| as abs(z)."
        ) from None
    compiler = _Compiler()
    term = compiler.term(tree.body, depth=1)
    uses_theta = any(isinstance(node, ast.Name) and node.id == "theta" for node in ast.walk(tree))
    return Formula(text, tree.body, uses_theta, term, tuple(compiler.switches))


def _apply(operation: Callable[..., Any], *operands: Term) -> Term:
    return lambda z, theta: operation(*(operand(z, theta) for operand in operands))


def _fold(operation: Callable[..., Any], operands: list[Term]) -> Term:
    return _apply(lambda *values: reduce(operation, values), *operands)


class _Compiler:
    """Turns a syntax tree into a `Term`, refusing everything that is not on the whitelist."""

    def __init__(self) -> None:
        self.switches: list[Term] = []

    def term(self, node: ast.expr, depth: int) -> Term:
        if depth > MAX_DEPTH:
            raise ValueError(f"The formula is nested more than {MAX_DEPTH} deep. Simplify it.")

        def terms(*nodes: ast.expr) -> list[Term]:
            return [self.term(child, depth + 1) for child in nodes]

        match node:
            case ast.Constant(value=int() | float() as value):
                return self._constant(value)
            case ast.Name(id=name):
                return self._name(name)
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
                return _apply(_OPERATORS[type(op)], *terms(operand))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return self._binary(op, *terms(left, right))
            case ast.BoolOp(op=op, values=values):
                return _fold(_OPERATORS[type(op)], terms(*values))
            case ast.Compare(left=left, ops=ops, comparators=rest) if all(type(o) in _OPERATORS for o in ops):
                return self._comparison(ops, terms(left, *rest))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return _apply(_choose, *terms(test, body, otherwise))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(name, terms(*arguments))
        raise ValueError(
            f"“{ast.unparse(node)[:40]}” is not allowed in a formula. Use numbers, z, theta, + - * / ^, "
            f"comparisons and the functions {', '.join(FUNCTIONS)}."
        )

    @staticmethod
    def _constant(value: float) -> Term:
        constant = float(value)
        return lambda _z, _theta: constant

    def _name(self, name: str) -> Term:
        if name == "z":
            return lambda z, _theta: z
        if name == "theta":
            return lambda _z, theta: theta
        if name in _CONSTANTS:
            return self._constant(_CONSTANTS[name])
        raise ValueError(f"Unknown name “{name[:40]}”. A formula may use z, theta, pi and e.")

    def _binary(self, op: ast.operator, left: Term, right: Term) -> Term:
        if isinstance(op, ast.Pow | ast.Div):
            self.switches.append(left if isinstance(op, ast.Pow) else right)
        return _apply(_OPERATORS[type(op)], left, right)

    def _comparison(self, ops: list[ast.cmpop], sides: list[Term]) -> Term:
        def chain(*values: Any) -> Any:
            # Each side is evaluated once, or nested chains would take exponential time.
            links = zip(ops, values, values[1:], strict=False)
            return reduce(_AND, (_OPERATORS[type(op)](left, right) for op, left, right in links))

        self.switches += [_apply(np.subtract, *sides[at : at + 2]) for at in range(len(ops))]
        return _apply(chain, *sides)

    def _call(self, name: str, arguments: list[Term]) -> Term:
        if name not in FUNCTIONS:
            raise ValueError(f"Unknown function “{name[:40]}”. Choose from {', '.join(FUNCTIONS)}.")
        operation, count = FUNCTIONS[name]
        if len(arguments) != count and (count is not None or len(arguments) < 2):
            raise ValueError(f"{name} takes {count or 'two or more'} argument(s), not {len(arguments)}.")
        if name in ("abs", "sign", "sqrt", "log", "ln"):
            self.switches.append(arguments[0])
        elif count != 1 and name != "where":
            self.switches += [_apply(np.subtract, arguments[0], other) for other in arguments[1:]]
        return _apply(operation, *arguments) if count else _fold(operation, arguments)
