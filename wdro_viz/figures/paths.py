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


def places_of(radii: Array) -> Array:
    """Where radii go on a log axis. 0 gets a place of its own, to the left of the rest."""
    return np.where(radii > 0, radii, min(radii[radii > 0], default=1.0) / 3)


def radius_hover(radii: Array) -> dict[str, Any]:
    """For a curve at `places_of(radii)`, so that its hover gives 0 and not the place of 0."""
    return {
        "customdata": radii,
        "hovertemplate": "%{customdata:.4~g}, %{y:.4~g}<extra>%{fullData.name}</extra>",
    }


def against_radius(radii: Array, yaxis: dict[str, Any], radius: float | None) -> dict[str, Any]:
    """The frame for rising `radii`, with a line at the visitor's `radius`."""
    places = places_of(radii)
    yours = math.nan if radius is None else radius or places[0] * (radii[0] == 0)
    xaxis, shapes = marked_axis("radius ϱ", places, yours)
    return layout(xaxis | ticks_with_zero(radii), yaxis, shapes=shapes)


def ticks_with_zero(radii: Array) -> dict[str, Any]:
    """The ticks of a log axis for rising radii, if the first is 0."""
    if radii[0]:
        return {}
    positive = radii[radii > 0]
    decades = (
        range(math.ceil(math.log10(positive[0])), math.floor(math.log10(positive[-1])) + 1)
        if positive.size
        else ()
    )
    ticks = (
        {10.0**e: power_of_ten(e) for e in decades}
        if len(decades) > 1
        else {each: number(each) for each in positive}
    )
    return {"tickvals": [places_of(radii)[0], *ticks], "ticktext": ["0", *ticks.values()]}


def path_chart(path: CoefficientPath, names: Sequence[str], radius: float | None = None) -> Chart:
    """The largest weights are named. A fit with no best size, or that did not converge, leaves a gap."""
    radii, rows = np.unique(path.radii, return_index=True)
    coefs = np.where((path.converged & ~path.separable)[:, None], path.coefs, np.nan)[rows]
    ranking = np.argsort(-np.abs(np.nan_to_num(coefs)).max(axis=0), kind="stable")
    named, others = np.sort(ranking[: len(_DASHES)]), ranking[len(_DASHES) :]
    traces = []
    if others.size:
        x = np.tile(np.append(places_of(radii), np.nan), others.size)
        y = np.pad(coefs[:, others], ((0, 1), (0, 0)), constant_values=np.nan).T.ravel()
        traces.append(marks.curve(x, y, "guide", f"{others.size} more", 0.7, "solid"))
    for column, dash, symbol in zip(named, _DASHES, _SYMBOLS, strict=False):
        trace = marks.curve(
            places_of(radii),
            coefs[:, column],
            "minimax",
            chart_text(short(names[column], 20)),
            2,
            dash,
            marked=True,
        )
        trace |= {"marker": trace["marker"] | {"symbol": symbol, "size": 6}}
        traces.append(trace if radii[0] else trace | radius_hover(radii))
    yaxis = axis("weight", zeroline=True, zerolinecolor=colour("guide", 0.5), rangemode="tozero")
    return Chart(
        "How each weight of minimax ERM changes with the radius",
        f"Each of {len(names)} weights against the radius.",
        traces,
        against_radius(radii, yaxis, radius),
    )


def validation_chart(found: CrossValidation, radius: float | None = None) -> Chart:
    """The held-out loss against the radius. That of plain ERM, if it was tried, is a level across the chart."""
    radii, rows = np.unique(found.radii, return_index=True)
    places, means, errors = places_of(radii), found.mean_losses[rows], found.standard_errors[rows]
    robust, best, level = radii > 0, radii == found.radius, means[0]
    top = (
        1.25 * max((means + errors)[robust].max(initial=0), min(level, 3 * max(means[robust], default=level)))
        or 1.0
    )
    name = "ϱ = 0" if level < top else f"ϱ = 0: {number(level)}, off the scale"
    plain = marks.curve(places[[0, -1]], [level, level], "plain", name, 1.5, "dash") | marks.NO_HOVER
    star = marks.dots(
        places[best], means[best], "loss", f"best: ϱ = {number(found.radius)}", 13, "star", cliponaxis=False
    )
    limits = (means - errors)[robust], (means + errors)[robust]
    traces = [
        marks.band(radii[robust], *limits, "minimax", "± standard error", showlegend=False),
        marks.curve(radii[robust], means[robust], "minimax", "mean ± standard error", marked=True),
        *[marks.exported_as(plain, x=[0.0], y=[level])] * (not robust.all()),
        marks.exported_as(
            star | {"hovertemplate": "%{fullData.name}<extra></extra>"}, x=[found.radius], y=means[best]
        ),
    ]
    frame = against_radius(radii, axis("held-out loss", (0, top)), radius)
    return Chart(
        f"Cross-validation, {len(found.fold_losses)} folds"
        + ": some fits did not converge" * (not found.converged),
        f"The loss on held-out rows is least at a radius of {number(found.radius)}.",
        traces,
        frame,
    )
