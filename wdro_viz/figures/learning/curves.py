"""Linear models against the attack's radius, the drift and the fit's radius."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wdro_viz.core.linear import CoefficientPath, CrossValidation
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.guarantees.frame import marked_axis, shade
from wdro_viz.figures.learning.projection import short
from wdro_viz.figures.theme import axis, colour, layout, power_of_ten, upright
from wdro_viz.text import chart_text, number

NAMES = {"plain": "plain ERM", "minimax": "minimax ERM"}

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_SYMBOLS = ("circle", "square-open", "x", "diamond-open", "triangle-up")


def score_chart(
    title: str,
    across: str,
    x: Array,
    scores: Mapping[str, Array],
    mark: float,
    top: float | None,
    shaded: float = 0.0,
) -> Chart:
    """Both learners' test scores: error rates if `top` is None, and otherwise mean losses up to `top`."""
    traces = [marks.curve(x, values, key, NAMES[key], 2.5) for key, values in scores.items()]
    if top is None:
        yaxis = axis("test error", (-0.03, 1.03), tickformat=".0%")
    else:
        yaxis = axis("mean test loss", (0, 1.05 * top or 1))
    shapes = upright(mark, x)
    if shaded:
        shapes.append(shade(max(-shaded, x[0]), min(shaded, x[-1]), colour("adversary", 0.12)))
    description = "; ".join(
        f"{NAMES[key]} goes from {number(values[0])} to {number(values[-1])}"
        for key, values in scores.items()
    )
    return Chart(title, description + ".", traces, layout(axis(across, x[[0, -1]]), yaxis, shapes=shapes))


def sliver_chart(distances: Array, risks: Mapping[str, Array]) -> Chart:
    """The squared loss at p = 1, where one budget does ever more harm as it is sent further."""
    traces = [marks.curve(distances, values, key, NAMES[key], 2.5) for key, values in risks.items()]
    positive = np.concatenate([values[values > 0] for values in risks.values()] or [np.ones(1)])
    limits = positive.min(initial=1e300) / 3, 3 * positive.max(initial=0)
    return Chart(
        "The same budget, sent ever further",
        "The mean squared loss of a sloping model grows without limit as a sliver of mass goes further.",
        traces,
        layout(
            axis("distance s that the mass ϱ/s is sent", distances[[0, -1]], log=True),
            axis("mean test loss", limits if positive.size else (0.1, 10), log=True),
        ),
    )


def _against_radius(radii: Array, yaxis: dict[str, Any], radius: float) -> dict[str, Any]:
    xaxis, shapes = marked_axis("radius ϱ", radii, radius)
    return layout(xaxis, yaxis, shapes=shapes)


def path_chart(path: CoefficientPath, names: Sequence[str], radius: float) -> Chart:
    """The largest weights are named. A fit with no best size, or that did not converge, leaves a gap."""
    coefs = np.where((path.converged & ~path.separable)[:, None], path.coefs, np.nan)
    ranking = np.argsort(-np.abs(np.nan_to_num(coefs)).max(axis=0), kind="stable")
    named, others = np.sort(ranking[: len(_DASHES)]), ranking[len(_DASHES) :]
    traces = []
    if others.size:
        x = np.tile(np.append(path.radii, np.nan), others.size)
        y = np.pad(coefs[:, others], ((0, 1), (0, 0)), constant_values=np.nan).T.ravel()
        traces.append(marks.curve(x, y, "guide", f"{others.size} more", 0.7, "solid"))
    for column, dash, symbol in zip(named, _DASHES, _SYMBOLS, strict=False):
        trace = marks.curve(
            path.radii,
            coefs[:, column],
            "minimax",
            chart_text(short(names[column], 20)),
            2,
            dash,
            marked=True,
        )
        traces.append(trace | {"marker": trace["marker"] | {"symbol": symbol, "size": 6}})
    yaxis = axis("weight", zeroline=True, zerolinecolor=colour("guide", 0.5), rangemode="tozero")
    return Chart(
        "The weights of minimax ERM",
        f"Each of {len(names)} weights against the radius.",
        traces,
        _against_radius(path.radii, yaxis, radius),
    )


def penalty_chart(path: CoefficientPath, penalised: Array | None, radius: float) -> Chart:
    """Each fit's worst-case risk beside what a penalty on its weights would charge."""
    traces = [
        marks.curve(path.radii, path.risks, "adversary", "worst-case risk", 2.5),
        marks.curve(path.radii, path.nominal_risks, "data", "plain risk", 1.5, "dash"),
    ]
    if penalised is not None:
        traces.append(marks.dots(path.radii, penalised, "bound", "plain risk with penalty", 8))
    return Chart(
        "Is the worst case just a penalty?",
        "The worst-case, plain and penalised risks of the minimax model at each radius.",
        traces,
        _against_radius(path.radii, axis("on the sample", rangemode="tozero"), radius),
    )


def _decades(radii: Array) -> range:
    return range(math.ceil(math.log10(radii[0])), math.floor(math.log10(radii[-1])) + 1)


def validation_chart(found: CrossValidation, radius: float) -> Chart:
    """The first radius is 0, which gets a place of its own to the left of the log axis, and a level."""
    radii, means, errors = found.radii[1:], found.mean_losses[1:], found.standard_errors[1:]
    best = found.mean_losses[found.radii == found.radius]
    level = found.mean_losses[0]
    top = 1.25 * max((means + errors).max(), min(level, 3 * means.max())) or 1.0
    name = "ϱ = 0" if level < top else f"ϱ = 0: {number(level)}, off the scale"
    zero = radii[0] / 3
    frame = _against_radius(np.append(zero, radii), axis("held-out loss", (0, top)), radius or zero)
    ticks = [(zero, "0"), *((10.0**e, power_of_ten(e)) for e in _decades(radii))]
    frame["xaxis"] |= {"tickvals": [place for place, _ in ticks], "ticktext": [text for _, text in ticks]}
    traces = [
        marks.band(radii, means - errors, means + errors, "minimax", "± standard error", showlegend=False),
        marks.curve(radii, means, "minimax", "mean ± s.e.", marked=True),
        marks.curve([zero, radii[-1]], [level, level], "plain", name),
        marks.dots(
            [found.radius or zero],
            best,
            "loss",
            f"best: ϱ = {number(found.radius)}",
            13,
            "star",
            cliponaxis=False,
            hovertemplate="%{fullData.name}<extra></extra>",
        ),
    ]
    traces[-2] = marks.exported_as(traces[-2], x=[0.0], y=[level]) | {
        "hoverinfo": "skip",
        "hovertemplate": "",
    }
    traces[-1] = marks.exported_as(traces[-1], x=[found.radius], y=best)
    return Chart(
        f"Cross-validation, {len(found.fold_losses)} folds"
        + ": some fits did not converge" * (not found.converged),
        f"The loss on held-out rows is least at a radius of {number(found.radius)}.",
        traces,
        frame,
    )
