"""The adversary during training: quick and rough, but over the whole box.

At each step a point takes the best of its own place, its last target and a place near that. Every other step it
also tries a coarse grid, shifted at random so that a model cannot hide its losses between the nodes.
"""

import math

import numpy as np

from wdro_viz.core.draws import Draws
from wdro_viz.core.plane.box import axes_of, lattice
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Array, Function

BATCH = 500  # rows a step, where there are more

_NODES = 20  # along each side
_GRID_EVERY = 2  # steps
_NUDGE = 0.1  # of log λ, when the moves overspend by the whole budget
_LARGEST_NUDGE = 0.6
_MAX_COST = 1e30
_WALL = 1e6  # a toll that no loss repays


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
        self._tolls = np.empty(
            (min(len(positions), BATCH), _NODES**2), dtype=np.float32
        )  # costly to make anew
        self.price = 0.1 * self.unit / self._extent + 0.01

    def respond(self, score: Function, rows: Array | slice, weights: Array, step: int, pace: float) -> Array:
        """These rows' targets at the present price, which is then nudged towards spending the budget."""
        sources, last, labels = self._sources[:, rows], self._targets[:, rows], self._labels[rows]
        # The rows of a batch come round seldom, so they look harder each time.
        is_batch = labels.size < self._labels.size
        reach = np.minimum(0.3 * (self._lengths[rows] + self.unit), self._spacing)
        options = [
            sources,
            last,
            *(last + reach * self._rng.noise((6 if is_batch else 1, *last.shape))),
        ]
        if is_batch or step % _GRID_EVERY == 0:
            options.append(self._best_of_grid(score, sources, labels))
        places = np.minimum(np.maximum(np.concatenate(options, axis=1), self._low), self._high).reshape(
            2, -1, labels.size
        )
        shifts = places - sources[:, None]
        lengths = np.sqrt(shifts[0] ** 2 + shifts[1] ** 2)
        if self._order == math.inf:
            places = sources[:, None] + shifts * (self.unit / np.maximum(lengths, self.unit))
            lengths, costs = np.minimum(lengths, self.unit), 0 * lengths
        else:
            costs = np.minimum(lengths / self.unit, _MAX_COST ** (1 / self._order)) ** self._order
        losses = self._loss(labels * score(places.reshape(2, -1).T).reshape(lengths.shape))
        chosen = (losses - self.price * costs).argmax(axis=0) * labels.size + np.arange(labels.size)
        self._targets[:, rows] = targets = places.reshape(2, -1).take(chosen, axis=1)
        self._lengths[rows] = lengths.take(chosen)
        nudge = _NUDGE * pace * (weights @ costs.take(chosen) - 1)
        self.price = max(self.price * math.exp(min(nudge, _LARGEST_NUDGE)), 1e-12)
        return targets.T

    def _best_of_grid(self, score: Function, sources: Array, labels: Array) -> Array:
        grid = np.clip(self._grid + self._spacing * (self._rng.random((2, 1)) - 0.5), self._low, self._high)
        a, b = ((places - self._low) / self._extent for places in (sources, grid))
        # One product gives the squared distances, scaled so that their power p/2 is the toll.
        scale = min((self._extent / self.unit) ** 2 * self.price ** (2 / self._order), _MAX_COST)
        left = scale * np.array([-2 * a[0], -2 * a[1], a[0] ** 2 + a[1] ** 2, np.ones(a.shape[1])])
        right = np.array([*b, np.ones(b.shape[1]), b[0] ** 2 + b[1] ** 2])
        tolls = np.matmul(left.T.astype(np.float32), right.astype(np.float32), out=self._tolls[: labels.size])
        if self._order == math.inf:
            tolls *= tolls > 1
            tolls *= _WALL
        elif self._order != 2:
            with np.errstate(over="ignore"):
                np.abs(tolls, out=tolls)
                tolls **= self._order / 2
        scores, split = score(grid.T), labels.searchsorted(0)
        tolls[:split] -= self._loss(-scores)
        tolls[split:] -= self._loss(scores)
        return grid.take(tolls.argmin(axis=1), axis=1)
