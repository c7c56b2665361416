"""What a decision promised and what it delivered, against the radius."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wdro_viz.core.decisions.experiment import RELIABLE, OutOfSample
from wdro_viz.core.decisions.portfolio import Portfolio
from wdro_viz.core.inputs import feature_names
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart, Trace
from wdro_viz.figures.paths import against_radius, places_of, radius_hover
from wdro_viz.figures.projection import short
from wdro_viz.figures.theme import axis, colour, layout, upright
from wdro_viz.text import chart_text, number, percent, rise_in_words

HELD_OUT, DEPENDABLE, COVERING = "held-out", "95% reliable", "ball holds P"
USUAL_RADII = {HELD_OUT: "psi", DEPENDABLE: "highlight", COVERING: "adversary"}  # with the concept of each

_BAND = (0.1, 0.9)
_MOST_BARS = 30


def along_radii(radii: Array, values: Array, concept: str, name: str, **more: Any) -> Trace:
    """A curve for `against_radius`, where 0 stands at a place that is not its number."""
    return marks.exported_as(
        marks.curve(places_of(radii), values, concept, name, **more) | radius_hover(radii),
        radius=radii,
        y=values,
    )


def promise_frame(radii: Array, promised: Array, delivered: Array, radius: float | None) -> dict[str, Any]:
    """The certificate grows without end, so the axis stops a little above all that was delivered."""
    drawn = np.append(delivered, promised[:1])
    low, high = (np.nanmin(drawn), np.nanmax(drawn)) if np.isfinite(drawn).any() else (0, 1)
    room = (high - low) or abs(high) or 1
    return against_radius(radii, axis("risk", (low - 0.08 * room, high + 0.5 * room)), radius)


def with_landmarks(
    frame: dict[str, Any], radii: Array, landmarks: Mapping[str, float], is_named: bool = True
) -> dict[str, Any]:
    """Dotted lines at those of the `USUAL_RADII` that the axis reaches."""
    places, lines = places_of(radii), []
    for name, radius in landmarks.items():
        style = {"line": {"color": colour(USUAL_RADII[name]), "width": 1.5, "dash": "dot"}}
        lines += [
            line | style for line in upright(radius or places[0], (0, 1.3 * places[-1]), name * is_named)
        ]
    return frame | {"shapes": [*frame["shapes"], *lines]}


def _rising(run: OutOfSample) -> tuple[Array, Array, Array]:
    """The radii in order, their rows, and 1 or NaN, which leaves a gap where any solve did not converge."""
    radii, rows = np.unique(run.radii, return_index=True)
    return radii, rows, np.where(run.converged[rows].all(axis=1), 1.0, np.nan)


def gaps_in_words(converged: Array) -> str:
    return "" if converged.all() else " Gaps are where a solve did not converge."


def risk_chart(run: OutOfSample, radius: float | None = None) -> Chart:
    radii, rows, is_exact = _rising(run)
    true, promised = (each[rows].mean(axis=1) * is_exact for each in (run.true_risk, run.certificate))
    lower, upper = np.quantile(run.true_risk[rows], _BAND, axis=1) * is_exact
    pieces = np.split(np.arange(radii.size), np.flatnonzero(np.isnan(is_exact)))
    solved = [piece[np.isfinite(is_exact[piece])] for piece in pieces]
    traces = [
        *(
            marks.band(places_of(radii)[at], lower[at], upper[at], "minimax", uid="band")
            for at in solved
            if at.size
        ),
        along_radii(radii, true, "minimax", "true risk", marked=radii.size == 1),
        along_radii(radii, promised, "bound", "certificate", marked=radii.size == 1),
    ]
    return Chart(
        "The certificate rises with ϱ; the true risk need not",
        f"Means over {run.true_risk.shape[1]} samples of {run.n}, against the radius.",
        traces,
        promise_frame(radii, promised, np.append(lower, [*upper, *true]), radius),
        f"Means of {run.true_risk.shape[1]:,} samples; the band holds 80%.{gaps_in_words(run.converged)}",
    )


def reliability_chart(run: OutOfSample, radius: float | None = None) -> Chart:
    radii, rows, is_exact = _rising(run)
    reliability = run.reliability[rows]
    traces = [
        marks.given(
            marks.curve(places_of(radii)[[0, -1]], [RELIABLE] * 2, "guide", percent(RELIABLE), 1.2)
            | marks.NO_HOVER
        ),
        along_radii(radii, reliability * is_exact, "highlight", "reliability", marked=True),
    ]
    frame = against_radius(
        radii, axis("share of samples", (-0.03, 1.08), tickformat=".0%", tickvals=[0, 0.5, 1]), radius
    )
    first, last = map(percent, reliability[[0, -1]])
    description = f"It goes from {first} at a radius of {number(radii[0])} to {last}."
    return Chart("How often the promise is kept", description, traces, frame)


def weights_chart(found: Portfolio) -> Chart:
    """The largest weights, in the order of their assets."""
    names = feature_names(found.assets, found.weights.size)
    drawn = np.sort(np.argsort(-found.weights, kind="stable")[:_MOST_BARS])
    labels = [
        chart_text(short(names[at].replace("feature", "asset") if found.assets is None else names[at], 14))
        for at in drawn
    ]
    bars = {
        "type": "bar",
        "name": "weight",
        "x": np.arange(drawn.size),
        "y": found.weights[drawn],
        "marker": {"color": colour("minimax")},
    }
    title = rise_in_words(found.radius, found.nominal_risk, found.risk)
    frame = layout(
        axis("", tickvals=list(range(drawn.size)), ticktext=labels, automargin=True), axis("weight")
    )
    gloss = f"The largest {_MOST_BARS} weights. " * (drawn.size < len(names)) + " ".join(found.notes)
    return Chart(title, "The portfolio's weights.", [bars], frame, gloss)
