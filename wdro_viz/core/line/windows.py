"""The part of one traced loss that each of several hypotheses sees.

The hypothesis f(z − shift) on [low, high] is f on the window [low − shift, high − shift].
"""

from functools import cached_property

import numpy as np

from wdro_viz.core.line.cells import Cells
from wdro_viz.core.types import Array, Function, Support


class Windows:
    """The cells of each window, in arrays of shape (windows, cells). Copies of its right end fill up each row."""

    def __init__(self, cells: Cells, function: Function, support: Support, shifts: Array) -> None:
        self.cells, self.shifts = cells, shifts
        low, high = np.subtract.outer(support, shifts)[..., None]
        self.first = cells.locate(low)
        # A jump that the trace puts a few floats past the end may in truth be inside, so its cell is kept.
        last = np.minimum(cells.right.searchsorted(high, side="right"), len(cells) - 2)
        self.size = int((last - self.first).max()) + 2
        index = self.first + np.arange(self.size)
        self.is_end, index = index > last, np.minimum(index, last)
        uncut = cells.left[index]
        self.left = np.where(self.is_end, high, np.minimum(np.maximum(uncut, low), high))
        self.right = np.maximum(np.minimum(cells.right[index], high), self.left)
        self.width, self.curve = self.right - self.left, cells.curve[index]
        self.value, is_cut = cells.value[index], self.left != uncut
        self.value[is_cut] = function(self.left[is_cut])
        self.slope = cells.slope[index] + 2 * self.curve * (self.left - uncut)

    def locate(self, places: Array, rows: Array) -> Array:
        """The cell that holds each place; one row of places for each of these windows."""
        return self.cells.locate(places) - self.first[rows]

    @cached_property
    def rewarding(self) -> Array:
        """Shape (cells, windows): the cells that can hold a move that pays, if a move may stop anywhere in each.

        That leaves out the loss's level floor, and a right end that the cell before it reaches.
        """
        ends = self.value + self.width * (self.slope + self.width * self.curve)
        floor = -np.inf if self.cells.is_curved else min(self.value.min(), ends.min())
        is_kept = np.maximum(self.value, ends) > floor
        is_reached = (self.right[:, :-1] == self.left[:, 1:]) & (
            self.value[:, 1:] <= ends[:, :-1] + 1e-13 * np.abs(ends).max(axis=1, keepdims=True)
        )
        is_kept[:, 1:] &= ~(self.is_end[:, 1:] & is_reached)
        return (~is_kept).argsort(axis=1, kind="stable")[:, : max(is_kept.sum(axis=1).max(), 1)].T

    @cached_property
    def bend(self) -> Array:
        """The step that changes the slope by 1, in concave cells. In the rest only an end can be best."""
        return 0.5 / np.where(self.curve < 0, self.curve, np.inf)

    @cached_property
    def turning_slopes(self) -> Array:
        """Shape (3, windows, cells): the slope just before each cell, at its start and at its end.

        A cell of width 0 is a spike: infinitely steep on the way up and on the way down.
        """
        spike = self.width == 0
        slopes = np.array([self.slope, self.slope + 2 * self.curve * self.width])
        # At a high order even a slope of rounding size moves a point, so a turning point must be exactly flat.
        slopes[np.abs(slopes) < 1e-8 * np.abs(self.curve) * self.width] = 0.0
        start, end = np.where(spike, -np.inf, slopes)
        before = np.concatenate([np.full((len(end), 1), np.inf), end[:, :-1]], axis=1)
        before[spike & ~self.is_end] = np.inf
        return np.array([before, start, end])
