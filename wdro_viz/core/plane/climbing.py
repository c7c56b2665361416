"""Climb from many starts at once to the best move near each, with no gradients.

A climber tries places in an ellipse, keeps the best few, and fits its next ellipse to them. The ellipse turns and
narrows to lie along a ridge or the edge of a jump, where a square stencil would stall.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from wdro_viz.core.plane.moves import Moves, Sources, Toll, spiral
from wdro_viz.core.types import Array

_TRIED, _KEPT = 12, 5  # places, in each step
_WIDENING = 2.6  # 2 would just cover the kept places
_MEMORY = 0.06  # the share of the last ellipse that stays, so that none collapses to a line
_HOPE = 4  # how many times its own spread a climber may still rise
_RADII = np.sqrt((np.arange(_TRIED) + 0.5) / _TRIED)
_SHARES = np.log((_KEPT + 1) / np.arange(1, _KEPT + 1))
_SHARES /= _SHARES.sum()
_GAIN, _DISTANCE, _MERIT = 2, 3, 4


@cache
def _pattern(turn: int) -> Array:
    return spiral(_RADII, turn).T


class Climbers(NamedTuple):
    """The last axis has one entry a climber."""

    points: Array
    best: Array  # (5, _KEPT, climbers): the x, y, gain, distance and merit of its best places so far
    ellipses: Array  # the entries xx, xy and yy of a covariance
    floors: Array  # a lower gain than this is over a cliff, and counts as none

    @classmethod
    def at(cls, starts: Moves, distances: Array, reach: Array, leeway: Array) -> "Climbers":
        """Worse copies of each start fill the empty ranks, so that places with no gain do not."""
        best = np.array([*starts.targets.T, starts.gains, distances, 0 * distances])[:, None].repeat(
            _KEPT, axis=1
        )
        best[_GAIN, 1:] -= np.minimum(starts.gains / 2, leeway)
        best[_DISTANCE, 1:] += np.minimum(reach.max(), distances) / 2
        xx, yy = np.minimum(reach[:, None], distances) ** 2
        return cls(starts.points, best, np.array([xx, 0 * xx, yy]), starts.gains - leeway)

    def take(self, columns: Array) -> "Climbers":
        return Climbers(*(each.take(columns, axis=-1) for each in self))

    @property
    def moves(self) -> Moves:
        return Moves.of(self.points, *self.best[:_DISTANCE])

    def reprice(self, toll: Toll) -> None:
        self.best[_MERIT] = toll.merit(self.best[_GAIN], self.best[_DISTANCE])

    def unfinished(self, surpluses: Array, tolerance: float, diameter: float) -> Array:
        """Those whose places still differ by enough to matter, and that may yet give their point's best move.

        `surpluses` holds each point's best gain less toll, and is raised to what these climbers have found.
        """
        best = self.best[_MERIT].max(axis=0)
        np.maximum.at(surpluses, self.points, best)
        spread = best - self.best[_MERIT].min(axis=0)
        has_hope = best + _HOPE * spread >= surpluses[self.points] * (best > 0)
        has_room = self.ellipses[0] + self.ellipses[2] > (1e-13 * diameter) ** 2
        return (has_hope & has_room & (np.minimum(spread, self.best[_GAIN, 0]) > tolerance)).nonzero()[0]

    def step(self, sources: Sources, toll: Toll, turn: int) -> "Climbers":
        xx, xy, yy = self.ellipses
        width = np.sqrt(xx)
        shear = xy / np.maximum(width, 1e-300)
        height = np.sqrt(np.maximum(yy - shear**2, 0))
        middles, pattern = _SHARES @ self.best[:2], _pattern(turn)
        x, y = middles[0] + pattern[:, :1] * width, middles[1] + pattern.dot([shear, height])
        if toll.is_wall:  # a climber that is within reach slides along the wall
            x, y = sources.pulled_in(self.points, x, y, toll.metric.unit + toll(self.best[_DISTANCE, 0]))
        x, y, gains, distances = sources.assess(self.points, x, y)
        gains[gains < self.floors] = 0

        every = np.concatenate([self.best, [x, y, gains, distances, toll.merit(gains, distances)]], axis=1)
        ranks = every[_MERIT].T.argsort().T[: -_KEPT - 1 : -1]
        best = every.reshape(len(every), -1).take(
            ranks * self.points.size + np.arange(self.points.size), axis=1
        )
        # Measured from the old middle, the ellipse stretches the way that the climber is going.
        dx, dy = best[:2] - middles[:, None]
        fitted = _SHARES @ np.array([dx * dx, dx * dy, dy * dy])
        return Climbers(self.points, best, _WIDENING**2 * fitted + _MEMORY * self.ellipses, self.floors)
