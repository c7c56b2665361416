"""The candidates for θ in minimax ERM, each with a floor under its worst-case risk.

A worst law found at one θ stays in the ball at any other, where its risk is a floor. So a few solves rule out
most candidates.
"""

import math
from collections.abc import Callable

import numpy as np

from wdro_viz.core.ambiguity import find_ball
from wdro_viz.core.formula.intervals import Interval
from wdro_viz.core.line.bounds import CLEARLY, middle_best
from wdro_viz.core.line.family import Family
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.wasserstein import WassersteinBall
from wdro_viz.core.metric import Metric
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, ignore_progress

Solver = Callable[[float, AmbiguitySet, float], WorstCase]  # at this θ, given a guess at λ

_MOST_GAPS = 16  # split in one round
_BATCH = 1 << 13  # candidates × points at once, to stay in the processor's cache
# As shares of the best risk's height above the least loss: risks this close tie, and a dip this shallow is
# left to the slopes round it.
_TIE, _SHALLOW = 1e-9, 1e-3


class Candidates:
    """Sorted candidates for θ, each with a floor under its risk that is exact once it is solved."""

    def __init__(self, family: Family, solve_at: Solver, points: Points, ball: AmbiguitySet) -> None:
        self.family, self.solve_at, self.points, self.weights = family, solve_at, points, points.weights
        self.ball = ball
        self.moves_mass = isinstance(find_ball(ball.ambiguity), WassersteinBall)
        # The first floor needs no solve: the empirical risk, or at p = ∞ that of the best among three moves.
        is_boxed = ball.radius and ball.order == math.inf and self.moves_mass
        shifts = (0.0, -ball.radius, ball.radius) if is_boxed else (0.0,)
        self.places = np.clip(points.positions + np.array(shifts)[:, None], *points.support)[:, None, :]
        self.labels = points.labels if -1 in points.classes else 1
        self.thetas, self.floors, self.first_floors, self.gap_floors = np.empty((4, 0))
        self.solved = np.empty(0, dtype=bool)
        self.attacks: dict[float, WorstCase] = {}
        self.lowest = math.inf
        self.nudge = 64 * np.spacing(np.abs(points.support).max())  # wider than any rounding error
        self.report: Progress = ignore_progress

    def _in_batches(self, function: Callable[..., Array], *columns: Array) -> Array:
        rows, parts = max(_BATCH // self.weights.size, 1), [np.empty(0)]
        for start in range(0, columns[0].size, rows):
            self.report(0.0)
            parts.append(function(*(column[start : start + rows, None] for column in columns)))
        return np.concatenate(parts)

    def _first_floor(self, thetas: Array) -> Array:
        losses = self.family.values(self.places, self.labels, thetas)
        self.lowest = min(self.lowest, losses.min())
        return losses.max(axis=0) @ self.weights

    def _gap_floor(self, low: Array, high: Array) -> Array:
        least = self.family.least(self.places, self.labels, Interval(low, high))
        return np.maximum(least.max(axis=0), -1e200) @ self.weights

    def _carried_risk(self, attack: WorstCase, thetas: Array) -> Array:
        """The higher risk of two laws in the ball: the attack as it is, and with its targets following θ."""
        labels = attack.target_labels if -1 in self.points.classes else 1
        losses = self.family.values(attack.targets, labels, thetas)
        # With budget to spare, the mass that stayed can follow too.
        has_spare = attack.multiplier == 0 and self.moves_mass
        fixed, moved = losses @ attack.masses, attack.moved | has_spare
        if self.ball.order == math.inf or not (moved.any() and self.ball.radius):
            return fixed
        low, high = attack.support
        sources, targets, masses = attack.sources[moved], attack.targets[moved], attack.masses[moved]
        follows = (low < targets) & (targets < high)
        ahead = thetas - attack.hypothesis.theta
        # A little further, so that rounding leaves no target short of its jump.
        targets = np.clip(targets + follows * (ahead + np.sign(targets - sources) * self.nudge), low, high)
        at_home = self.family.values(sources, attack.target_labels[moved], thetas)
        gains = np.maximum(self.family.values(targets, attack.target_labels[moved], thetas) - at_home, 0.0)
        with np.errstate(over="ignore"):
            costs = Metric.of(self.ball.order, self.ball.radius, high - low).cost(targets - sources)
        affordable = gains @ masses / np.maximum((costs * (gains > 0)) @ masses, 1.0)
        return fixed + np.maximum((at_home - losses[:, moved]) @ masses + affordable, 0.0)

    def _raise_floors(self, attack: WorstCase, among: Array) -> None:
        (rows,) = (among & ~self.solved & (self.floors <= self.best + self.tie)).nonzero()
        carried = self._in_batches(lambda thetas: self._carried_risk(attack, thetas), self.thetas[rows])
        self.floors[rows] = np.maximum(self.floors[rows], carried)

    @property
    def best(self) -> float:
        return float(self.floors[self.solved].min(initial=math.inf))

    @property
    def height(self) -> float:
        best = self.best if self.solved.any() else self.floors.min()
        return max(best - self.lowest, 1e-5 * abs(best))

    @property
    def tie(self) -> float:
        return _TIE * self.height

    def add(self, thetas: Array) -> None:
        new = np.setdiff1d(np.clip(thetas, *self.points.support), self.thetas)
        at, floors = self.thetas.searchsorted(new), self._in_batches(self._first_floor, new)
        is_new = np.insert(np.zeros(self.thetas.size, dtype=bool), at, True)
        self.thetas = np.insert(self.thetas, at, new)
        self.solved = np.insert(self.solved, at, not self.ball.radius)
        self.floors = np.insert(self.floors, at, floors)
        self.first_floors = np.insert(self.first_floors, at, floors)
        self.gap_floors = np.insert(self.gap_floors, at, 0.0)  # of the gap to each candidate's right
        (gaps,) = (is_new[:-1] | is_new[1:]).nonzero()
        self.gap_floors[gaps] = self._in_batches(self._gap_floor, self.thetas[gaps], self.thetas[gaps + 1])
        # Each new candidate learns from the nearest solve on either side.
        tried = [-math.inf, *sorted(self.attacks), math.inf]
        for before, theta, after in zip(tried, tried[1:], tried[2:], strict=False):
            if new.searchsorted(before) < new.searchsorted(after):
                self._raise_floors(
                    self.attacks[theta], is_new & (before < self.thetas) & (self.thetas < after)
                )

    def solve(self, index: int) -> None:
        if self.solved[index]:
            return
        self.report(0.0)
        theta = float(self.thetas[index])
        nearest = min(self.attacks, key=lambda tried: abs(tried - theta), default=None)
        near = 0.0 if nearest is None else self.attacks[nearest].multiplier or 0.0
        self.attacks[theta] = attack = self.solve_at(theta, self.ball, near)
        self.floors[index], self.solved[index] = attack.risk, True
        self._raise_floors(attack, np.ones_like(self.solved))

    def settle(self, most: int) -> int:
        """Solve until no floor is below the best risk, and return the middle one of the best candidates."""
        for _ in range(most):
            if self.floors.min() >= self.best - self.tie:
                break
            self.solve(int(self.floors.argmin()))
        while True:
            # A floor that is still below the best is no tie, and does not end a run of them.
            known = np.where(self.floors >= self.best - self.tie, self.floors, self.best + 2 * self.tie)
            chosen = int(middle_best(known[:, None], known[:, None], self.tie, self.thetas)[0])
            if self.solved[chosen]:
                return chosen
            self.solve(chosen)

    def _ends_of_tie(self, chosen: int) -> Array:
        """Those of the run of ties nearest to `chosen`, which a later solve may have beaten."""
        (tied,) = (self.floors <= self.best + self.tie).nonzero()
        runs = (self.floors > self.best + CLEARLY * self.tie).cumsum()[tied]
        return tied[runs == runs[np.abs(tied - chosen).argmin()]][[0, -1]]

    def promising_gaps(self, chosen: int) -> Array:
        """The gaps that may hide a lower risk, to judge by the slopes round them and by the loss within them."""
        # A floor can stay level past the end of a tie, until that end is solved.
        for index in (*self._ends_of_tie(chosen), max(chosen - 1, 0), min(chosen + 1, self.thetas.size - 1)):
            self.solve(index)
        widths, ends = np.diff(self.thetas), np.minimum(self.floors[:-1], self.floors[1:])
        slopes = np.pad(np.diff(self.floors) / widths, 1, constant_values=(-math.inf, math.inf))
        # A convex risk stays above the line from either side. Twice the fall allows for one that is not convex.
        lines = self.floors[:-1] + 2 * widths * slopes[:-2], self.floors[1:] - 2 * widths * slopes[2:]
        is_beside_best = np.isin(np.arange(widths.size), (chosen - 1, chosen))
        by_slopes = np.where(is_beside_best, np.minimum(*lines), np.maximum(*lines))
        hidden = np.minimum(self.first_floors[:-1], self.first_floors[1:]) - self.gap_floors[:-1]
        estimates = np.minimum(by_slopes, ends - hidden * (hidden > _SHALLOW * self.height))
        is_promising = np.maximum(estimates, self.gap_floors[:-1]) < self.best - self.tie
        # The middle of a tie needs its ends.
        first, last = self._ends_of_tie(chosen)
        is_edge = np.isin(np.arange(widths.size), (first - 1, last))
        is_promising |= (
            is_edge & ((extent := self.thetas[last] - self.thetas[first]) > 0) & (extent < 50 * widths)
        )
        (gaps,) = (is_promising & (widths > self.nudge)).nonzero()
        return gaps[np.lexsort((estimates[gaps], ~is_beside_best[gaps]))[:_MOST_GAPS]]

    def shortest(self, theta: float) -> float:
        """The θ with the fewest digits, close to this one, whose risk ties with the best."""
        low, high = self.points.support
        fewest, ceiling = 3 - math.floor(math.log10(high - low)), self.best + self.tie
        roundings = [
            float(f"{whole}e{-digits}")
            for digits in range(fewest, fewest + 12)
            for exact in [theta * 10.0**digits]
            for whole in sorted({math.floor(exact), math.ceil(exact)}, key=lambda whole: abs(whole - exact))
        ]
        roundings = [rounded for rounded in roundings if low <= rounded <= high]
        self.add(np.array(roundings))
        for index in self.thetas.searchsorted(roundings):
            if self.floors[index] <= ceiling:
                self.solve(index)
                if self.floors[index] <= ceiling:
                    return float(self.thetas[index])
        return theta
