"""The ball: some of its laws, where they lie in it, and when it takes in the true one."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from wdro_viz.core.problem import Atoms
from wdro_viz.core.types import Array, Support
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.convergence import QUANTILES, size_axis
from wdro_viz.figures.mass import Ground, density, pooled
from wdro_viz.figures.theme import axis, colour, layout, loggable
from wdro_viz.text import number
from wdro_viz.topics.distance.neighbours import Law

_MOST_DOTS = 60
_ANGLES = np.radians([115, 195, 285])


def _row(
    atoms: Atoms, level: float, n: int, concept: str, name: str, support: Support, finest: float = math.inf
) -> list[Trace]:
    """A law on its own line: as dots of the sample's size, or as a density if it has too many places."""
    places, masses = pooled(atoms.positions, atoms.probabilities, support)
    floor = marks.curve(support, [level] * 2, "guide", width=0.7, dash="solid")
    if n > _MOST_DOTS or places.size > _MOST_DOTS:
        z, heights = density(places, masses, support, finest)
        law = marks.band(
            z, np.full(z.size, level), level + 0.5 * heights / heights.max(), concept, name, 0.55
        )
        law = marks.exported_as(law | marks.NO_HOVER, z=places, mass=masses)
    else:
        ground = Ground(
            partial(np.full_like, fill_value=level),
            support,
            n=n,
            distinct=places.size,
            pixels=700,
            largest=14,
        )
        law = ground.sample(places, masses, concept) | {"name": name}
    return [floor, law | {"showlegend": False}]


def laws_chart(sample: Atoms, n: int, laws: Sequence[Law], truth: Law, support: Support) -> Chart:
    rows = [
        (sample, "data", "the sample Pₙ"),
        *(
            (law.atoms, "adversary", f"{at}. {law.name}: {number(law.distance)} away")
            for at, law in enumerate(laws, 1)
        ),
        (truth.atoms, "loss", f"{truth.name}: {number(truth.distance)} away"),
    ]
    traces: list[Trace] = []
    for level, (atoms, concept, name) in zip(range(len(rows) - 1, -1, -1), rows, strict=True):
        # Beside a sample of dots, smoothing must not spread a law further than the ball allows.
        finest = laws[0].distance / 4 if concept == "adversary" and n <= _MOST_DOTS else math.inf
        drawn = _row(atoms, level, n, "guide" if concept == "loss" else concept, name, support, finest)
        if concept == "adversary" and "marker" in drawn[-1]:  # the sample again, pale, to show what has moved
            ghost = _row(sample, level, n, "data", "", support)[-1]
            ghost["uid"] = "ghost"
            drawn.insert(
                1, ghost | marks.NO_HOVER | {"marker": ghost["marker"] | {"color": colour("data", 0.25)}}
            )
        drawn.append(marks.labels(support[:1], [level + 0.72], [name], concept, "middle right", uid="name"))
        traces += map(marks.given, drawn) if atoms is sample else drawn
    pad = (support[1] - support[0]) / 50
    xaxis = axis("data point, z", (support[0] - pad, support[1] + pad), showline=False)
    frame = layout(xaxis, axis("", (-0.05, len(rows) - 0.1), visible=False, fixedrange=True), left=8)
    has_room = any(law.distance for law in laws)
    title = (
        "Three of the many distributions in the ball"
        if has_room
        else "With no radius, the ball holds only the sample"
    )
    description = "; ".join(name for _, _, name in rows) + "."
    return Chart(title, description, traces, frame)


def disc_chart(radius: float, laws: Sequence[Law], truth: Law, is_inside: bool) -> Chart:
    """A diagram in which each law is one dot, at its true distance from the centre."""
    turn, away = np.linspace(0, 2 * np.pi, 73), np.array([law.distance for law in laws])
    rim = marks.curve(radius * np.cos(turn), radius * np.sin(turn), "adversary", width=1.5)
    x, y = away * np.cos(_ANGLES), away * np.sin(_ANGLES)
    reach = 1.25 * max(radius, truth.distance / 2.2) or 1.0
    traces = [
        marks.given(rim | {"fill": "toself", "fillcolor": colour("adversary", 0.1)}),
        marks.given(marks.dots([0], [0], "data", "Pₙ", 12) | marks.NO_HOVER),
        *(
            marks.dots(x[at : at + 1], y[at : at + 1], "adversary", str(at + 1), 9, showlegend=radius > 0)
            | marks.NO_HOVER
            for at in range(len(laws))
        ),
        marks.dots([truth.distance], [0], "loss", "true P", 14, "star") | marks.NO_HOVER,
    ]
    across = (-1.25 * radius - reach / 4, 1.1 * max(radius, truth.distance) + reach / 2)
    frame = layout(
        axis("", across, visible=False),
        axis("", (-reach, reach), visible=False, scaleanchor="x"),
        margin=dict.fromkeys("lrtb", 4),
    )
    title = f"The true P is {'inside' if is_inside else 'outside'} the ball"
    description = f"A disc of radius {number(radius)} round the sample, with P at {number(truth.distance)}."
    return Chart(
        title, description, traces, frame, "Each dot is a whole distribution, at its distance from Pₙ."
    )


def shrinking_chart(sizes: Array, distances: Array, radius: float, n: int, yours: float) -> Chart:
    low, median, high = loggable(np.quantile(distances, (QUANTILES[0], 0.5, QUANTILES[1]), axis=1))
    limits = np.nanmin(loggable([*low, yours, radius])) / 1.5, 1.5 * np.nanmax([*high, yours, radius])
    xaxis, _ = size_axis(sizes, n)
    traces = [
        marks.band(sizes, low, high, "guide", "middle 80%", 0.16, showlegend=False),
        marks.given(
            marks.curve(
                10 ** np.array(xaxis["range"]), loggable([radius] * 2), "adversary", "radius ϱ", 2, "dash"
            )
        ),
        marks.curve(sizes, median, "loss", "W(Pₙ, P)"),
        marks.dots([n], loggable([yours]), "data", "this sample", 11),
    ]
    description = (
        f"The median distance goes from {number(median[0])} at n = {sizes[0]} to {number(median[-1])}."
    )
    title = (
        "More data brings the sample closer to P"
        if median[-1] < median[0]
        else "The sample's distance from P"
    )
    frame = layout(xaxis, axis("distance", limits, log=True))
    return Chart(title, description, traces, frame, f"Median and middle 80% of {distances.shape[1]} samples.")
