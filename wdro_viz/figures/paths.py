"""Fits against the radius: their weights, and their loss on held-out rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wdro_viz.core.linear.selection import CoefficientPath, CrossValidation
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.projection import short
from wdro_viz.figures.theme import axis, colour, layout, marked_axis, power_of_ten
from wdro_viz.text import chart_text, number

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_SYMBOLS = ("circle", "square-open", "x", "diamond-open", "triangle-up")


def against_radius(radii: Array, yaxis: dict[str, Any], radius: float) -> dict[str, Any]:
    xaxis, shapes = marked_axis("radius ϱ", radii, radius)
    return layout(xaxis, yaxis, shapes=shapes)


def path_chart(path: CoefficientPath, names: Sequence[str], radius: float) -> Chart:
    """The largest weights are named. A fit with no best size, or that did not converge, leaves a gap."""
    coefs = np.where((path.converged & ~path.separable)[:, None], path.coefs, np.nan)
    ranking = np.argsort(-np.abs(np.nan_to_num(coefs)).max(axis=0), kind="stable")
    named, others = np.sort(ranking[: len(_DASHES)]), ranking[len(_DASHES) :]
    traces = []
    if others.size:
        x = np.tile(np.append(path.radii, np.nan), others.size)
        y = np.pad(coefs[:, others], ((0, 1), (0, 0)), constant_values=np.nan).T.ravel()
        traces.append(marks.curve(x, y, "guide", f"{others.size} more", 0.7, "solid"))
    for column, dash, symbol in zip(named, _DASHES, _SYMBOLS, strict=False):
        trace = marks.curve(
            path.radii,
            coefs[:, column],
            "minimax",
            chart_text(short(names[column], 20)),
            2,
            dash,
            marked=True,
        )
        traces.append(trace | {"marker": trace["marker"] | {"symbol": symbol, "size": 6}})
    yaxis = axis("weight", zeroline=True, zerolinecolor=colour("guide", 0.5), rangemode="tozero")
    return Chart(
        "The weights of minimax ERM",
        f"Each of {len(names)} weights against the radius.",
        traces,
        against_radius(path.radii, yaxis, radius),
    )


def _decades(radii: Array) -> range:
    return range(math.ceil(math.log10(radii[0])), math.floor(math.log10(radii[-1])) + 1)


def validation_chart(found: CrossValidation, radius: float) -> Chart:
    """The first radius is 0, which gets a place of its own to the left of the log axis, and a level."""
    radii, means, errors = found.radii[1:], found.mean_losses[1:], found.standard_errors[1:]
    best = found.mean_losses[found.radii == found.radius]
    level = found.mean_losses[0]
    top = 1.25 * max((means + errors).max(), min(level, 3 * means.max())) or 1.0
    name = "ϱ = 0" if level < top else f"ϱ = 0: {number(level)}, off the scale"
    zero = radii[0] / 3
    frame = against_radius(np.append(zero, radii), axis("held-out loss", (0, top)), radius or zero)
    ticks = [(zero, "0"), *((10.0**e, power_of_ten(e)) for e in _decades(radii))]
    frame["xaxis"] |= {"tickvals": [place for place, _ in ticks], "ticktext": [text for _, text in ticks]}
    traces = [
        marks.band(radii, means - errors, means + errors, "minimax", "± standard error", showlegend=False),
        marks.curve(radii, means, "minimax", "mean ± s.e.", marked=True),
        marks.curve([zero, radii[-1]], [level, level], "plain", name),
        marks.dots(
            [found.radius or zero],
            best,
            "loss",
            f"best: ϱ = {number(found.radius)}",
            13,
            "star",
            cliponaxis=False,
            hovertemplate="%{fullData.name}<extra></extra>",
        ),
    ]
    traces[-2] = marks.exported_as(traces[-2], x=[0.0], y=[level]) | {
        "hoverinfo": "skip",
        "hovertemplate": "",
    }
    traces[-1] = marks.exported_as(traces[-1], x=[found.radius], y=best)
    return Chart(
        f"Cross-validation, {len(found.fold_losses)} folds"
        + ": some fits did not converge" * (not found.converged),
        f"The loss on held-out rows is least at a radius of {number(found.radius)}.",
        traces,
        frame,
    )
