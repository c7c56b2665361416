"""One cache for all visitors, bounded in bytes. A result is found only by someone who has its inputs."""

import functools
import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import cachetools
import numpy as np

from wdro_viz.scenario import Scenario
from wdro_viz.settings.tables import Table

MAX_BYTES = 128 * 2**20

_Function = TypeVar("_Function", bound=Callable[..., Any])


def size_in_bytes(value: Any) -> int:
    """The memory that `value` holds through containers and attributes."""
    total, seen, waiting = 0, set(), [value]
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        total += sys.getsizeof(item)  # for an array or a DataFrame this includes the data that it owns
        if isinstance(item, np.ndarray):
            waiting.append(item.base)
        elif isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, list | tuple):
            waiting += item
        elif type(item).__module__.startswith("wdro_viz") and hasattr(item, "__dict__"):
            waiting.append(vars(item))
    return total


_KEY_BYTES = 2048  # a key and its bookkeeping
_RESULTS: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(
    MAX_BYTES, getsizeof=lambda value: size_in_bytes(value) + _KEY_BYTES
)
_COMPUTING = threading.Condition()


def remembered(function: _Function) -> _Function:
    """Cache a function by its positional arguments, which must determine its keyword arguments' effect."""
    keep = cachetools.cached(_RESULTS, lambda *arguments, **_: (function, *arguments), condition=_COMPUTING)
    return cast(_Function, keep(function))


def depends_on(*settings: str) -> Callable[[_Function], _Function]:
    """Cache `function(scenario, ...)` by these settings and its other arguments, except the keyword `progress`.

    The function can read no other setting, so a forgotten one is an error and never a stale number.
    Do not modify a result. When a whole class opens one link, one request computes and the rest wait for it.
    """

    def decorate(function: _Function) -> _Function:
        def key(scenario: Scenario, *arguments: Hashable, progress: Any = None) -> Hashable:
            values = (getattr(scenario, name) for name in settings)
            return (
                function,
                *(value.digest if isinstance(value, Table) else value for value in values),
                *arguments,
            )

        @cachetools.cached(_RESULTS, key, condition=_COMPUTING)
        @functools.wraps(function)
        def compute(scenario: Scenario, *arguments: Hashable, **named: Any) -> Any:
            return function(
                _Excerpt({name: getattr(scenario, name) for name in settings}), *arguments, **named
            )

        return cast(_Function, compute)

    return decorate


class _Excerpt:
    """Some of a scenario's settings, and the properties that follow from them."""

    def __init__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Any:
        derived = getattr(Scenario, name, None)
        if not isinstance(derived, property):
            raise AttributeError(f"{name} is not among the settings that this function depends on")
        return derived.__get__(self)


def clear() -> None:
    with _COMPUTING:
        _RESULTS.clear()
