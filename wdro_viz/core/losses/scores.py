"""The adversary's view of a linear model: one score a row, which is its margin or its residual.

A step of length δ changes a score by at most δ‖w‖_*. So every worst case is found among the scores, and
then lifted to the space of features.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wdro_viz.core.types import Array


@dataclass(frozen=True)
class Scores:
    values: Array
    weights: Array  # positive, and the largest is 1
    dual_norm: float  # ‖w‖_*

    @cached_property
    def total_weight(self) -> float:
        return float(self.weights.sum())

    def mean(self, values: Array) -> float:
        return float(values @ self.weights) / self.total_weight

    def shares(self, ranking: Array, weight: float) -> Array:
        """The share of each row that is taken, when this much weight is taken in the order of `ranking`."""
        ranked, shares = self.weights[ranking], np.empty(ranking.size)
        shares[ranking] = ((weight - (ranked.cumsum() - ranked)) / ranked).clip(0.0, 1.0)
        return shares


class ScoreShift(NamedTuple):
    """A share of each row's mass changes its score by `shifts`, after its label flips where `flips`.

    Each field has one entry a row, or one for all rows.
    """

    shares: Array | float
    shifts: Array | float = 0.0
    flips: Array | bool = False


class ScorePlan(NamedTuple):
    """A worst case among the scores."""

    risk: float
    multiplier: float  # λ*, of no meaning at p = ∞
    moves: Sequence[ScoreShift] = (ScoreShift(1.0),)  # for each row, the shares sum to 1
    shifts_labels: bool = False  # regression: the shifts change y and leave x alone
    lands_on_jump: bool = False  # so rounding must not leave a target short
    escape_budget: float = 0.0  # as in `Escape`
    escape_risk: float = 0.0


def multiplier_at_order_two(slope: float, radius: float) -> float:
    """λ* = dR/d(ϱ²), from the slope dR/dϱ."""
    return slope and (slope / (2 * radius) if radius else math.inf)


def usual_size(values: Array) -> float:
    """A median of the sizes that are not 0, or 0 if there are none. np.median would cost more than a small attack."""
    sizes = np.abs(values[values != 0])
    return float(np.partition(sizes, (sizes.size - 1) // 2)[(sizes.size - 1) // 2]) if sizes.size else 0.0
