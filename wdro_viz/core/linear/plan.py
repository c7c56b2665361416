"""The adversary's moves on the line of scores.

A linear model sees a point only through its score (margin or residual), and a step of length δ changes
that by at most δ‖w‖_*. So every worst case is found on the line and then lifted to R^d.
"""

import math
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.types import Array


@dataclass(frozen=True)
class Move:
    """A share of each row's mass changes its score by `shifts`, after its label flips where `flips`.

    Each field has one entry a row, or one for all rows.
    """

    shares: Array | float
    shifts: Array | float = 0.0
    flips: Array | bool = False


@dataclass(frozen=True)
class Plan:
    risk: float
    multiplier: float  # λ*, of no meaning at p = ∞
    moves: tuple[Move, ...] = (Move(1.0),)  # for each row, the shares sum to 1
    shifts_labels: bool = False  # regression: the shifts change y and leave x alone
    escape_budget: float = 0.0
    escape_risk: float = 0.0


def price(slope: float, radius: float, order: float) -> float:
    """λ* = dR/d(ϱ^p), from the slope dR/dϱ."""
    if order == 1 or slope == 0:
        return slope
    return slope / (2 * radius) if radius else math.inf


def in_order(ranking: Array, amount: float) -> Array:
    """Shares of the rows that add up to `amount`, filled whole in the order of `ranking`."""
    shares = np.empty(ranking.size)
    shares[ranking] = (amount - np.arange(ranking.size)).clip(0.0, 1.0)
    return shares
