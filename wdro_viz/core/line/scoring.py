"""One hypothesis at a set of points: what each point loses now, and what it would gain by moving."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.moves import best_targets
from wdro_viz.core.line.window import best_within
from wdro_viz.core.metric import Metric
from wdro_viz.core.plan import BestMoves, local_scale
from wdro_viz.core.problem import AmbiguitySet, Atoms, Problem
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Support

_Result = TypeVar("_Result", bound=WorstCase)


@dataclass(frozen=True, eq=False)
class Points:
    """A law's points sorted by label and then by position. Labels are frozen: mass moves within its class."""

    law: Atoms
    support: Support
    rows: Array  # each point's place in `law`
    positions: Array
    weights: Array
    labels: Array  # −1 or +1

    @classmethod
    def of(cls, law: Atoms, support: Any) -> "Points":
        """ValueError if a point lies outside the support."""
        positions, probabilities, labels = law
        rows = positions.argsort() if labels is None else np.lexsort((positions, labels))
        signs = np.ones(rows.size, dtype=int) if labels is None else labels[rows]
        return cls(law, checks.support(support, positions), rows, positions[rows], probabilities[rows], signs)

    def listed(self, values: Array) -> Array:
        """Values for these points, back in the order of `law`."""
        result = np.empty_like(values)
        result[self.rows] = values
        return result

    @cached_property
    def classes(self) -> dict[int, slice]:
        negatives = int(self.labels.searchsorted(0))
        parts = {-1: slice(0, negatives), 1: slice(negatives, self.labels.size)}
        return {label: part for label, part in parts.items() if part.stop > part.start}


class ScoredPoints:
    """`hypothesis` at `points`. Every array follows the order of `points`."""

    def __init__(self, hypothesis: Hypothesis, points: Points) -> None:
        self.hypothesis = hypothesis
        self.points = points
        self.positions, self.diameter = points.positions, points.support[1] - points.support[0]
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

    def losses_at(self, targets: Array) -> Array:
        """The loss of each point if it stood at its target; points run along the last axis."""
        parts = [self.hypothesis(targets[..., part], label) for label, part in self.points.classes.items()]
        return np.concatenate(parts, axis=-1)

    def loss_at(self, point: int, target: Any) -> float:
        return float(self.hypothesis(target, self.points.labels[point]))

    def partway(self, point: int, _near: Any, far: Any, distance: float) -> Any:
        source, (low, high) = self.positions[point], self.points.support
        return min(max(source + math.copysign(min(distance, abs(far - source)), far - source), low), high)

    def best_moves(self, prices: Array, metric: Metric) -> BestMoves:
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
        return BestMoves(np.where(pays, targets, sources), gains * pays, costs * pays)

    def best_within(self, radius: float) -> Array:
        """Each point's target when it may move up to `radius` on its own."""
        sources = self.points.positions
        parts = [
            best_within(self.traces[label], sources[part], radius)
            for label, part in self.points.classes.items()
        ]
        return np.concatenate(parts)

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
