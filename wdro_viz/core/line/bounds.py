"""Two-sided bounds on many worst-case risks, tightened only where an answer depends on them."""

from typing import Protocol

import numpy as np

from wdro_viz.core.types import Array, Progress


class RiskBounds(Protocol):
    """Bounds on worst-case risks, with a row a hypothesis and a column for each weighting of the same points."""

    lower: Array
    upper: Array

    def tighten(self, is_open: Array, effort: int, progress: Progress) -> None:
        """Narrow the open bounds in place, each row's first above all. Repeated calls close every gap."""


class ExactRisks:
    """Risks that are already exact."""

    def __init__(self, risks: Array) -> None:
        self.lower = self.upper = risks

    def tighten(self, is_open: Array, effort: int, progress: Progress) -> None:
        """There is no gap to narrow."""


def middle_best(lower: Array, upper: Array, tie: float, places: Array) -> Array:
    """For each column, the row that may be least and whose place is nearest the middle of all such rows."""
    tied = np.where(lower <= upper.min(axis=0) + tie, places[:, None], np.nan)
    middle = (np.fmin.reduce(tied) + np.fmax.reduce(tied)) / 2
    return np.nanargmin(np.abs(tied - middle), axis=0)
