"""What every benchmark shares: a row of the table, and a stopwatch."""

import time
from collections.abc import Callable
from typing import Any

Row = tuple[str, float, float]  # what was timed, our seconds, the peer's seconds


def best_of(runs: int, work: Callable[[], Any]) -> tuple[float, Any]:
    """The shortest of several timings, and the result."""
    timings = []
    for _ in range(runs):
        began = time.perf_counter()
        result = work()
        timings.append(time.perf_counter() - began)
    return min(timings), result
