"""Charts of the results in `wv.guarantees`."""

from collections.abc import Sequence

import numpy as np

from wdro_viz.core.guarantees.data_dependent import DataBound
from wdro_viz.core.guarantees.simulation import Rademacher
from wdro_viz.core.guarantees.two import TwoHypotheses
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.theme import axis, colour, layout, loggable, marked_axis
from wdro_viz.text import number


def _averages(x: Array, values: Sequence[Array]) -> list[Trace]:
    styles = ("psi", "Ψ", "solid"), ("psi", "Φ: without the lift λϱᵖ", "dashdot"), ("loss", "F", "solid")
    return [
        marks.curve(x, y, concept, name, dash=dash, marked=True)
        for y, (concept, name, dash) in zip(values, styles, strict=True)
    ]


def rademacher_size_chart(run: Rademacher, n: int, scale: float) -> Chart:
    """The averages at the run's first radius against n, for a loss of range `scale`."""
    rows = run.sizes.argsort(kind="stable")
    sizes = run.sizes[rows]
    traces = _averages(sizes, [loggable(y[rows]) for y in (run.psi[:, 0], run.envelopes[:, 0], run.losses)])
    ends = sizes[[0, -1]]
    traces.append(marks.curve(ends, scale / np.sqrt(ends), "guide", "M/√n", 1.5))
    xaxis, shapes = marked_axis("sample size n", ends, n)
    frame = layout(xaxis, axis("Rademacher average", (1e-4 * scale, 2 * scale), log=True), 60, shapes=shapes)
    description = (
        "The averages of Ψ, Φ and F against n on log scales. That of Ψ ends at "
        f"{number(run.psi[rows[-1], 0])}."
    )
    return Chart(f"Against n, at ϱ = {number(run.radii[0])}", description, traces, frame)


def rademacher_radius_chart(run: Rademacher, radius: float, scale: float) -> Chart:
    """The averages at the run's first size against ϱ."""
    values = run.psi[0], run.envelopes[0], np.full(run.radii.size, run.losses[0])
    xaxis, shapes = marked_axis("radius ϱ", run.radii, radius)
    top = 1.1 * (np.max(values) or scale)
    frame = layout(xaxis, axis("Rademacher average", (-0.02 * top, top)), 60, shapes=shapes)
    description = (
        f"The averages against ϱ. That of Ψ is at most {number(run.psi.max())}; that of F is "
        f"{number(run.losses[0])}."
    )
    return Chart(f"Against ϱ, at n = {run.sizes[0]:,}", description, _averages(run.radii, values), frame)


def wrong_chart(run: TwoHypotheses, n: int, repeats: int) -> Chart:
    """The share of wrong picks against n."""
    traces = [
        marks.curve(run.sizes, run.plain_wrong, "plain", "plain ERM, simulated", marked=True),
        marks.curve(run.sizes, run.exact_wrong, "minimax", "minimax ERM, exact formula"),
        marks.dots(run.sizes, run.minimax_wrong, "minimax", "minimax ERM, simulated"),
    ]
    xaxis, shapes = marked_axis("sample size n", run.sizes, n)
    frame = layout(xaxis, axis("wrong picks", (-0.06, 1.06), tickformat=".0%"), 58, shapes=shapes)
    description = (
        f"At n = {run.sizes[-1]}, minimax ERM is wrong on a share {number(run.minimax_wrong[-1])} of samples "
        f"and plain ERM on {number(run.plain_wrong[-1])}."
    )
    return Chart(
        f"How often each learner picks wrongly, in {repeats:,} samples of each size",
        description,
        traces,
        frame,
    )


def surplus_chart(found: DataBound, radius: float) -> Chart:
    """Theorem 1 minus the classical bound, split into its two parts."""
    radii, extra, total = found.radii[1:], found.extra[1:], (found.extra + found.robust)[1:]
    limit = found.extra[0] + found.robust[0]
    traces = [
        marks.curve(radii, total, "bound", "difference", 2.5, "solid"),
        marks.curve(
            radii,
            extra,
            "psi",
            "of which the extra term",
            dash="dashdot",
            fill="tozeroy",
            fillcolor=colour("psi", 0.16),
        ),
        marks.curve(radii[[0, -1]], [limit] * 2, "plain", "limit"),
    ]
    xaxis, shapes = marked_axis("radius ϱ", radii, radius)
    frame = layout(xaxis, axis("", (0, 1.08 * (total.max() or 1.0))), shapes=shapes)
    description = (
        f"Theorem 1 exceeds the classical bound by an amount that falls to {number(limit)} as ϱ goes to 0."
    )
    return Chart("Theorem 1 minus the classical bound", description, traces, frame)
