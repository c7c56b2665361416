"""Many hypotheses at one set of points. Those that are shifts of each other share one trace and one search."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

import numpy as np

from wdro_viz.core.line.cells import Cells
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.moves import best_targets
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.reach import best_between, limits_of
from wdro_viz.core.line.windows import Windows
from wdro_viz.core.metric import Metric
from wdro_viz.core.plan import BestMoves, local_scale
from wdro_viz.core.types import Array, Progress, Support, in_turn

_MOST_PLACES = 1 << 18  # hypotheses × points that share one trace
_EVEN = 8  # the most that a shared trace's range may be, in units of the least member's


def _joined(classes: list[Array]) -> Array:
    return classes[0] if len(classes) == 1 else np.concatenate(classes, axis=-1)


class ScoredShifts:
    """The members f(z − shift), for shifts no further apart than the support is wide.

    Arrays have a row a member and a column a point. Targets are places in f's own frame, z − shift: moved back,
    they could round to the wrong side of a jump.
    """

    def __init__(
        self,
        hypothesis: Hypothesis,
        points: Points,
        shifts: Array | None = None,
        traced_on: Support | None = None,
    ) -> None:
        self.hypothesis, self.points = hypothesis, points
        self.shifts = np.zeros(1) if shifts is None else shifts
        self.places = points.positions[None] if shifts is None else points.positions - shifts[:, None]
        low, high = points.support
        covered = traced_on or (low - float(self.shifts.max()), high - float(self.shifts.min()))
        self.traces = {
            label: hypothesis.traced(covered, label, self.places[:, part], spans=min(self.shifts.size, 2))
            for label, part in points.classes.items()
        }
        self.losses = self.losses_at(self.places)
        self._windows: dict[float, list[Windows]] = {}

    def losses_at(self, targets: Array) -> Array:
        """The loss of each point if it stood at its target; points run along the last axis."""
        parts = [self.hypothesis(targets[..., part], label) for label, part in self.points.classes.items()]
        return _joined(parts)

    def extremes(self) -> Array:
        """Shape (2, members): the least and the greatest loss of each."""
        ends, found = np.subtract.outer(self.points.support, self.shifts), []
        for loss in self.traces.values():
            corners = loss.cells.corners
            is_seen = (ends[0, :, None] <= corners) & (corners <= ends[1, :, None])
            found += [loss.function(ends), np.where(is_seen, loss.corner_values, np.nan).T]
        values = np.concatenate(found)
        return np.array([np.fmin.reduce(values), np.fmax.reduce(values)])

    def _windows_for(self, order: float) -> list[Windows]:
        def searched(cells: Cells) -> Cells:
            if order == 1 and self.hypothesis.family.is_convex:
                return cells.chord  # a move that pays at all pays most at an end of the support
            return cells if order in (1, 2) else cells.narrowed

        if order not in self._windows:
            self._windows[order] = [
                Windows(searched(loss.cells), loss.function, self.points.support, self.shifts)
                for loss in self.traces.values()
            ]
        return self._windows[order]

    def best_moves(self, members: Array, prices: Array, metric: Metric) -> BestMoves:
        """The most profitable move of each point at each positive price, for its member or for one alone."""
        classes = zip(self._windows_for(metric.order), self.points.classes.values(), strict=True)
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            parts = [
                best_targets(windows, members, self.points.positions[part], prices, metric)
                for windows, part in classes
            ]
            targets, sources = _joined(parts), self.places[members]
            # The cells only propose a target. Its gain comes from the loss itself.
            gains, costs = self.losses_at(targets) - self.losses[members], metric.cost(targets - sources)
            pays = gains > prices[:, None] * costs
        return BestMoves(np.where(pays, targets, sources), gains * pays, costs * pays)

    def best_within(self, radius: float) -> Array:
        """Each point's target when it may move up to `radius` on its own."""
        limits = limits_of(self.points.positions, radius, self.points.support)[:, None] - self.shifts[:, None]
        parts = [
            best_between(self.traces[label], self.places[:, part].ravel(), limits[..., part].reshape(2, -1))
            for label, part in self.points.classes.items()
        ]
        return _joined([part.reshape(self.shifts.size, -1) for part in parts])


class ScoredClass:
    """A class of hypotheses, as runs of shifts. Arrays have a row a member and a column a point."""

    def __init__(self, runs: Sequence[ScoredShifts]) -> None:
        self.runs, self.losses = runs, np.concatenate([run.losses for run in runs])
        self.lowest, self.highest = np.concatenate([run.extremes() for run in runs], axis=1)
        self.scales = np.where(self.highest > self.lowest, self.highest - self.lowest, 1.0)
        self.diameter = float(np.ptp(runs[0].points.support))
        self._starts = np.cumsum([0, *(run.shifts.size for run in runs)])

    @classmethod
    def of(cls, members: Sequence[Hypothesis], points: Points, progress: Progress) -> "ScoredClass":
        runs = list(_runs_of_shifts(members, points))
        return cls([scored for run, _ in in_turn(runs, progress) for scored in _scored(run, points)])

    @cached_property
    def local_scales(self) -> Array:
        return np.array(list(map(local_scale, self.scales.tolist(), self.losses)))

    def responses(self, members: Array, prices: Array, metric: Metric) -> Array:
        """The costs and then the gains of the best moves, a row a price. The prices' members ascend."""
        found = np.empty((2, prices.size, self.losses.shape[1]))
        edges = members.searchsorted(self._starts)
        for index in np.flatnonzero(np.diff(edges)).tolist():
            rows = slice(*edges[index : index + 2])
            moves = self.runs[index].best_moves(members[rows] - self._starts[index], prices[rows], metric)
            found[0, rows], found[1, rows] = moves.costs, moves.gains
        return found

    def highest_within(self, radius: float) -> Array:
        return np.concatenate([run.losses_at(run.best_within(radius)) for run in self.runs])


def _runs_of_shifts(members: Sequence[Hypothesis], points: Points) -> Iterator[list[Hypothesis]]:
    """Runs whose windows all overlap, so that the loss is never probed where no member needs it."""
    (low, high), longest = points.support, _MOST_PLACES // points.positions.size
    run, least, most = [members[0]], members[0].theta, members[0].theta
    for before, member in pairwise(members):
        least, most = min(least, member.theta), max(most, member.theta)
        is_alike = member.loss == before.loss and before.family.is_shift
        if not (is_alike and most - least <= high - low and len(run) < longest):
            yield run
            run, least, most = [], member.theta, member.theta
        run.append(member)
    yield run


def _scored(run: list[Hypothesis], points: Points) -> list[ScoredShifts]:
    if len(run) > 1:
        # The longer trace may pass a limit that no member does. And a member's fault should name its own z.
        with suppress(ValueError):
            shared = ScoredShifts(
                Hypothesis(run[0].loss, 0.0), points, np.array([each.theta for each in run])
            )
            lowest, highest = shared.extremes()
            # A trace's errors follow its range, so a steep member would blur the others.
            is_even = highest.max() - lowest.min() <= _EVEN * max((highest - lowest).min(), 1.0)
            if is_even or not run[0].family.is_black_box:
                return [shared]
    return [ScoredShifts(member, points) for member in run]
