"""How the budget is spent, and how the risk grows with it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from wdro_viz.core.line.duality import marginal_risk
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import axis, colour, layout
from wdro_viz.text import number, percent

MAX_BARS = 6
_DASHES = {1.0: "solid", 2.0: "dash", math.inf: "dot"}


def budget_shares(solution: WorstCase) -> Array:
    """Each moved parcel's cost as a share of ϱ^p. At p = ∞, its distance as a share of ϱ."""
    moved = solution.moved
    distances = np.abs(solution.targets - solution.sources)[moved] / (solution.radius or 1)
    return distances if solution.order == math.inf else solution.masses[moved] * distances**solution.order


def budget_chart(solution: WorstCase) -> Chart:
    """The dearest moves, one bar each.

    Args:
        solution: A result of `worst_case`.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.budget_chart(found)
    """
    shares, shared = budget_shares(solution), solution.order < math.inf
    ranked = (-shares).argsort(kind="stable")
    named = ranked[: MAX_BARS if ranked.size <= MAX_BARS else MAX_BARS - 1]
    sources, targets = solution.sources[solution.moved][named], solution.targets[solution.moved][named]
    scale = 1e-12 * (solution.support[1] - solution.support[0])
    names = [
        f"{number(a)} → {number(b if abs(b) > scale else 0)}" for a, b in zip(sources, targets, strict=True)
    ]
    lengths, colours = shares[named].tolist(), [colour("adversary", 0.8)] * named.size
    if shared and ranked.size > named.size:
        names.append(f"{ranked.size - named.size:,} others")
        lengths.append(float(shares[ranked[named.size :]].sum()))
        colours.append(colour("adversary", 0.4))
    if shared and solution.radius > 0 and shares.sum() < 1 - 1e-6:
        names.append("unspent")
        lengths.append(float(1 - shares.sum()))
        colours.append(colour("guide", 0.4))
    rows = list(range(len(names)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": np.array(lengths, dtype=float),
        "y": rows,
        "marker": {"color": colours},
        "name": "share",
        "text": [percent(length) for length in lengths],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    # Each bar carries its number, so the axis needs none.
    xaxis = axis("share" if shared else "share of ϱ", (0, 1.6), tickvals=[])
    yaxis = axis("", (MAX_BARS + 0.5, -0.6), tickvals=rows, ticktext=names, showgrid=False, fixedrange=True)
    spoken = ", ".join(f"{name}: {percent(length)}" for name, length in zip(names, lengths, strict=True))
    frame = layout(xaxis, yaxis, left=100, showlegend=False)
    title = "Where the budget goes" if shared else "The longest moves"
    return Chart(
        title, spoken or "Nothing moves.", [marks.exported_as(bars, move=names, share=lengths)], frame
    )


def _risk_frame(solution: WorstCase, reach: float, top: float) -> dict[str, Any]:
    span = max(top - solution.nominal_risk, 1e-3 * solution.scored.scale)
    return layout(
        axis("radius ϱ", (0, reach)),
        axis("worst-case risk", (solution.nominal_risk - 0.08 * span, solution.nominal_risk + 1.12 * span)),
    )


def _through(solution: WorstCase, radii: Array, risks: Array) -> tuple[Array, Array]:
    at = radii.searchsorted(solution.radius)
    return np.insert(radii, at, solution.radius), np.insert(risks, at, solution.risk)


def risk_chart(solution: WorstCase, radii: Array, risks: Array) -> Chart:
    """The risk against the radius, with its tangent, the plain risk and the Lipschitz ceiling.

    Args:
        solution: A result of `worst_case`.
        radii, risks: Rising radii as an array, and `risk_curve` at them.

    Returns:
        A `Chart`.

    Example:
        >>> import numpy as np
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> radii = np.linspace(0, 0.5, 11)
        >>> chart = wv.figures.risk_chart(found, radii, wv.risk_curve(found, radii, 1))
    """
    ends, plain = radii[[0, -1]], solution.nominal_risk
    traces = [
        marks.curve(*_through(solution, radii, risks), "adversary", "risk", width=2.5),
        marks.curve(ends, [plain] * 2, "data", "plain risk", width=1.5, dash="dashdot"),
    ]
    if (slope := marginal_risk(solution)) is not None:
        traces.append(
            marks.curve(ends, solution.risk + slope * (ends - solution.radius), "psi", "tangent", 1.5, "dash")
        )
    if (lipschitz := solution.scored.lipschitz) is not None:
        traces.append(marks.curve(ends, plain + lipschitz * ends, "bound", "plain + Lϱ"))
    traces.append(marks.dots([solution.radius], [solution.risk], "adversary", size=11, cliponaxis=False))
    description = (
        f"The worst-case risk, solved at {radii.size} radii, goes from {number(plain)} at radius 0 "
        f"to {number(risks[-1])} at radius {number(radii[-1])}."
    )
    return Chart("Risk against the radius", description, traces, _risk_frame(solution, radii[-1], risks[-1]))


def orders_chart(solution: WorstCase, curves: Mapping[float, tuple[Array, Array]]) -> Chart:
    """The risk against the radius at several orders.

    Args:
        solution: A result of `worst_case`.
        curves: For each order, the pair (radii, risks).

    Returns:
        A `Chart`.

    Example:
        >>> import numpy as np
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> radii = np.linspace(0, 0.5, 11)
        >>> chart = wv.figures.orders_chart(found, {p: (radii, wv.risk_curve(found, radii, p)) for p in (1, 2)})
    """
    traces = []
    for order, (radii, risks) in curves.items():
        own = order == solution.order
        x, y = _through(solution, radii, risks) if own else (radii, risks)
        traces.append(
            marks.curve(
                x, y, "adversary", f"p = {number(order)}", 3 if own else 1.6, _DASHES.get(order, "dashdot")
            )
        )
    traces.append(marks.dots([solution.radius], [solution.risk], "adversary", size=11, cliponaxis=False))
    frame = _risk_frame(solution, radii[-1], max(risks[-1] for _, risks in curves.values()))
    description = "At every radius, a higher order gives a smaller ball, and so a risk that is no higher."
    return Chart("The orders side by side", description, traces, frame)
