"""Axes and marks that the Guarantees, Learning and Domain shift charts share."""

from typing import Any

import numpy as np

from wdro_viz.core.types import Array
from wdro_viz.figures.theme import axis, colour, upright


def marked_axis(words: str, limits: Any, yours: float) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A log axis a little wider than `limits`, and the line at the visitor's value."""
    ends = limits[0] / 1.3, limits[-1] * 1.3
    shapes = upright(yours, ends)
    return axis(words + (" (upright line: yours)" if shapes else ""), ends, log=True), shapes


def shade(left: float, right: float, fill: str) -> dict[str, Any]:
    """A strip of the chart's full height, behind its traces."""
    box = {"type": "rect", "x0": left, "x1": right, "yref": "paper", "y0": 0, "y1": 1}
    return box | {"fillcolor": fill, "line": {"width": 0}, "layer": "below"}


def tag(x: float, y: float, text: str, concept: str, corner: str) -> dict[str, Any]:
    """Words on a ground that no line strikes through, at a `corner` of (x, y) such as "top right".

    On a log axis, give the logarithm to base 10.
    """
    is_above, is_right = "top" in corner, "right" in corner
    return {
        "x": float(x),
        "y": float(y),
        "text": text,
        "showarrow": False,
        "xanchor": "left" if is_right else "right",
        "yanchor": "bottom" if is_above else "top",
        "xshift": 3 if is_right else -3,
        "yshift": 4 if is_above else -4,
        "borderpad": 0,
        "bgcolor": colour("paper"),
        "font": {"color": colour(concept)},
    }


def loggable(values: Any) -> Array:
    """Values for a log axis: what it cannot show becomes a gap."""
    values = np.asarray(values, dtype=float)
    return np.where((values > 0) & (values < 1e300), values, np.nan)
