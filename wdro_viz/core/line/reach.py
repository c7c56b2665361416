"""Order p = ∞: each point takes the highest loss within the radius, by the shortest move."""

import numpy as np

from wdro_viz.core.line.tracing import TracedLoss
from wdro_viz.core.types import Array, Support


def limits_of(sources: Array, radius: float, support: Support) -> Array:
    """Shape (2, sources): how far down and up each may go."""
    limits, scale = np.stack([sources - radius, sources + radius]), max(map(abs, support))
    if radius > 1e-6 * scale:
        # 0.7 + 0.1 must reach a jump at 0.8, which in binary it misses by the last bit.
        limits = limits.round(14 - int(np.log10(scale)))
    return limits.clip(*support)


def best_between(loss: TracedLoss, sources: Array, limits: Array) -> Array:
    """The nearest place of highest loss between each source's limits."""
    corners, values = loss.cells.corners, loss.corner_values
    padded = np.concatenate([[-np.inf], values, [-np.inf]])
    is_peak = (values >= padded[:-2] - loss.tolerance) & (values >= padded[2:] - loss.tolerance)
    peaks, heights = corners[is_peak], values[is_peak]
    rightward = _first_highest(peaks, heights, sources, limits[1])
    leftward = -_first_highest(-peaks[::-1], heights[::-1], -sources, -limits[0])

    candidates = np.stack([sources, rightward, leftward, *limits])
    gains = loss.function(candidates)
    distances = np.where(gains == gains.max(axis=0), np.abs(candidates - sources), np.inf)
    return candidates[distances.argmin(axis=0), np.arange(sources.size)]


def _first_highest(peaks: Array, heights: Array, starts: Array, ends: Array) -> Array:
    """The first highest peak in each [start, end], or the start where there is none (a sparse table)."""
    first, stop = peaks.searchsorted(starts), peaks.searchsorted(ends, side="right")
    chosen = starts.copy()
    best, span = np.arange(peaks.size), 1  # best[i] is the first highest of peaks i to i + span − 1

    def higher(earlier: Array, later: Array) -> Array:
        return np.where(heights[later] > heights[earlier], later, earlier)

    counts = stop - first
    while span <= counts.max():
        due = (span <= counts) & (counts < 2 * span)
        chosen[due] = peaks[higher(best[first[due]], best[stop[due] - span])]
        best, span = higher(best[:-span], best[span:]), 2 * span
    return chosen
