"""What the points do at one price."""

import math
from dataclasses import replace

import numpy as np

from wdro_viz.core.line.duality import DualCurve
from wdro_viz.core.metric import power
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.dual import on_axis, price_axis
from wdro_viz.figures.line import LineCanvas, Moves, Story, headroom_for, lift_of
from wdro_viz.figures.theme import axis, layout
from wdro_viz.text import number


def spending_chart(solution: WorstCase, curve: DualCurve, multiplier: float, spent: float) -> Chart:
    """What the best responses cost at each λ, as a distance, against the radius."""
    distances, yours = curve.spent ** (1 / curve.order), spent ** (1 / curve.order)
    place, symbol = on_axis(curve, multiplier)
    traces = [
        marks.curve(curve.multipliers, distances, "adversary", "the best moves", width=3),
        marks.given(marks.curve(curve.multipliers[[0, -1]], [solution.radius] * 2, "bound", "radius ϱ", 2)),
        marks.dots([place], [yours], "loss", "your λ", 17, symbol or "circle", 0, cliponaxis=False),
    ]
    losses = solution.scored.traces.values()
    if not any(loss.cells.is_curved for loss in losses) and (
        curve.order == 1 or all(loss.has_jump for loss in losses)
    ):
        traces[0]["line"]["shape"] = "hvh"  # each point either moves all the way or stays
    top = max(distances.max(), solution.radius, yours) or 1.0
    description = (
        f"The higher the price, the less the points move. At λ = {number(multiplier)} they move "
        f"{number(yours)}, against a radius of {number(solution.radius)}."
    )
    yaxis = axis("distance", (-0.06 * top, 1.1 * top), nticks=4)
    return Chart(
        "A higher price never means more moving", description, traces, layout(price_axis(curve), yaxis)
    )


def response_chart(solution: WorstCase, multiplier: float | None, moves: Moves, story: Story) -> Chart:
    """ψ at any λ, over the move that each point makes at that price."""
    canvas, traces = LineCanvas(solution, story, headroom_for(solution, multiplier)), []
    for label in canvas.classes:
        traces += canvas.on(
            label, canvas.psi(label, multiplier), canvas.loss(label), *canvas.transport(label, moves)
        )
    title = (
        "Each point takes the highest loss within ϱ"
        if multiplier is None
        else "At this price, each point makes its best move"
    )
    return canvas.chart(title, "ψ lies on or above the loss, on which the sample rests.", traces)


def contact_chart(
    solution: WorstCase, multiplier: float | None, moves: Moves, point: int, target: float, story: Story
) -> Chart:
    """f, φ and ψ at any λ, with the cost curve of one point lowered until it touches f at `target`."""
    canvas, points = LineCanvas(solution, story, headroom_for(solution, multiplier)), solution.scored.points
    source, own = points.positions[point], int(points.labels[point])
    height = float(solution.hypothesis(target, own))
    z: Array = np.unique(
        np.concatenate([np.linspace(*solution.problem.ball.interval, 201), [source, target]])
    )
    if multiplier is None:
        name, apex = "window", height
        z = np.clip([source - solution.radius, source + solution.radius], *solution.support)
        cone = np.full(2, height)
    elif multiplier == math.inf:
        name, apex = "cone", height
        z, cone = np.full(2, source), height + np.array([0, 3 * solution.scored.scale])
    else:
        name = {1: "cone", 2: "parabola"}.get(solution.order, "cost curve")  # type: ignore[call-overload]
        apex = height - multiplier * power(abs(target - source), solution.order)
        with np.errstate(over="ignore"):
            z, cone = canvas.thinned(
                z, np.minimum(apex + multiplier * np.abs(z - source) ** solution.order, 1e200)
            )
    # Broad and pale, so that the envelope shows through where the two coincide.
    cost = marks.curve(z, cone, "highlight", name, width=7, opacity=0.35)
    contact = marks.dots(
        [source, target], [apex, height], "highlight", "contact", 8, showlegend=False, cliponaxis=False
    )
    chart, lift = response_chart(solution, multiplier, moves, story), lift_of(solution, multiplier)
    envelopes = [
        marks.curve(
            psi["x"],
            psi["y"] - lift,
            "psi",
            "envelope φ",
            1.8,
            "dash",
            xaxis=psi["xaxis"],
            showlegend=psi["showlegend"],
        )
        for psi in chart.data
        if lift and psi.get("name") == "ψ"
    ]
    traces = [
        *canvas.on(own, marks.labelled(cost, f"one point's {name}")),
        *envelopes,
        *chart.data,
        *canvas.on(own, contact),
    ]
    description = f"The {name} of the point at {number(source)} touches the loss at {number(target)}."
    if multiplier and solution.multiplier is not None and multiplier < math.inf:
        description += f" Its lowest point, {number(apex)}, is the envelope there."
    gloss = f"The {name} is one point's cost of moving; it touches the loss at the best move."
    return replace(chart, description=description, data=traces, gloss=gloss * (multiplier is not None))
