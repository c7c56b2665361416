"""One hypothesis at a set of points: what each point loses now, and what it would gain by moving."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.line.family import Support
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.moves import Metric, best_targets
from wdro_viz.core.line.populations import Atoms
from wdro_viz.core.line.window import best_within
from wdro_viz.core.types import Array

ORDINARY_RANGE = 100.0


@dataclass(frozen=True)
class Points:
    """Points sorted by label and then by position. Labels are frozen: mass moves within its class."""

    positions: Array
    labels: Array  # −1 or +1
    rows: Array  # each point's place in the caller's list
    support: Support

    @classmethod
    def arrange(cls, positions: Array, labels: Any, support: Support) -> "Points":
        if labels is None:
            rows = positions.argsort()
            return cls(positions[rows], np.ones(positions.size, dtype=int), rows, support)
        signs = checks.vector("labels", labels)
        if signs.size != positions.size or (np.abs(signs) != 1).any():
            raise ValueError("labels must hold −1 or +1 for each point.")
        rows = np.lexsort((positions, signs))
        return cls(positions[rows], signs[rows].astype(int), rows, support)

    @classmethod
    def of(cls, atoms: Atoms, support: Any) -> tuple["Points", Array]:
        """The points of a law, which must lie in the support, and their weights in the same order."""
        points = cls.arrange(atoms.positions, atoms.labels, checks.support(support, atoms.positions))
        return points, atoms.probabilities[points.rows]

    @cached_property
    def classes(self) -> dict[int, slice]:
        negatives = int(self.labels.searchsorted(0))
        parts = {-1: slice(0, negatives), 1: slice(negatives, self.labels.size)}
        return {label: part for label, part in parts.items() if part.stop > part.start}


class Moves(NamedTuple):
    """Where each point goes, the loss it gains and what that costs, all per unit of mass."""

    targets: Array
    gains: Array
    costs: Array


class ScoredPoints:
    """`hypothesis` at `points`. Every array follows the order of `points`."""

    def __init__(self, hypothesis: Hypothesis, points: Points) -> None:
        self.hypothesis = hypothesis
        self.points = points
        self.traces = {
            label: hypothesis.traced(points.support, label, points.positions[part])
            for label, part in points.classes.items()
        }
        self.losses = self.losses_at(points.positions)
        self.lowest = min(loss.bounds[0] for loss in self.traces.values())
        self.highest = max(loss.bounds[1] for loss in self.traces.values())
        self.scale = self.highest - self.lowest or 1.0

    @cached_property
    def local_scale(self) -> float:
        """The yardstick for tolerances: the loss's range, unless that dwarfs the loss at the points."""
        if self.scale <= ORDINARY_RANGE:
            return self.scale
        return min(self.scale, ORDINARY_RANGE * max(float(np.median(np.abs(self.losses))), 1.0))

    @property
    def lipschitz(self) -> float | None:
        constants = [loss.lipschitz for loss in self.traces.values()]
        return None if None in constants else max(filter(None, constants), default=0.0)

    @property
    def peaks(self) -> Array:
        """The highest loss that each point could reach."""
        tops = {label: loss.bounds[1] for label, loss in self.traces.items()}
        return np.where(self.points.labels > 0, tops.get(1, 0.0), tops.get(-1, 0.0))

    def losses_at(self, targets: Array) -> Array:
        """The loss of each point if it stood at its target; points run along the last axis."""
        parts = [self.hypothesis(targets[..., part], label) for label, part in self.points.classes.items()]
        return np.concatenate(parts, axis=-1)

    def best_moves(self, prices: Array, metric: Metric) -> Moves:
        """The most profitable move of each point at each positive price; shapes are (prices, points)."""
        sources = self.points.positions
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            parts = [
                best_targets(self.traces[label].cells, sources[part], prices, metric)
                for label, part in self.points.classes.items()
            ]
            targets = np.concatenate(parts, axis=1)
            # The cells only propose a target. Its gain comes from the loss itself.
            gains, costs = self.losses_at(targets) - self.losses, metric.cost(targets - sources)
            pays = gains > prices[:, None] * costs
        return Moves(np.where(pays, targets, sources), gains * pays, costs * pays)

    def best_within(self, radius: float) -> Array:
        """Each point's target when it may move up to `radius` on its own."""
        sources = self.points.positions
        parts = [
            best_within(self.traces[label], sources[part], radius)
            for label, part in self.points.classes.items()
        ]
        return np.concatenate(parts)
