"""The independent pieces of a slow part. Where the host has several workers, they run side by side."""

from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextvars import copy_context
from functools import partial
from typing import TypeVar

from wdro_viz.cache import DELEGATE
from wdro_viz.core.types import Progress, in_turn

_Result = TypeVar("_Result")
Tasks = Sequence[Callable[..., _Result]]  # each takes only `progress`, by name

_POLL = 0.04  # seconds


def results_of(tasks: Tasks[_Result], progress: Progress) -> Iterator[_Result]:
    """In order. A task should hand its work to `cached_apart` functions, as its thread is only there to wait."""
    if (workers := getattr(DELEGATE.get(), "size", 1)) == 1:
        yield from (task(progress=stage) for task, stage in in_turn(tasks, progress))
        return
    fractions, is_wanted = [0.0] * len(tasks), True

    def report(index: int, fraction: float) -> None:
        if not is_wanted:
            raise futures.CancelledError
        fractions[index] = fraction

    # No more than there are workers, so that another visitor's job is next in the queue.
    threads = futures.ThreadPoolExecutor(workers)
    begun = [
        threads.submit(partial(copy_context().run, task, progress=partial(report, index)))
        for index, task in enumerate(tasks)
    ]
    try:
        for future in begun:
            while not futures.wait([future], _POLL).done:
                progress(
                    sum(each.done() or part for each, part in zip(begun, fractions, strict=True)) / len(tasks)
                )
            yield future.result()
    finally:
        is_wanted = False
        threads.shutdown(wait=False, cancel_futures=True)


def results_so_far(tasks: Tasks[_Result], progress: Progress) -> Iterator[list[_Result]]:
    """The first result, then the first two, and so on, short of the whole. It ends when all are done."""
    results: list[_Result] = []
    for result in results_of(tasks, progress):
        if len(results := [*results, result]) < len(tasks):
            yield results
