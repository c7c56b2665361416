"""What the points do at one price."""

import math

import numpy as np

from wdro_viz.core.line.duality import DualCurve
from wdro_viz.core.line.wasserstein import power
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.dual import on_axis, price_axis
from wdro_viz.figures.line import LineCanvas, Parcels, headroom_for
from wdro_viz.figures.theme import axis, layout
from wdro_viz.text import number


def spending_chart(solution: WorstCase, curve: DualCurve, multiplier: float, spent: float) -> Chart:
    """What the best responses cost at each λ, as a distance, against the radius."""
    distances, yours = curve.spent ** (1 / curve.order), spent ** (1 / curve.order)
    place, symbol = on_axis(curve, multiplier)
    traces = [
        marks.curve(curve.multipliers, distances, "adversary", "wanted", width=2.5),
        marks.curve(curve.multipliers[[0, -1]], [solution.radius] * 2, "bound", "allowed: ϱ"),
        marks.dots([place], [yours], "loss", "your λ", 15, symbol or "circle", 0, cliponaxis=False),
    ]
    top = max(distances.max(), solution.radius, yours) or 1.0
    description = (
        f"The higher the price, the less the points move. At λ = {number(multiplier)} they move "
        f"{number(yours)}, against a radius of {number(solution.radius)}."
    )
    yaxis = axis("distance moved" if curve.order == 1 else "p-mean distance moved", (-0.06 * top, 1.1 * top))
    return Chart("A higher price means less moving", description, traces, layout(price_axis(curve), yaxis))


def contact_chart(
    solution: WorstCase, multiplier: float | None, parcels: Parcels, point: int, target: float
) -> Chart:
    """f, φ and ψ at any λ, with the cost curve of one point lowered until it touches f at `target`."""
    canvas, points = LineCanvas(solution, headroom_for(solution), lanes=0.75), solution.scored.points
    source, own = points.positions[point], int(points.labels[point])
    height = float(solution.hypothesis(target, own))
    z: Array = np.unique(np.concatenate([np.linspace(*solution.support, 201), [source, target]]))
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
    traces = []
    for label in canvas.classes:
        traces += canvas.on(
            label, *canvas.envelope(label, multiplier), canvas.loss(label), *canvas.transport(label, parcels)
        )
    traces += canvas.on(
        own,
        marks.curve(z, cone, "bound", f"chosen point's {name}", width=2.5, dash="solid"),
        marks.curve([source, source], [canvas.lane(0.24), apex], "bound", width=1.2),
        marks.dots([target], [height], "bound", "contact", 12),
    )
    description = f"The {name} of the point at {number(source)} touches the loss at {number(target)}."
    if multiplier and solution.multiplier is not None and multiplier < math.inf:
        description += f" Its lowest point, {number(apex)}, is the envelope there."
    return canvas.chart(
        "Each point's best move at this price" if multiplier is not None else "Each point's best move",
        description,
        traces,
        after="best move",
    )
