"""Coordinates in which a fit is well conditioned, whatever the units and origin of the data."""

from dataclasses import dataclass

import numpy as np

from wdro_viz.core.linear.sample import Sample
from wdro_viz.core.types import Array

# Below this Cholesky pivot the columns are close enough to dependent to need whitening.
_LEAST_PIVOT = 1e-2


@dataclass(frozen=True)
class Coordinates:
    """Unknowns (v, c) with scores = unit · ((v, c) @ design + base), and w = unit · basis @ v."""

    design: Array  # (r + 1, n): centred features and a row of ones, times y (margins) or −1 (residuals)
    base: Array | float  # the scores of v = 0, c = 0
    basis: Array  # (d, r); r < d if some columns are redundant
    gram: Array  # (r, r): the covariance of the features in these coordinates
    centre: Array  # (d,)
    scale: Array  # (d,)
    level: float  # the mean of y in regression
    unit: float  # the spread of y in regression

    def model(self, unknowns: Array) -> tuple[Array, float]:
        """w and b in the user's units."""
        rank = self.basis.shape[1]
        coef = self.unit * (self.basis @ unknowns[:rank])
        return coef, float(self.level + self.unit * unknowns[rank] - coef @ self.centre)


def _centre(rows: Array) -> Array:
    """Centre each row in place and return its mean. A constant row becomes exactly zero."""
    first = rows[:, :1].copy()
    rows -= first
    mean = rows.sum(axis=1, keepdims=True) / rows.shape[1]
    rows -= mean
    return (first + mean)[:, 0]


def make_coordinates(sample: Sample, blur: float, whiten: bool = False) -> Coordinates:
    """Scale, and if asked or needed also rotate, so that cov(X) + blur²·I is close to the identity.

    A feature that varies less than the adversary can move it is of no use, so `blur` is about the radius.
    """
    from scipy.linalg.lapack import dpotrf

    size, count = sample.features.shape
    design = np.ones((count + 1, size))
    columns = design[:count]
    columns[:] = sample.features.T
    centre = _centre(columns)
    gram = columns @ columns.T / size
    varies = gram.diagonal() > 0
    scale = np.where(varies, np.sqrt(gram.diagonal() + blur**2), 1.0)
    columns /= scale[:, None]
    gram /= np.multiply.outer(scale, scale)
    basis = np.diag(1 / scale)
    factor, failed = dpotrf(gram + (blur * basis) ** 2)
    if whiten or failed or factor.diagonal().min() < _LEAST_PIVOT or not varies.all():
        stacked = np.vstack([columns[varies].T / np.sqrt(size), blur * basis[varies][:, varies]])
        _, singular, axes = np.linalg.svd(np.linalg.qr(stacked, mode="r"))
        # Directions as faint as the rounding of the data are noise, which a fit must not exploit.
        noise = 100 * np.finfo(float).eps * (np.abs(axes) @ (1 + np.abs(centre / scale)[varies]))
        real = singular > noise
        rotation = np.zeros((count, np.count_nonzero(real)))
        rotation[varies] = axes[real].T / singular[real]
        design = np.vstack([rotation.T @ columns, design[count]])
        basis, gram = basis @ rotation, design[:-1] @ design[:-1].T / size
    if sample.classes is not None:
        design *= sample.response
        return Coordinates(design, 0.0, basis, gram, centre, scale, 0.0, 1.0)
    base = sample.response.copy()
    level = _centre(base[None])[0]
    unit = float(np.sqrt(base @ base / size)) or 1.0
    return Coordinates(np.negative(design, out=design), base / unit, basis, gram, centre, scale, level, unit)
