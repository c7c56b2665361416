"""Linear models against the attack's radius, the drift and the fit's radius."""

from collections.abc import Mapping

import numpy as np

from wdro_viz.core.linear import CoefficientPath
from wdro_viz.core.types import Array
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.paths import against_radius
from wdro_viz.figures.theme import LEARNERS, axis, colour, layout, shade, upright
from wdro_viz.text import number


def score_chart(
    title: str,
    across: str,
    x: Array,
    scores: Mapping[str, Array],
    mark: tuple[float, str],
    top: float | None,
    shaded: float = 0.0,
) -> Chart:
    """Both learners' test scores: error rates if `top` is None, and otherwise mean losses up to `top`."""
    traces = [marks.curve(x, values, key, LEARNERS[key], 2.5) for key, values in scores.items()]
    if top is None:
        yaxis = axis("error", (-0.03, 1.03), tickformat=".0%", tickvals=[0, 0.5, 1])
    else:
        yaxis = axis("loss", (0, 1.05 * top or 1), nticks=4)
    shapes = upright(mark[0], x, mark[1])
    if shaded:
        shapes.append(shade(max(-shaded, x[0]), min(shaded, x[-1]), colour("adversary", 0.1), "within ϱ"))
    description = "; ".join(
        f"{LEARNERS[key]} goes from {number(values[0])} to {number(values[-1])}"
        for key, values in scores.items()
    )
    return Chart(
        title, description + ".", traces, layout(axis(across, x[[0, -1]]), yaxis, right=104, shapes=shapes)
    )


def sliver_chart(distances: Array, risks: Mapping[str, Array]) -> Chart:
    """The squared loss at p = 1, where one budget does ever more harm as it is sent further."""
    traces = [marks.curve(distances, values, key, LEARNERS[key], 2.5) for key, values in risks.items()]
    positive = np.concatenate([values[values > 0] for values in risks.values()])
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


def penalty_chart(path: CoefficientPath, penalised: Array | None, radius: float) -> Chart:
    """Each fit's worst-case risk beside what a penalty on its weights would charge."""
    traces = [
        marks.curve(path.radii, path.risks, "adversary", "worst-case risk", 2.5),
        marks.curve(path.radii, path.nominal_risks, "data", "empirical risk", 1.5),
    ]
    if penalised is not None:
        traces.append(marks.dots(path.radii, penalised, "bound", "with the penalty", 8))
    return Chart(
        "The worst case beside a penalty on the weights",
        "The worst-case, empirical and penalised risks of the minimax model at each radius.",
        traces,
        against_radius(path.radii, axis("on the sample", rangemode="tozero"), radius),
    )
