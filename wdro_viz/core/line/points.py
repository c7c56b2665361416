"""A law's points, in the order that the solvers want."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.problem import Atoms
from wdro_viz.core.types import Array, Support


@dataclass(frozen=True, eq=False)
class Points:
    """A law's points sorted by label and then by position. Labels are frozen: mass moves within its class."""

    law: Atoms
    support: Support
    rows: Array  # each point's place in `law`
    positions: Array
    weights: Array
    labels: Array  # −1 or +1

    @classmethod
    def of(cls, law: Atoms, support: Any) -> "Points":
        """ValueError if a point lies outside the support."""
        positions, probabilities, labels = law
        rows = positions.argsort() if labels is None else np.lexsort((positions, labels))
        signs = np.ones(rows.size, dtype=int) if labels is None else labels[rows]
        return cls(law, checks.support(support, positions), rows, positions[rows], probabilities[rows], signs)

    def shifted(self, by: float) -> "Points":
        law, (low, high) = self.law._replace(positions=self.law.positions + by), self.support
        return replace(self, law=law, support=(low + by, high + by), positions=self.positions + by)

    def listed(self, values: Array) -> Array:
        """Values for these points, back in the order of `law`."""
        result = np.empty_like(values)
        result[self.rows] = values
        return result

    @cached_property
    def classes(self) -> dict[int, slice]:
        negatives = int(self.labels.searchsorted(0))
        parts = {-1: slice(0, negatives), 1: slice(negatives, self.labels.size)}
        return {label: part for label, part in parts.items() if part.stop > part.start}
