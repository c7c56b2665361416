"""What a move costs.

With the radius as the unit the budget is 1 at every order, so nothing overflows for large p.
The multiplier of the paper is λ = price / unit^p.
"""

import math
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.types import Array

SMALLEST_UNIT = 1e-100  # its square is still a float

_MAX_COST = 1e200


def power(base: float, exponent: float) -> float:
    """base^exponent, held between 1e-300 and 1e300 unless the base is 0."""
    if base == 0:
        return 0.0**exponent
    size = exponent * math.log10(base)
    return base**exponent if abs(size) < 300 else 10 ** math.copysign(300, size)


def _raised(base: Array, exponent: float) -> Array:
    """base ** exponent. For the usual orders, roots and products take a fifth of the time."""
    if exponent == 1:
        return base
    if not 0 < exponent <= 8 or 4 * exponent % 1:
        return base**exponent
    if exponent < 1:
        return _raised(np.sqrt(base), 2 * exponent)
    return base * _raised(base, exponent - 1) if exponent % 2 else _raised(base * base, exponent / 2)


@dataclass(frozen=True)
class Metric:
    """The cost (distance / unit)^order of moving unit mass."""

    order: float
    unit: float

    @classmethod
    def of(cls, order: float, radius: float, diameter: float) -> "Metric":
        """Costs in units of the radius, kept within the range where they are meaningful floats."""
        return cls(order, min(max(radius, SMALLEST_UNIT), 2 * diameter))

    def cost(self, shift: Array) -> Array:
        scaled = np.abs(shift) / self.unit
        return scaled if self.order == 1 else np.minimum(_raised(scaled, self.order), _MAX_COST)

    def marginal_cost(self, shift: Array) -> Array:
        size = np.minimum(_raised(np.abs(shift) / self.unit, self.order - 1), _MAX_COST)
        return np.copysign(size, shift) * (self.order / self.unit)

    def shift_on_slope(self, slope: Array, price: Array) -> Array:
        """How far a point climbs a straight slope before the marginal cost stops it, for p > 1."""
        pull = slope * (self.unit / self.order / price)
        if self.order == 2:
            return pull * self.unit
        return np.copysign(_raised(np.abs(pull), 1 / (self.order - 1)), pull) * self.unit
