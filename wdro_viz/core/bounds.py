"""Two-sided bounds on many worst-case risks, tightened only where an answer depends on them."""

from typing import Protocol

import numpy as np

from wdro_viz.core.types import Array


class RiskBounds(Protocol):
    """Bounds on one hypothesis's worst-case risk under each of many weightings of the same points."""

    lower: Array
    upper: Array

    def tighten(self, rows: Array, effort: int) -> None:
        """Narrow the bounds of these ascending rows, the first above all. Repeated calls close every gap."""


class ExactRisks:
    """Risks that are already exact."""

    def __init__(self, risks: Array) -> None:
        self.lower = self.upper = risks

    def tighten(self, rows: Array, effort: int) -> None:
        """There is no gap to narrow."""


def settle(bounds: RiskBounds, tolerance: float) -> Array:
    """Every risk within `tolerance`."""
    while (rows := np.flatnonzero(bounds.upper - bounds.lower > tolerance)).size:
        bounds.tighten(rows, effort=128)
    return bounds.lower
