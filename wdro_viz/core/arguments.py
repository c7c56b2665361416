"""The check that an argument which should be another function's result is one."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar, get_args

P = ParamSpec("P")
R = TypeVar("R")

# Classes go by name, so that none is imported for the sake of a check.
_MAKERS = {
    "Atoms": "population",
    "Constants": "guarantees.constants",
    "Convergence": "convergence",
    "DataFrame": "read_table",
    "Domains": "shift.from_arrays",
    "DualCurve": "dual_curve",
    "LossClass": "guarantees.loss_class",
    "Roles": "column_roles",
    "Selection": "select_columns",
    "WorstCase": "worst_case",
}


def checks_results(function: Callable[P, R]) -> Callable[P, R]:
    """Refuse any argument that is annotated with a class of `_MAKERS`, and is not of it."""
    parameters = inspect.signature(function).parameters
    annotated = {name: get_args(each.annotation) or (each.annotation,) for name, each in parameters.items()}
    names = {
        name: [getattr(kind, "__name__", str(kind)) for kind in kinds] for name, kinds in annotated.items()
    }
    wanted = {name: kinds for name, kinds in names.items() if kinds[0] in _MAKERS}

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        for name, value in (*zip(parameters, args, strict=False), *kwargs.items()):
            if (kinds := wanted.get(name)) and not any(
                base.__name__ in kinds for base in type(value).__mro__
            ):
                raise ValueError(
                    f"{name} must be a {kinds[0]}, as {_MAKERS[kinds[0]]} returns, not {type(value).__name__}."
                )
        return function(*args, **kwargs)

    return checked
