"""Type aliases shared by the core."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Function = Callable[[Array], Array]

# Told the fraction of the work that is done. It may raise, which abandons the work.
Progress = Callable[[float], None]


def ignore_progress(_fraction: float) -> None:
    """The default `Progress`."""


def within(progress: Progress, start: float, stop: float) -> Progress:
    """Progress of one stage, which runs from `start` to `stop` of the whole."""
    return lambda fraction: progress(start + fraction * (stop - start))
