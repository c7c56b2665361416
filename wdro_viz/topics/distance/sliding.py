"""W, total variation and the Kullback–Leibler divergence, as one pile slides past the other."""

import math
from dataclasses import dataclass

import numpy as np

from wdro_viz.core.transport import Coupling, power_mean
from wdro_viz.core.types import Array, Support
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.theme import axis, layout, upright
from wdro_viz.stops import even_stops
from wdro_viz.text import number


def rounded(values: Array, a: Array, b: Array) -> Array:
    """Two places are one if they agree to twelve digits of the piles' size."""
    return values.round(12 - math.ceil(math.log10(max(np.abs(a).max(), np.abs(b).max()) or 1)))


def divergences(a: Array, b: Array) -> tuple[float, float]:
    """The total variation and KL(a‖b), for equal weights within each pile."""
    _, groups = np.unique(rounded(np.concatenate([a, b]), a, b), return_inverse=True)
    p, q = (np.bincount(part, minlength=groups.max() + 1) / part.size for part in np.split(groups, [a.size]))
    held = p > 0
    kl = float(p[held] @ np.log(p[held] / q[held])) if q[held].all() else math.inf
    return float(1 - np.minimum(p, q).sum().round(14)), max(kl, 0.0)


@dataclass(frozen=True)
class Sliding:
    slides: Array
    distances: Array
    meetings: Array  # the slides at which some points coincide. At all others, TV is 1 and KL is ∞
    variations: Array  # at the meetings
    kls: Array


def sliding(plan: Coupling, reach: Support) -> Sliding:
    """A slide keeps the piles' order, and so their plan."""
    a, b = plan.source[:, 0], plan.target[:, 0]
    meetings = np.unique(rounded(np.subtract.outer(a, b), a, b))
    meetings = meetings[(meetings >= reach[0]) & (meetings <= reach[1])]
    moves = plan.targets - plan.sources
    slides = np.union1d(np.linspace(*reach, 81), np.clip([*-moves, -(moves.min() + moves.max()) / 2], *reach))
    distances = np.array([power_mean(np.abs(moves + slide), plan.masses, plan.order) for slide in slides])
    variations, kls = np.reshape([divergences(a, b + slide) for slide in meetings], (-1, 2)).T
    return Sliding(slides, distances, meetings, variations, kls)


def sliding_chart(found: Sliding, slide: float) -> Chart:
    ends, is_finite = found.slides[[0, -1]], np.isfinite(found.kls)
    highest = max(found.distances.max(), found.kls[is_finite].max(initial=1))
    infinity, ticks = 1.35 * highest, even_stops(0, highest, 3)
    traces = []
    for name, concept, level, places, values in (
        ("KL divergence", "deviation", infinity, found.meetings[is_finite], found.kls[is_finite]),
        ("total variation", "psi", 1.0, found.meetings, found.variations),
    ):
        drops = marks.segments(places, places), marks.segments(np.full(places.size, level), values)
        line = marks.curve(ends, [level] * 2, concept, name) | marks.NO_HOVER
        traces += [
            marks.exported_as(line, slide=ends, value=["∞"] * 2 if level == infinity else [level] * 2),
            marks.curve(*drops, concept, width=1, dash="dot"),
            marks.dots(
                places,
                values,
                concept,
                f"{name}, where points meet",
                (11 if level == infinity else 7) if places.size < 12 else 3,
                showlegend=False,
            ),
        ]
    traces.append(marks.curve(found.slides, found.distances, "adversary", "Wasserstein", 3))
    yaxis = axis(
        "",
        (-0.05 * highest, 1.08 * infinity),
        tickvals=[*ticks, infinity],
        ticktext=[*map(number, ticks), "∞"],
    )
    frame = layout(axis("slide of pile B", ends), yaxis, 40, 108, shapes=upright(slide, ends))
    description = (
        "The Wasserstein distance changes smoothly with the slide. Total variation is 1 and the KL divergence is "
        "infinite, except where points coincide."
    )
    return Chart(
        "Only W tells near from far", description, traces, frame, "The others change only where points meet."
    )
