"""The result of a worst-case solve on the line."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.line.scoring import ScoredPoints
from wdro_viz.core.types import Array


@dataclass(frozen=True, eq=False)
class WorstCase:
    """The worst law within a ball round the sample, and the dual that proves it worst.

    The law is a list of parcels, unmoved mass included, in the order of the points: parcel k takes
    `masses[k]` from point `indices[k]`, at `sources[k]`, to `targets[k]`. Masses sum to 1.
    """

    risk: float  # the mean loss of the parcels
    nominal_risk: float  # the mean loss of the sample
    multiplier: float | None  # λ*; None at p = ∞, and inf at radius 0, where ψ falls to f as λ grows
    gap: float  # dual ceiling minus risk, for the loss as traced: see "Accuracy" in docs/mathematics.md
    sources: Array
    targets: Array
    masses: Array
    indices: Array
    labels: Array  # of each parcel; +1 where the points have none
    radius: float
    order: float
    ambiguity: str
    scored: ScoredPoints = field(repr=False)
    _psi: Callable[[Array, float | None, int], Array] = field(repr=False)

    @property
    def support(self) -> tuple[float, float]:
        return self.scored.points.support

    @property
    def theta(self) -> float:
        return self.scored.hypothesis.theta

    @property
    def moved(self) -> Array:
        """Which parcels carry mass somewhere else."""
        return (self.targets != self.sources) & (self.masses > 0)

    @property
    def splits(self) -> Array:
        """Which parcels share their point with the parcel before them."""
        return np.concatenate([[False], self.indices[1:] == self.indices[:-1]])

    def loss(self, z: Any, label: int = 1) -> Array:
        """f at z."""
        return self.scored.hypothesis(z, label)

    def psi(self, z: Any, multiplier: float | None = None, label: int = 1) -> Array:
        """ψ(z) = sup over z′ of f(z′) − λ(|z′ − z|^p − ϱ^p), at λ* unless `multiplier` is given.

        Its mean over the sample is `risk` at λ* and no less at any other λ. At p = ∞ it is the highest
        loss within ϱ of z. For a divergence ball it is the integrand of that ball's dual.
        """
        places = checks.finite_array("z", z)
        checks.support(self.support, places)
        if label not in (-1, 1):
            raise ValueError(f"label must be −1 or +1, not {label!r}.")
        if multiplier is None:
            multiplier = self.multiplier
        elif self.multiplier is None:
            raise ValueError("There is no multiplier at order p = ∞. Leave it out.")
        elif not (multiplier := checks.number("multiplier", multiplier)) >= 0:
            raise ValueError(f"multiplier is {multiplier:g}, but cannot be negative.")
        return self._psi(np.ravel(places), multiplier, label).reshape(places.shape)[()]
