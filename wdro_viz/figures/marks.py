"""Traces in the style of a concept. All are SVG, so they show without WebGL.

A trace with a `name` is labelled with it, unless `showlegend=False`, and saved in the chart's CSV.
"""

from typing import Any

import numpy as np

from wdro_viz.core.types import Array
from wdro_viz.figures.chart import Trace
from wdro_viz.figures.theme import CONCEPTS, TYPE_SIZE, colour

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
    width: float = 2.5,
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


def outlined(dots: Trace) -> Trace:
    """A rim of the page's colour, which keeps markers apart where they overlap."""
    return dots | {"marker": dots["marker"] | {"line": {"width": 1, "color": colour("paper")}}}


def labels(
    x: Any, y: Any, texts: list[str], concept: str, position: Any = "top center", **more: Any
) -> Trace:
    font = {"color": colour(concept), "size": TYPE_SIZE, "weight": 600}
    # An unseen marker holds the words clear of whatever they label.
    spacer = {"marker": {"size": 12, "opacity": 0, "color": colour(concept)}}
    return (
        _trace(x, y, "", "markers+text")
        | spacer
        | {"text": texts, "textposition": position, "textfont": font}
        | more
    )


def polygon(x: Any, y: Any, concept: str, name: str = "", opacity: float = 0.16, **more: Any) -> Trace:
    fill = {
        "fill": "toself",
        "fillcolor": colour(concept, opacity),
        "line": {"width": 0},
        "hoveron": "points",
    }
    return _trace(x, y, name, "lines") | fill | more


def band(
    x: Any, lower: Any, upper: Any, concept: str, name: str = "", opacity: float = 0.16, **more: Any
) -> Trace:
    return polygon(
        np.concatenate([x, x[::-1]]), np.concatenate([lower, upper[::-1]]), concept, name, opacity, **more
    )


def strip(names: list[str], lengths: Any, colours: list[str]) -> Trace:
    """One bar in pieces, each named inside if there is room. It goes with `theme.strip_layout`."""
    return {
        "type": "bar",
        "name": "share",
        "showlegend": False,
        "orientation": "h",
        "x": np.array(lengths, dtype=float),
        "y": np.zeros(len(names)),
        "marker": {"color": colours, "line": {"color": colour("paper"), "width": 2}},
        "text": names,
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "textfont": {"color": colour("loss"), "size": TYPE_SIZE},
    }


def segments(starts: Array, ends: Array) -> Array:
    """One coordinate of many separate line segments, for a single trace."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def arrows(start_x: Array, start_y: Array, end_x: Array, end_y: Array, name: str = "", **more: Any) -> Trace:
    """Arrows in one trace. Keep them to a hundred or so, and say in `name` if they are a subset."""
    made = curve(segments(start_x, end_x), segments(start_y, end_y), "adversary", name, width=1.6)
    heads = np.tile([0.0, 9.0, 0.0], len(start_x))
    return _with_heads(made, heads) | more


def _with_heads(trace: Trace, sizes: Array) -> Trace:
    marker = {"symbol": "arrow", "angleref": "previous", "size": sizes, "color": colour("adversary")}
    return trace | {"mode": "lines+markers", "marker": marker | {"opacity": 1, "line": {"width": 0}}}


def along_arcs(starts: Array, ends: Array, peaks: Array, shares: Any) -> Array:
    """Places at `shares` of the way along each arc. All three arrays have shape (2, arcs); the result (2, arcs, k)."""
    t = np.atleast_1d(shares)
    return (1 - t) ** 2 * starts[..., None] + 2 * t * (1 - t) * peaks[..., None] + t**2 * ends[..., None]


def arcs(starts: Array, ends: Array, peaks: Array, name: str) -> Trace:
    """Curved arrows, each pulled towards its peak. A dot may cover the end, so the head stands part way along."""
    shares = np.append(np.arange(6) / 5, np.nan)  # few, as plotly makes a marker for each
    x, y = along_arcs(starts, ends, peaks, shares).reshape(2, -1)
    made = curve(x, y, "adversary", name, showlegend=False) | NO_HOVER
    made["line"] = {"color": colour("adversary", 0.75), "width": 1.5, "shape": "spline"}
    return _with_heads(made, np.tile(10.0 * (shares == 0.6), starts.shape[1]))


def _with_meta(trace: Trace, **entries: Any) -> Trace:
    return trace | {"meta": trace.get("meta", {}) | entries}


def labelled(trace: Trace, words: str) -> Trace:
    """Write these words beside the trace, where there is room for more than its name."""
    return _with_meta(trace, label=words)


def given(trace: Trace) -> Trace:
    """Part of the question: it stays in view while a class predicts the rest."""
    return _with_meta(trace, given=True)


def ground_of(trace: Trace, group: str) -> Trace:
    """A click just above this curve adds a point to that `draggable` group."""
    return _with_meta(trace, ground=group)


def draggable(trace: Trace, group: str, axes: str = "x", editable: bool = False) -> Trace:
    """Let the user drag this trace's markers along `axes`, "x" or "xy".

    With `editable`, a click on empty space adds a point, and a double click or Delete removes one.
    The section's `on_gesture` hears of it under the name `group`.
    """
    return _with_meta(trace, drag=group, axes=axes, editable=editable)


def exported_as(trace: Trace, **columns: Any) -> Trace:
    """Give the CSV these columns, where the trace's x and y are only places on the page."""
    return _with_meta(trace, csv=columns)


def evenly(count: int, most: int) -> Array:
    """Indices of at most `most` of `count` things, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
