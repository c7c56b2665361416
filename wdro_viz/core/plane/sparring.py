"""The adversary during training: quick and rough, but over the whole box.

At each step a point takes the best of its own place, its last target and a place near that. Every few steps it
also tries a coarse grid, shifted at random so that a model cannot hide its losses between the nodes.
"""

import math

import numpy as np

from wdro_viz.core.plane.box import axes_of, lattice
from wdro_viz.core.problem import Problem
from wdro_viz.core.types import Array, Function

_NODES = 28  # along each side
_GRID_EVERY = 5  # steps
_NUDGE = 0.06  # of log λ, when the moves overspend by the whole budget
_MAX_COST = 1e30


class SparringPartner:
    """Places have shape (2, ...), and costs are in budgets. The problem's rows must have class −1 first."""

    def __init__(self, problem: Problem, loss: Function, rng: np.random.Generator) -> None:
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
        self.price = 0.1 * self.unit / self._extent + 0.01

    def respond(self, score: Function, rows: Array | slice, weights: Array, step: int) -> Array:
        """These rows' targets at the present price, which is then nudged towards spending the budget."""
        sources, last, labels = self._sources[:, rows], self._targets[:, rows], self._labels[rows]
        # The rows of a batch come round seldom, so they look harder each time.
        is_batch = labels.size < self._labels.size
        reach = np.minimum(0.3 * (self._lengths[rows] + self.unit), self._spacing)
        options = [
            sources,
            last,
            *(last + reach * self._rng.standard_normal((6 if is_batch else 1, *last.shape))),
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
        self.price = max(self.price * math.exp(_NUDGE * min(weights @ costs.take(chosen) - 1, 5)), 1e-12)
        return targets.T

    def _best_of_grid(self, score: Function, sources: Array, labels: Array) -> Array:
        grid = np.clip(self._grid + self._spacing * (self._rng.random((2, 1)) - 0.5), self._low, self._high)
        a, b = (((places - self._low) / self._extent).astype(np.float32) for places in (sources, grid))
        tolls = np.abs(
            np.vstack([-2 * a, (a * a).sum(axis=0), 0 * a[0] + 1]).T
            @ np.vstack([b, 0 * b[0] + 1, (b * b).sum(axis=0)])
        )
        tolls *= (self._extent / self.unit) ** 2  # squared distances, in radii
        if self._order == math.inf:
            tolls = (tolls > 1) * np.float32(_MAX_COST)
        else:
            with np.errstate(over="ignore"):
                tolls **= self._order / 2
                tolls *= min(self.price, _MAX_COST)
        scores, split = score(grid.T), labels.searchsorted(0)
        tolls[:split] -= self._loss(-scores)
        tolls[split:] -= self._loss(scores)
        return grid.take(tolls.argmin(axis=1), axis=1)
