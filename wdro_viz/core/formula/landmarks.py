"""Find every place where a formula may jump, kink or spike, however narrow, by interval arithmetic.

A cell in which no operation raises an alarm holds no feature finer than itself. The other cells are split,
down to neighbouring floats at a jump.
"""

from collections.abc import Callable

import numpy as np

from wdro_viz.core.formula.intervals import Interval
from wdro_viz.core.formula.operations import Alarm
from wdro_viz.core.types import Array

FIRST_CELLS = 256  # whatever spans one of these is left to the tracer's even probes
_MOST_CELLS = 4096  # for one operation; more stay open only where it hugs its threshold, as in z >= abs(z)
_MOST_PARTS = 512
_FINEST = 2.0**-70  # of the interval's length, which ends the splitting near 0, where floats crowd
_KEPT_OF_MANY = 256


def find_landmarks(alarms_in: Callable[[Interval], list[Alarm]], low: float, high: float) -> Array:
    """Places in [low, high] to probe, given every operation's alarm for any cells."""
    edges = np.linspace(low, high, FIRST_CELLS + 1)
    edges = np.insert(edges, edges.searchsorted(0.0), 0.0) if low < 0 < high else edges
    left, right, width = edges[:-1], edges[1:], 1 / FIRST_CELLS
    found, abandoned, is_first = [np.empty(0)], set(), True
    while left.size:
        is_open = np.zeros(left.size, dtype=bool)
        for index, (unsettled, notable) in enumerate(alarms_in(Interval(left, right))):
            if index in abandoned or np.ndim(unsettled) == 0:
                continue
            count = np.count_nonzero(unsettled)
            if count > _MOST_CELLS:
                abandoned.add(index)
                found.append(left[unsettled][:: count // _KEPT_OF_MANY])
                continue
            is_open |= unsettled
            if not is_first and np.ndim(notable):
                found.append(left[notable & ~unsettled])
        left, right = left[is_open], right[is_open]
        is_finest = (np.nextafter(left, np.inf) >= right) | (width < _FINEST)
        if is_finest.any():
            found += [left[is_finest], right[is_finest]]
            left, right = left[~is_finest], right[~is_finest]
        parts = min(max(_MOST_CELLS // max(left.size, 1), 2), _MOST_PARTS)
        edges = left[:, None] + (right - left)[:, None] * (np.arange(parts + 1) / parts)
        edges[:, -1] = right
        is_cell = edges[:, :-1] < edges[:, 1:]
        left, right, width, is_first = edges[:, :-1][is_cell], edges[:, 1:][is_cell], width / parts, False
    return np.unique(np.concatenate(found))
