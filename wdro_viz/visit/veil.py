"""A panel as a class sees it while it predicts. What is hidden is left out, so it never reaches a browser."""

import math
from typing import Any

import numpy as np
from markupsafe import Markup

from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.views.page import Words

_UNDRAWN = ("customdata", "hovertemplate", "hovertext")


def _rough_extent(traces: list[Trace], along: str, axis: dict[str, Any]) -> list[float]:
    """What keeps an axis without limits about where the answer will have it. One with limits needs nothing."""
    values = np.concatenate([np.ravel(trace[along]).astype(float) for trace in traces])
    values = values[np.isfinite(values) & (values > (0 if axis["type"] == "log" else -math.inf))]
    if "range" in axis or not values.size:
        return [1.0, 1.0]
    low, high = float(values.min()), float(values.max())
    unit = 10.0 ** math.floor(math.log10(high - low or abs(high) or 1))
    return (
        [low, high]
        if axis["type"] == "log"
        else [math.floor(low / unit) * unit, math.ceil(high / unit) * unit]
    )


def _stand_in(hidden: list[Trace], name: str, layout: dict[str, Any]) -> Trace:
    """plotly draws only the axes that have a trace."""
    on_axis = [trace for trace in hidden if trace.get("xaxis", "x") == name]
    x = _rough_extent(on_axis, "x", layout[name.replace("x", "xaxis")])
    y = _rough_extent(on_axis, "y", layout["yaxis"])
    return {
        "type": "scatter",
        "mode": "markers",
        "opacity": 0,
        "showlegend": False,
        "xaxis": name,
        "x": x,
        "y": y,
    }


def _as_drawn(trace: Trace) -> Trace:
    meta = {name: entry for name, entry in trace["meta"].items() if name != "csv"}
    return {name: entry for name, entry in trace.items() if name not in _UNDRAWN} | {"meta": meta}


def veiled(panel: Chart | Words) -> Chart | Words:
    """Of a chart, the axes and what `marks.given` names. Of words, only the space."""
    if isinstance(panel, Words):
        return Words(Markup("&nbsp;"), panel.style)
    given = [_as_drawn(trace) for trace in panel.data if trace.get("meta", {}).get("given")]
    hidden = [trace for trace in panel.data if not trace.get("meta", {}).get("given")]
    axes = sorted({trace.get("xaxis", "x") for trace in hidden})
    traces = given + [_stand_in(hidden, name, panel.layout) for name in axes]
    return Chart("What do you predict?", "The answer is hidden.", traces, panel.layout | {"shapes": []})
