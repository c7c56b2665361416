"""How the budget is spent, and how the risk grows with it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from wdro_viz.core import checks
from wdro_viz.core.arguments import checks_results
from wdro_viz.core.line.duality import marginal_risk, require_transport
from wdro_viz.core.results import WorstCase
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.theme import axis, colour, layout, strip_layout
from wdro_viz.text import number, percent

_MOST_SEGMENTS = 12
_DASHES = {1.0: "solid", 2.0: "dash", math.inf: "dot"}


def budget_shares(solution: WorstCase) -> Array:
    """Each move's cost as a share of ϱ^p. At p = ∞, its distance as a share of ϱ."""
    moved = solution.moved
    distances = np.abs(solution.targets - solution.sources)[moved] / (solution.radius or 1)
    return distances if solution.order == math.inf else solution.masses[moved] * distances**solution.order


@checks_results
def budget_chart(solution: WorstCase) -> Chart:
    """The budget as one bar, split among the dearest moves. At p = ∞, the longest move against ϱ.

    Args:
        solution: A result of `worst_case`.

    Returns:
        A `Chart`.

    Example:
        >>> import wdro_viz as wv
        >>> found = wv.worst_case("z >= 0.8", [0.1, 0.3, 0.5, 0.7], radius=0.05, support=(0, 1))
        >>> chart = wv.figures.budget_chart(found)
    """
    require_transport(solution)
    low, high = solution.problem.ball.interval
    shares, shared = budget_shares(solution), solution.order < math.inf
    ranked = (-shares).argsort(kind="stable")
    named = ranked[: _MOST_SEGMENTS if shared else 1]
    sources, targets = solution.sources[solution.moved][named], solution.targets[solution.moved][named]
    scale = 1e-12 * (high - low)
    names = [
        f"{number(a)} → {number(b if abs(b) > scale else 0)}" for a, b in zip(sources, targets, strict=True)
    ]
    lengths, colours = shares[named].tolist(), [colour("adversary", 0.3)] * named.size
    if shared and ranked.size > named.size:
        names.append(f"{ranked.size - named.size:,} more moves")
        lengths.append(float(shares[ranked[named.size :]].sum()))
        colours.append(colour("adversary", 0.16))
    if sum(lengths) < 1 - 1e-6:
        names.append("unspent" if solution.radius else "no budget")
        lengths.append(1 - sum(lengths))
        colours.append(colour("guide", 0.16))
    bars = marks.strip(names, lengths, colours) | {"hovertemplate": "%{text}: %{x:.1%}<extra></extra>"}
    spoken = ", ".join(f"{name}: {percent(length)}" for name, length in zip(names, lengths, strict=True))
    title = "All the moves share one budget" if shared else "No move may be longer than ϱ"
    gloss = "Each piece is one move's cost." if shared else "The bar shows the longest."
    return Chart(
        title, spoken, [marks.exported_as(bars, move=names, share=lengths)], strip_layout(1.0), gloss
    )


def _risk_frame(solution: WorstCase, reach: float, top: float) -> dict[str, Any]:
    span = max(top - solution.nominal_risk, 1e-3 * solution.scored.scale)
    return layout(
        axis("radius ϱ", (0, reach)),
        axis("risk", (solution.nominal_risk - 0.08 * span, solution.nominal_risk + 1.12 * span)),
    )


def _through(solution: WorstCase, radii: Array, risks: Array) -> tuple[Array, Array]:
    at = radii.searchsorted(solution.radius)
    return np.insert(radii, at, solution.radius), np.insert(risks, at, solution.risk)


def _stepped(curve: Trace, solution: WorstCase, order: float) -> Trace:
    """At p = ∞ the risk jumps wherever a point comes within reach of a jump."""
    if order == math.inf and any(loss.has_jump for loss in solution.scored.traces.values()):
        curve["line"]["shape"] = "hv"
    return curve


@checks_results
def risk_chart(solution: WorstCase, radii: Any, risks: Any) -> Chart:
    """The risk against the radius, with its tangent, the empirical risk and the Lipschitz bound.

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
    require_transport(solution)
    radii, risks = checks.vector("radii", radii), checks.vector("risks", risks)
    if radii.size != risks.size:
        raise ValueError(f"There are {risks.size} risks for {radii.size} radii. Give one for each.")
    ends, plain = radii[[0, -1]], solution.nominal_risk
    traces = [
        _stepped(
            marks.curve(*_through(solution, radii, risks), "adversary", "worst case", width=3),
            solution,
            solution.order,
        ),
        marks.given(marks.curve(ends, [plain] * 2, "data", "empirical risk", width=1.5)),
    ]
    if (slope := marginal_risk(solution)) is not None:
        traces.append(
            marks.curve(ends, solution.risk + slope * (ends - solution.radius), "psi", "tangent", 1.5, "dash")
        )
    if (lipschitz := solution.scored.lipschitz) is not None:
        traces.append(marks.curve(ends, plain + lipschitz * ends, "bound", "Lipschitz bound", 2))
    traces.append(marks.dots([solution.radius], [solution.risk], "adversary", size=11, cliponaxis=False))
    description = (
        f"The worst-case risk, solved at {radii.size} radii, goes from {number(plain)} at radius 0 "
        f"to {number(risks[-1])} at radius {number(radii[-1])}."
    )
    return Chart(
        "A larger radius never lowers the risk",
        description,
        traces,
        _risk_frame(solution, radii[-1], risks[-1]),
    )


@checks_results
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
    if not (isinstance(curves, Mapping) and curves):
        raise ValueError("curves must be a dict from at least one order to its (radii, risks).")
    traces = []
    for order, (radii, risks) in curves.items():
        own = order == solution.order
        x, y = _through(solution, radii, risks) if own else (radii, risks)
        style = 3 if own else 1.6, _DASHES.get(order, "dashdot")
        traces.append(
            _stepped(marks.curve(x, y, "adversary", f"p = {number(order)}", *style), solution, order)
        )
    traces.append(marks.dots([solution.radius], [solution.risk], "adversary", size=11, cliponaxis=False))
    frame = _risk_frame(solution, radii[-1], max(risks[-1] for _, risks in curves.values()))
    description = "At every radius, a higher order gives a smaller ball, and so a risk that is no higher."
    return Chart("A higher order p never raises the risk", description, traces, frame)
