"""Functions in the Hilbert space of the Gaussian kernel exp(−‖x − x′‖²/σ²), whose norm is at most a bound.

An adversary can send points anywhere, so the sample's own places are too few to build the best function from.
The centres are a lattice over the box instead. The kernel is a product over the two axes, and so is its basis.
"""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from wdro_viz.core.records import Record
from wdro_viz.core.types import Array, Box, Function, Support

MOST_BANDWIDTHS = 60  # along a side of the box

_RATE = 0.1  # of the norm


class _Basis(NamedTuple):
    """Orthonormal functions of one coordinate, each a sum of kernels. They span the space to one part in 10,000."""

    centres: Array
    bandwidth: float
    mixing: Array  # (functions, centres)

    @classmethod
    def over(cls, side: Support, bandwidth: float) -> "_Basis":
        low, high = side[0] - bandwidth / 2, side[1] + bandwidth / 2
        centres = np.linspace(low, high, math.ceil(2.5 * (high - low) / bandwidth) + 1)
        strengths, directions = np.linalg.eigh(np.exp(-(((centres[:, None] - centres) / bandwidth) ** 2)))
        return cls(centres, bandwidth, (directions / np.sqrt(strengths)).T)

    def __call__(self, values: Array, precision: Any) -> Array:
        near = ((values - self.centres[0]) / self.bandwidth).astype(precision)
        squares = np.square(
            near - ((self.centres - self.centres[0]) / self.bandwidth).astype(precision)[:, None]
        )
        # Past this cap a kernel is as good as 0, and floats that underflow are slow.
        return self.mixing.astype(precision) @ np.exp(-np.minimum(squares, 50))


@dataclass(frozen=True, eq=False, repr=False)
class KernelModel(Record):
    """A score of (m, 2) places. Its `norm` in the kernel's space is the Euclidean norm of its parameters."""

    _SHOWN: ClassVar[tuple[str, ...]] = ("bandwidth", "norm", "norm_bound")

    parameters: Array
    bases: tuple[_Basis, _Basis]
    norm_bound: float

    @classmethod
    def start(cls, box: Box, bandwidth: float, norm_bound: float) -> "KernelModel":
        across, up = (_Basis.over(side, bandwidth) for side in box)
        return cls(np.zeros(len(across.mixing) * len(up.mixing)), (across, up), norm_bound)

    @property
    def bandwidth(self) -> float:
        return self.bases[0].bandwidth

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.parameters))

    def _features(self, places: Array) -> list[Array]:
        return [
            basis(values, self.parameters.dtype) for basis, values in zip(self.bases, places.T, strict=True)
        ]

    def _scores(self, across: Array, up: Array) -> Array:
        return np.einsum("ij,ij->j", across, self.parameters.reshape(len(across), -1) @ up)

    def __call__(self, places: Any) -> Array:
        return self._scores(*self._features(np.reshape(places, (-1, 2))))

    def gradient(self, places: Array, labels: Array, masses: Array, slope: Function) -> Array:
        """Of the mean loss in the parameters, for a margin loss of this `slope`."""
        across, up = self._features(places)
        pull = masses * labels * slope(labels * self._scores(across, up))
        return ((across * pull.astype(across.dtype)) @ up.T).ravel()

    @property
    def decayed(self) -> Array:
        return np.ones(self.parameters.size, dtype=bool)

    def frozen(self) -> "KernelModel":
        """A copy in full precision, which further steps leave alone."""
        exact = self.parameters.astype(float)
        return replace(
            self, parameters=exact * (self.norm_bound / max(float(np.linalg.norm(exact)), self.norm_bound))
        )

    def descend(self, momentum: Array, squares: Array, pace: float) -> None:
        """One step of Adam with one scale for all parameters, which a projection onto the ball needs."""
        self.parameters[:] -= (
            _RATE * min(self.norm_bound, 5 + self.norm) * pace * momentum / (np.sqrt(squares.sum()) + 1e-12)
        )
        self.parameters[:] *= self.norm_bound / max(self.norm, self.norm_bound)
