"""Choosing a radius by its loss on held-out rows."""

import numpy as np

from wdro_viz.core.types import Array

HELD_OUT = 0.3  # the share of the rows, taken from the end


def fitting_rows(n: int) -> int:
    """How many of n ≥ 2 rows are not held out."""
    return n - max(int(HELD_OUT * n), 1)


def is_least(losses: Array) -> Array:
    """Along the first axis. Radii that give one decision differ by a solver's error, which must not decide."""
    least = losses.min(axis=0)
    return losses <= least + 1e-6 * np.abs(least) + 1e-9 * np.abs(losses).max(axis=0)


def least_loss_radius(radii: Array, losses: Array) -> Array:
    """The smallest radius among those of the least loss, for losses of shape (radii, ...)."""
    return np.where(is_least(losses).T, radii, np.inf).min(axis=-1)
