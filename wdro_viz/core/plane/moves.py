"""Moves in the plane: what they gain, and what they are worth at a price."""

import math
from typing import NamedTuple

import numpy as np

from wdro_viz.core.metric import Metric
from wdro_viz.core.plan import BUDGET
from wdro_viz.core.plane.hypothesis import PlaneHypothesis
from wdro_viz.core.types import Array, Box

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Moves(NamedTuple):
    """Some points' moves, in flat lists."""

    points: Array
    targets: Array  # (moves, 2)
    gains: Array

    @classmethod
    def of(cls, points: Array, x: Array, y: Array, gains: Array) -> "Moves":
        """From tables with one column for each of `points`."""
        return cls(np.tile(points, len(x)), np.column_stack([x.ravel(), y.ravel()]), gains.ravel())

    def take(self, rows: Array) -> "Moves":
        return Moves(self.points[rows], self.targets.take(rows, axis=0), self.gains[rows])

    def ranked(self, keys: Array) -> Array:
        """The rows by point, and then by key. Two plain sorts take a fraction of the time of `np.lexsort`."""
        rows = keys.argsort()
        points = self.points[rows].astype(np.min_scalar_type(self.points.max(initial=0)))
        return rows[points.argsort(kind="stable")]


def joined(*moves: Moves) -> Moves:
    return Moves(*map(np.concatenate, zip(*moves, strict=True)))


def spiral(radii: Array, turn: int = 0) -> Array:
    """Offsets of these lengths, evenly spread over all directions, and other ones at each turn; shape (2, k)."""
    angles = _GOLDEN_ANGLE * (np.arange(radii.size) + radii.size * turn)
    return radii * np.array([np.cos(angles), np.sin(angles)])


class Sources:
    """Labelled points in a box, under a hypothesis. Tables of places have one column for each of the `points` named."""

    def __init__(self, hypothesis: PlaneHypothesis, box: Box, positions: Array, labels: Array) -> None:
        self.hypothesis, self.box, self.positions, self.labels = hypothesis, box, positions, labels
        self.losses, self.diameter = self.losses_at(positions), math.hypot(*np.ptp(box, axis=1))
        self.x, self.y = positions.T.copy()

    def losses_at(self, targets: Array) -> Array:
        return self.hypothesis.losses(targets, self.labels)

    def loss_at(self, point: int, target: Array) -> float:
        return float(self.hypothesis.losses(target, self.labels[point]))

    def partway(self, point: int, near: Array, far: Array, distance: float) -> Array:
        start, way = near - self.positions[point], far - near
        along, squared = start @ way, way @ way
        share = (math.sqrt(max(along**2 + squared * (distance**2 - start @ start), 0)) - along) / squared
        return np.clip(near + min(share, 1.0) * way, *np.transpose(self.box))

    def distances(self, points: Array, x: Array, y: Array) -> Array:
        return np.sqrt((x - self.x.take(points)) ** 2 + (y - self.y.take(points)) ** 2)

    def lengths(self, moves: Moves) -> Array:
        return self.distances(moves.points, *moves.targets.T)

    def pulled_in(self, points: Array, x: Array, y: Array, radii: Array) -> tuple[Array, Array]:
        """The nearest places within `radii` of the points, with a little to spare for rounding."""
        spare = 4e-16 * np.abs(self.box).max()
        shares = np.minimum(
            np.maximum(radii * (1 - 1e-15) - spare, 0) / (self.distances(points, x, y) + 1e-200), 1
        )
        across, up = self.x[points], self.y[points]
        return across + shares * (x - across), up + shares * (y - up)

    def assess(self, points: Array, x: Array, y: Array) -> tuple[Array, Array, Array, Array]:
        """The nearest places within the box, the gain there, and the distance."""
        x, y = x.clip(*self.box[0]), y.clip(*self.box[1])
        gains = (
            self.hypothesis.losses(np.array([x, y]).transpose(1, 2, 0), self.labels[points])
            - self.losses[points]
        )
        return x, y, gains, self.distances(points, x, y)


class Toll(NamedTuple):
    """At p = ∞ the price plays no part: a move is free within `metric.unit`, and barred beyond it."""

    price: float
    metric: Metric
    scale: float  # the loss's range

    @property
    def is_wall(self) -> bool:
        return self.metric.order == math.inf

    def __call__(self, distances: Array) -> Array:
        if self.is_wall:
            return np.where(distances <= self.metric.unit * BUDGET, 0.0, np.inf)
        with np.errstate(over="ignore"):
            return np.minimum(self.price * self.metric.cost(distances), 1e300)

    def merit(self, gains: Array, distances: Array) -> Array:
        """The gain less the toll, if that is positive. Otherwise it is below 0, by how far the move is from paying.

        Ranked by gain less toll, the moves that do not yet pay would all lead back to staying put.
        """
        tolls, order = self(distances), self.metric.order
        if self.is_wall:
            covered = (gains > 0) * (reach := self.metric.unit * BUDGET) / np.maximum(distances, reach)
        else:  # the share of the distance that the gain would pay for
            covered = (np.maximum(gains, 0.0) / (np.maximum(tolls, gains) + 1e-300)) ** (1 / order)
        return np.maximum(gains - tolls, 0.0) + self.scale * (covered - 1)
