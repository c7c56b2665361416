"""The dual as a function of λ, and the envelope at one λ."""

import math

import numpy as np

from wdro_viz.core.duality import DualCurve
from wdro_viz.core.solution import WorstCase
from wdro_viz.core.types import Array
from wdro_viz.core.wasserstein import power
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.line import LineCanvas, Parcels, headroom_for
from wdro_viz.figures.theme import axis, layout
from wdro_viz.text import number


def _on_axis(curve: DualCurve, multiplier: float) -> tuple[float, str | None]:
    """Where to mark λ. One beyond the axis sits at its end, with a marker that points outward."""
    least, most = curve.multipliers[[0, -1]]
    if least <= multiplier <= most:
        return multiplier, None
    return (least, "triangle-left") if multiplier < least else (most, "triangle-right")


def _price_axis(curve: DualCurve) -> dict[str, object]:
    return axis("price λ (log scale)", curve.multipliers[[0, -1]], log=True)


def dual_chart(solution: WorstCase, curve: DualCurve, chosen: tuple[float, float] | None = None) -> Chart:
    """E ψ against λ, with its minimum on the attack's value. `chosen` is another (λ, E ψ) to mark."""
    assert solution.multiplier is not None
    scored, ends = solution.scored, curve.multipliers[[0, -1]]
    top = scored.lowest + 1.25 * scored.scale
    best, symbol = _on_axis(curve, solution.multiplier)
    x, y = curve.multipliers, curve.ceilings(solution.radius)
    if symbol is None:
        at = x.searchsorted(best)
        x, y = np.insert(x, at, best), np.insert(y, at, solution.risk)
    best_price = "λ → ∞" if solution.multiplier == math.inf else f"λ* = {number(solution.multiplier)}"
    side = "right" if best < math.sqrt(ends[0]) * math.sqrt(ends[1]) else "left"
    minimum = marks.dots(
        [best], [solution.risk], "psi", "minimum", 11, symbol, cliponaxis=False, showlegend=False
    )
    traces = [
        marks.curve(x, y, "psi", "ceiling E ψ", width=2.5),
        marks.curve(ends, [solution.risk] * 2, "adversary", "best attack", width=1.5, dash="dash"),
        marks.exported_as(minimum | {"hoverinfo": "skip", "hovertemplate": ""}, risk=[solution.risk]),
        marks.labels([best], [solution.risk], [best_price], "psi", f"bottom {side}"),
    ]
    if chosen is not None:
        place, symbol = _on_axis(curve, chosen[0])
        symbol = "triangle-up" if chosen[1] > top else symbol or "circle"
        marker = marks.dots([place], [min(chosen[1], top)], "loss", "your λ", 15, symbol, 0, cliponaxis=False)
        traces.append(
            marks.exported_as(
                marker | {"hoverinfo": "skip", "hovertemplate": ""}, ceiling=[min(chosen[1], 1e300)]
            )
        )
    description = (
        f"The mean of ψ is never below the best attack's value, {number(solution.risk)}, "
        f"and is lowest at {best_price}."
    )
    yaxis = axis("risk", (scored.lowest - 0.2 * scored.scale, top))
    return Chart("Every λ gives a ceiling", description, traces, layout(_price_axis(curve), yaxis))


def spending_chart(solution: WorstCase, curve: DualCurve, multiplier: float, spent: float) -> Chart:
    """What the best responses cost at each λ, as a distance, against the radius."""
    distances, yours = curve.spent ** (1 / curve.order), spent ** (1 / curve.order)
    place, symbol = _on_axis(curve, multiplier)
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
    return Chart("A higher price means less moving", description, traces, layout(_price_axis(curve), yaxis))


def contact_chart(
    solution: WorstCase, multiplier: float | None, parcels: Parcels, point: int, target: float
) -> Chart:
    """f, φ and ψ at any λ, with the cost curve of one point lowered until it touches f at `target`."""
    canvas, points = LineCanvas(solution, headroom_for(solution), lanes=0.75), solution.scored.points
    source, own = points.positions[point], int(points.labels[point])
    height = float(solution.loss(target, own))
    z: Array = np.unique(np.concatenate([np.linspace(*solution.support, 201), [source, target]]))
    if multiplier is None:
        name, apex = "window", height
        z, cone = (
            np.clip([source - solution.radius, source + solution.radius], *solution.support),
            np.full(2, height),
        )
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
