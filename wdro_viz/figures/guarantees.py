"""Charts of the results in `wv.guarantees`."""

import math
from collections.abc import Sequence

import numpy as np

from wdro_viz.core.guarantees.data_dependent import DataBound
from wdro_viz.core.guarantees.simulation import Rademacher
from wdro_viz.core.guarantees.theorems import Bound
from wdro_viz.core.guarantees.two import TwoHypotheses
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.theme import axis, layout, loggable, marked_axis
from wdro_viz.text import number


def _averages(x: Array, values: Sequence[Array]) -> list[Trace]:
    """Each is thinner than the one before, as they often coincide."""
    styles = ("psi", "curves Ψ", 6), ("highlight", "envelopes Φ", 4), ("loss", "losses F", 1.5)
    curves = (
        marks.curve(x, y, concept, name, width)
        for y, (concept, name, width) in zip(values, styles, strict=True)
    )
    return [curve | {"opacity": 0.6 if curve["line"]["width"] > 2 else 1} for curve in curves]


def rademacher_size_chart(run: Rademacher, n: int = 0) -> Chart:
    """The averages at the run's first radius against n."""
    scale = run.height or 1.0
    rows = run.sizes.argsort(kind="stable")
    sizes = run.sizes[rows]
    traces = _averages(sizes, [loggable(y[rows]) for y in (run.psi[:, 0], run.envelopes[:, 0], run.losses)])
    ends = sizes[[0, -1]]
    traces.append(marks.curve(ends, 3 * scale / np.sqrt(ends), "guide", "slope of 1/√n", 1.5))
    xaxis, shapes = marked_axis("sample size n", ends, n)
    frame = layout(
        xaxis,
        axis("Rademacher average", (min(1e-4, 0.032 / math.sqrt(ends[1])) * scale, 4 * scale), log=True),
        66,
        110,
        shapes=shapes,
    )
    description = (
        "The averages of Ψ, Φ and F against n on log scales. That of Ψ ends at "
        f"{number(run.psi[rows[-1], 0])}."
    )
    does_fall = run.psi[rows[-1], 0] < run.psi[rows[0], 0]
    title = (
        "More data makes random signs harder to fit" if does_fall else "How well random signs can be fitted"
    )
    return Chart(f"{title} (ϱ = {number(run.radii[0])})", description, traces, frame)


def rademacher_radius_chart(run: Rademacher, radius: float = 0.0) -> Chart:
    """The averages at the run's first size against ϱ."""
    radii, columns = np.unique(run.radii, return_index=True)
    values = run.psi[0, columns], run.envelopes[0, columns], np.full(radii.size, run.losses[0])
    xaxis, shapes = marked_axis("radius ϱ", radii, radius)
    top = 1.1 * (np.max(values) or run.height or 1.0)
    frame = layout(xaxis, axis("Rademacher average", (-0.02 * top, top)), 60, shapes=shapes)
    description = (
        f"The averages against ϱ. That of Ψ is at most {number(run.psi.max())}; that of F is "
        f"{number(run.losses[0])}."
    )
    return Chart(
        f"The same averages against ϱ (n = {run.sizes[0]:,})", description, _averages(radii, values), frame
    )


def wrong_chart(run: TwoHypotheses, n: int = 0) -> Chart:
    """The share of wrong picks against n."""
    sizes, rows = np.unique(run.sizes, return_index=True)
    traces = [
        marks.curve(sizes, run.plain_wrong[rows], "plain", "plain ERM", marked=True),
        marks.curve(sizes, run.exact_wrong[rows], "minimax", "minimax ERM, exact"),
        marks.dots(sizes, run.minimax_wrong[rows], "minimax", "simulated"),
    ]
    xaxis, shapes = marked_axis("sample size n", sizes, n)
    frame = layout(xaxis, axis("wrong picks", (-0.06, 1.06), tickformat=".0%"), 66, shapes=shapes)
    description = (
        f"At n = {run.sizes[-1]}, minimax ERM is wrong on a share {number(run.minimax_wrong[-1])} of samples "
        f"and plain ERM on {number(run.plain_wrong[-1])}."
    )
    return Chart(
        f"How often each learner picks wrongly, in {run.repeats:,} samples of each size",
        description,
        traces,
        frame,
    )


def bound_chart(bound: Bound) -> Chart:
    """One bound against n, until well after it passes under the trivial one."""
    if not bound.applies:
        raise ValueError(
            f"{bound.name} does not apply, so there is nothing to draw. It needs {', '.join(bound.failing)}."
        )
    ends = np.array([1, min(100 * (bound.beats_trivial_at or 1), 1e300)], dtype=float)
    traces = [
        marks.curve(ends, loggable(bound.at(ends)), "bound", bound.name, dash="solid"),
        marks.curve(ends, loggable([bound.trivial] * 2), "guide", "trivial bound M", 1.5),
    ]
    frame = layout(axis("sample size n", ends, log=True), axis("excess risk", log=True), 60)
    return Chart(f"{bound.name} against n", "It falls like 1/√n.", traces, frame)


def theorem_1_chart(found: DataBound) -> Chart:
    """Theorem 1 at each radius, over the classical bound."""
    radii, rows = np.unique(found.radii, return_index=True)
    traces = [
        marks.curve(radii, found.bounds[rows], "bound", "Theorem 1", dash="solid", marked=True),
        marks.curve(radii, np.full(radii.size, found.classical), "plain", "classical", marked=True),
    ]
    frame = layout(axis("radius ϱ", log=bool(radii[0] > 0)), axis("risk", rangemode="tozero"))
    return Chart("Theorem 1 and the classical bound", "Both bound the true risk.", traces, frame)
