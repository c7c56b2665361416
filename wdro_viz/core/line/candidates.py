"""The candidates for θ in minimax ERM, each with a floor under its worst-case risk.

Each solve raises the floors of the others, so a few solves rule out most candidates.
"""

import math
from collections.abc import Callable

import numpy as np

from wdro_viz.core.ambiguity import find_ball
from wdro_viz.core.formula.intervals import Interval
from wdro_viz.core.line.bounds import CLEARLY, middle_best
from wdro_viz.core.line.carrying import CarriedAttack
from wdro_viz.core.line.family import Family
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.wasserstein import WassersteinBall
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Progress, ignore_progress

Solver = Callable[[float, AmbiguitySet, float], WorstCase]  # at this θ, given a guess at λ

_MOST_GAPS = 16  # split in one round
_PARTS = 8  # of a gap
_RUNGS = _PARTS ** -np.arange(2.0, 12)  # of a gap beside the best candidate
_NARROW = 2e-4  # of the support: a run of ties this short may be a point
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
        self.attacks: dict[float, CarriedAttack] = {}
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

    def _raise_floors(self, theta: float, among: Array) -> None:
        (rows,) = (among & ~self.solved).nonzero()
        carried = self._in_batches(self.attacks[theta].risks, self.thetas[rows])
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

    @property
    def _contenders(self) -> Array:
        return self.floors <= self.best + self.tie

    def add(self, thetas: Array) -> None:
        known = self.thetas.size
        self.thetas, origins = np.unique(
            np.concatenate([self.thetas, thetas.clip(*self.points.support)]), return_index=True
        )
        is_new, origins = origins >= known, np.minimum(origins, known)
        new = self.thetas[is_new]
        # A gap's floor is kept with the candidate on its left.
        self.floors, self.first_floors, self.gap_floors = (
            np.append(column, 0.0)[origins] for column in (self.floors, self.first_floors, self.gap_floors)
        )
        self.solved = np.append(self.solved, not self.ball.radius)[origins]
        self.floors[is_new] = self.first_floors[is_new] = self._in_batches(self._first_floor, new)
        if not self.family.is_convex:
            (gaps,) = (is_new[:-1] | is_new[1:]).nonzero()
            self.gap_floors[gaps] = self._in_batches(
                self._gap_floor, self.thetas[gaps], self.thetas[gaps + 1]
            )
        # Each new candidate learns from the nearest solve on either side.
        tried, ceiling = [-math.inf, *sorted(self.attacks), math.inf], self.best + self.tie
        for before, theta, after in zip(tried, tried[1:], tried[2:], strict=False):
            if new.searchsorted(before) < new.searchsorted(after):
                is_between = (before < self.thetas) & (self.thetas < after)
                self._raise_floors(theta, is_new & is_between & (self.floors <= ceiling))

    def solve(self, index: int) -> None:
        if self.solved[index]:
            return
        self.report(0.0)
        theta = float(self.thetas[index])
        nearest = min(self.attacks, key=lambda tried: abs(tried - theta), default=None)
        near = 0.0 if nearest is None else self.attacks[nearest].attack.multiplier or 0.0
        attack = self.solve_at(theta, self.ball, near)
        self.attacks[theta] = CarriedAttack(attack, self.family, self.moves_mass, self.nudge)
        self.floors[index], self.solved[index] = attack.risk, True
        self._raise_floors(theta, self._contenders)

    def settle(self, most: int) -> int:
        """Solve until no floor is below the best risk, and return the middle one of the best candidates."""
        for _ in range(most):
            if self.floors.min() >= self.best - self.tie:
                break
            self.solve(int(self.floors.argmin()))
        while True:
            # A floor that is still below the best is no tie, and does not end a run of them.
            best, tie = self.best, self.tie
            known = np.where(self.floors >= best - tie, self.floors, best + 2 * tie)
            (tied,) = (known <= best + tie).nonzero()
            if self._is_a_point(tied[0], tied[-1]):
                return int(np.where(self.solved, self.floors, math.inf).argmin())
            chosen = int(middle_best(known[:, None], known[:, None], tie, self.thetas)[0])
            if self.solved[chosen]:
                return chosen
            self.solve(chosen)

    def _is_a_point(self, first: int, last: int) -> bool:
        """Whether these ties are just the bottom of a valley, which has no middle worth finding."""
        around, (low, high) = [max(first - 1, 0), min(last + 1, self.thetas.size - 1)], self.points.support
        return first == last or bool(
            self.thetas[around[1]] - self.thetas[around[0]] < _NARROW * (high - low)
            and self.floors[around].max() < self.best + CLEARLY * self.tie
        )

    def _ends_of_tie(self, chosen: int) -> Array:
        """Those of the run of ties nearest to `chosen`, which a later solve may have beaten."""
        (tied,) = self._contenders.nonzero()
        runs = (self.floors > self.best + CLEARLY * self.tie).cumsum()[tied]
        return tied[runs == runs[np.abs(tied - chosen).argmin()]][[0, -1]]

    def middle_of_tie(self, chosen: int) -> Array:
        """A further candidate for a convex risk, whose level stretches are never split."""
        first, last = self._ends_of_tie(chosen)
        if not self.family.is_convex or self._is_a_point(first, last):
            return np.empty(0)
        return self.thetas[[first, last]].mean(keepdims=True)

    @property
    def _slopes(self) -> Array:
        """Of the floors across each gap, with a wall at either end."""
        return np.concatenate([[-math.inf], np.diff(self.floors) / np.diff(self.thetas), [math.inf]])

    def _estimates(self, is_beside_best: Array) -> Array:
        """How low the risk may be in each gap, to judge by the slopes round it and by the loss within it."""
        widths, ends = np.diff(self.thetas), np.minimum(self.floors[:-1], self.floors[1:])
        slopes = self._slopes
        # A convex risk stays above the line from either side. Twice the fall allows for one that is not convex.
        lines = self.floors[:-1] + 2 * widths * slopes[:-2], self.floors[1:] - 2 * widths * slopes[2:]
        by_slopes = np.where(is_beside_best, np.minimum(*lines), np.maximum(*lines))
        if self.family.is_convex:
            return np.where(ends <= self.best + self.tie, by_slopes, ends)
        hidden = np.minimum(self.first_floors[:-1], self.first_floors[1:]) - self.gap_floors[:-1]
        estimates = np.minimum(by_slopes, ends - hidden * (hidden > _SHALLOW * self.height))
        return np.where(self.gap_floors[:-1] < self.best - self.tie, estimates, math.inf)

    def _promising_gaps(self, chosen: int) -> Array:
        """The gaps that may hide a lower risk, or an end of the best run of ties."""
        first, last = self._ends_of_tie(chosen)
        widths, gaps = np.diff(self.thetas), np.arange(self.thetas.size - 1)
        is_edge = np.zeros(gaps.size, dtype=bool)
        if not self._is_a_point(first, last):
            # A floor can stay level past the end of a tie, until that end is solved.
            self.solve(first)
            self.solve(last)
            first, last = self._ends_of_tie(chosen)
            extent = self.thetas[last] - self.thetas[first]
            is_edge = ((gaps == first - 1) | (gaps == last)) & (extent > 0) & (extent < 50 * widths)
        is_beside_best = (gaps == chosen - 1) | (gaps == chosen)
        estimates = self._estimates(is_beside_best)
        gaps = gaps[((estimates < self.best - self.tie) | is_edge) & (widths > self.nudge)]
        return gaps[np.lexsort((estimates[gaps], ~is_beside_best[gaps]))[:_MOST_GAPS]]

    def refinements(self, chosen: int) -> Array:
        """The next candidates, which split the promising gaps. None are left when the search is done."""
        theta, places = float(self.thetas[chosen]), np.arange(self.thetas.size)
        if theta in self.attacks:  # the slopes round the best must be those of its own attack, at least
            self._raise_floors(theta, np.abs(places - chosen) <= 2)
        neighbours = places[np.abs(places - chosen) == 1]
        for index in neighbours[self.floors[neighbours] < self.best - self.tie]:
            self.solve(index)
        gaps = self._promising_gaps(chosen)
        if not (gaps.size or self.family.is_convex):  # floors alone may hide a dip beside the best
            for index in neighbours:
                self.solve(index)
            gaps = self._promising_gaps(chosen)
        return self._splits(gaps, chosen)

    def _splits(self, gaps: Array, chosen: int) -> Array:
        """Even steps across each gap. Beside the best, one moves to a likely kink, and rungs close in on the best."""
        widths, slopes = np.diff(self.thetas), self._slopes
        shares, rungs = np.tile(np.arange(1, _PARTS) / _PARTS, (gaps.size, 1)), []
        for row in np.flatnonzero((gaps == chosen - 1) | (gaps == chosen)):
            gap = gaps[row]
            before, across, after = slopes[gap : gap + 3]
            if -math.inf < before < across < after < math.inf:
                # Where the lines from either side meet. A step just beside it would give a slope of noise.
                meeting = (after - across) / (after - before)
                shares[row, np.abs(shares[row] - meeting) < 0.5 / _PARTS] = meeting
            # If the best is already at the bottom, these show that in one round.
            other = gap + (gap == chosen)
            steps = _RUNGS[_PARTS**2 * _RUNGS * (self.floors[other] - self.best) > self.tie]
            rungs.append(self.thetas[chosen] + (self.thetas[other] - self.thetas[chosen]) * steps)
        return np.concatenate([(self.thetas[gaps, None] + widths[gaps, None] * shares).ravel(), *rungs])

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
