"""Two piles of points on the line: the plan between them, and their distribution functions."""

import numpy as np

from wdro_viz.core.transport import Coupling, wasserstein
from wdro_viz.core.types import Array, Support
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.mass import stack_levels
from wdro_viz.figures.theme import axis, layout
from wdro_viz.text import number

MAX_DRAWN = 80  # points in both piles; past that, a plan is drawn as its distribution functions


def _weights(plan: Coupling) -> tuple[Array, Array]:
    return (
        np.bincount(plan.source_rows, plan.masses, len(plan.source)),
        np.bincount(plan.target_rows, plan.masses, len(plan.target)),
    )


def frame_of(plan: Coupling) -> Support:
    low, high = min(plan.source.min(), plan.target.min()), max(plan.source.max(), plan.target.max())
    room = (high - low) / 10 or max(abs(low), 1.0)
    return low - room, high + room


def piles_chart(plan: Coupling, frame: Support, travel: float = 0, is_draggable: bool = False) -> Chart:
    """Both piles, joined by the plan. The mass has gone the share `travel` of its way."""
    places, count = np.concatenate([plan.source[:, 0], plan.target[:, 0]]), len(plan.source)
    ranks, width = places.argsort(kind="stable"), frame[1] - frame[0]
    levels = np.empty(places.size)
    levels[ranks] = stack_levels(places[ranks], np.zeros(places.size), width / 50, 0) + 0.6
    top = max(levels.max() + 3, 6.5)
    dots, weights = np.array([places, levels]), _weights(plan)
    size = 20 * min(1, 10 / top) / np.sqrt(max(each.max() for each in weights))  # of all the mass
    starts, ends = dots[:, plan.source_rows], dots[:, count + plan.target_rows]
    rise = 1 + 5 * np.sqrt(np.abs(ends[0] - starts[0]) / width)
    peaks = np.array([(starts[0] + ends[0]) / 2, np.maximum(starts[1], ends[1]) + rise])
    moved = starts[0] != ends[0]
    arcs = marks.arcs(starts[:, moved], ends[:, moved], peaks[:, moved], "transport plan", head_at=0.6)
    floor = marks.ground_of(marks.curve(frame, [0, 0], "guide", width=1, dash="solid"), "a")
    traces = [
        marks.given(floor),
        marks.exported_as(arcs, source=starts[0, moved], target=ends[0, moved], mass=plan.masses[moved])
        | {"showlegend": bool(moved.any())},
    ]
    piles = (
        ("a", "data", dots[:, :count], 1.0),
        ("b", "other", dots[:, count:], 0.89),
    )  # squares of the same area
    for (key, concept, (x, y), side), masses in zip(piles, weights, strict=True):
        opacity = 0.15 if key == "a" and travel else 1
        pile = marks.dots(
            x, y, concept, f"pile {key.upper()}", side * size * np.sqrt(masses), opacity=opacity
        )
        pile = marks.given(
            marks.exported_as(pile | {"hovertemplate": "%{x:.4~g}<extra></extra>"}, z=x, mass=masses)
        )
        traces.append(marks.draggable(pile, key, editable=True) if is_draggable else pile)
    x, y = marks.along_arcs(starts, ends, np.where(moved, peaks, starts), travel)[..., 0]
    in_motion = marks.dots(x, y, "data", size=size * np.sqrt(plan.masses) * bool(travel), uid="motion")
    yaxis = axis("", (-0.1, top), visible=False, fixedrange=True)
    return Chart(
        "The cheapest way to move pile A onto pile B",
        f"A transport plan of {plan.masses.size} moves, at a distance of {number(plan.distance)}.",
        [*traces, in_motion],
        layout(axis("position", frame, showline=False), yaxis, left=16),
        "Drag a point, click on the line to add one, or double-click to remove one." * is_draggable,
    )


def distribution_chart(plan: Coupling, frame: Support) -> Chart:
    """The two distribution functions, with the area between them shaded."""
    piles, weights = (plan.source[:, 0], plan.target[:, 0]), _weights(plan)
    z = np.unique(np.concatenate(piles))
    z = z[marks.evenly(z.size, 2000)]
    x = np.concatenate([frame[:1], z.repeat(2), frame[1:]])
    a, b = (
        np.append(0, np.bincount(z.searchsorted(pile), masses, z.size).cumsum()).repeat(2)
        for pile, masses in zip(piles, weights, strict=True)
    )
    area = wasserstein(*piles, 1, *weights).distance
    widest = np.argmax(np.abs(a - b)[::2] * np.diff(x)[::2]) * 2
    middle = [x[widest : widest + 2].mean()], [(a[widest] + b[widest]) / 2]
    label = marks.dots(*middle, "adversary", "area", 4, showlegend=area > 0)
    traces = [
        marks.band(x, a, b, "adversary", opacity=0.16),
        marks.given(marks.curve(x, a, "data", "pile A")),
        marks.given(marks.curve(x, b, "other", "pile B")),
        marks.exported_as(marks.labelled(label | marks.NO_HOVER, f"area {number(area)}"), area=[area]),
    ]
    yaxis = axis("share so far", (-0.04, 1.2), tickvals=[0, 1])
    description = f"The area between the two distribution functions is {number(area)}."
    return Chart(
        "The area between the distribution functions is W₁",
        description,
        traces,
        layout(axis("position", frame), yaxis, 44),
    )
