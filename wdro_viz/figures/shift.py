"""Source and target in the plane, the radius that they suggest, and the boundaries learned on the source."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wdro_viz.core.draws import Draws
from wdro_viz.core.results import Fit
from wdro_viz.core.shift import Coupling, Domains, Radius
from wdro_viz.core.transport import is_inside
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.plane import regions
from wdro_viz.figures.projection import line_ends
from wdro_viz.figures.theme import LEARNERS, STACKED_BARS, axis, colour, layout
from wdro_viz.text import chart_text, number

MAX_DRAWN = 250


def _drawn(count: int) -> Array:
    """Evenly spaced rows could fall in step with the labels."""
    return np.sort(Draws(0).permutation(count)[:MAX_DRAWN])


def _cloud(points: Array, concept: str, name: str, opacity: float, size: float = 6) -> Trace:
    return marks.given(marks.dots(points[:, 0], points[:, 1], concept, name, size, opacity=opacity))


def _classes(points: Array, labels: Array, names: tuple[str, str]) -> list[Trace]:
    return [
        _cloud(points[labels == -1], "other", chart_text(names[0][:20]) or "class −1", 0.85),
        _cloud(points[labels == 1], "data", chart_text(names[1][:20]) or "class +1", 0.8),
    ]


def _unlabelled(points: Array) -> Trace:
    return _cloud(points, "adversary", "target, unlabelled", 0.15)


def _plane(
    source: Array, target: Array, features: Sequence[str], view: Array | None, is_standardised: bool = False
) -> dict[str, Any]:
    """Equal units on both axes. `view`, two corners, holds still unless a point leaves it."""
    points = np.vstack([source[:, :2], target[:, :2]])
    low, high = points.min(axis=0), points.max(axis=0)
    if view is None:
        pad = (high - low).max() / 20 or 1.0
        low, high = low - pad, high + pad
    else:
        low, high = np.minimum(view[0], np.floor(low)), np.maximum(view[1], np.ceil(high))
    names = [chart_text(name[:40]) + " (standardised)" * is_standardised for name in features]
    if len(names) == 1:
        lanes = axis("", (-0.4, 1.4), tickvals=[0, 1], ticktext=["target", "source"], fixedrange=True)
        return layout(axis(names[0], (low[0], high[0])), lanes)
    return layout(axis(names[0], (low[0], high[0])), axis(names[1], (low[1], high[1]), scaleanchor="x"))


def _flattened(points: Array, lane: float) -> Array:
    return np.column_stack([points[:, :2], np.full(len(points), lane)])[:, :2]


def coupling_chart(coupling: Coupling, domains: Domains | None = None, view: Array | None = None) -> Chart:
    """The source and the target, joined by the optimal plan. `domains` adds the source's labels and the names."""
    shown, features = _drawn(coupling.masses.size), coupling.source.shape[1]
    rows, columns = coupling.source_rows[shown], coupling.target_rows[shown]
    source, target = _flattened(coupling.source, 1), _flattened(coupling.target, 0)
    x, y = (marks.segments(source[rows, index], target[columns, index]) for index in (0, 1))
    pairs = marks.curve(x, y, "guide", "pairs", 0.8, "solid", showlegend=False) | marks.NO_HOVER
    starts, ends = source[np.unique(rows)], target[np.unique(columns)]
    if domains is None:
        clouds = [_cloud(starts, "data", "source", 0.8), _cloud(ends, "adversary", "target", 0.15)]
        frame = _plane(coupling.source, coupling.target, coupling.feature_names, view)
    else:
        clouds = [
            *_classes(starts, domains.source_labels[np.unique(rows)], domains.class_names),
            _unlabelled(ends),
        ]
        frame = _plane(domains.source, domains.target, domains.feature_names, view, domains.is_standardised)
    title = "The cheapest transport plan from the source to the target"
    if shown.size < coupling.masses.size:
        title += f", {shown.size} of {coupling.masses.size:,} pairs"
    if features > 2:
        title += f", seen in 2 of {features} features"
    description = f"Source points joined to target points, at a distance of {number(coupling.distance)}."
    pairs = marks.exported_as(pairs, source_row=rows, target_row=columns, mass=coupling.masses[shown])
    return Chart(title, description, [pairs, *clouds], frame)


def radius_chart(radius: Radius, entry: float | None, reach: float) -> Chart:
    """The radius, term by term, beside the distance that it must cover."""
    parts = [
        ("features", 0, radius.coupling.distance, "data"),
        ("sampling", 0, radius.source_allowance + radius.target_allowance, "bound"),
    ]
    totals, places = [radius.value], ["suggested radius"]
    if entry is not None:
        parts.append(("with labels", 1, entry, "adversary"))
        totals, places = [*totals, entry], [*places, "true distance"]
    traces = [
        marks.strip([name], [length], [colour(concept, 0.3)])
        | {"y": np.array([row]), "name": name, "hovertemplate": "%{x:.4~g}<extra>%{fullData.name}</extra>"}
        for name, row, length, concept in parts
    ]
    traces.append(marks.labels(totals, range(len(totals)), list(map(number, totals)), "loss", "middle right"))
    yaxis = axis(
        "", (len(places) - 0.5, -0.5), tickvals=list(range(len(places))), ticktext=places, fixedrange=True
    )
    frame = layout(axis("distance from the source", (0, reach)), yaxis, 116, **STACKED_BARS)
    spoken = ", and ".join(
        f"the {place} is {number(total)}" for place, total in zip(places, totals, strict=True)
    )
    title, gloss = (
        "What the radius is made of",
        "The radius adds the sampling error to the distance between the features.",
    )
    if entry is not None:
        title = f"The ball {'holds' if is_inside(radius.value, entry) else 'misses'} the target"
    return Chart(title, f"From the source, {spoken}.", traces, frame, gloss)


def _boundary(model: Fit, concept: str, points: Array) -> Trace:
    if not model.coef.any():
        return marks.curve([np.nan], [np.nan], concept, f"{LEARNERS[concept]}: constant", 2.5)
    x, y = line_ends(
        model.coef, model.intercept, points.mean(axis=0), np.full(2, np.ptp(points, axis=0).max()), 10
    )
    return marks.curve(x, y, concept, LEARNERS[concept], 2.5)


def boundaries_chart(domains: Domains, models: Mapping[str, Fit], view: Array | None = None) -> Chart:
    """One learner or both on the target. Without exactly two features, the axes are their scores."""
    rows = _drawn(len(domains.target))
    points, title, shaded = domains.target[rows], "What was learned on the source, over the target", []
    if points.shape[1] == 2:
        everything = np.vstack([domains.source, domains.target])
        lines = [_boundary(model, concept, everything) for concept, model in models.items()]
        last = [*models.values()][-1]
        shaded = regions(last.coef, last.intercept, everything.mean(axis=0), 40 * (np.ptp(everything) or 1.0))
        name = "source" if len(domains.source) <= MAX_DRAWN else f"source ({MAX_DRAWN} drawn)"
        lines.append(_cloud(domains.source[_drawn(len(domains.source))], "guide", name, 0.3, size=2))
        frame = _plane(domains.source, domains.target, domains.feature_names, view, domains.is_standardised)
    else:
        points, lines = np.column_stack([model.decision_function(points) for model in models.values()]), []
        # Beside a lone score, the row's number spreads the points out.
        points = np.column_stack([points, rows])
        axes = [
            axis(f"score of {LEARNERS[key]} (boundary at 0)", zeroline=True, zerolinecolor=colour(key))
            for key in models
        ]
        frame = layout(axes[0], [*axes, axis("row")][1])
    if domains.target_labels is None:
        cloud = [_unlabelled(points)]
    else:
        cloud = _classes(points, domains.target_labels[rows], domains.class_names)
    if rows.size < len(domains.target):
        title += f" ({rows.size} of {len(domains.target):,})"
    return Chart(
        title, "The target's points, and the boundaries learned on the source.", shaded + cloud + lines, frame
    )
