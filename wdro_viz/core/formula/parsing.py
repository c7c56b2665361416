"""Typed losses. A formula is parsed into a list of whitelisted operations and never run as code."""

import ast
import math
import re
import sys
import warnings
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core.formula.intervals import Interval
from wdro_viz.core.formula.operations import FUNCTIONS, OPERATORS, Alarm, Operation
from wdro_viz.core.types import Array

MAX_LENGTH = 300
MAX_DEPTH = 40

ON_THE_LINE = ("z", "theta")
IN_THE_PLANE = ("z1", "z2")

_CONSTANTS = {"pi": math.pi, "e": math.e}
_SPELLINGS = str.maketrans(
    {"^": "**", "−": "-", "×": "*", "·": "*", "≥": ">=", "≤": "<=", "θ": "theta", "π": "pi", "²": "**2"}
    | {"₁": "1", "₂": "2"}
)


class _Step(NamedTuple):
    operation: Operation
    operands: tuple[int, ...]  # places in the list of results, which starts with z and theta


@dataclass(frozen=True)
class Formula:
    """A loss typed in two variables. In the plane, `z` and `theta` here stand for z1 and z2."""

    tree: ast.expr
    uses_theta: bool
    _steps: tuple[_Step | np.float64, ...]
    _result: int

    def __call__(self, z: Any, theta: Any = 0.0) -> Array:
        results = [z, theta]
        with np.errstate(all="ignore"):
            for step in self._steps:
                if isinstance(step, _Step):
                    results.append(step.operation.value(*(results[at] for at in step.operands)))
                else:
                    results.append(step)
            return results[self._result] + np.zeros(np.broadcast(z, theta).shape)

    def enclose(self, z: Interval, theta: Interval, alarms: list[Alarm] | None = None) -> Interval:
        """Bounds on the formula over each box of z and θ. `alarms` gains one entry for each step that has one."""
        results = [z, theta]
        with np.errstate(all="ignore"):
            for step in self._steps:
                if not isinstance(step, _Step):
                    results.append(Interval(step, step))
                    continue
                operands = [results[at] for at in step.operands]
                if alarms is not None and step.operation.alarm:
                    alarms.append(step.operation.alarm(*operands))
                low, high = step.operation.rule(*operands)
                results.append(Interval(np.fmax(low, -np.inf), np.fmin(high, np.inf)))  # NaN bounds nothing
        return results[self._result]


def parse_formula(text: str, variables: tuple[str, str] = ON_THE_LINE) -> Formula:
    """Parse `text`, or raise ValueError with the reason."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH}.")
    if not text.strip():
        raise ValueError(f"The formula is empty. Try, for example, abs({' - '.join(variables)}).")
    # In Python & and | bind tighter than a comparison, which no one who types a loss means.
    source = re.sub(r"\|\|?", " or ", re.sub("&&?", " and ", text.translate(_SPELLINGS)))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(source.split()), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(
            "The formula is not a complete expression. Check the brackets, write products with * "
            "as in 2*z, and write |z| as abs(z)."
        ) from None
    compiler = _Compiler(variables)
    result = compiler.place(tree.body, depth=1)
    uses_theta = any(isinstance(node, ast.Name) and node.id == "theta" for node in ast.walk(tree))
    return Formula(tree.body, uses_theta, tuple(compiler.steps), result)


class _Compiler:
    """Turns a syntax tree into steps, refusing everything that is not on the whitelist."""

    def __init__(self, variables: tuple[str, str]) -> None:
        self.variables = variables
        self.steps: list[_Step | np.float64] = []

    def place(self, node: ast.expr, depth: int) -> int:
        """Add the steps for `node`, and return the place of its result."""
        if depth > MAX_DEPTH:
            raise ValueError(f"The formula is nested more than {MAX_DEPTH} deep. Simplify it.")

        def places(*nodes: ast.expr) -> list[int]:
            return [self.place(child, depth + 1) for child in nodes]

        match node:
            case ast.Constant(value=int() | float() as value):
                return self._add(np.float64(value if value <= sys.float_info.max else math.inf))
            case ast.Name(id=name):
                return self._name(name)
            case ast.UnaryOp(op=op, operand=operand) if type(op) in OPERATORS:
                return self._apply(OPERATORS[type(op)], *places(operand))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
                return self._apply(OPERATORS[type(op)], *places(left, right))
            case ast.BoolOp(op=op, values=values):
                return self._fold(OPERATORS[type(op)], places(*values))
            case ast.Compare(left=left, ops=ops, comparators=rest) if all(type(o) in OPERATORS for o in ops):
                sides = places(left, *rest)
                links = [self._apply(OPERATORS[type(op)], *sides[at : at + 2]) for at, op in enumerate(ops)]
                return self._fold(OPERATORS[ast.And], links)
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self._apply(FUNCTIONS["where"], *places(test, body, otherwise))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(name, places(*arguments))
        raise ValueError(
            f"“{ast.unparse(node)[:40]}” is not allowed in a formula. Use numbers, {', '.join(self.variables)}, "
            f"+ - * / ^, comparisons and the functions {', '.join(FUNCTIONS)}."
        )

    def _add(self, step: _Step | np.float64) -> int:
        self.steps.append(step)
        return len(self.variables) + len(self.steps) - 1

    def _apply(self, operation: Operation, *operands: int) -> int:
        return self._add(_Step(operation, operands))

    def _fold(self, operation: Operation, operands: list[int]) -> int:
        return reduce(lambda left, right: self._apply(operation, left, right), operands)

    def _name(self, name: str) -> int:
        if name in self.variables:
            return self.variables.index(name)
        if name in _CONSTANTS:
            return self._add(np.float64(_CONSTANTS[name]))
        raise ValueError(
            f"Unknown name “{name[:40]}”. A formula may use {', '.join(self.variables)}, pi and e."
        )

    def _call(self, name: str, arguments: list[int]) -> int:
        if name not in FUNCTIONS:
            raise ValueError(f"Unknown function “{name[:40]}”. Choose from {', '.join(FUNCTIONS)}.")
        operation, count = FUNCTIONS[name], FUNCTIONS[name].arity
        if len(arguments) != count and (count is not None or len(arguments) < 2):
            raise ValueError(f"{name} takes {count or 'two or more'} argument(s), not {len(arguments)}.")
        return self._apply(operation, *arguments) if count else self._fold(operation, arguments)
