"""One colour, dash and marker for each concept, on every page, in charts and in text."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from wdro_viz.core.types import Array

Rgb = tuple[int, int, int]


@dataclass(frozen=True)
class Style:
    """Both colours have a contrast of at least 4.5 on their page, so they can colour words too."""

    light: Rgb
    dark: Rgb
    dash: str = "solid"
    symbol: str = "circle"


CONCEPTS = {
    "data": Style((0, 103, 172), (96, 180, 240)),
    "other": Style((0, 118, 134), (84, 208, 220), "dashdot", "square"),  # class −1, or a second data set
    "adversary": Style((196, 72, 0), (255, 150, 84), symbol="diamond"),
    "loss": Style((32, 37, 48), (236, 238, 243)),
    "psi": Style((120, 62, 190), (192, 158, 255), symbol="hexagon"),
    "plain": Style((92, 100, 116), (170, 178, 192), "dash", "square-open"),
    "minimax": Style((0, 122, 84), (62, 208, 154), symbol="triangle-up"),
    "deviation": Style((180, 44, 112), (250, 140, 192), "dashdot", "x"),
    "bound": Style((138, 100, 0), (232, 196, 84), "dot", "triangle-down"),
    "guide": Style((106, 113, 126), (148, 156, 170), "dot"),
    "paper": Style((255, 255, 255), (14, 17, 23)),
}
LEARNERS = {"plain": "plain ERM", "minimax": "minimax ERM"}
CLASS_CONCEPTS = {1: "data", -1: "other"}


def colour(concept: str, opacity: float = 1) -> str:
    """The light colour. The browser swaps it for the dark one, so charts must use no other colours."""
    red, green, blue = CONCEPTS[concept].light
    return f"rgba({red},{green},{blue},{opacity:g})"


_LEGEND = {
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yref": "container",
    "yanchor": "top",
    "tracegroupgap": 0,
    "bgcolor": colour("paper", 0),
}


def power_of_ten(exponent: int) -> str:
    """A tick label."""
    return f"{10.0**exponent:,g}" if -2 <= exponent <= 5 else f"10<sup>{exponent}</sup>".replace("-", "−")


def axis(title: str = "", limits: Any = None, log: bool = False, **more: Any) -> dict[str, Any]:
    """An axis. Give `limits` wherever you can, in data units even if `log`, so that it holds still."""
    made: dict[str, Any] = {
        "title": {"text": title, "font": {"size": 12}, "standoff": 4},
        "gridcolor": colour("guide", 0.14),
        "linecolor": colour("guide", 0.5),
        "zeroline": False,
        "exponentformat": "power",
    } | ({"type": "log", "minorloglabels": "complete"} if log else {"type": "linear"})
    if limits is not None:
        made["range"] = [float(end) for end in (np.log10(limits) if log else limits)]
        if log:
            exponents = range(math.ceil(made["range"][0]), math.floor(made["range"][1]) + 1)
            if len(exponents) > 1:
                exponents = exponents[:: math.ceil(len(exponents) / 6)]
                made |= {
                    "tickvals": [10.0**e for e in exponents],
                    "ticktext": list(map(power_of_ten, exponents)),
                }
    return made | more


def upright(x: float, limits: Any) -> list[dict[str, Any]]:
    """The shapes that mark the visitor's own value, if the axis reaches it."""
    line = {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return (
        [line | {"line": {"color": colour("data", 0.7), "width": 1.5}}]
        if limits[0] <= x <= limits[-1]
        else []
    )


def layout(xaxis: dict[str, Any], yaxis: dict[str, Any], left: int = 52, **more: Any) -> dict[str, Any]:
    """The frame of every chart. Side margins are fixed, so that the plot never shifts under a drag."""
    return {
        "xaxis": xaxis,
        "yaxis": yaxis,
        "margin": {"l": left, "r": 12, "t": 4, "b": 38},
        "font": {"size": 12, "color": colour("loss"), "family": '"Source Sans", "Source Sans 3", sans-serif'},
        "paper_bgcolor": colour("paper"),
        "plot_bgcolor": colour("paper"),
        "showlegend": True,
        "legend": _LEGEND,
        "hovermode": "closest",
    } | more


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
