"""A model over the data, with the background that the visitor chose."""

from collections.abc import Sequence

from markupsafe import Markup

from wdro_viz.core.losses import CATALOGUE
from wdro_viz.core.plane.shading import psi_at_alternate_nodes
from wdro_viz.core.results import WorstCase
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.field import Field, canvas_of
from wdro_viz.figures.plane import PlaneCanvas
from wdro_viz.scenario import Scenario
from wdro_viz.text import rich
from wdro_viz.topics.networks import data as rows

TITLES = {"plain": "Plain training (ERM)", "minimax": "Robust training (minimax ERM)"}

_DARKEST = 4.0  # one scale for every model and step, so that shades can be compared


def canvas(s: Scenario) -> PlaneCanvas:
    return canvas_of(rows.data_of(s), rows.box_of(s))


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
        return rich("Paler colour is a less sure prediction.")
    if s.background.startswith("loss"):
        return rich("Shading is the loss <i>f</i> that a {kind} point would have there.", kind=kind)
    template = "Shading is <c-psi><i>ψ</i></c> for a {kind} point: the most loss that it can reach from there"
    if s.order == float("inf"):
        return rich(template + " within ϱ.", kind=kind)
    return rich(
        template + ", less the cost at the price <i>λ</i>*, plus <i>λ</i>*ϱ<sup><i>p</i></sup>.", kind=kind
    )


def _ruler(s: Scenario) -> list[Trace]:
    """A bar of length ϱ in a corner."""
    (left, right), (bottom, _) = rows.box_of(s)
    if not 0 < s.radius < (right - left) / 2:
        return []
    bar = marks.curve([left + 0.2, left + 0.2 + s.radius], [bottom + 0.3] * 2, "loss", "ϱ", 3)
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
