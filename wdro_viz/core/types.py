"""Type aliases shared by the core."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar

from numpy.typing import NDArray

_Item = TypeVar("_Item")
Array = NDArray[Any]
Function = Callable[[Array], Array]
Support = tuple[float, float]  # the interval within which mass may move
Box = tuple[Support, Support]  # the same in the plane

# Told the fraction of the work that is done. It may raise, which abandons the work.
Progress = Callable[[float], None]


def ignore_progress(_fraction: float) -> None:
    """The default `Progress`."""


def within(progress: Progress, start: float, stop: float) -> Progress:
    """Progress of one stage, which runs from `start` to `stop` of the whole."""
    return lambda fraction: progress(start + fraction * (stop - start))


def in_turn(items: Collection[_Item], progress: Progress) -> Iterator[tuple[_Item, Progress]]:
    """Each item with the progress of its own equal stage, whose start is reported."""
    for index, item in enumerate(items):
        stage = within(progress, index / len(items), (index + 1) / len(items))
        stage(0.0)
        yield item, stage
