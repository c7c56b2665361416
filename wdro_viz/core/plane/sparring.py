"""The adversary during training: quick and rough, but over the whole box.

At each step a point takes the best of its own place, its last target and a place near that. Every other step it
also tries a coarse grid, shifted at random so that a model cannot hide its losses between the nodes.
"""

import math

import numpy as np

from wdro_viz.core.draws import Draws
from wdro_viz.core.plane.box import axes_of, lattice
from wdro_viz.core.plane.kernels import KernelModel
from wdro_viz.core.plane.networks import Network
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Array, Function

BATCH = 500  # rows a step, where there are more

_NODES = 20  # along each side
_GRID_EVERY = 2  # steps
_NUDGE = 0.1  # of log λ, when the moves overspend by the whole budget
_LARGEST_NUDGE = 0.6
_MAX_COST = 1e30
_WALL = 1e6  # a toll that no loss repays
_CLASSES = np.array([[-1], [1]], dtype=np.float32)

Model = Network | KernelModel


class SparringPartner:
    """Places have shape (2, ...), and costs are in budgets. The problem's rows must have class −1 first."""

    def __init__(self, problem: Problem, loss: Function, rng: Draws) -> None:
        ball, (positions, _, labels) = problem.ball, problem.sample
        self._loss, self._rng, self._order = loss, rng, ball.order
        self._low, self._high = np.transpose(ball.box)[..., None]
        sides = self._high - self._low
        self._spacing, self._extent = sides / (_NODES - 1), float(sides.max())
        self.unit = min(max(ball.radius, 1e-12 * self._extent), 2 * self._extent)
        self._grid = lattice(*axes_of(ball.box, _NODES, _NODES)).T.copy()
        self._sources, self._targets = positions.T.copy(), positions.T.copy()
        self._labels = np.asarray(labels, dtype=np.float32)
        self._lengths = np.zeros(len(positions))
        self._columns = np.arange(min(len(positions), BATCH))
        # The product of these two tables is the squared distance to each node, less the row's loss there.
        a = (self._sources - self._low) / self._extent
        self._by_row = np.column_stack(
            [*(-2 * a), np.ones(len(positions)), (a * a).sum(axis=0), self._labels < 0, self._labels > 0]
        ).astype(np.float32)
        self._by_node = np.empty((6, _NODES**2), dtype=np.float32)
        self._tolls = np.empty((self._columns.size, _NODES**2), dtype=np.float32)  # costly to make anew
        self.price = 0.1 * self.unit / self._extent + 0.01

    def respond(
        self, model: Model, rows: Array | slice, weights: Array, step: int, pace: float
    ) -> list[Array]:
        """The model's outputs at these rows' targets. The price is then nudged towards spending the budget."""
        sources, last, labels = self._sources[:, None, rows], self._targets[:, rows], self._labels[rows]
        reach = np.minimum(0.3 * (self._lengths[rows] + self.unit), self._spacing)
        options = [sources[:, 0], last, last + reach * self._rng.noise(last.shape)]
        # The rows of a batch come round seldom, so they try the grid each time.
        if step % _GRID_EVERY == 0 or labels.size < self._labels.size:
            options.append(self._best_of_grid(model, rows))
        places = self._inside(np.concatenate(options, axis=1))
        shifts = places.reshape(2, -1, labels.size) - sources
        squares = shifts * shifts
        lengths = np.sqrt(squares[0] + squares[1])
        if self._order == math.inf:
            places = (sources + shifts * (self.unit / np.maximum(lengths, self.unit))).reshape(2, -1)
            lengths, costs = np.minimum(lengths, self.unit), 0 * lengths
        else:
            costs = np.minimum(lengths / self.unit, _MAX_COST ** (1 / self._order)) ** self._order
        outputs = model.forward(model.read(places))
        losses = self._loss(labels * outputs[-1].reshape(lengths.shape))
        chosen = (losses - self.price * costs).argmax(axis=0) * labels.size + self._columns
        self._targets[:, rows], self._lengths[rows] = places.take(chosen, axis=1), lengths.take(chosen)
        nudge = _NUDGE * pace * (weights.dot(costs.take(chosen)) - 1)
        self.price = max(self.price * math.exp(min(nudge, _LARGEST_NUDGE)), 1e-12)
        return [each.take(chosen, axis=-1, mode="wrap") for each in outputs]

    def _inside(self, places: Array) -> Array:
        return np.minimum(np.maximum(places, self._low), self._high)

    def _best_of_grid(self, model: Model, rows: Array | slice) -> Array:
        grid = self._inside(self._grid + self._spacing * (self._rng.random((2, 1)) - 0.5))
        by_row, by_node, b = self._by_row[rows], self._by_node, (grid - self._low) / self._extent
        by_node[:2], by_node[2], by_node[3] = b, b[0] ** 2 + b[1] ** 2, 1
        # Scaled so that the power p/2 of a squared distance is the toll.
        by_node[:4] *= min((self._extent / self.unit) ** 2 * self.price ** (2 / self._order), _MAX_COST)
        by_node[4:] = -self._loss(_CLASSES * model(grid.T))
        if self._order == 2:
            return grid.take(np.matmul(by_row, by_node, out=self._tolls).argmin(axis=1), axis=1)
        tolls = np.matmul(by_row[:, :4], by_node[:4], out=self._tolls)
        if self._order == math.inf:
            tolls *= tolls > 1
            tolls *= _WALL
        elif self._order == 1:
            np.sqrt(np.abs(tolls, out=tolls), out=tolls)
        else:  # in half the time of a power
            with np.errstate(over="ignore", divide="ignore"):
                np.log(np.abs(tolls, out=tolls), out=tolls)
                tolls *= self._order / 2
                np.exp(tolls, out=tolls)
        split = self._labels[rows].searchsorted(0)
        tolls[:split] += by_node[4]
        tolls[split:] += by_node[5]
        return grid.take(tolls.argmin(axis=1), axis=1)
