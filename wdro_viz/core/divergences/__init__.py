"""Divergence balls: mass stays where it is and is reweighted, with Σ w·φ(q/w) ≤ radius.

All share one dual, the least over λ ≥ 0 and η of E ψ with ψ = η + λϱ + λφ*((f − η)/λ), and one search for λ.
`tilt` and `level` get losses sorted downwards and scaled to [−1, 0], with 0 the highest that has weight.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.divergences.search import MAX_STEPS, TiltSearch, TiltSearches, row_means
from wdro_viz.core.line.bounds import ExactRisks, RiskBounds
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.line.shifts import ScoredClass
from wdro_viz.core.problem import AmbiguitySet
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array, Function

_LARGEST = float(np.finfo(float).max)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Reweighting(WorstCase):
    """A worst case with one move a point, where `masses` are the new weights q. `order` is 1."""

    level: float  # η*
    divergence: float  # of q from w

    @property
    def weights(self) -> Array:
        """w, the sample's own."""
        return self.problem.sample.probabilities


@dataclass(frozen=True)
class DivergenceBall:
    """generator: φ, strictly convex, finite at 0, with φ(1) = φ′(1) = 0.
    ratio: the q/w ≥ 0 that maximises s·q/w − φ(q/w), as a function of s.
    level: a closed form for the η at which q sums to 1. Without one it is found by bisection.
    """

    key: str
    name: str
    generator: Function
    ratio: Function
    level: Callable[[Array, Array, Array], Array] | None = None

    def tilt(self, losses: Array, weights: Array, multipliers: Array) -> tuple[Array, Array]:
        """η and q/w at each row's λ. Losses and weights are (rows, points); λ and η are (rows, 1)."""
        level = (self.level or self._bisected_level)(losses, weights, multipliers)
        ratios = self.ratio((losses - level) / multipliers)
        return level, ratios / row_means(weights, ratios)[:, None]

    def _bisected_level(self, losses: Array, weights: Array, multipliers: Array) -> Array:
        level = np.full_like(multipliers, -1.0)
        for halving in range(1, 80):
            trial = level + 0.5**halving
            mass = row_means(weights, self.ratio((losses - trial) / multipliers))
            level = np.where(mass[:, None] < 1, level, trial)
        return level

    def bounds(self, scored: ScoredClass, weights: Array, radius: float, order: float) -> RiskBounds:
        return (
            TiltSearches(self, scored.losses, weights, radius)
            if radius
            else ExactRisks(scored.losses @ weights.T)
        )

    def solve(
        self, scored: ScoredPoints, weights: Array, radius: float, order: float, near: float = 0.0
    ) -> Reweighting:
        search = TiltSearch(self, scored.losses, weights[None], radius)
        search.tighten(np.zeros(1, dtype=int), MAX_STEPS)
        multiplier = float(search.multipliers[0] * search.spans[0]) if radius else math.inf
        level, ratios = search.response(multiplier)
        ratios = np.where(weights > 0, ratios, 1.0)
        with np.errstate(over="ignore"):
            spent = float(weights @ self.generator(ratios))
        if spent > radius:  # by rounding; φ is convex, so this much of the way is inside the ball
            ratios = 1 + (ratios - 1) * (radius / spent)
        masses, points = weights * ratios, scored.points
        top = float(search.tops[0])
        nominal = top + float(weights @ (scored.losses - top))
        risk = max(top + float(masses @ (scored.losses - top)), nominal)
        return scored.worst_case(
            Reweighting,
            weights,
            AmbiguitySet(radius, 1.0, points.support, self.key),
            np.arange(weights.size),
            points.positions,
            masses,
            risk=risk,
            nominal_risk=nominal,
            multiplier=multiplier,
            gap=max(float(search.ceilings[0]) - risk, 0.0),
            level=level,
            divergence=min(spent, radius),
        )

    def psi(self, found: WorstCase, z: Array, multiplier: float | None, label: int) -> Array:
        """Far above the sample's losses the largest float stands for ∞, so that a weight of 0 cancels it."""
        assert multiplier is not None
        search = TiltSearch(self, found.scored.losses, found.scored.points.weights[None], found.radius)
        losses, (level, _) = found.hypothesis(z, label), search.response(multiplier)
        if multiplier == math.inf:
            return losses + (math.inf if search.radius else 0.0)
        if multiplier == 0:
            return np.where(losses > level, _LARGEST, level)
        with np.errstate(over="ignore", invalid="ignore"):
            ratios = self.ratio((losses - level) / multiplier)
            psi = level + ratios * (losses - level) + multiplier * (search.radius - self.generator(ratios))
        return np.where(np.isfinite(psi), psi, _LARGEST)


def _kl_level(losses: Array, weights: Array, multipliers: Array) -> Array:
    """λ·log E exp(f/λ). Where λ is large, expm1 keeps the digits that 1 + … would lose."""
    if multipliers.min() > 1:
        return multipliers * np.log1p(row_means(weights, np.expm1(losses / multipliers)))[:, None]
    return multipliers * np.log(row_means(weights, np.exp(losses / multipliers)))[:, None]


def _chi2_level(losses: Array, weights: Array, multipliers: Array) -> Array:
    """Only the k highest losses keep any weight, and the right k gives the highest η."""
    kept = weights.cumsum(axis=1)
    levels = ((weights * losses).cumsum(axis=1) - 2 * multipliers * (kept[:, -1:] - kept)) / kept
    return levels.max(axis=1, keepdims=True)


KULLBACK_LEIBLER = DivergenceBall(
    "kl",
    "Kullback–Leibler",
    generator=lambda ratio: ratio * np.log(np.maximum(ratio, 1e-300)) - (ratio - 1),
    ratio=np.exp,
    level=_kl_level,
)
CHI_SQUARED = DivergenceBall(
    "chi2",
    "χ²",
    generator=lambda ratio: (ratio - 1) ** 2,
    ratio=lambda slope: np.maximum(1 + slope / 2, 0.0),
    level=_chi2_level,
)
