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
    "other": Style((150, 106, 0), (236, 190, 70), symbol="square"),  # class −1, or a second data set
    "highlight": Style((0, 118, 134), (84, 208, 220)),  # one thing that is picked out from the rest
    "adversary": Style((196, 72, 0), (255, 150, 84)),
    "loss": Style((32, 37, 48), (236, 238, 243)),
    "psi": Style((120, 62, 190), (192, 158, 255)),
    "plain": Style((92, 100, 116), (170, 178, 192), symbol="square"),
    "minimax": Style((0, 122, 84), (62, 208, 154), symbol="triangle-up"),
    "deviation": Style((180, 44, 112), (250, 140, 192), symbol="diamond"),
    "bound": Style((134, 84, 52), (222, 178, 140), "dash", "triangle-down"),
    "guide": Style((106, 113, 126), (148, 156, 170), "dot"),
    "paper": Style((255, 255, 255), (14, 17, 23)),
}
LEARNERS = {"plain": "plain ERM", "minimax": "minimax ERM"}
CLASS_CONCEPTS = {1: "data", -1: "other"}
TYPE_SIZE = 14
# A name that does not fit inside its bar is left out, and not shrunk.
STACKED_BARS: dict[str, Any] = {"barmode": "stack", "uniformtext": {"mode": "hide", "minsize": TYPE_SIZE}}


def colour(concept: str, opacity: float = 1) -> str:
    """The light colour. The browser swaps it for the dark one, so charts must use no other colours."""
    red, green, blue = CONCEPTS[concept].light
    return f"rgba({red},{green},{blue},{opacity:g})"


def power_of_ten(exponent: int) -> str:
    """A tick label."""
    return f"{10.0**exponent:,g}" if -2 <= exponent <= 5 else f"10<sup>{exponent}</sup>".replace("-", "−")


def axis(title: str = "", limits: Any = None, log: bool = False, **more: Any) -> dict[str, Any]:
    """An axis. Give `limits` wherever you can, in data units even if `log`, so that it holds still."""
    made: dict[str, Any] = {
        "title": {"text": title, "font": {"size": TYPE_SIZE}, "standoff": 4},
        "showgrid": False,
        "linecolor": colour("guide", 0.4),
        "ticklabelstandoff": 3,
        "zeroline": False,
        "exponentformat": "power",
    } | ({"type": "log", "minorloglabels": "complete"} if log else {"type": "linear", "nticks": 7})
    if limits is not None:
        made["range"] = [float(end) for end in (np.log10(limits) if log else limits)]
        if log:
            exponents = range(math.ceil(made["range"][0]), math.floor(made["range"][1]) + 1)
            if len(exponents) > 1:
                exponents = exponents[:: math.ceil(len(exponents) / 5)]
                made |= {
                    "tickvals": [10.0**e for e in exponents],
                    "ticktext": list(map(power_of_ten, exponents)),
                }
    return made | more


def upright(x: float, limits: Any, name: str = "") -> list[dict[str, Any]]:
    """The shapes that mark the visitor's own value, if the axis reaches it. `name` is written beside it."""
    line = {
        "type": "line",
        "x0": x,
        "x1": x,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "name": name,
    }
    return [line | {"line": {"color": colour("data"), "width": 1}}] if limits[0] <= x <= limits[-1] else []


def layout(
    xaxis: dict[str, Any], yaxis: dict[str, Any], left: int = 58, right: int = 16, **more: Any
) -> dict[str, Any]:
    """The frame of every chart. Margins are fixed, so that the plot never shifts under a drag.

    A wide `right` margin makes room for labels at the ends of crowded curves.
    """
    font = {
        "size": TYPE_SIZE,
        "color": colour("guide"),
        "family": '"Source Sans", "Source Sans 3", sans-serif',
    }
    return {
        "xaxis": {"showline": True} | xaxis,
        "yaxis": yaxis,
        "margin": {"l": left, "r": right, "t": 8, "b": 44},
        "font": font,
        "paper_bgcolor": colour("paper"),
        "plot_bgcolor": colour("paper"),
        "showlegend": False,
        "hovermode": "closest",
    } | more


def strip_layout(length: float) -> dict[str, Any]:
    """The frame of a slim bar with no axes."""
    return layout(
        axis("", (0, length), visible=False, fixedrange=True),
        axis("", (-0.42, 0.42), visible=False, fixedrange=True),
        margin=dict.fromkeys("lrtb", 0),
        **STACKED_BARS,
    )


def marked_axis(words: str, limits: Any, yours: float) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A log axis a little wider than `limits`, and the line at the visitor's value. `words` end in its symbol."""
    ends = limits[0] / 1.3, limits[-1] * 1.3
    return axis(words, ends, log=True), upright(yours, ends, f"your {words.split()[-1]}")


def shade(left: float, right: float, fill: str, name: str = "") -> dict[str, Any]:
    """A strip of the chart's full height, behind its traces."""
    box = {"type": "rect", "x0": left, "x1": right, "yref": "paper", "y0": 0, "y1": 1}
    return box | {"fillcolor": fill, "line": {"width": 0}, "layer": "below", "name": name}


def loggable(values: Any) -> Array:
    """Values for a log axis: what it cannot show becomes a gap."""
    values = np.asarray(values, dtype=float)
    return np.where((values > 0) & (values < 1e300), values, np.nan)
