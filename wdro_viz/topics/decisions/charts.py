"""The decision itself, against the radius."""

import math
from collections.abc import Sequence

import numpy as np

from wdro_viz.core.decisions.newsvendor import Newsvendor
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.decisions import along_radii
from wdro_viz.figures.paths import against_radius, places_of
from wdro_viz.figures.projection import short
from wdro_viz.figures.theme import axis, colour, shade
from wdro_viz.text import chart_text, number, percent

_MOST_BANDS = 12


def shares_chart(radii: Array, weights: Array, names: Sequence[str], radius: float, gloss: str) -> Chart:
    """Weights of shape (radii, assets), stacked. Of many assets, those that never weigh much share one band."""
    is_even = np.ptp(weights[-1]) < 1e-9
    description = (
        f"The largest weight goes from {percent(np.nan_to_num(weights[0]).max())} to "
        f"{percent(np.nan_to_num(weights[-1]).max())}."
    )
    labels = [chart_text(short(name, 10)) for name in names]
    if len(names) > _MOST_BANDS:
        ranks = np.argsort(-np.nan_to_num(weights).max(axis=0), kind="stable")
        named, rest = np.sort(ranks[: _MOST_BANDS - 1]), ranks[_MOST_BANDS - 1 :]
        weights = np.column_stack([weights[:, rest].sum(axis=1), weights[:, named]])
        labels = [f"{rest.size} others", *(labels[at] for at in named)]
    x, tops, traces = places_of(radii), np.pad(np.nan_to_num(weights).cumsum(axis=1), ((0, 0), (1, 0))), []
    for at, label in enumerate(labels):
        depth = 0.12 + 0.6 * at / max(len(labels) - 1, 1)
        # An unsolved radius has no height, and so leaves a notch.
        band = marks.band(
            x, tops[:, at], tops[:, at + 1], "minimax", label, depth, showlegend=False, uid="band"
        )
        band["line"] = {"width": 1, "color": colour("paper")}
        traces.append(marks.exported_as(band | marks.NO_HOVER, radius=radii, weight=weights[:, at]))
    # Each name stands where its band is widest, if there is room for it there.
    widest = np.where(np.nan_to_num(weights[-1]) > 0.06, len(x) - 1, np.nan_to_num(weights).argmax(axis=0))
    (roomy,) = np.nonzero(weights[widest, range(len(labels))] > 0.06)
    middles = (tops[widest[roomy], roomy] + tops[widest[roomy], roomy + 1]) / 2
    traces.append(
        marks.labels(
            x[widest[roomy]], middles, [labels[at] for at in roomy], "loss", "middle right", cliponaxis=False
        )
    )
    frame = against_radius(radii, axis("share of the portfolio", (0, 1), tickformat=".0%"), radius)
    frame["margin"]["r"] = 70
    frame["shapes"] = [
        shape | {"layer": "above", "name": "", "line": {"color": colour("loss"), "width": 2}}
        for shape in frame["shapes"]
    ]
    title = "A large radius spreads the weights to equal shares" if is_even else "The weights at each radius"
    return Chart(title, description, traces, frame, gloss)


def order_chart(radii: Array, quantities: Array, demands: Array, problem: Newsvendor, radius: float) -> Chart:
    """The order, beside the sample's demands."""
    drawn, x = np.sort(demands)[marks.evenly(demands.size, 60)], places_of(radii)
    name = "the sample's demands" if drawn.size == demands.size else f"{drawn.size} of the demands"
    spread = x[0] / (2.2 * 1.8 ** (np.arange(drawn.size) * 0.618 % 1))  # in a strip of their own, left of 0
    dots = marks.dots(spread, drawn, "data", name, 7, opacity=0.6) | marks.NO_HOVER
    traces = [
        marks.given(marks.exported_as(dots, demand=drawn)),
        along_radii(radii, quantities, "minimax", "order", marked=True),
    ]
    still = radii[: int(np.append(quantities != quantities[0], True).argmax())][-1]
    is_still = problem.order == 1 and still >= radii[min(3, radii.size - 1)]  # at other orders it only creeps
    title = f"The order holds still up to ϱ = {number(still)}" if is_still else "The order at each radius"
    frame = against_radius(radii, axis("quantity", problem.support), radius)
    frame["xaxis"]["range"][0] = math.log10(x[0] / 5)
    frame["shapes"].append(shade(x[0] / 5, x[0] / 1.8, colour("data", 0.07)))
    description = f"It goes from {number(quantities[0])} to {number(quantities[-1])}."
    return Chart(
        title, description, traces, frame, f"It is the best of {problem.quantities.size} quantities."
    )
