"""Axes and marks that these charts share."""

from typing import Any

import numpy as np

from wdro_viz.core.types import Array
from wdro_viz.figures.theme import axis, upright


def marked_axis(words: str, limits: Any, yours: float) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A log axis a little wider than `limits`, and the line at the visitor's value."""
    ends = limits[0] / 1.3, limits[-1] * 1.3
    shapes = upright(yours, ends)
    return axis(words + (" (upright line: yours)" if shapes else ""), ends, log=True), shapes


def loggable(values: Any) -> Array:
    """Values for a log axis: what it cannot show becomes a gap."""
    values = np.asarray(values, dtype=float)
    return np.where((values > 0) & (values < 1e300), values, np.nan)
