"""One cache for all visitors, bounded in bytes. A result is found only by someone who has its inputs."""

import os
import sys
import threading
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import cachetools
import numpy as np

SIZE_VARIABLE = "WDRO_VIZ_CACHE_BYTES"  # a worker process is given less
MAX_BYTES = int(os.environ.get(SIZE_VARIABLE, 128 * 2**20))

# Calls a function with its arguments somewhere else. A host sets it for the request that it is answering.
DELEGATE: ContextVar[Callable[..., Any] | None] = ContextVar("delegate", default=None)

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")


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
            waiting += [*item, getattr(item, "__dict__", None)]
        elif type(item).__module__.startswith("wdro_viz") and hasattr(item, "__dict__"):
            waiting.append(vars(item))
    return total


_KEY_BYTES = 2048  # a key and its bookkeeping
_RESULTS: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(
    MAX_BYTES, getsizeof=lambda value: size_in_bytes(value) + _KEY_BYTES
)
_COMPUTING = threading.Condition()


def cached(function: _Function) -> _Function:
    """Cache a function by its positional arguments. Keyword ones, such as `progress`, must not change the result.

    An argument with a `digest`, such as a problem or a table, is known by that, so no key keeps its data alive.
    Do not modify a result. When a whole class opens one link, one request computes and the rest wait for it.
    """

    def key(*arguments: Any, **_named: Any) -> Hashable:
        return function, *(getattr(argument, "digest", argument) for argument in arguments)

    return cast(_Function, cachetools.cached(_RESULTS, key, condition=_COMPUTING)(function))


def cached_apart(function: _Function) -> _Function:
    """`cached`, for long work, which a host may hand to another process. Its arguments and result must pickle."""

    @wraps(function)
    def delegated(*arguments: Any, **named: Any) -> Any:
        delegate = DELEGATE.get()
        return delegate(function, *arguments, **named) if delegate else function(*arguments, **named)

    return cast(_Function, cached(delegated))


class _Unknown(BaseException):
    """Not an Exception, which a page might take for a fault."""


def if_known(compute: Callable[[], _Result]) -> _Result | None:
    """What `compute` gives, unless it needs long work that is not in the cache."""

    def refuse(*_arguments: Any, **_named: Any) -> None:
        raise _Unknown

    token = DELEGATE.set(refuse)
    try:
        return compute()
    except _Unknown:
        return None
    finally:
        DELEGATE.reset(token)


def clear() -> None:
    with _COMPUTING:
        _RESULTS.clear()
