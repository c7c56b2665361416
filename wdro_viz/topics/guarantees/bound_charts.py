"""The bounds over what is measured, their terms, and Theorem 1 beside the classical bound."""

import math
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from wdro_viz.core.guarantees import Bound, DataBound
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.theme import axis, colour, layout, loggable, marked_axis, power_of_ten
from wdro_viz.text import number, rich

# The name on screen, concept and dash of each bound.
STYLES = {
    "Theorem 2": ("Theorem 2", "bound", "dash"),
    "Theorem 3": ("Theorem 3", "bound", "solid"),
    "B2": ("finite-class bound", "highlight", "solid"),
}


def amount(value: float) -> Markup:
    """A bound or a sample size, kept short. These are finite even where a float cannot hold them."""
    if value > 1e300:
        return rich("over 10<sup>300</sup>")
    if value < 1e6:
        return rich("{x}", x=value)
    mantissa, exponent = f"{value:.1e}".split("e")
    return rich("{mantissa}×10<sup>{exponent}</sup>", mantissa=mantissa, exponent=int(exponent))


def _crossings(bounds: Sequence[Bound], last: float) -> list[Trace]:
    """Where each bound passes under M."""
    traces = []
    for bound in bounds:
        if (n := bound.beats_trivial_at) and n <= last:
            name, concept, _ = STYLES[bound.name]
            dot = marks.dots([n], [bound.trivial], concept, f"{name} beats M", 10, "circle")
            traces.append(marks.labelled(dot, f"n = {amount(n)}"))
    return traces


def bounds_chart(
    bounds: Sequence[Bound], sizes: Array, excess: Array, deviation: Array, n: int, level: str
) -> Chart:
    """The bounds that apply against n, over the `level` quantiles measured at the ascending `sizes`."""
    drawn = [bound for bound in bounds if bound.applies]
    scale = bounds[0].trivial or 1.0
    decades = 12 if max(bound.beats_trivial_at or 1 for bound in drawn) < 1e10 else 20
    ends = np.array([1, 10.0**decades])
    floor = np.nanmin(loggable([1e-5 * scale, *excess / 3, *deviation / 3]))
    traces = []
    for bound in drawn:
        short, concept, dash = STYLES[bound.name]
        # A bound stops short of the row that is kept for exact zeros.
        span = np.array([1, max(min(float(bound.at(1)) / float(floor), ends[1] ** 0.5), 1) ** 2])
        curve = marks.curve(span, loggable(bound.at(span)), concept, short, dash=dash)
        traces.append(marks.labelled(curve, short + "<br>(not from the paper)" * (bound.name == "B2")))
    traces += [
        marks.given(marks.curve(ends, loggable([bounds[0].trivial] * 2), "guide", "trivial bound M", 1.5)),
        *_crossings(drawn, ends[1]),
    ]
    row = floor / 100
    for name, concept, values in (
        ("2 × deviation", "deviation", 2 * deviation),
        ("measured excess", "minimax", excess),
    ):
        line = marks.curve(sizes, loggable(values), concept, name, marked=True)
        traces.append(marks.given(marks.exported_as(line, n=sizes, quantile=values)))
    zeros = sizes[excess == 0]
    traces.append(
        marks.dots(zeros, np.full(zeros.size, row), "minimax", "excess exactly 0", 8, opacity=0)
        | marks.NO_HOVER
    )

    top = scale * 10.0 ** (decades / 2 - 1)
    exponents = [
        e
        for e in range(math.ceil(math.log10(floor * 3)), math.floor(math.log10(top)) + 1)
        if e % (2 + (decades > 12)) == 0
    ]
    ticks = {
        "tickvals": [row, floor / 3] + [10.0**e for e in exponents],
        "ticktext": ["0", "⋮", *map(power_of_ten, exponents)],
    }
    xaxis, shapes = marked_axis("sample size n", ends, n)
    frame = layout(xaxis, axis("excess risk", (row / 3, top), log=True, **ticks), 70, shapes=shapes)
    names = ", ".join(STYLES[bound.name][0] for bound in drawn)
    description = f"Against n on log scales: {names}, the trivial bound M and the measured {level} quantiles."
    return Chart(
        "Each bound falls like 1/√n, and says something once it is under M",
        description,
        traces,
        frame,
        f"Measured curves are {level} quantiles.",
    )


def terms_chart(radii: Array, theorems: Sequence[Sequence[Bound]], n: int, radius: float) -> Chart:
    """Each term at one n against ϱ. A row of `theorems` is one theorem that applies, at each of `radii`."""
    first, root = theorems[0][0], math.sqrt(n)
    lines = [
        (
            f"λ term, {STYLES[row[0].name][0]}",
            *STYLES[row[0].name][1:],
            [bound.terms["multiplier"] for bound in row],
        )
        for row in theorems
    ]
    lines += [
        (term, concept, dash, [first.terms[term]] * radii.size)
        for term, concept, dash in (("complexity", "loss", "solid"), ("confidence", "plain", "dashdot"))
    ]
    traces = [
        marks.curve(radii, loggable(values) / root, concept, name, dash=dash)
        for name, concept, dash, values in lines
    ]
    scale = first.trivial or 1.0
    top = np.nanmax(loggable([100 * scale, *(max(line[3]) for line in lines)]))
    if first.trivial:  # shaded, since a line at M can coincide with the confidence term
        levels = np.full(2, first.trivial), np.full(2, top)
        traces.insert(0, marks.band(radii[[0, -1]], *levels, "guide", "above M", 0.12, showlegend=False))
    xaxis, shapes = marked_axis("radius ϱ", radii, radius)
    frame = layout(xaxis, axis("", (scale / 300, top), log=True), shapes=shapes)
    description = "The three terms against ϱ on log scales. Only the term that pays for λ can depend on ϱ."
    return Chart(f"Only the λ term can depend on ϱ (n = {n:,})", description, traces, frame)


def data_bound_chart(found: DataBound, truth: Array, height: float, radius: float, n: int) -> Chart:
    """Theorem 1 and the classical bound over the true R_ϱ(P, f). The first radius is 0, and is not drawn."""
    radii, ends = found.radii[1:], found.radii[[1, -1]]
    traces = [
        marks.curve(radii, found.bounds[1:], "bound", "Theorem 1", 2.5, "solid"),
        marks.curve(ends, [found.classical] * 2, "plain", "classical bound", 2, "dash"),
        marks.curve(radii, truth, "adversary", "true worst-case risk"),
        marks.curve(ends, [height] * 2, "guide", "trivial bound M", 1.5),
    ]
    xaxis, shapes = marked_axis("radius ϱ", radii, radius)
    top = 1.08 * (max(found.bounds[1:].max(), height) or 1.0)
    description = (
        f"As ϱ falls, Theorem 1 falls to {number(found.bounds[0])}. The classical bound is "
        f"{number(found.classical)}."
    )
    return Chart(
        f"As ϱ shrinks, Theorem 1 comes down towards the classical bound (n = {n:,})",
        description,
        traces,
        layout(xaxis, axis("risk", (0, top)), shapes=shapes),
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
        marks.curve(radii[[0, -1]], [limit] * 2, "plain", "limit", 1.5, "dash"),
    ]
    xaxis, shapes = marked_axis("radius ϱ", radii, radius)
    frame = layout(xaxis, axis("", (0, 1.08 * (total.max() or 1.0))), shapes=shapes)
    description = (
        f"Theorem 1 exceeds the classical bound by an amount that falls to {number(limit)} as ϱ goes to 0."
    )
    return Chart("Theorem 1 minus the classical bound", description, traces, frame)
