"""The dual as a function of λ."""

import math

import numpy as np

from wdro_viz.core.arguments import checks_results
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
    """Linear if the prices start at 0, so that the convex dual looks convex."""
    is_log = bool(curve.multipliers[0] > 0)
    return axis("price of moving, λ" + " (log scale)" * is_log, curve.multipliers[[0, -1]], log=is_log)


@checks_results
def dual_chart(solution: WorstCase, curve: DualCurve, chosen: tuple[float, float] | None = None) -> Chart:
    """E ψ against λ, with its minimum on the attack's value.

    Args:
        solution, curve: A result of `worst_case`, and its `dual_curve` at rising prices. The axis is
            linear if they start at 0, and otherwise logarithmic.
        chosen: Another pair (λ, E ψ) to mark.

    Returns:
        A `Chart`.

    Example:
        >>> import numpy as np
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.dual_chart(found, wv.dual_curve(found, np.linspace(0, 10, 50)))
    """
    if solution.multiplier is None:
        raise ValueError("There is no price λ at p = ∞. The dual chart needs a finite order.")
    scale, ends = solution.scored.scale, curve.multipliers[[0, -1]]
    best, symbol = on_axis(curve, solution.multiplier)
    x, y = curve.multipliers, curve.ceilings(solution.radius)
    # A steep start may leave the chart, so that the minimum shows.
    rise = min(y.max() - solution.risk, 6 * (y[-1] - solution.risk) if symbol is None else scale)
    span = float(np.clip(rise, scale / 100, scale))
    top = solution.risk + 1.1 * span
    if symbol is None:
        at = x.searchsorted(best)
        x, y = np.insert(x, at, best), np.insert(y, at, solution.risk)
    best_price = "λ → ∞" if solution.multiplier == math.inf else f"λ* = {number(solution.multiplier)}"
    minimum = marks.dots([best], [solution.risk], "psi", "minimum", 11, symbol, cliponaxis=False)
    attack = marks.curve(ends, [solution.risk] * 2, "adversary", "best attack", width=2, dash="dash")
    traces = [
        marks.labelled(attack, f"best attack: risk {number(solution.risk)}"),
        marks.curve(x, y, "psi", "mean of ψ", width=3),
        marks.labelled(marks.exported_as(minimum | marks.NO_HOVER, risk=[solution.risk]), best_price),
    ]
    if chosen is not None:
        place, symbol = on_axis(curve, chosen[0])
        symbol = "triangle-up" if chosen[1] > top else symbol or "circle"
        marker = marks.dots([place], [min(chosen[1], top)], "loss", "your λ", 17, symbol, 0, cliponaxis=False)
        marker |= marks.NO_HOVER | {"showlegend": chosen[0] != solution.multiplier}
        traces.append(marks.given(marks.exported_as(marker, ceiling=[min(chosen[1], 1e300)])))
    description = (
        f"The mean of ψ is never below the best attack's value, {number(solution.risk)}, "
        f"and is lowest at {best_price}."
    )
    yaxis = axis("risk", (solution.risk - 0.3 * span, top), nticks=4)
    title = "Every price gives an upper bound" + "; the best one is exact" * bool(solution.radius)
    return Chart(title, description, traces, layout(price_axis(curve), yaxis))
