"""The registry of ambiguity sets."""

from typing import Protocol

from wdro_viz.core.divergences import CHI_SQUARED, KULLBACK_LEIBLER
from wdro_viz.core.line.bounds import RiskBounds
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.line.shifts import ScoredClass
from wdro_viz.core.line.wasserstein import WassersteinBall
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array


class Ball(Protocol):
    """A kind of ambiguity set, with its solver. Weights follow the order of `scored.points`."""

    @property
    def key(self) -> str: ...

    @property
    def name(self) -> str: ...

    def solve(
        self, scored: ScoredPoints, weights: Array, radius: float, order: float, near: float = 0.0
    ) -> WorstCase:
        """The worst law for one weighting, shape (points,). `near` is a guess at λ, which it need not use."""

    def psi(self, found: WorstCase, z: Array, multiplier: float | None, label: int) -> Array:
        """The dual's integrand for a result of `solve`, at a flat list of places."""

    def bounds(self, scored: ScoredClass, weights: Array, radius: float, order: float) -> RiskBounds:
        """The worst-case risks of a class under many weightings, shape (weightings, points)."""


_DEFINED: tuple[Ball, ...] = (WassersteinBall(), KULLBACK_LEIBLER, CHI_SQUARED)
BALLS = {ball.key: ball for ball in _DEFINED}


def find_ball(key: str) -> Ball:
    if not isinstance(key, str) or key not in BALLS:
        raise ValueError(f"Unknown ambiguity set {key!r}. Choose from {', '.join(BALLS)}.")
    return BALLS[key]
