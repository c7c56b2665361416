"""Functions in the Hilbert space of the Gaussian kernel exp(−‖x − x′‖²/σ²), whose norm is at most a bound.

An adversary can send points anywhere, so the sample's own places are too few to build the best function from.
The centres are a lattice over the box instead. The kernel is a product over the two axes, and so is its basis.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from wdro_viz.core.records import Record
from wdro_viz.core.types import Array, Box

MOST_BANDWIDTHS = 60  # along a side of the box

_RATE = 0.1  # of the norm
_RUN = 7  # centres


class _Basis(NamedTuple):
    """Orthonormal functions of each coordinate, each a sum of kernels. They span the space to one part in 10,000.

    At a spacing of h, the kernel exp(−(d − kh)²) is exp(−d²) exp(2dh)ᵏ exp(−k²h²). So two exponentials serve a
    whole run of centres, and the last factor goes into `mixings`.
    """

    bandwidth: float
    corner: Array  # (2, 1): the first centre
    mixings: list[Array]  # (functions, centres), for each axis
    axes: Array  # of each run
    starts: Array  # (runs, 1): how far from the corner, in bandwidths
    spacings: Array  # (runs, 1)

    @classmethod
    def over(cls, box: Box, bandwidth: float) -> "_Basis":
        mixings, runs = [], []
        for axis, (low, high) in enumerate(box):
            length = (high - low) / bandwidth + 1
            centres = np.linspace(0, length, math.ceil(2.5 * length) + 1)
            kernels = np.exp(-((centres[:, None] - centres) ** 2))
            strengths, directions = np.linalg.eigh(kernels)
            mixings.append((directions / np.sqrt(strengths)).T * np.resize(kernels[0, :_RUN], centres.size))
            runs += [(axis, start, centres[1]) for start in centres[::_RUN]]
        axes, starts, spacings = np.transpose(runs)
        corner = np.array(box)[:, :1] - bandwidth / 2
        return cls(bandwidth, corner, mixings, axes.astype(int), starts[:, None], spacings[:, None])

    def astype(self, precision: Any) -> "_Basis":
        return self._replace(
            mixings=[each.astype(precision) for each in self.mixings],
            starts=self.starts.astype(precision),
            spacings=self.spacings.astype(precision),
        )

    def kernels(self, places: Array) -> Array:
        """One row a centre, in whole runs: those of the first axis, and then those of the second."""
        gaps = ((places - self.corner) / self.bandwidth).astype(self.starts.dtype).take(self.axes, axis=0)
        gaps -= self.starts
        # Further off, a run's kernels are as good as 0, and floats that underflow are slow.
        gaps.clip(-6.5, 9, out=gaps)
        table, ratios = (
            np.empty((len(gaps), _RUN, places.shape[1]), gaps.dtype),
            np.exp(2 * self.spacings * gaps),
        )
        table[:, 0] = np.exp(-gaps * gaps)
        for k in range(1, _RUN):
            np.multiply(table[:, k - 1], ratios, out=table[:, k])
        return table.reshape(len(gaps) * _RUN, -1)


@dataclass(frozen=True, eq=False, repr=False)
class KernelModel(Record):
    """A score of (m, 2) places. Its `norm` in the kernel's space is the Euclidean norm of its parameters."""

    _SHOWN: ClassVar[tuple[str, ...]] = ("bandwidth", "norm", "norm_bound")

    parameters: Array
    basis: _Basis
    norm_bound: float

    @classmethod
    def start(cls, box: Box, bandwidth: float, norm_bound: float) -> "KernelModel":
        basis = _Basis.over(box, bandwidth)
        return cls(np.zeros(math.prod(map(len, basis.mixings))), basis, norm_bound)

    @property
    def bandwidth(self) -> float:
        return self.basis.bandwidth

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.parameters))

    @cached_property
    def _rounded(self) -> _Basis:
        return self.basis.astype(self.parameters.dtype)

    def read(self, places: Array) -> Array:
        """The kernels at (2, m) places, in the precision of the parameters."""
        return self._rounded.kernels(places)

    def forward(self, kernels: Array) -> list[Array]:
        """The kernels of each axis, and last the scores."""
        left, right = self._rounded.mixings
        across, up = kernels[: len(left)], kernels[_RUN * math.ceil(len(left) / _RUN) :][: len(right)]
        weights = left.T @ self.parameters.reshape(len(left), -1) @ right  # of the centres
        return [across, up, np.einsum("ij,ij->j", across, weights @ up)]

    def __call__(self, places: Any) -> Array:
        return self.forward(self.read(np.reshape(places, (-1, 2)).T))[-1]

    def backward(self, outputs: list[Array], pull: Array) -> Array:
        """The gradient of `pull @ scores` in the parameters, from the `outputs` of `forward`."""
        # Mixing magnifies rounding a thousandfold. After the sum over places, it would do so twice over.
        across, up = map(np.matmul, self._rounded.mixings, outputs)
        return ((across * pull) @ up.T).ravel()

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
