"""The newsvendor, who orders before the demand is known. Its worst cases are those of the line."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.decisions.choices import Choices
from wdro_viz.core.draws import Draws
from wdro_viz.core.line.bounds import RiskBounds, middle_best
from wdro_viz.core.line.hypothesis import Hypothesis
from wdro_viz.core.line.points import Points
from wdro_viz.core.line.populations import SHAPES, tidy
from wdro_viz.core.line.shifts import ScoredClass, ScoredShifts
from wdro_viz.core.line.wasserstein import WassersteinBall
from wdro_viz.core.problem import Atoms
from wdro_viz.core.transport import monotone_pairing, power_mean
from wdro_viz.core.types import Array, Progress, Support, ignore_progress, in_turn

STEPS = 120  # from the least order to the largest
COVERED = 0.95  # the share of samples whose ball should hold the true law

_TOLERANCE = 1e-9  # of the loss's range


@dataclass(frozen=True)
class Newsvendor:
    """Orders are even steps across the support. The simulated demand takes those same values, and is bell-shaped."""

    underage: float = 0.8  # the profit missed on a sale that is lost
    overage: float = 0.2  # the cost of a copy that is left over
    order: float = 1.0  # p
    support: Support = (0.0, 6.0)
    more_quantities: tuple[float, ...] = ()  # for real demands, which even steps may be too coarse for

    @classmethod
    def read(cls, underage: Any, overage: Any, order: Any) -> "Newsvendor":
        return cls(
            checks.positive("underage", underage), checks.positive("overage", overage), checks.order(order)
        )

    @property
    def formula(self) -> str:
        return f"max({self.underage!r}*(z - theta), {self.overage!r}*(theta - z))"

    @property
    def quantities(self) -> Array:
        steps = tidy(np.linspace(*self.support, STEPS + 1), self.support[1] - self.support[0])
        return np.union1d(steps.clip(*self.support), self.more_quantities)

    def suited_to(self, demands: Array) -> "Newsvendor":
        """For real demands: room as far again as they range, but not below 0, and their quantiles as orders too."""
        low, high = float(demands.min()), float(demands.max())
        reach, levels = (
            (high - low) or high or 1.0,
            np.append(np.linspace(0, 1, STEPS + 1), self.critical_share),
        )
        quantiles = np.unique(np.quantile(demands, levels, method="inverted_cdf"))
        return replace(
            self, support=(max(low - reach, 0.0), high + reach), more_quantities=tuple(quantiles.tolist())
        )

    @property
    def critical_share(self) -> float:
        """With no adversary, the best order covers this share of the demands."""
        return self.underage / (self.underage + self.overage)

    @property
    def chances(self) -> Array:
        density = SHAPES["bell"].density(np.linspace(-1, 1, STEPS + 1))
        return density / density.sum()

    def _losses(self, decisions: Array, demands: Array) -> Array:
        shortfall = demands - decisions[..., None]
        return np.maximum(self.underage * shortfall, -self.overage * shortfall)

    def risks_on(self, decisions: Array, samples: Array) -> Array:
        return np.array([self._losses(row, samples).mean(axis=1) for row in decisions])

    def true_risks(self, decisions: Array) -> Array:
        return np.array([self._losses(row, self.quantities) @ self.chances for row in decisions])

    def draw(self, n: int, repeats: int, rng: Draws) -> Array:
        return self.quantities[self.chances.cumsum()[:-1].searchsorted(rng.random((n, repeats)).T)]

    def covering_radius(self, n: int, rng: Draws) -> float:
        """The distance from the sample to the true law that 95% of 200 samples are within."""
        places, chances, distances = self.quantities, self.chances, []
        for counts in rng.counts(np.full(200, n), chances):
            sources, targets, masses = monotone_pairing(places, places, counts / n, chances)
            distances.append(power_mean(np.abs(places[targets] - places[sources]), masses, self.order))
        return float(np.quantile(distances, COVERED))

    def choose(self, samples: Array, radii: Array, progress: Progress) -> Choices:
        """Of quantities that tie, the middle one."""
        demands, places = np.unique(samples, return_inverse=True)
        weights = (
            np.array([np.bincount(row, minlength=demands.size) for row in places.reshape(samples.shape)])
            / samples.shape[1]
        )
        points, quantities = Points.of(Atoms(demands, weights[0]), self.support), self.quantities
        scored = ScoredClass([ScoredShifts(Hypothesis(self.formula, 0.0), points, quantities)])
        tolerance = _TOLERANCE * max(self.underage, self.overage) * (self.support[1] - self.support[0])
        chosen = quantities[:-1].searchsorted(np.quantile(samples, self.critical_share, axis=1))
        decisions, certificates = np.empty((2, radii.size, len(samples)))
        for row, _ in in_turn(radii.argsort(), progress):
            bounds = WassersteinBall().bounds(scored, weights, float(radii[row]), self.order)
            chosen, certificates[row] = _least(bounds, quantities, chosen, tolerance)
            decisions[row] = quantities[chosen]
        return Choices(decisions, certificates, np.ones(decisions.shape, dtype=bool))


def _least(bounds: RiskBounds, quantities: Array, guesses: Array, tolerance: float) -> tuple[Array, Array]:
    """Each sample's best step, and its risk. That is convex in the quantity, so a window that holds a dip is enough."""
    last, is_open = quantities.size - 1, np.zeros(bounds.lower.shape, dtype=bool)
    low, high = max(guesses.min() - 1, 0), min(guesses.max() + 1, last)
    while True:
        lower, upper = bounds.lower[low : high + 1], bounds.upper[low : high + 1]
        may_be_least = lower <= upper.min(axis=0) + tolerance
        is_open[low : high + 1] = may_be_least & (upper - lower > tolerance / 4)
        if is_open.any():
            bounds.tighten(is_open, 16, ignore_progress)
            continue
        wider = max(low - 3 * may_be_least[0].any(), 0), min(high + 3 * may_be_least[-1].any(), last)
        if wider == (low, high):
            best = middle_best(lower, upper, tolerance, quantities[low : high + 1])
            return low + best, upper[best, np.arange(best.size)]
        low, high = wider
