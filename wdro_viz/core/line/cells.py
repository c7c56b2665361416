"""A loss as a list of quadratic cells, on which best moves have closed forms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wdro_viz.core.types import Array

_MOST_NARROWED = 4096


def group_members(counts: Array) -> tuple[Array, Array]:
    """For groups of these sizes, each member's group and its place in the group."""
    groups = np.arange(counts.size).repeat(counts)
    return groups, np.arange(groups.size) - (counts.cumsum() - counts).repeat(counts)


def split(left: Array, right: Array, counts: Array) -> tuple[Array, Array, Array]:
    """Cut each interval into equal parts: their parents, left ends and right ends."""
    parents, places = group_members(counts)
    start, parts = left[parents], counts[parents]
    step = (right[parents] - start) / parts
    return (
        parents,
        start + places * step,
        np.where(places + 1 == parts, right[parents], start + (places + 1) * step),
    )


@dataclass(frozen=True)
class Cells:
    """f(left + x) = value + slope·x + curve·x² on each cell [left, right], in increasing order.

    The top of every jump and the right end of the support are cells of width 0. So every place where
    a move may stop short is the left end of some cell.
    """

    left: Array
    right: Array
    value: Array
    slope: Array
    curve: Array

    def __len__(self) -> int:
        return self.left.size

    @cached_property
    def width(self) -> Array:
        return self.right - self.left

    @cached_property
    def end_slope(self) -> Array:
        return self.slope + 2 * self.curve * self.width

    @cached_property
    def is_curved(self) -> bool:
        return bool(self.curve.any())

    @cached_property
    def corners(self) -> Array:
        """Sorted places between which the loss is monotone."""
        return np.sort(np.concatenate([self.left, self.right, self._vertices]))

    @cached_property
    def landmarks(self) -> Array:
        """Sorted places that a drawing must not skip: both sides of jumps and kinks, and turning points."""
        steepest = np.maximum(np.abs(self.end_slope[:-1]), np.abs(self.slope[1:]))
        sharp = np.abs(self.slope[1:] - self.end_slope[:-1]) >= 0.05 * steepest
        sharp &= steepest * (self.right[-1] - self.left[0]) > 1e-3 * self.rise
        sharp |= (self.width[:-1] == 0) | (self.width[1:] == 0)
        return np.sort(np.concatenate([self.right[:-1][sharp], self.left[1:][sharp], self._vertices]))

    @cached_property
    def _vertices(self) -> Array:
        turns = self.slope * self.end_slope < 0
        return self.left[turns] - self.slope[turns] / (2 * self.curve[turns])

    @cached_property
    def rise(self) -> float:
        """An upper bound on what any move can gain."""
        within = np.maximum(np.abs(self.slope), np.abs(self.end_slope)) * self.width
        return float(np.ptp(self.value) + 2 * within.max())

    @cached_property
    def chord(self) -> "Cells":
        """The straight line between the function's two ends."""
        ends, values = self.left[[0, -1]], self.value[[0, -1]]
        return Cells(ends, ends[[1, 1]], values, np.append(np.diff(values) / np.diff(ends), 0.0), np.zeros(2))

    @cached_property
    def narrowed(self) -> "Cells":
        """The same function in narrow, monotone cells, for orders that have no closed form on a curved one."""
        widest = (self.right[-1] - self.left[0]) / 256
        counts = np.where(self.curve != 0, np.ceil(self.width / widest), 1).astype(int)
        parents, left, right = split(self.left, self.right, counts)
        # On a wide support that is still too wide where the loss is small.
        while True:
            sizes = np.abs(self.at(parents, np.array([left, right]) - self.left[parents])).min(axis=0)
            is_wide = np.abs(self.curve[parents]) * (right - left) ** 2 > 0.01 * np.maximum(sizes, 1.0)
            is_wide &= right - left > 1e-12 * np.abs(left)
            if not is_wide.any() or left.size > _MOST_NARROWED:
                break
            origins, left, right = split(left, right, np.where(is_wide, 4, 1))
            parents = parents[origins]
        # A point at the bottom of a bowl has a good move each way, and one cell can offer only one.
        at = left.searchsorted(self._vertices) - 1
        inside = (at >= 0) & (self._vertices < right[at])
        at, vertices = at[inside], self._vertices[inside]
        parents = np.insert(parents, at, parents[at])
        left = np.insert(left, at + 1, vertices)
        right = np.insert(right, at, vertices)
        offset = left - self.left[parents]
        slope = self.slope[parents] + 2 * self.curve[parents] * offset
        return Cells(left, right, self.at(parents, offset), slope, self.curve[parents])

    def at(self, cells: Array, offset: Array) -> Array:
        """The loss at `offset` from the left end of each of `cells`."""
        return self.value[cells] + offset * (self.slope[cells] + offset * self.curve[cells])

    def locate(self, z: Array) -> Array:
        """The cell that holds each z."""
        return np.maximum(self.left.searchsorted(z, side="right") - 1, 0)
