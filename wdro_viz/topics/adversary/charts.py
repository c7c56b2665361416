"""The learner's own attack."""

import numpy as np

from wdro_viz.core.results import WorstCase
from wdro_viz.figures import marks
from wdro_viz.figures.chart import Chart
from wdro_viz.figures.line import LineCanvas, Parcels
from wdro_viz.text import number, percent
from wdro_viz.topics.adversary.attempts import Attempt


def attempt_chart(best: WorstCase, attempt: Attempt) -> Chart:
    """The loss over the sample, with one handle a point in the lower lane."""
    canvas, points, weights = LineCanvas(best, lanes=1.3), best.scored.points, best.scored.points.weights
    parcels = Parcels(
        np.tile(points.positions, 2),
        np.concatenate([attempt.targets, points.positions]),
        np.concatenate([weights * attempt.shares, weights * (1 - attempt.shares)]),
        np.tile(points.labels, 2),
    )
    traces = []
    for label, part in points.classes.items():
        places = attempt.targets[part]
        handles = marks.dots(
            places, np.full(places.size, canvas.lane(0.8)), "adversary", size=20, symbol="line-ns"
        )
        traces += canvas.on(
            label,
            canvas.loss(label),
            *canvas.transport(label, parcels),
            marks.draggable(handles, f"{label:+d}"),
        )
    description = (
        f"Your attack spends {percent(attempt.spent)} of the budget and reaches a risk of "
        f"{number(attempt.risk)}."
    )
    return canvas.chart("Your attack: drag the points in the lower lane", description, traces, after="yours")
