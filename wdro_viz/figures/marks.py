"""Traces in the style of a concept. All are SVG, so they show without WebGL.

A trace with a `name` is listed in the legend, unless `showlegend=False`, and saved in the chart's CSV.
"""

from typing import Any

import numpy as np

from wdro_viz.core.types import Array
from wdro_viz.figures.chart import Trace
from wdro_viz.figures.theme import CONCEPTS, colour

NO_HOVER = {
    "hoverinfo": "skip",
    "hovertemplate": "",
}  # for a trace whose places on the page are not its numbers


def _trace(x: Any, y: Any, name: str, mode: str) -> Trace:
    made = {"type": "scatter", "x": np.asarray(x, float), "y": np.asarray(y, float), "mode": mode}
    if not name:
        return made | {"showlegend": False, "hoverinfo": "skip"}
    return made | {"name": name, "hovertemplate": "%{x:.4~g}, %{y:.4~g}<extra>%{fullData.name}</extra>"}


def curve(
    x: Any,
    y: Any,
    concept: str,
    name: str = "",
    width: float = 2,
    dash: str = "",
    marked: bool = False,
    **more: Any,
) -> Trace:
    """A line, broken at NaN; with `marked`, the concept's marker sits on each point."""
    style = CONCEPTS[concept]
    made = _trace(x, y, name, "lines+markers" if marked else "lines")
    made["line"] = {"color": colour(concept), "width": width, "dash": dash or style.dash}
    if marked:
        made["marker"] = {"color": colour(concept), "symbol": style.symbol, "size": 7}
    return made | more


def dots(
    x: Any,
    y: Any,
    concept: str,
    name: str = "",
    size: Any = 9,
    symbol: Any = None,
    opacity: float = 1,
    **more: Any,
) -> Trace:
    marker = {
        "color": colour(concept, opacity),
        "size": size,
        "symbol": CONCEPTS[concept].symbol if symbol is None else symbol,
        "opacity": 1,
        "line": {"width": 1, "color": colour(concept)},
    }
    return _trace(x, y, name, "markers") | {"marker": marker} | more


def labels(
    x: Any, y: Any, texts: list[str], concept: str, position: Any = "top center", **more: Any
) -> Trace:
    font = {"color": colour(concept), "size": 12}
    # An unseen marker holds the words clear of whatever they label.
    spacer = {"marker": {"size": 12, "opacity": 0}}
    return (
        _trace(x, y, "", "markers+text")
        | spacer
        | {"text": texts, "textposition": position, "textfont": font}
        | more
    )


def band(
    x: Any, lower: Any, upper: Any, concept: str, name: str = "", opacity: float = 0.16, **more: Any
) -> Trace:
    outline = _trace(np.concatenate([x, x[::-1]]), np.concatenate([lower, upper[::-1]]), name, "lines")
    fill = {
        "fill": "toself",
        "fillcolor": colour(concept, opacity),
        "line": {"width": 0},
        "hoveron": "points",
    }
    return outline | fill | more


def segments(starts: Array, ends: Array) -> Array:
    """One coordinate of many separate line segments, for a single trace."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def arrows(
    start_x: Array,
    start_y: Array,
    end_x: Array,
    end_y: Array,
    concept: str = "adversary",
    name: str = "",
    **more: Any,
) -> Trace:
    """Arrows in one trace. Keep them to a hundred or so, and say in `name` if they are a subset."""
    made = curve(segments(start_x, end_x), segments(start_y, end_y), concept, name, width=1.3, dash="solid")
    heads = np.tile([0.0, 8.0, 0.0], len(start_x))
    marker = {"symbol": "arrow", "angleref": "previous", "size": heads, "color": colour(concept)}
    return made | {"mode": "lines+markers", "marker": marker | {"opacity": 1, "line": {"width": 0}}} | more


def draggable(trace: Trace, group: str, axes: str = "x", editable: bool = False) -> Trace:
    """Let the user drag this trace's markers along `axes`, "x" or "xy".

    With `editable`, a click on empty space adds a point, and a double click or Delete removes one.
    The section's `on_gesture` hears of it under the name `group`.
    """
    return trace | {"meta": trace.get("meta", {}) | {"drag": group, "axes": axes, "editable": editable}}


def exported_as(trace: Trace, **columns: Any) -> Trace:
    """Give the CSV these columns, where the trace's x and y are only places on the page."""
    return trace | {"meta": trace.get("meta", {}) | {"csv": columns}}


def evenly(count: int, most: int) -> Array:
    """Indices of at most `most` of `count` things, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
