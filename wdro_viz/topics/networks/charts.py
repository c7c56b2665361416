"""A model over the data, with the background that the visitor chose."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from markupsafe import Markup

from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.plane.shading import psi_at_alternate_nodes
from wdro_viz.core.results import WorstCase
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.field import Field, canvas_of
from wdro_viz.figures.plane import PlaneCanvas
from wdro_viz.scenario import Scenario
from wdro_viz.text import number, percent, rich
from wdro_viz.topics.networks import data as rows
from wdro_viz.topics.networks import models

TITLES = {"plain": "Plain training (ERM)", "minimax": "Robust training (minimax ERM)"}

_FEW = 10
_DARKEST = 4.0  # one scale for every model and step, so that shades can be compared


def canvas(s: Scenario) -> PlaneCanvas:
    data = rows.data_of(s)
    if s.learns_from_table:
        drawing = canvas_of(data, rows.box_of(s))
        across, up = (f"{title}, standardised" for title in drawing.projection.titles)
        return replace(drawing, projection=replace(drawing.projection, titles=(across, up)))
    return canvas_of(replace(data, class_names=("square", "round")), rows.box_of(s))


def about_moves(s: Scenario) -> Markup:
    mean = {1: "on average", 2: "in root mean square", math.inf: "at most"}.get(
        s.order, "in the mean of order {order}"
    )
    return rich(
        f"Arrows: each model's worst case, with moves of {{radius}} {mean}." * bool(s.radius),
        radius=s.radius,
        order=s.order,
    )


def about_error(s: Scenario, model: Any) -> str:
    """The sign of a score that is all but 0 is noise, and a few placed points have nothing to do with the test rows."""
    data = rows.data_of(s)
    if models.is_undecided(s, model):
        return "all but undecided"
    if rows.is_edited(s) and data.y.size < _FEW:
        return ""
    return f"{'test' if data.held_out else 'sample'} error {percent(models.error_on_test_rows(s, model))}"


def _label(s: Scenario) -> int:
    return -1 if s.background.endswith("square") else 1


def ground(s: Scenario, found: WorstCase, concept: str) -> list[Trace]:
    """The background, and the model's boundary."""
    field = Field(found.hypothesis, found.support)
    if s.background == "prediction":
        return [field.regions(), field.boundary(concept)]
    if s.background.startswith("loss"):
        values, name, hue = (
            CATALOGUE[s.margin_loss].function(_label(s) * field.values[::2, ::2]),
            "loss f",
            "loss",
        )
    else:
        values, name, hue = psi_at_alternate_nodes(found, _label(s), *field.axes), "dual ψ", "psi"
    return [field.relief(values, name, hue, (0, _DARKEST)), field.boundary(concept)]


def about_ground(s: Scenario) -> Markup:
    kind = "round" if _label(s) > 0 else "square"
    if s.background == "prediction":
        return rich("Fainter colour is less sure.")
    if s.background.startswith("loss"):
        return rich("Shading is the loss <i>f</i> that a {kind} point would have there.", kind=kind)
    template = "Shading is <c-psi><i>ψ</i></c> for a {kind} point: the most loss that it can reach from there"
    if s.order == math.inf:
        return rich(template + " within ϱ.", kind=kind)
    return rich(
        template + ", less the cost at the price <i>λ</i>*, plus <i>λ</i>*ϱ<sup><i>p</i></sup>.", kind=kind
    )


def _ruler(s: Scenario) -> list[Trace]:
    """A bar of length ϱ in a corner."""
    (left, right), (bottom, _) = rows.box_of(s)
    if not 0 < s.radius < (right - left) / 2:
        return []
    x, y = left + 0.2 + s.radius * np.repeat([0, 1], 3), bottom + 0.3 + 0.07 * np.array([1, -1, 0, 0, 1, -1])
    bar = marks.curve(x, y, "loss", f"ϱ = {number(s.radius)}", 1.5)
    return [marks.given(bar | marks.NO_HOVER)]


def plane_chart(s: Scenario, title: str, description: str, traces: Sequence[Trace], gloss: str = "") -> Chart:
    """`traces` under the points. A shape has no names worth the room, so a ruler stands in for its axes."""
    drawing, data = canvas(s), rows.data_of(s)
    points = drawing.points(data.X, data.y, rows.is_editable(s))
    if not s.learns_from_table:
        points = [*_ruler(s), *(trace | {"showlegend": False} for trace in points)]
    chart = drawing.chart(title, description, [*traces, *points], gloss + drawing.caveats)
    chart.layout["margin"]["r"] = 4 if s.background == "prediction" else 48
    if not s.learns_from_table:
        chart.layout["margin"] |= {"l": 4, "b": 6, "t": 4}
    for name in ("xaxis", "yaxis"):
        chart.layout[name] |= {"visible": s.learns_from_table, "ticks": ""}
    return chart
