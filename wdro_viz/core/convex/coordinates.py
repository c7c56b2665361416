"""Coordinates in which a fit is well conditioned, whatever the units and origin of the data."""

from dataclasses import dataclass

import numpy as np

from wdro_viz.core.convex.matrices import cholesky
from wdro_viz.core.convex.rows import weighted_gram
from wdro_viz.core.problem import Atoms
from wdro_viz.core.types import Array

# Below this Cholesky pivot the columns are close enough to dependent to need whitening.
_LEAST_PIVOT = 1e-2


@dataclass(frozen=True)
class Coordinates:
    """Unknowns (v, c) with scores = unit · ((v, c) @ design + base), and w = unit · basis @ v.

    Without an intercept there is no c, and nothing is centred.
    """

    design: Array  # centred features, then a row of ones for c; times y (margins) or −1 (residuals)
    base: Array | float  # the scores of v = 0, c = 0
    weights: Array  # (n,): the largest is 1
    classifies: bool
    basis: Array  # (d, r); r < d if some columns are redundant
    gram: Array  # (r, r): the second moments of the features in these coordinates
    centre: Array  # (d,)
    scale: Array  # (d,)
    level: float  # the mean of y in regression
    unit: float  # the spread of y in regression

    def model(self, unknowns: Array) -> tuple[Array, float]:
        """w and b in the user's units."""
        rank = self.basis.shape[1]
        coef = self.unit * (self.basis @ unknowns[:rank])
        return coef, float(
            self.level + self.unit * unknowns[rank : len(self.design)].sum() - coef @ self.centre
        )


def _centre(rows: Array, probabilities: Array) -> Array:
    """Centre each row in place and return its mean. A constant row becomes exactly zero."""
    first = rows[:, :1].copy()
    rows -= first
    mean = rows @ probabilities
    rows -= mean[:, None]
    return first[:, 0] + mean


def make_coordinates(
    sample: Atoms, classifies: bool, has_intercept: bool, ridge: float, whiten: bool = False
) -> Coordinates:
    """Scale, and if asked or needed also rotate, so that cov(X) + ridge²·I is close to the identity.

    A feature that varies less than the adversary can move it is of no use, so `ridge` is about the radius.
    """
    (X, probabilities, y), count = sample, sample.positions.shape[1]
    assert y is not None
    design = np.ones((count + has_intercept, len(X)))
    columns = design[:count]
    columns[:] = X.T
    centre = _centre(columns, probabilities) if has_intercept else np.zeros(count)
    rooted = columns if sample.weights.min() == 1 else columns * np.sqrt(sample.weights)
    gram = rooted @ rooted.T * probabilities.max()
    varies = gram.diagonal() > 0
    scale = np.where(varies, np.sqrt(gram.diagonal() + ridge**2), 1.0)
    columns /= scale[:, None]
    gram /= np.multiply.outer(scale, scale)
    basis = np.diag(1 / scale)
    factor = cholesky(gram + (ridge * basis) ** 2)
    if whiten or factor is None or factor.diagonal().min() < _LEAST_PIVOT or not varies.all():
        stacked = np.vstack([(columns[varies] * np.sqrt(probabilities)).T, ridge * basis[varies][:, varies]])
        _, singular, axes = np.linalg.svd(np.linalg.qr(stacked, mode="r"))
        # Directions as faint as the rounding of the data are noise, which a fit must not exploit.
        noise = 100 * np.finfo(float).eps * (np.abs(axes) @ (1 + np.abs(centre / scale)[varies]))
        real = singular > noise
        rotation = np.zeros((count, np.count_nonzero(real)))
        rotation[varies] = axes[real].T / singular[real]
        design = np.vstack([rotation.T @ columns, design[count:]])
        basis, gram = basis @ rotation, weighted_gram(design[: rotation.shape[1]], probabilities)

    if classifies:
        design *= y
        return Coordinates(design, 0.0, sample.weights, True, basis, gram, centre, scale, 0.0, 1.0)
    base = y.copy()
    level = _centre(base[None], probabilities)[0] if has_intercept else 0.0
    unit = float(np.sqrt(probabilities @ base**2)) or 1.0
    np.negative(design, out=design)
    return Coordinates(design, base / unit, sample.weights, False, basis, gram, centre, scale, level, unit)
