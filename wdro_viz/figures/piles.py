"""Two piles of points on the line: the plan between them, and their distribution functions."""

import numpy as np

from wdro_viz.core.transport import Coupling, wasserstein
from wdro_viz.core.types import Array, Support
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.mass import Ground
from wdro_viz.figures.theme import axis, colour, layout
from wdro_viz.text import number

MAX_DRAWN = 80  # points in both piles; past that, a plan is drawn as its distribution functions
_BOX = 1.25  # the side of a box, against the dot that fills it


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
    """Pile A as dots, and pile B as boxes for them to fill. The mass has gone the share `travel` of its way."""
    piles, weights = (plan.source[:, 0], plan.target[:, 0]), _weights(plan)
    count = max(pile.size for pile in piles)
    ground = Ground(np.zeros_like, frame, n=count, distinct=count, pixels=800, largest=28, tallest=110)
    lifts, traces = [np.empty(pile.size) for pile in piles], list[Trace]()
    for key, concept, pile, masses, lift in zip("ab", ("data", "other"), piles, weights, lifts, strict=True):
        ranks = pile.argsort(kind="stable")
        lift[ranks] = _BOX * ground.lifts(pile[ranks], masses[ranks])
        trace = marks.given(ground.dots(pile, masses, concept, f"pile {key.upper()}", lift))
        if key == "b":
            box = {
                "size": _BOX * ground.diameters(masses) - 3,
                "line": {"width": 1.5, "color": colour(concept)},
            }
            trace["marker"] |= box | {"color": colour(concept, 0.2)}
        elif travel:
            trace["marker"]["color"] = colour(concept, 0.15)
        traces.insert(0, marks.draggable(trace, key, editable=True) if is_draggable else trace)

    starts, ends = (
        np.array([pile[rows], np.zeros(rows.size)])
        for pile, rows in zip(piles, (plan.source_rows, plan.target_rows), strict=True)
    )
    lengths = np.abs(ends[0] - starts[0])
    peaks = np.array(
        [(starts[0] + ends[0]) / 2, 1.5 * np.sqrt(lengths / max(lengths.max(), np.ptp(frame) / 6))]
    )
    moved = lengths > 0
    arcs = marks.arcs(starts[:, moved], ends[:, moved], peaks[:, moved], "transport plan")
    arcs = marks.exported_as(arcs, source=starts[0, moved], target=ends[0, moved], mass=plan.masses[moved])
    x, y = marks.along_arcs(starts, ends, peaks, travel)[..., 0]
    lift = (1 - travel) * lifts[0][plan.source_rows] + travel * lifts[1][plan.target_rows]
    lift *= 0.3 + 0.7 * (2 * travel - 1) ** 2  # in flight, a dot keeps close to its arc
    in_motion = ground.dots(x, plan.masses * bool(travel), "data", "motion", lift) | marks.NO_HOVER
    floor = marks.ground_of(marks.curve(frame, [0, 0], "guide", width=1, dash="solid"), "a")
    return Chart(
        "A cheapest way to move pile A onto pile B",
        f"A transport plan of {plan.masses.size} moves, at a distance of {number(plan.distance)}.",
        [
            marks.given(floor),
            arcs | {"showlegend": bool(moved.any())},
            *traces,
            in_motion | {"y": y, "showlegend": False},
        ],
        layout(
            axis("position", frame, showline=False),
            axis("", (-0.01, 1), visible=False, fixedrange=True),
            left=16,
        ),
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
        f"The area between the distribution functions is W₁ = {number(area)}",
        description,
        traces,
        layout(axis("position", frame), yaxis, 44),
    )
