"""One hypothesis at a set of points: what each point loses now, and what it would gain by moving."""

import math
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.shifts import ScoredShifts
from wdro_viz.core.metric import Metric
from wdro_viz.core.plan import BestMoves, local_scale
from wdro_viz.core.problem import AmbiguitySet, Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Support

_ALONE = np.zeros(1, dtype=int)
_Result = TypeVar("_Result", bound=WorstCase)


class ScoredPoints:
    """`hypothesis` at `points`. Every array follows the order of `points`."""

    def __init__(self, hypothesis: Hypothesis, points: Points, traced_on: Support | None = None) -> None:
        """A trace on more than the support can be shared, but `scale` and `peaks` are then those of all of it."""
        self.hypothesis = hypothesis
        self.points = points
        self.positions, self.diameter = points.positions, points.support[1] - points.support[0]
        self._unshifted = ScoredShifts(hypothesis, points, traced_on=traced_on)
        self.traces, self.losses = self._unshifted.traces, self._unshifted.losses[0]
        self.lowest = min(loss.bounds[0] for loss in self.traces.values())
        self.highest = max(loss.bounds[1] for loss in self.traces.values())
        self.scale = self.highest - self.lowest or 1.0

    @cached_property
    def local_scale(self) -> float:
        return local_scale(self.scale, self.losses)

    @property
    def lipschitz(self) -> float | None:
        constants = [loss.lipschitz for loss in self.traces.values()]
        return None if None in constants else max(filter(None, constants), default=0.0)

    @property
    def peaks(self) -> Array:
        """The highest loss that each point could reach."""
        tops = {label: loss.bounds[1] for label, loss in self.traces.items()}
        return np.where(self.points.labels > 0, tops.get(1, 0.0), tops.get(-1, 0.0))

    def price_on_slopes(self, weights: Array, metric: Metric) -> float:
        """The price if the loss kept its slope at each point, or 0 where slopes are no guide."""
        if metric.order == 1 or any(loss.has_jump for loss in self.traces.values()):
            return 0.0
        slopes = np.empty(weights.size)
        for label, part in self.points.classes.items():
            cells, places = self.traces[label].cells, self.positions[part]
            home = cells.locate(places)
            slopes[part] = np.abs(cells.slope[home] + 2 * cells.curve[home] * (places - cells.left[home]))
        steepest, exponent = slopes.max() or 1.0, metric.order / (metric.order - 1)
        norm = steepest * (weights @ (slopes / steepest) ** exponent) ** (1 / exponent)
        return float(norm) * metric.unit / metric.order

    def losses_at(self, targets: Array) -> Array:
        return self._unshifted.losses_at(targets)

    def loss_at(self, point: int, target: Any) -> float:
        return float(self.hypothesis(target, self.points.labels[point]))

    def partway(self, point: int, _near: Any, far: Any, distance: float) -> Any:
        source, (low, high) = self.positions[point], self.points.support
        return min(max(source + math.copysign(min(distance, abs(far - source)), far - source), low), high)

    def best_moves(self, prices: Array, metric: Metric) -> BestMoves:
        return self._unshifted.best_moves(_ALONE, prices, metric)

    def best_within(self, radius: float) -> Array:
        """Each point's target when it may move up to `radius` on its own."""
        return self._unshifted.best_within(radius)[0]

    def worst_case(
        self,
        kind: type[_Result],
        weights: Array,
        ball: AmbiguitySet,
        origins: Array,
        targets: Array,
        masses: Array,
        **found: Any,
    ) -> _Result:
        """The result for moves that start from these of the sorted points."""
        points = self.points
        moves = points.rows[origins].argsort(kind="stable")
        result = kind(
            problem=Problem(
                self.hypothesis.loss, points.law._replace(probabilities=points.listed(weights)), ball
            ),
            hypothesis=self.hypothesis,
            indices=points.rows[origins[moves]],
            masses=masses[moves],
            targets=targets[moves],
            target_labels=points.labels[origins[moves]],
            moved_mass=float(masses[targets != points.positions[origins]].sum()),
            **found,
        )
        vars(result)["scored"] = self  # fills that cached property
        return result
