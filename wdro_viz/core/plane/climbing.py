"""Climb from many starts at once to the best move near each, with no gradients.

A climber tries places in an ellipse, keeps the best few, and fits its next ellipse to them. The ellipse turns and
narrows to lie along a ridge or the edge of a jump, where a square stencil would stall.
"""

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


class Climbers(NamedTuple):
    """One row a climber. `x`, `y`, `gains` and `distances` describe its best places so far, best first."""

    points: Array
    x: Array
    y: Array
    gains: Array
    distances: Array
    ellipses: Array  # the entries xx, xy and yy of a covariance
    floors: Array  # one column: a lower gain than this is over a cliff, and counts as none

    @classmethod
    def at(cls, starts: Moves, distances: Array, reach: Array, leeway: Array) -> "Climbers":
        """Worse copies of each start fill the empty ranks, so that places with no gain do not."""
        x, y, gains, far = (
            each[:, None].repeat(_KEPT, axis=1) for each in (*starts.targets.T, starts.gains, distances)
        )
        gains[:, 1:] -= np.minimum(gains[:, 1:] / 2, leeway[:, None])
        far[:, 1:] += np.minimum(reach.max(), far[:, 1:]) / 2
        xx, yy = np.minimum(reach[:, None], distances) ** 2
        return cls(
            starts.points,
            x,
            y,
            gains,
            far,
            np.column_stack([xx, 0 * xx, yy]),
            (starts.gains - leeway)[:, None],
        )

    def take(self, rows: Array) -> "Climbers":
        return Climbers(*(each.take(rows, axis=0) for each in self))

    @property
    def moves(self) -> Moves:
        return Moves.of(self.points, self.x, self.y, self.gains)

    def unfinished(self, toll: Toll, surpluses: Array, tolerance: float, diameter: float) -> Array:
        """Those whose places still differ by enough to matter, and that may yet give their point's best move.

        `surpluses` holds each point's best gain less toll, and is raised to what these climbers have found.
        """
        merits = toll.merit(self.gains.T.copy(), self.distances.T.copy())
        best = merits.max(axis=0)
        np.maximum.at(surpluses, self.points, best)
        spread = best - merits.min(axis=0)
        has_hope = best + _HOPE * spread >= surpluses[self.points] * (best > 0)
        has_room = self.ellipses[:, 0] + self.ellipses[:, 2] > (1e-13 * diameter) ** 2
        return np.flatnonzero(has_hope & has_room & (spread > tolerance) & (self.gains[:, 0] > tolerance))

    def step(self, sources: Sources, toll: Toll, turn: int) -> "Climbers":
        first, second = spiral(_RADII, turn)
        xx, xy, yy = self.ellipses.T[:, :, None]
        width = np.sqrt(xx)
        shear = xy / np.maximum(width, 1e-300)
        middle_x, middle_y = (self.x @ _SHARES)[:, None], (self.y @ _SHARES)[:, None]
        x, y = (
            middle_x + width * first,
            middle_y + shear * first + np.sqrt(np.maximum(yy - shear**2, 0)) * second,
        )
        if toll.is_wall:  # a climber that is within reach slides along the wall
            x, y = sources.pulled_in(
                self.points,
                x,
                y,
                toll.metric.unit + toll(self.distances[:, :1]),
            )
        x, y, gains, distances = sources.assess(self.points, x, y)
        gains[gains < self.floors] = 0

        pairs = zip((self.x, self.y, self.gains, self.distances), (x, y, gains, distances), strict=True)
        x, y, gains, distances = (np.concatenate(pair, axis=1) for pair in pairs)
        ranks = (
            toll.merit(gains, distances).argsort(axis=1)[:, : -_KEPT - 1 : -1]
            + np.arange(0, x.size, x.shape[1])[:, None]
        )
        x, y, gains, distances = (each.take(ranks) for each in (x, y, gains, distances))
        # Measured from the old middle, the ellipse stretches the way that the climber is going.
        dx, dy = x - middle_x, y - middle_y
        fitted = (np.array([dx * dx, dx * dy, dy * dy]) @ _SHARES).T
        return Climbers(
            self.points, x, y, gains, distances, _WIDENING**2 * fitted + _MEMORY * self.ellipses, self.floors
        )
