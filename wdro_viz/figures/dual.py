"""The dual as a function of λ, and the envelope at one λ."""

import math

import numpy as np

from wdro_viz.core.line.duality import DualCurve
from wdro_viz.core.results import WorstCase
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import axis, layout
from wdro_viz.text import number


def on_axis(curve: DualCurve, multiplier: float) -> tuple[float, str | None]:
    """Where to mark λ. One beyond the axis sits at its end, with a marker that points outward."""
    least, most = curve.multipliers[[0, -1]]
    if least <= multiplier <= most:
        return multiplier, None
    return (least, "triangle-left") if multiplier < least else (most, "triangle-right")


def price_axis(curve: DualCurve) -> dict[str, object]:
    return axis("price λ (log scale)", curve.multipliers[[0, -1]], log=True)


def dual_chart(solution: WorstCase, curve: DualCurve, chosen: tuple[float, float] | None = None) -> Chart:
    """E ψ against λ, with its minimum on the attack's value.

    Args:
        solution, curve: A result of `worst_case`, and its `dual_curve` at rising positive prices.
        chosen: Another pair (λ, E ψ) to mark.

    Returns:
        A `Chart`.

    Example:
        >>> import numpy as np
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.dual_chart(found, wv.dual_curve(found, np.geomspace(0.1, 100, 50)))
    """
    assert solution.multiplier is not None
    scored, ends = solution.scored, curve.multipliers[[0, -1]]
    top = scored.lowest + 1.25 * scored.scale
    best, symbol = on_axis(curve, solution.multiplier)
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
        marks.exported_as(minimum | marks.NO_HOVER, risk=[solution.risk]),
        marks.labels([best], [solution.risk], [best_price], "psi", f"bottom {side}"),
    ]
    if chosen is not None:
        place, symbol = on_axis(curve, chosen[0])
        symbol = "triangle-up" if chosen[1] > top else symbol or "circle"
        marker = marks.dots([place], [min(chosen[1], top)], "loss", "your λ", 15, symbol, 0, cliponaxis=False)
        traces.append(marks.exported_as(marker | marks.NO_HOVER, ceiling=[min(chosen[1], 1e300)]))
    description = (
        f"The mean of ψ is never below the best attack's value, {number(solution.risk)}, "
        f"and is lowest at {best_price}."
    )
    yaxis = axis("risk", (scored.lowest - 0.2 * scored.scale, top))
    return Chart("Every λ gives a ceiling", description, traces, layout(price_axis(curve), yaxis))
